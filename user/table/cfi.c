// SPDX-License-Identifier: GPL-2.0-only
/* Finds the CFI sections, and reads their CIEs and FDEs. */
#include "base/log.h"
#include "table/cfi.h"
#include "table/cfi_program.h"
#include "table/dwarf.h"
#include "table/sigreturn.h"

#define WIDE_LENGTH	0xffffffffU
#define MAX_CODE_ALIGN	65536
#define MAX_CIE_SIZE	4096

struct reader {
	struct kstrobe_cfi_section section;
	struct kstrobe_cfi_runner runner;
	struct kstrobe_pairs cie_offsets;
	DECLARE_ARRAY(struct kstrobe_cie, cies);
};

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
		else	/* arm64's B key and tagged stack change nothing here */
			cie->unsupported = *letters != 'B' && *letters != 'G';
	}
	body->bad |= data.bad;
}

static int read_cie(struct reader *reader, uint64_t offset, struct kstrobe_cie *cie)
{
	struct kstrobe_bytes bytes = kstrobe_bytes_from(reader->section.bytes, offset);
	struct entry entry = read_entry(&reader->section, &bytes);
	struct kstrobe_bytes *body = &entry.body;
	uint8_t version = kstrobe_read_u8(body);
	const char *augmentation;

	if (!entry.is_cie || kstrobe_bytes_left(body) > MAX_CIE_SIZE ||
	    (version != 1 && version != 3 && version != 4))
		return -EBADMSG;
	augmentation = kstrobe_read_string(body);
	/* Eight-byte addresses, and no segments */
	if (version == 4 && kstrobe_read_uint(body, 2) != 8)
		return -EBADMSG;

	cie->code_align = kstrobe_read_uleb(body);
	cie->data_align = kstrobe_read_sleb(body);
	cie->ra_column = version == 1 ? kstrobe_read_u8(body) : kstrobe_read_uleb(body);
	read_augmentation(&reader->section, cie, augmentation, body);
	if (body->bad || cie->code_align > MAX_CODE_ALIGN)
		return -EBADMSG;
	return cie->unsupported ? 0 : kstrobe_cfi_run_cie(&reader->runner, cie, *body);
}

/* Returns its index in @reader->cies. */
static int find_cie(struct reader *reader, uint64_t offset)
{
	int index = kstrobe_pairs_find(&reader->cie_offsets, offset, 0);
	struct kstrobe_cie cie = { 0 };

	if (index < 0)
		index = read_cie(reader, offset, &cie) ?: kstrobe_array_push(&reader->cies, cie) ?:
			kstrobe_pairs_add(&reader->cie_offsets, offset, 0);
	return index < 0 || reader->cies.at ? index : -ENOMEM;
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
	address = kstrobe_cfi_pointer(&reader->section, body, cie->encoding);
	size = kstrobe_cfi_pointer(&reader->section, body, cie->encoding & POINTER_FORMAT);
	if (cie->has_sizes)
		kstrobe_bytes_take(body, kstrobe_read_uleb(body));
	if (body->bad)
		return -EBADMSG;

	/* A linker leaves the FDEs of discarded functions at address zero. */
	if (!address || !size ||
	    !kstrobe_image_code_extent(builder->image, address, size, &extent) ||
	    kstrobe_builder_covers(builder, extent.start))
		return 0;
	if (cie->signal) {
		error = kstrobe_sigreturn_add_function(builder, extent, reader->section.origin);
		if (error != -ENOENT)
			return error;
	}
	return kstrobe_cfi_run_fde(&reader->runner, cie, *body, address, extent);
}

/* Reads the entries that start at or before @last. */
static int read_section(struct kstrobe_builder *builder, const struct kstrobe_cfi_section *section,
			uint64_t last)
{
	const char *name = section->origin == KSTROBE_FROM_EH_FRAME ? ".eh_frame" : ".debug_frame";
	struct reader reader = { .section = *section, .runner = { builder, section } };
	struct kstrobe_bytes bytes = section->bytes;
	int error = bytes.bad ? -EBADMSG : 0;
	size_t offset = 0;

	while (!error && kstrobe_bytes_left(&bytes) >= 4 &&
	       (size_t)(bytes.at - section->bytes.at) <= last) {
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
	if (error == -EBADMSG)
		return kstrobe_fail(error, "its %s is damaged at offset %#zx", name, offset);
	return error;
}

/* Without section headers, .eh_frame_hdr gives the start, and its index the last entry. */
static int read_by_header(struct kstrobe_builder *builder, const GElf_Phdr *segment)
{
	struct kstrobe_cfi_section header = {
		kstrobe_image_bytes(builder->image, segment->p_offset, segment->p_filesz),
		segment->p_vaddr, KSTROBE_FROM_EH_FRAME,
	}, section = { .origin = KSTROBE_FROM_EH_FRAME };
	struct kstrobe_bytes bytes = header.bytes;
	uint8_t version = kstrobe_read_u8(&bytes), start_encoding = kstrobe_read_u8(&bytes);
	uint8_t count_encoding = kstrobe_read_u8(&bytes), encoding = kstrobe_read_u8(&bytes);
	uint64_t count, last = 0;

	section.address = kstrobe_cfi_pointer(&header, &bytes, start_encoding);
	count = kstrobe_cfi_pointer(&header, &bytes, count_encoding);
	if (!count && !bytes.bad)
		return 0;
	while (count-- && !bytes.bad) {
		uint64_t entry;

		kstrobe_cfi_pointer(&header, &bytes, encoding);
		entry = kstrobe_cfi_pointer(&header, &bytes, encoding) - section.address;
		last = MAX(last, entry);
	}
	if (version != 1 || bytes.bad)
		return kstrobe_fail(-EBADMSG, "its .eh_frame_hdr is damaged");

	bytes = kstrobe_image_bytes_at(builder->image, section.address + last, 4);
	section.bytes = kstrobe_image_bytes_at(builder->image, section.address,
					       last + 4 + kstrobe_read_u32(&bytes));
	return read_section(builder, &section, last);
}

static int read_by_name(struct kstrobe_builder *builder, const struct kstrobe_section *found,
			enum kstrobe_rule_origin origin)
{
	struct kstrobe_cfi_section section = { kstrobe_section_bytes(found), found->header.sh_addr,
					       origin };

	return read_section(builder, &section, UINT64_MAX);
}

int kstrobe_cfi_add_eh_frame(struct kstrobe_builder *builder)
{
	const GElf_Phdr *segment = kstrobe_image_segment(builder->image, PT_GNU_EH_FRAME);
	struct kstrobe_section found;

	if (kstrobe_image_find_section(builder->image, ".eh_frame", &found))
		return read_by_name(builder, &found, KSTROBE_FROM_EH_FRAME);
	/* A file whose other sections are listed has had this one removed. */
	if (kstrobe_image_find_section(builder->image, ".text", &found))
		return 0;
	return segment && segment->p_filesz ? read_by_header(builder, segment) : 0;
}

int kstrobe_cfi_add_debug_frame(struct kstrobe_builder *builder, struct kstrobe_image *from)
{
	struct kstrobe_section found;

	if (!from || !kstrobe_image_find_section(from, ".debug_frame", &found))
		return 0;
	/* A compression that libelf lacks is no damage, and the reader of lines reports it. */
	if (kstrobe_section_check(&found))
		return 0;
	return read_by_name(builder, &found, KSTROBE_FROM_DEBUG_FRAME);
}
