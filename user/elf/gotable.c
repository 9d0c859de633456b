// SPDX-License-Identifier: GPL-2.0-only
/* Reads pclntab, the table of functions that a Go program keeps even when it is stripped. */
#include "base/log.h"
#include "elf/gotable.h"
#include "elf/section.h"

#define MAGIC_1_16	0xfffffffa
#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1
#define HEADER_SIZE	72
#define HEADER_TEXT	24
/* The runtime's moduledata starts with the table's address, and has that of the code here. */
#define MODULE_TEXT	176

/* These count from the end of the start in a function's entry. */
enum { NAME_AT = 0, FRAME_SIZES_AT = 12, FILE_NUMBERS_AT = 16, UNIT_AT = 28, FLAGS_AT = 33, FLAGS_AT_1_20 = 37 };

static int damaged(void)
{
	return kstrobe_fail(-EBADMSG, "its Go function table is damaged");
}

static bool is_header(struct kstrobe_bytes bytes)
{
	uint32_t magic = kstrobe_read_u32(&bytes), shape = kstrobe_read_u32(&bytes);

	/* The magic is followed by two bytes of zero, the quantum, and the size of a pointer. */
	return (magic == MAGIC_1_16 || magic == MAGIC_1_18 || magic == MAGIC_1_20) &&
	       (shape == 0x08010000 || shape == 0x08040000) &&
	       kstrobe_bytes_left(&bytes) >= HEADER_SIZE;
}

/* An external linker may have merged the table into a larger section. */
static bool find_table(struct kstrobe_image *image, struct kstrobe_bytes *bytes, uint64_t *address)
{
	static const char *const section_names[] = {
		".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro", ".rodata",
	};
	struct kstrobe_section section;
	size_t i;

	if (!kstrobe_image_has_section(image, ".go.buildinfo"))
		return false;
	for (i = 0; i < ARRAY_SIZE(section_names); i++) {
		if (!kstrobe_image_find_section(image, section_names[i], &section))
			continue;
		*bytes = kstrobe_section_bytes(&section);
		for (*address = section.header.sh_addr; !bytes->bad; *address += 8) {
			if (is_header(*bytes))
				return true;
			kstrobe_bytes_take(bytes, 8);
		}
	}
	return false;
}

/* From Go 1.26, the table's header no longer says where the code starts. */
static uint64_t text_from_module(struct kstrobe_image *image,
				 const struct kstrobe_relocations *relative, uint64_t table_address)
{
	struct kstrobe_section section;
	struct kstrobe_bytes data;
	uint64_t address;

	if (!kstrobe_image_find_section(image, ".go.module", &section) &&
	    !kstrobe_image_find_section(image, ".noptrdata", &section))
		return 0;
	data = kstrobe_section_bytes(&section);
	for (address = section.header.sh_addr; !data.bad; address += 8) {
		struct kstrobe_bytes text = kstrobe_bytes_from(data, MODULE_TEXT);

		if (kstrobe_read_pointer(&data, address, relative) == table_address)
			return kstrobe_read_pointer(&text, address + MODULE_TEXT, relative);
	}
	return 0;
}

/* Reads the address of the code from @header. The table itself is loaded at @address. */
static uint64_t read_text(struct kstrobe_gotable *table, struct kstrobe_bytes *header, uint64_t address)
{
	uint64_t text = kstrobe_read_pointer(header, address + HEADER_TEXT, &table->relative);

	return text ? text : text_from_module(table->image, &table->relative, address);
}

bool kstrobe_image_is_go(struct kstrobe_image *image)
{
	return kstrobe_image_has_section(image, ".go.buildinfo") ||
	       kstrobe_image_has_section(image, ".note.go.buildid") ||
	       kstrobe_image_has_section(image, ".gopclntab");
}

static struct kstrobe_bytes read_part(struct kstrobe_bytes all, struct kstrobe_bytes *header)
{
	return kstrobe_bytes_from(all, kstrobe_read_uint(header, 8));
}

static size_t start_size(const struct kstrobe_gotable *table)
{
	return table->is_before_1_18 ? 8 : 4;
}

int kstrobe_gotable_init(struct kstrobe_gotable *table, struct kstrobe_image *image)
{
	struct kstrobe_relocations relative;
	struct kstrobe_bytes all, header;
	uint64_t address, count;
	uint32_t magic;

	*table = (struct kstrobe_gotable) { .image = image };
	if (!find_table(image, &all, &address))
		return 0;
	if (kstrobe_relocations_init_relative(&relative, image))
		return -ENOMEM;
	table->relative = relative;

	header = all;
	magic = kstrobe_read_u32(&header);
	table->is_before_1_18 = magic == MAGIC_1_16;
	table->flags_at = magic == MAGIC_1_20 ? FLAGS_AT_1_20 : FLAGS_AT;
	table->quantum = kstrobe_read_u32(&header) >> 16 & 0xff;
	count = kstrobe_read_uint(&header, 8);
	kstrobe_bytes_take(&header, 8);
	if (!table->is_before_1_18)
		table->text = read_text(table, &header, address);
	table->names = read_part(all, &header);
	table->units = read_part(all, &header);
	table->files = read_part(all, &header);
	table->values = read_part(all, &header);
	table->functions = read_part(all, &header);
	table->functions_address = address + (table->functions.at - all.at);

	if (table->names.bad || table->values.bad ||
	    count > kstrobe_bytes_left(&table->functions) / (2 * start_size(table)))
		return damaged();
	table->nr = table->text || table->is_before_1_18 ? count : 0;
	return 0;
}

void kstrobe_gotable_deinit(struct kstrobe_gotable *table)
{
	kstrobe_relocations_deinit(&table->relative);
}

static uint32_t field_at(struct kstrobe_bytes entry, size_t offset)
{
	entry = kstrobe_bytes_from(entry, offset);
	return kstrobe_read_u32(&entry);
}

/* The numbers of a function's files are coded as its frame sizes are, and count within its unit. */
static bool is_assembly(const struct kstrobe_gotable *table, struct kstrobe_bytes entry)
{
	struct kstrobe_bytes numbers = kstrobe_bytes_from(table->values, field_at(entry, FILE_NUMBERS_AT));
	uint64_t file = field_at(entry, UNIT_AT) + kstrobe_read_uleb(&numbers) / 2 - 1;
	struct kstrobe_bytes name = kstrobe_bytes_from(table->files, field_at(table->units, 4 * file));

	return kstrobe_ends_with(kstrobe_read_string(&name), ".s");
}

/* Go 1.16 has no flags at all. Reading the code is right for any assembly, so all of it counts as writing sp. */
static uint8_t flags_before_1_18(const struct kstrobe_gotable *table, struct kstrobe_bytes entry,
				 const char *name)
{
	if (!strcmp(name, "runtime.mstart"))
		return KSTROBE_GO_TOP_FRAME;
	if (!is_assembly(table, entry))
		return 0;
	if (!strcmp(name, "runtime.goexit") || !strcmp(name, "runtime.rt0_go"))
		return KSTROBE_GO_ASSEMBLY | KSTROBE_GO_TOP_FRAME;
	if (kstrobe_starts_with(name, "runtime.asyncPreempt"))
		return KSTROBE_GO_ASSEMBLY;
	return KSTROBE_GO_ASSEMBLY | KSTROBE_GO_WRITES_SP;
}

static uint64_t read_start(const struct kstrobe_gotable *table, struct kstrobe_bytes *index)
{
	if (!table->is_before_1_18)
		return table->text + kstrobe_read_u32(index);
	return kstrobe_read_pointer(index, table->functions_address + (index->at - table->functions.at),
				    &table->relative);
}

/* The index has each function's start and the offset of its entry, and then the last one's end. */
int kstrobe_gotable_get(const struct kstrobe_gotable *table, size_t index,
			struct kstrobe_go_function *function)
{
	size_t size = start_size(table);
	struct kstrobe_bytes pair = kstrobe_bytes_from(table->functions, 2 * size * index);
	uint64_t start = read_start(table, &pair);
	struct kstrobe_bytes entry = kstrobe_bytes_from(table->functions, kstrobe_read_uint(&pair, size) + size);
	struct kstrobe_bytes flags = kstrobe_bytes_from(entry, table->flags_at);
	struct kstrobe_bytes name = kstrobe_bytes_from(table->names, field_at(entry, NAME_AT));
	uint32_t sizes = field_at(entry, FRAME_SIZES_AT);
	uint64_t end = read_start(table, &pair);

	function->name = kstrobe_read_string(&name);
	function->frame_sizes = sizes ? kstrobe_bytes_from(table->values, sizes) :
					kstrobe_bytes(NULL, 0);
	function->flags = kstrobe_read_u8(&flags);
	function->has_own_flags = function->flags;
	if (table->is_before_1_18)
		function->flags |= flags_before_1_18(table, entry, function->name);
	if (pair.bad || flags.bad || name.bad || function->frame_sizes.bad || end < start ||
	    !kstrobe_image_code_extent(table->image, start, end - start, &function->extent))
		return damaged();
	return 0;
}

bool kstrobe_gotable_find(const struct kstrobe_gotable *table, const char *name,
			  struct kstrobe_go_function *function)
{
	size_t i;

	for (i = 0; i < table->nr && !kstrobe_gotable_get(table, i, function); i++) {
		if (!strcmp(function->name, name))
			return true;
	}
	return false;
}
