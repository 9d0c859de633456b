// SPDX-License-Identifier: GPL-2.0-only
/* Source lines and inlined calls, through libdw. */
#include "symbol/lines.h"

#ifdef KSTROBE_NO_LIBDW
bool kstrobe_lines_present(struct kstrobe_image *image)
{
	return false;
}

struct kstrobe_lines *kstrobe_lines_create(struct kstrobe_image *image)
{
	return NULL;
}

void kstrobe_lines_destroy(struct kstrobe_lines *lines)
{
}

size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES])
{
	return 0;
}

int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts)
{
	return 0;
}
#else
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>

#include "base/debugfile.h"
#include "base/pairs.h"

#define MAX_NESTING 64

/* A stretch of addresses, and the unit or function that has it. */
struct owner {
	uint64_t start, end;
	Dwarf_Off die;
	size_t number;
};

struct owners {
	struct owner *at;
	size_t nr, room;
};

struct unit {
	Dwarf_Off die;
	struct owners functions;
	bool indexed;
};

/* Not every compiler writes .debug_aranges, so the units are indexed here. */
struct kstrobe_lines {
	Dwarf *dwarf, *shared;
	struct kstrobe_image *shared_image;
	struct owners by_address;
	DECLARE_ARRAY(struct unit, units);
};

static int add_owner(struct owners *owners, Dwarf_Die *die, size_t number)
{
	Dwarf_Addr base, start, end;
	ptrdiff_t next = 0;

	while ((next = dwarf_ranges(die, next, &base, &start, &end)) > 0) {
		/* A linker leaves discarded code at address zero or one. */
		if (start > 1 && start < end &&
		    kstrobe_array_push(owners,
				       (struct owner) { start, end, dwarf_dieoffset(die), number }))
			return -ENOMEM;
	}
	return 0;
}

static int compare_owners(const void *a, const void *b)
{
	const struct owner *left = a, *right = b;

	return COMPARE(left->start, right->start) ?: COMPARE(right->die, left->die);
}

static const struct owner *find_owner(const struct owners *owners, uint64_t address)
{
	size_t rank = kstrobe_array_rank(owners, start, address);

	return rank && address < owners->at[rank - 1].end ? &owners->at[rank - 1] : NULL;
}

static int index_units(struct kstrobe_lines *lines)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	uint8_t type;

	/* Asking for no split unit keeps libdw from opening files that this one names. */
	while (!dwarf_get_units(lines->dwarf, unit, &unit, NULL, &type, &die, NULL)) {
		if (type == DW_UT_compile &&
		    (add_owner(&lines->by_address, &die, lines->units.nr) ||
		     kstrobe_array_push(&lines->units, (struct unit) { dwarf_dieoffset(&die) })))
			return -ENOMEM;
	}
	kstrobe_array_sort(&lines->by_address, compare_owners);
	return 0;
}

/* Functions lie in namespaces, in types, and in other functions. */
static int index_functions(struct owners *functions, Dwarf_Die *parent, int depth)
{
	int error = 0, last;
	Dwarf_Die die;

	for (last = dwarf_child(parent, &die); !last && !error;
	     last = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			error = add_owner(functions, &die, 0);
		if (!error && depth < MAX_NESTING && tag != DW_TAG_inlined_subroutine &&
		    tag != DW_TAG_enumeration_type)
			error = index_functions(functions, &die, depth + 1);
	}
	return error;
}

bool kstrobe_lines_present(struct kstrobe_image *image)
{
	struct kstrobe_section section;

	return kstrobe_image_find_section(image, ".debug_info", &section) ||
	       kstrobe_image_find_section(image, ".zdebug_info", &section);
}

/* libdw would open whatever path the link holds, so it gets a checked file or nothing at all. */
static bool attach_shared(struct kstrobe_lines *lines, struct kstrobe_image *image)
{
	struct kstrobe_section link;

	if (!kstrobe_image_find_section(image, ".gnu_debugaltlink", &link))
		return true;
	lines->shared_image = kstrobe_debugfile_shared(image, kstrobe_section_bytes(&link));
	if (lines->shared_image) {
		lines->shared = dwarf_begin_elf(lines->shared_image->elf, DWARF_C_READ, NULL);
		kstrobe_image_let_go(lines->shared_image);
	}
	dwarf_setalt(lines->dwarf, lines->shared);
	return lines->shared;
}

struct kstrobe_lines *kstrobe_lines_create(struct kstrobe_image *image)
{
	struct kstrobe_lines *lines = calloc(1, sizeof(*lines));

	if (!lines)
		return NULL;
	lines->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
	if (lines->dwarf && attach_shared(lines, image) && !index_units(lines))
		return lines;
	kstrobe_lines_destroy(lines);
	return NULL;
}

void kstrobe_lines_destroy(struct kstrobe_lines *lines)
{
	size_t i;

	if (!lines)
		return;
	for (i = 0; i < lines->units.nr; i++)
		free(lines->units.at[i].functions.at);
	free(lines->units.at);
	free(lines->by_address.at);
	dwarf_end(lines->dwarf);
	dwarf_end(lines->shared);
	kstrobe_image_close(lines->shared_image);
	free(lines);
}

static const char *function_name(Dwarf_Die *die)
{
	static const unsigned int names[] = {
		DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name,
	};
	Dwarf_Attribute attribute;
	const char *name = NULL;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names) && !name; i++)
		name = dwarf_formstring(dwarf_attr_integrate(die, names[i], &attribute));
	return name;
}

static void set_call_site(struct kstrobe_scope *caller, Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word value;

	if (!dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &value))
		caller->line = value;
	if (!dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &value) &&
	    !dwarf_getsrcfiles(unit, &files, NULL))
		caller->source = dwarf_filesrc(files, value, NULL, NULL);
}

/* Moves @die to its child that holds @address. */
static bool descend(Dwarf_Die *die, uint64_t address)
{
	int last;

	for (last = dwarf_child(die, die); !last; last = dwarf_siblingof(die, die)) {
		int tag = dwarf_tag(die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
		     tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
		    dwarf_haspc(die, address) > 0)
			return true;
	}
	return false;
}

static const struct owner *find_function(struct unit *unit, Dwarf_Die *die, uint64_t address)
{
	if (!unit->indexed) {
		unit->indexed = true;
		index_functions(&unit->functions, die, 0);
		kstrobe_array_sort(&unit->functions, compare_owners);
	}
	return find_owner(&unit->functions, address);
}

size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES])
{
	const struct owner *owner = find_owner(&lines->by_address, address);
	Dwarf_Die unit, die;
	size_t count = 1;
	Dwarf_Line *row;
	int line = 0;

	if (!owner || !dwarf_offdie(lines->dwarf, owner->die, &unit))
		return 0;
	scopes[0] = (struct kstrobe_scope) { 0 };
	owner = find_function(&lines->units.at[owner->number], &unit, address);
	if (owner && dwarf_offdie(lines->dwarf, owner->die, &die)) {
		scopes[0].function = function_name(&die);
		while (count < KSTROBE_MAX_SCOPES && descend(&die, address)) {
			if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
				continue;
			set_call_site(&scopes[count - 1], &unit, &die);
			scopes[count++] = (struct kstrobe_scope) { function_name(&die) };
		}
	}

	row = dwarf_getsrc_die(&unit, address);
	if (row && !dwarf_lineno(row, &line)) {
		scopes[count - 1].source = dwarf_linesrc(row, NULL, NULL);
		scopes[count - 1].line = line;
	}
	return count;
}

static bool is_source(const char *path, const char *source)
{
	return path && kstrobe_ends_with(path, source) &&
	       (!strcmp(path, source) || path[strlen(path) - strlen(source) - 1] == '/');
}

/* Of the function at @address and those inlined into it, the one whose text has the line. */
static Dwarf_Off copy_at(struct kstrobe_lines *lines, struct unit *unit, Dwarf_Die *unit_die,
			 uint64_t address, const struct kstrobe_line_starts *starts)
{
	const struct owner *owner = find_function(unit, unit_die, address);
	int depth = 0, nearest = 0, line;
	Dwarf_Off copy;
	Dwarf_Die die;

	if (!owner || !dwarf_offdie(lines->dwarf, owner->die, &die))
		return 0;
	copy = owner->die;
	do {
		if (!dwarf_decl_line(&die, &line) && line > nearest && line <= (int)starts->line &&
		    is_source(dwarf_decl_file(&die), starts->source)) {
			nearest = line;
			copy = dwarf_dieoffset(&die);
		}
	} while (++depth < MAX_NESTING && descend(&die, address));
	return copy;
}

/* The rows come in the order of their addresses. */
static int locate_in_unit(struct kstrobe_lines *lines, struct unit *unit,
			  struct kstrobe_line_starts *starts, struct kstrobe_pairs *copies)
{
	Dwarf_Lines *rows;
	size_t i, count;
	Dwarf_Die die;

	if (!dwarf_offdie(lines->dwarf, unit->die, &die) || dwarf_getsrclines(&die, &rows, &count))
		return 0;
	for (i = 0; i < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		bool statement = false, past_end = true;
		Dwarf_Addr address;
		Dwarf_Off copy;
		int line;

		dwarf_linebeginstatement(row, &statement);
		dwarf_lineendsequence(row, &past_end);
		if (!statement || past_end || dwarf_lineno(row, &line) ||
		    dwarf_lineaddr(row, &address) ||
		    !is_source(dwarf_linesrc(row, NULL, NULL), starts->source))
			continue;
		starts->has_source = true;
		if (line > (int)starts->line)
			starts->next_line = MIN(starts->next_line ?: UINT_MAX, (unsigned int)line);

		copy = line == (int)starts->line ? copy_at(lines, unit, &die, address, starts) : 0;
		if (copy && kstrobe_pairs_find(copies, copy, 0) < 0 &&
		    (kstrobe_pairs_add(copies, copy, 0) < 0 ||
		     kstrobe_array_push(&starts->addresses, address)))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts)
{
	struct kstrobe_pairs copies = { 0 };
	int error = 0;
	size_t i;

	for (i = 0; i < lines->units.nr && !error; i++)
		error = locate_in_unit(lines, &lines->units.at[i], starts, &copies);
	kstrobe_pairs_deinit(&copies);
	return error;
}
#endif
