// SPDX-License-Identifier: GPL-2.0-only
/* Reads pclntab, the table of functions that a Go program keeps even when it is stripped. */
#include "base/log.h"
#include "elf/gotable.h"
#include "elf/relocations.h"
#include "elf/section.h"

#define MAGIC_1_18	0xfffffff0
#define MAGIC_1_20	0xfffffff1
#define HEADER_SIZE	72
#define HEADER_TEXT	24
/* The runtime's moduledata starts with the table's address, and has that of the code here. */
#define MODULE_TEXT	176

static int damaged(void)
{
	return kstrobe_fail(-EBADMSG, "its Go function table is damaged");
}

static bool is_header(struct kstrobe_bytes bytes)
{
	uint32_t magic = kstrobe_read_u32(&bytes), shape = kstrobe_read_u32(&bytes);

	/* The magic is followed by two bytes of zero, the quantum, and the size of a pointer. */
	return (magic == MAGIC_1_18 || magic == MAGIC_1_20) &&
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
static int read_text(struct kstrobe_gotable *table, struct kstrobe_bytes *header, uint64_t address)
{
	struct kstrobe_relocations relative;

	if (kstrobe_relocations_init_relative(&relative, table->image))
		return -ENOMEM;
	table->text = kstrobe_read_pointer(header, address + HEADER_TEXT, &relative);
	if (!table->text)
		table->text = text_from_module(table->image, &relative, address);
	kstrobe_relocations_deinit(&relative);
	return 0;
}

bool kstrobe_image_is_go(struct kstrobe_image *image)
{
	return kstrobe_image_has_section(image, ".go.buildinfo") ||
	       kstrobe_image_has_section(image, ".note.go.buildid") ||
	       kstrobe_image_has_section(image, ".gopclntab");
}

int kstrobe_gotable_init(struct kstrobe_gotable *table, struct kstrobe_image *image)
{
	struct kstrobe_bytes all, header;
	uint64_t address, count;

	*table = (struct kstrobe_gotable) { .image = image };
	if (!find_table(image, &all, &address))
		return 0;

	header = all;
	table->flags_at = kstrobe_read_u32(&header) == MAGIC_1_18 ? 37 : 41;
	table->quantum = kstrobe_read_u32(&header) >> 16 & 0xff;
	count = kstrobe_read_uint(&header, 8);
	kstrobe_bytes_take(&header, 8);
	if (read_text(table, &header, address))
		return -ENOMEM;
	table->names = kstrobe_bytes_from(all, kstrobe_read_uint(&header, 8));
	kstrobe_bytes_take(&header, 16);
	table->values = kstrobe_bytes_from(all, kstrobe_read_uint(&header, 8));
	table->functions = kstrobe_bytes_from(all, kstrobe_read_uint(&header, 8));

	if (table->names.bad || table->values.bad ||
	    count > kstrobe_bytes_left(&table->functions) / 8)
		return damaged();
	table->nr = table->text ? count : 0;
	return 0;
}

/* The index has each function's start and the offset of its entry, and then the last one's end. */
int kstrobe_gotable_get(const struct kstrobe_gotable *table, size_t index,
			struct kstrobe_go_function *function)
{
	struct kstrobe_bytes pair = kstrobe_bytes_from(table->functions, 8 * index);
	uint32_t start = kstrobe_read_u32(&pair);
	struct kstrobe_bytes entry = kstrobe_bytes_from(table->functions, kstrobe_read_u32(&pair));
	struct kstrobe_bytes flags = kstrobe_bytes_from(entry, table->flags_at), name;
	uint32_t end = kstrobe_read_u32(&pair), sizes;

	kstrobe_bytes_take(&entry, 4);
	name = kstrobe_bytes_from(table->names, kstrobe_read_u32(&entry));
	kstrobe_bytes_take(&entry, 8);
	sizes = kstrobe_read_u32(&entry);

	function->name = kstrobe_read_string(&name);
	function->frame_sizes = sizes ? kstrobe_bytes_from(table->values, sizes) :
					kstrobe_bytes(NULL, 0);
	function->flags = kstrobe_read_u8(&flags);
	if (pair.bad || flags.bad || name.bad || function->frame_sizes.bad || end < start ||
	    !kstrobe_image_code_extent(table->image, table->text + start, end - start,
				       &function->extent))
		return damaged();
	return 0;
}
