// SPDX-License-Identifier: GPL-2.0-only
/* Reads registers, variables and the operands of USDT probes, as assemblers write them. */
#include <ctype.h>

#include "elf/symtab.h"
#include "event/operand.h"
#include "probe/validate.h"

#define A64_SP		31
#define SYMBOL_BYTES	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_."

/* Registers */

static bool find_x86_register(const char *name, uint8_t *number, uint16_t *size)
{
	/* A name of 16 bits stands for the whole register, as in tracefs. */
	static const char *const first[] = { "ax", "dx", "cx", "bx", "si", "di", "bp", "sp" };
	static const char *const low[] = { "al", "dl", "cl", "bl", "sil", "dil", "bpl", "spl" };
	static const char suffixes[] = "bwd";
	unsigned long index;
	char *end;

	for (*number = 0; *number < ARRAY_SIZE(first); (*number)++) {
		if (!strcmp(name, low[*number]) || !strcmp(name + (*name == 'r' || *name == 'e'), first[*number])) {
			*size = !strcmp(name, low[*number]) ? 1 : *name == 'e' ? 4 : *size;
			return true;
		}
	}
	if (*name != 'r' || !isdigit((unsigned char)name[1]) || *size != 8)
		return false;
	index = strtoul(name + 1, &end, 10);
	if (index < 8 || index > 15 || (*end && (end[1] || !strchr(suffixes, *end))))
		return false;
	*number = index;
	*size = 1 << (strchr(suffixes, *end) - suffixes);
	return true;
}

static bool find_a64_register(const char *name, uint8_t *number, uint16_t *size)
{
	static const char *const last[] = { "fp", "lr", "sp" };
	unsigned long index;
	char *end;

	for (index = 0; index < ARRAY_SIZE(last); index++) {
		*number = A64_SP + 1 - ARRAY_SIZE(last) + index;
		if (!strcmp(name, last[index]))
			return true;
	}
	if ((*name != 'x' && *name != 'w') || !isdigit((unsigned char)name[1]))
		return false;
	index = strtoul(name + 1, &end, 10);
	*number = index;
	*size = *name == 'w' ? 4 : 8;
	return !*end && index < A64_SP;
}

bool kstrobe_register_take(struct kstrobe_cursor *cursor, const struct kstrobe_machine *machine, uint8_t *number,
			   uint16_t *size)
{
	size_t length = kstrobe_identifier_length(cursor->at);
	char name[8] = "";
	bool is_known;

	if (length < sizeof(name))
		memcpy(name, cursor->at, length);
	*size = machine->word_size;
	is_known = machine->isa == KSTROBE_ISA_A64 ? find_a64_register(name, number, size) :
						     find_x86_register(name, number, size);
	cursor->at += is_known ? length : 0;
	return is_known;
}

/* Variables */

struct symbol_search {
	const char *name;
	size_t length;
	uint64_t address;
	bool is_ambiguous;
};

static int consider(void *context, const struct kstrobe_elf_symbol *symbol)
{
	struct symbol_search *search = context;

	if (symbol->defined && symbol->type != STT_TLS && !strncmp(symbol->name, search->name, search->length) &&
	    !symbol->name[search->length]) {
		search->is_ambiguous |= search->address && search->address != symbol->address;
		search->address = symbol->address;
	}
	return 0;
}

/* The file may be loaded anywhere, but the distance from the probe stays the same. */
bool kstrobe_field_of_symbol(struct kstrobe_probe_field *field, const struct kstrobe_probe_site *site, const char *name,
			     size_t length)
{
	struct symbol_search search = { .name = name, .length = length };
	const struct kstrobe_match *match = site->match;
	struct kstrobe_image *image;
	uint64_t probe = 0;

	if (!length || !match->open_as || kstrobe_image_open(match->open_as, &image))
		return false;
	if (kstrobe_segments_to_address(&image->segments, match->start + match->offset, PF_X, &probe))
		kstrobe_symtab_visit(image, NULL, consider, &search);
	kstrobe_image_close(image);
	*field = kstrobe_field_of_base(site, KSTROBE_BASE_SITE);
	field->fetch.addend = search.address - probe;
	return search.address && !search.is_ambiguous;
}

/* Operands */

static bool take_register(struct kstrobe_cursor *cursor, const struct kstrobe_probe_site *site, uint8_t *number)
{
	uint16_t size;

	return (site->machine->isa == KSTROBE_ISA_A64 || kstrobe_cursor_take(cursor, "%")) &&
	       kstrobe_register_take(cursor, site->machine, number, &size);
}

/* Takes "%BASE)", or "%BASE,%INDEX)" with or without a scale. */
static bool take_x86_registers(struct kstrobe_cursor *cursor, const struct kstrobe_probe_site *site, struct kstrobe_fetch *fetch)
{
	uint64_t scale = 1;

	if (!take_register(cursor, site, &fetch->reg))
		return false;
	if (kstrobe_cursor_take(cursor, ",")) {
		if (!take_register(cursor, site, &fetch->index) ||
		    (kstrobe_cursor_take(cursor, ",") && !kstrobe_cursor_take_number(cursor, &scale)) ||
		    scale > 8 || !kstrobe_is_number_size(scale))
			return false;
		fetch->flags |= KSTROBE_FETCH_INDEXED;
		fetch->shift = __builtin_ctzll(scale);
	}
	return kstrobe_cursor_take(cursor, ")");
}

/* Takes "OFFSET(REGISTERS)", or a variable as in "8+name(%rip)" and "name+8(%rip)". */
static bool take_x86_memory(struct kstrobe_cursor *cursor, const struct kstrobe_probe_site *site,
			    struct kstrobe_probe_field *field)
{
	uint64_t offset = 0, more = 0;
	const char *name;
	size_t length;

	if (kstrobe_cursor_take_number(cursor, &offset))
		kstrobe_cursor_take(cursor, "+");
	name = cursor->at;
	length = strspn(name, SYMBOL_BYTES);
	if (!length)
		return kstrobe_cursor_take(cursor, "(") && take_x86_registers(cursor, site, &field->fetch) &&
		       kstrobe_field_load(field, (int64_t)offset, true);
	cursor->at += length;
	kstrobe_cursor_take_number(cursor, &more);
	kstrobe_cursor_take(cursor, "(%rip)");
	return kstrobe_field_of_symbol(field, site, name, length) && kstrobe_field_load(field, (int64_t)(offset + more), true);
}

static bool take_a64_comma(struct kstrobe_cursor *cursor)
{
	if (!kstrobe_cursor_take(cursor, ","))
		return false;
	kstrobe_cursor_skip_spaces(cursor);
	kstrobe_cursor_take(cursor, "#");
	return true;
}

/* Takes "[BASE]", "[BASE, OFFSET]", or "[BASE, INDEX]" with or without a shift. */
static bool take_a64_memory(struct kstrobe_cursor *cursor, const struct kstrobe_probe_site *site,
			    struct kstrobe_probe_field *field)
{
	struct kstrobe_fetch *fetch = &field->fetch;
	uint64_t offset = 0, shift = 0;

	if (!kstrobe_cursor_take(cursor, "[") || !take_register(cursor, site, &fetch->reg))
		return false;
	if (take_a64_comma(cursor) && !kstrobe_cursor_take_number(cursor, &offset)) {
		if (*cursor->at != 'x' || !take_register(cursor, site, &fetch->index))
			return false;
		if (take_a64_comma(cursor) &&
		    (!(kstrobe_cursor_take(cursor, "lsl #") || kstrobe_cursor_take(cursor, "lsl ")) ||
		     !kstrobe_cursor_take_number(cursor, &shift) || shift > 3))
			return false;
		fetch->flags |= KSTROBE_FETCH_INDEXED;
		fetch->shift = shift;
	}
	return kstrobe_cursor_take(cursor, "]") && kstrobe_field_load(field, (int64_t)offset, true);
}

static bool take_operand(struct kstrobe_cursor *cursor, const struct kstrobe_probe_site *site, struct kstrobe_probe_field *field)
{
	bool is_a64 = site->machine->isa == KSTROBE_ISA_A64;
	uint64_t number = 0;

	*field = kstrobe_field_of_base(site, KSTROBE_BASE_REGISTER);
	if (take_register(cursor, site, &field->fetch.reg))
		return true;
	if (is_a64 ? *cursor->at == '[' : !kstrobe_cursor_take(cursor, "$"))
		return is_a64 ? take_a64_memory(cursor, site, field) : take_x86_memory(cursor, site, field);

	kstrobe_cursor_take(cursor, "#");
	if (!kstrobe_cursor_take(cursor, "xzr") && !kstrobe_cursor_take(cursor, "wzr") &&
	    !kstrobe_cursor_take_number(cursor, &number))
		return false;
	*field = kstrobe_field_of_base(site, KSTROBE_BASE_CONSTANT);
	field->fetch.addend = number;
	return true;
}

/* Spaces part the operands, except inside brackets. */
static const char *operand_end(const char *text)
{
	bool is_inside = false;

	for (; *text && (is_inside || *text != ' '); text++)
		is_inside = *text == '[' || (is_inside && *text != ']');
	return text;
}

/* An operand may start with "SIZE@", where a negative size means a signed number. */
bool kstrobe_operand_parse(struct kstrobe_probe_field *field, const struct kstrobe_probe_site *site, unsigned int number)
{
	struct kstrobe_cursor cursor = { .at = site->match->arguments }, sized;
	bool is_signed = false;
	uint64_t size;

	for (kstrobe_cursor_skip_spaces(&cursor); number > 1 && *cursor.at; number--) {
		cursor.at = operand_end(cursor.at);
		kstrobe_cursor_skip_spaces(&cursor);
	}
	if (!number || !*cursor.at)
		return false;

	sized = cursor;
	if (kstrobe_cursor_take_number(&sized, &size) && kstrobe_cursor_take(&sized, "@")) {
		is_signed = *cursor.at == '-';
		size = is_signed ? -size : size;
		cursor = sized;
	} else {
		size = site->machine->word_size;
	}
	sized.at = operand_end(cursor.at);
	if (size > 8 || !kstrobe_is_number_size(size) || !take_operand(&cursor, site, field) || cursor.at != sized.at) {
		*field = kstrobe_field_of_base(site, KSTROBE_BASE_NONE);
		return true;
	}
	field->fetch.type = is_signed ? KSTROBE_FETCH_SIGNED : KSTROBE_FETCH_UNSIGNED;
	field->fetch.size = size;
	field->is_hex = size == site->machine->word_size;
	field->is_untyped = false;
	return true;
}
