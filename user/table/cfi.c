// SPDX-License-Identifier: GPL-2.0-only
/* Finds the CFI sections, and reads their CIEs and FDEs. */
#include "base/log.h"
#include "elf/section.h"
#include "table/cfi.h"
#include "table/cfi_program.h"
#include "table/dwarf.h"
#include "table/sigreturn.h"

#define WIDE_LENGTH	0xffffffffU
#define MAX_CODE_ALIGN	65536
#define MAX_CIE_SIZE	4096
/* Real sections have about 6 bytes for each row. These two bound the memory that one may take. */
#define MAX_BYTES_PER_ROW	32
#define ALWAYS_ALLOWED_BYTES	(1U << 20)

struct reader {
	const struct kstrobe_cfi_section *section;
	struct kstrobe_cfi_runner runner;
	struct kstrobe_pairs cie_offsets;
	DECLARE_ARRAY(struct kstrobe_cie, cies);
};

/* An entry of a section is a CIE, an FDE, or an empty terminator. */
struct entry {
	struct kstrobe_bytes body;
	uint64_t cie_offset;
	bool is_cie, is_empty;
};

static struct entry read_entry(const struct kstrobe_cfi_section *section,
			       struct kstrobe_bytes *bytes)
{
	uint64_t length = kstrobe_read_u32(bytes), id, here;
	bool wide = length == WIDE_LENGTH;
	struct entry entry = { 0 };

	if (wide)
		length = kstrobe_read_uint(bytes, 8);
	here = bytes->at - section->bytes.at;
	entry.body = kstrobe_bytes_take(bytes, length);
	entry.is_empty = !length;
	if (entry.is_empty)
		return entry;

	if (section->origin == KSTROBE_FROM_EH_FRAME) {
		id = kstrobe_read_u32(&entry.body);
		entry.is_cie = !id;
		entry.cie_offset = here - id;
	} else {
		entry.cie_offset = kstrobe_read_uint(&entry.body, wide ? 8 : 4);
		entry.is_cie = entry.cie_offset == (wide ? UINT64_MAX : UINT32_MAX);
	}
	return entry;
}

static void read_augmentation(const struct kstrobe_cfi_section *section, struct kstrobe_cie *cie,
			      const char *letters, struct kstrobe_bytes *body)
{
	struct kstrobe_bytes data;

	cie->has_sizes = *letters == 'z';
	if (!cie->has_sizes) {
		cie->unsupported = *letters;
		return;
	}
	data = kstrobe_bytes_take(body, kstrobe_read_uleb(body));
	while (*++letters && !cie->unsupported) {
		if (*letters == 'R')
			cie->encoding = kstrobe_read_u8(&data);
		else if (*letters == 'P')
			kstrobe_cfi_pointer(section, &data,
					    kstrobe_read_u8(&data) & POINTER_FORMAT);
		else if (*letters == 'L')
			kstrobe_read_u8(&data);
		else if (*letters == 'S')
			cie->signal = true;
		else	/* arm64's B key and its tagged stack change nothing here. */
			cie->unsupported = *letters != 'B' && *letters != 'G';
	}
	body->bad |= data.bad;
}

static int read_cie(struct reader *reader, uint64_t offset, struct kstrobe_cie *cie)
{
	struct kstrobe_bytes bytes = kstrobe_bytes_from(reader->section->bytes, offset);
	struct entry entry = read_entry(reader->section, &bytes);
	struct kstrobe_bytes *body = &entry.body;
	uint8_t version = kstrobe_read_u8(body);
	const char *augmentation;

	if (!entry.is_cie || kstrobe_bytes_left(body) > MAX_CIE_SIZE ||
	    (version != 1 && version != 3 && version != 4))
		return -EBADMSG;
	augmentation = kstrobe_read_string(body);
	/*
	 * Version 4 gives the size of an address, and that of a segment selector, which must be 0.
	 */
	if (version == 4 && kstrobe_read_uint(body, 2) != reader->section->word_size)
		return -EBADMSG;

	cie->code_align = kstrobe_read_uleb(body);
	cie->data_align = kstrobe_read_sleb(body);
	cie->ra_column = version == 1 ? kstrobe_read_u8(body) : kstrobe_read_uleb(body);
	read_augmentation(reader->section, cie, augmentation, body);
	if (body->bad || cie->code_align > MAX_CODE_ALIGN)
		return -EBADMSG;
	return cie->unsupported ? 0 : kstrobe_cfi_run_cie(&reader->runner, cie, *body);
}

/* Returns the index in @reader->cies of the CIE at @offset, which is read on first use. */
static int find_cie(struct reader *reader, uint64_t offset)
{
	int error, index = kstrobe_pairs_find(&reader->cie_offsets, offset, 0);
	struct kstrobe_cie cie = { 0 };

	if (index >= 0 && reader->cies.at)
		return index;
	error = read_cie(reader, offset, &cie);
	if (error)
		return error;
	if (kstrobe_array_push(&reader->cies, cie))
		return -ENOMEM;
	return kstrobe_pairs_add(&reader->cie_offsets, offset, 0);
}

static int read_fde(struct reader *reader, struct entry *entry)
{
	struct kstrobe_builder *builder = reader->runner.builder;
	int error, index = find_cie(reader, entry->cie_offset);
	struct kstrobe_bytes *body = &entry->body;
	const struct kstrobe_cie *cie;
	struct kstrobe_extent extent;
	uint64_t address, size;

	if (index < 0)
		return index;
	cie = &reader->cies.at[index];
	address = kstrobe_cfi_pointer(reader->section, body, cie->encoding);
	size = kstrobe_cfi_pointer(reader->section, body, cie->encoding & POINTER_FORMAT);
	if (cie->has_sizes)
		kstrobe_bytes_take(body, kstrobe_read_uleb(body));
	if (body->bad)
		return -EBADMSG;

	if (!builder->image) {
		extent = (struct kstrobe_extent) { .end = MIN(size, UINT32_MAX) };
		return size && !builder->spans.nr ?
		       kstrobe_cfi_run_fde(&reader->runner, cie, *body, address, extent) : 0;
	}
	/* A linker leaves the FDEs of discarded functions at address zero. */
	if (!address || !size ||
	    !kstrobe_image_code_extent(builder->image, address, size, &extent) ||
	    kstrobe_builder_covers(builder, extent.start))
		return 0;
	if (cie->signal) {
		error = kstrobe_sigreturn_add_function(builder, extent, reader->section->origin);
		if (error != -ENOENT)
			return error;
	}
	return kstrobe_cfi_run_fde(&reader->runner, cie, *body, address, extent);
}

static const char *section_name(enum kstrobe_rule_origin origin)
{
	return origin == KSTROBE_FROM_EH_FRAME ? ".eh_frame" : ".debug_frame";
}

static int damaged(enum kstrobe_rule_origin origin, size_t offset)
{
	return kstrobe_fail(-EBADMSG, "its %s is damaged at offset %#zx", section_name(origin),
			    offset);
}

static int read_entries(struct kstrobe_builder *builder, const struct kstrobe_cfi_section *section)
{
	struct reader reader = { .section = section };
	struct kstrobe_bytes bytes = section->bytes;
	int error = bytes.bad ? -EBADMSG : 0;
	size_t offset = 0;

	kstrobe_cfi_runner_init(&reader.runner, builder, section);
	while (!error && kstrobe_bytes_left(&bytes) >= sizeof(uint32_t)) {
		struct entry entry;

		offset = bytes.at - section->bytes.at;
		entry = read_entry(section, &bytes);
		if (entry.body.bad)
			error = -EBADMSG;
		else if (!entry.is_cie && !entry.is_empty)
			error = read_fde(&reader, &entry);
	}

	kstrobe_cfi_runner_deinit(&reader.runner);
	kstrobe_pairs_deinit(&reader.cie_offsets);
	free(reader.cies.at);
	return error == -EBADMSG ? damaged(section->origin, offset) : error;
}

static struct kstrobe_cfi_section section_at(const struct kstrobe_builder *builder,
					     uint64_t address, enum kstrobe_rule_origin origin)
{
	return (struct kstrobe_cfi_section) {
		.address = address,
		.word_size = builder->machine->word_size,
		.origin = origin,
	};
}

/*
 * Reads the entries of a section that lies in @from as it is. libelf would keep the section in
 * memory for as long as the file is open, so it is read into a buffer that is freed before the
 * table is laid out.
 */
static int read_from_file(struct kstrobe_builder *builder, struct kstrobe_cfi_section *section,
			  const struct kstrobe_image *from, uint64_t offset, uint64_t size)
{
	void *buffer;
	int error;

	if (size > from->size || size > KSTROBE_MAX_READ)
		return damaged(section->origin, 0);
	if (size > ALWAYS_ALLOWED_BYTES && size / MAX_BYTES_PER_ROW > builder->max_rows)
		return kstrobe_fail(-EFBIG,
				    "its %s is too large for %zu rows, the limit (max-rows)",
				    section_name(section->origin), builder->max_rows);
	if (!size)
		return 0;
	buffer = malloc(size);
	if (!buffer)
		return kstrobe_no_memory();

	section->bytes = kstrobe_bytes(buffer, size);
	if (kstrobe_image_read(from, offset, buffer, size))
		error = damaged(section->origin, 0);
	else
		error = read_entries(builder, section);
	free(buffer);
	return error;
}

/* Reads .eh_frame from @address up to the end of the entry that starts @last bytes into it. */
static int read_by_address(struct kstrobe_builder *builder, uint64_t address, uint64_t last)
{
	struct kstrobe_cfi_section section = section_at(builder, address, KSTROBE_FROM_EH_FRAME);
	struct kstrobe_image *image = builder->image;
	struct kstrobe_bytes length = kstrobe_image_bytes_at(image, address + last,
							     sizeof(uint32_t));
	uint64_t offset, size = last + sizeof(uint32_t) + kstrobe_read_u32(&length);

	if (length.bad || !kstrobe_segments_to_offset(&image->segments, address, 0, &offset))
		return damaged(KSTROBE_FROM_EH_FRAME, 0);
	return read_from_file(builder, &section, image, offset, size);
}

/*
 * Without section headers, .eh_frame_hdr tells where .eh_frame starts, and where its last FDE is.
 */
static int read_by_header(struct kstrobe_builder *builder, const GElf_Phdr *segment)
{
	struct kstrobe_cfi_section header = section_at(builder, segment->p_vaddr,
						       KSTROBE_FROM_EH_FRAME);
	struct kstrobe_bytes bytes = kstrobe_image_bytes(builder->image, segment->p_offset,
							 segment->p_filesz);
	uint8_t version, start_encoding, count_encoding, table_encoding;
	uint64_t start, count, last = 0;

	header.bytes = bytes;
	version = kstrobe_read_u8(&bytes);
	start_encoding = kstrobe_read_u8(&bytes);
	count_encoding = kstrobe_read_u8(&bytes);
	table_encoding = kstrobe_read_u8(&bytes);
	start = kstrobe_cfi_pointer(&header, &bytes, start_encoding);
	count = kstrobe_cfi_pointer(&header, &bytes, count_encoding);
	if (!count && !bytes.bad)
		return 0;

	/*
	 * Each entry of the search table has the address of a function, and then that of its FDE.
	 */
	while (count-- && !bytes.bad) {
		uint64_t fde;

		kstrobe_cfi_pointer(&header, &bytes, table_encoding);
		fde = kstrobe_cfi_pointer(&header, &bytes, table_encoding) - start;
		last = MAX(last, fde);
	}
	if (version != 1 || bytes.bad)
		return kstrobe_fail(-EBADMSG, "its .eh_frame_hdr is damaged");
	return read_by_address(builder, start, last);
}

static int read_section(struct kstrobe_builder *builder, const struct kstrobe_image *from,
			const struct kstrobe_section *found, enum kstrobe_rule_origin origin)
{
	struct kstrobe_cfi_section section = section_at(builder, found->header.sh_addr, origin);

	if (!kstrobe_section_is_compressed(found))
		return read_from_file(builder, &section, from, found->header.sh_offset,
				      found->header.sh_size);
	section.bytes = kstrobe_section_bytes(found);
	return read_entries(builder, &section);
}

int kstrobe_cfi_add_eh_frame(struct kstrobe_builder *builder)
{
	const GElf_Phdr *segment = kstrobe_image_segment(builder->image, PT_GNU_EH_FRAME);
	struct kstrobe_section found;

	if (kstrobe_image_find_section(builder->image, ".eh_frame", &found))
		return read_section(builder, builder->image, &found, KSTROBE_FROM_EH_FRAME);
	/* A file whose other sections are listed has had this one removed. */
	if (kstrobe_image_has_section(builder->image, ".text"))
		return 0;
	return segment && segment->p_filesz ? read_by_header(builder, segment) : 0;
}

int kstrobe_cfi_add_debug_frame(struct kstrobe_builder *builder, struct kstrobe_image *from)
{
	struct kstrobe_section found;

	if (!from || !kstrobe_image_find_section(from, ".debug_frame", &found))
		return 0;
	/* A compression that libelf lacks is no damage, and the reader of lines reports it. */
	if (kstrobe_section_decompress(&found))
		return 0;
	return read_section(builder, from, &found, KSTROBE_FROM_DEBUG_FRAME);
}

int kstrobe_cfi_add_function(struct kstrobe_builder *builder, struct kstrobe_bytes eh_frame)
{
	struct kstrobe_cfi_section section = section_at(builder, 0, KSTROBE_FROM_EH_FRAME);

	section.bytes = eh_frame;
	return read_entries(builder, &section);
}
