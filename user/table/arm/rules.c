// SPDX-License-Identifier: GPL-2.0-only
/* Reads a file's AArch32 code, and puts what that shows together with its CFI and its .ARM.exidx. */
#include <errno.h>
#include <stdlib.h>

#include "elf/dynamic.h"
#include "elf/symtab.h"
#include "table/arm/rules.h"
#include "table/arm/search.h"
#include "table/window.h"
#include "unwind/lookup.h"
#include "unwind/opcodes.h"

struct reader {
	struct kstrobe_builder *builder;
	struct kstrobe_image *debug;
	struct kstrobe_extents sections;
	struct kstrobe_exidx exidx;
	struct kstrobe_code_window window;
	uint64_t bytes_unknown;

	struct kstrobe_arm_code code;		/* the region at hand */
	/* This is the entry of .ARM.exidx that was needed last, with no rule if the code contradicts it. */
	struct kstrobe_exidx_entry entry;
};

static const struct kstrobe_rule none = { .kind = KSTROBE_RULE_NONE };

static struct kstrobe_arm_cell *cell_at(const struct reader *reader, uint32_t offset)
{
	return kstrobe_arm_cell(&reader->code, offset - reader->code.offset);
}

static uint32_t region_end(const struct reader *reader)
{
	return reader->code.offset + reader->code.size;
}

/* What is known beforehand */

static void flag_extent(struct reader *reader, uint32_t start, uint32_t end, uint16_t flag)
{
	for (start = MAX(start + (start & 1), reader->code.offset); start < MIN(end, region_end(reader)); start += 2)
		cell_at(reader, start)->flags |= flag;
}

static void flag_known_parts(struct reader *reader)
{
	const struct kstrobe_builder *builder = reader->builder;
	uint32_t end = 0;
	size_t i;

	for (i = 0; i < reader->sections.nr; end = reader->sections.at[i++].end)
		flag_extent(reader, end, reader->sections.at[i].start, KSTROBE_ARM_DATA);
	for (i = 0; i < builder->nr_sorted; i++) {
		if (builder->spans.at[i].origin == KSTROBE_FROM_PREPARED)
			flag_extent(reader, builder->spans.at[i].start, builder->spans.at[i].end, KSTROBE_ARM_PREPARED);
	}
}

/* Returns the place of an address that has its Thumb bit. That lies outside the region if the address is zero. */
static uint32_t place_of(const struct reader *reader, uint64_t address)
{
	return address ? address - reader->code.address : UINT32_MAX;
}

static int list_symbol(void *context, const struct kstrobe_elf_symbol *symbol)
{
	struct reader *reader = context;

	if (!kstrobe_symbol_is_entry(symbol))
		return 0;
	return kstrobe_arm_list_function(&reader->code, place_of(reader, symbol->address + symbol->is_thumb));
}

static int list_functions(struct reader *reader)
{
	struct kstrobe_image *image = reader->builder->image;
	struct kstrobe_dynamic dynamic;

	kstrobe_dynamic_init(&dynamic, image);
	if (kstrobe_symtab_visit(image, reader->debug, list_symbol, reader))
		return -ENOMEM;
	/* The last is explored first. It calls A32 code, into which a Thumb call that never returns could seem to lead. */
	return kstrobe_arm_list_function(&reader->code, place_of(reader, kstrobe_dynamic_value(&dynamic, DT_FINI))) ?:
	       kstrobe_arm_list_function(&reader->code, place_of(reader, kstrobe_dynamic_value(&dynamic, DT_INIT)));
}

/* Functions that have CFI */

/* Assembly often has CFI that says nothing, as if the function never touched its stack. */
static bool cfi_contradicts_code(const struct reader *reader, const struct kstrobe_span *span)
{
	uint32_t at;

	for (at = span->start; at < span->end; at += 2) {
		const struct kstrobe_arm_cell *cell = cell_at(reader, at);
		const struct kstrobe_rule *given;

		if (!(cell->flags & KSTROBE_ARM_DONE) || !(cell->flags & KSTROBE_ARM_IS_CALL))
			continue;
		given = kstrobe_builder_rule_at(reader->builder, span, at);
		if (given->where[KSTROBE_SAVED_RA] != KSTROBE_WHERE_SAME &&
		    kstrobe_arm_rules_conflict(given, kstrobe_arm_rule(&reader->code, cell)))
			return true;
	}
	return false;
}

/* A frame pointer holds on every path, even on one that the reading has missed, until an epilogue restores it. */
static bool overrules(const struct kstrobe_rule *read, const struct kstrobe_rule *given)
{
	if (given->cfa_reg == KSTROBE_ARM_SP || !kstrobe_rule_has_cfa(given))
		return given->cfa_reg == KSTROBE_ARM_SP || read->kind != KSTROBE_RULE_UNSUPPORTED;
	return read->kind != KSTROBE_RULE_UNSUPPORTED &&
	       (read->cfa_reg == given->cfa_reg || read->where[given->cfa_reg == kstrobe_aarch32.fp ? KSTROBE_SAVED_FP :
							       KSTROBE_SAVED_BX] == KSTROBE_WHERE_SAME);
}

/* Where the two agree at the calls, the code is the better witness for prologues and epilogues. */
static int complete_function(struct reader *reader, size_t index)
{
	struct kstrobe_builder *builder = reader->builder;
	const struct kstrobe_span span = builder->spans.at[index];
	int error = 0;
	uint32_t at;

	if (span.start < reader->code.offset || span.end > region_end(reader) || span.start & 1 ||
	    span.origin == KSTROBE_FROM_PREPARED || cfi_contradicts_code(reader, &span))
		return 0;
	for (at = span.start; at < span.end && !error; at += 2) {
		const struct kstrobe_arm_cell *cell = cell_at(reader, at);
		struct kstrobe_rule rule;

		if (at > span.start && cell->flags & (KSTROBE_ARM_INSIDE | KSTROBE_ARM_DATA))
			continue;
		rule = *kstrobe_builder_rule_at(builder, &span, at);
		if (cell->flags & KSTROBE_ARM_DONE && overrules(kstrobe_arm_rule(&reader->code, cell), &rule))
			rule = *kstrobe_arm_rule(&reader->code, cell);
		error = kstrobe_builder_row(builder, at, &rule);
	}
	if (!error)
		kstrobe_builder_replace(builder, index);
	return error;
}

/* The gaps between those */

/* An entry has no end of its own, and so may claim code that it does not describe. */
static const struct kstrobe_rule *exidx_rule(struct reader *reader, uint32_t offset)
{
	const struct kstrobe_arm_code *code = &reader->code;
	struct kstrobe_exidx_entry *entry = &reader->entry;
	uint32_t at, end, address = offset - code->offset + code->address;

	if (address >= entry->start && address < entry->end)
		return &entry->rule;
	*entry = kstrobe_exidx_find(&reader->exidx, address);
	end = MIN(entry->end - code->address, code->size);
	for (at = MAX(entry->start, code->address) - code->address; at < end && entry->rule.kind; at += 2) {
		const struct kstrobe_arm_cell *cell = kstrobe_arm_cell(code, at);

		if (cell->flags & KSTROBE_ARM_DONE && cell->flags & KSTROBE_ARM_IS_CALL &&
		    kstrobe_arm_rules_conflict(&entry->rule, kstrobe_arm_rule(code, cell)))
			entry->rule = none;
	}
	return &entry->rule;
}

/*
 * Code that could not be read gets its rule from .ARM.exidx, but only in the last byte of what may be a
 * call. A return address is looked up there, and an interrupted pc never is.
 */
static int add_unread(struct reader *reader, uint32_t at)
{
	uint32_t end = at + 2 - reader->code.offset;
	struct kstrobe_bytes before = kstrobe_arm_bytes(&reader->code, end - MIN(end, sizeof(uint64_t)));
	int error = kstrobe_builder_row(reader->builder, at, &none);

	reader->bytes_unknown += 2;
	if (error || end < sizeof(uint64_t) || !kstrobe_aarch32_ends_in_call(kstrobe_read_uint(&before, sizeof(uint64_t))))
		return error;
	return kstrobe_builder_row(reader->builder, at + 1, exidx_rule(reader, at));
}

static bool starts_trampoline(const struct reader *reader, uint32_t at)
{
	const struct kstrobe_arm_cell *cell = cell_at(reader, at);

	return cell->flags & KSTROBE_ARM_DONE && kstrobe_arm_rule(&reader->code, cell)->kind == KSTROBE_RULE_SIGNAL;
}

/* A function takes in the data after it, up to the next function. */
static int fill_gap(struct reader *reader, uint32_t at, uint32_t end)
{
	struct kstrobe_builder *builder = reader->builder;
	int error = 0, last_rule = -1;

	for (at += at & 1; at + 2 <= end && !error; at += 2) {
		const struct kstrobe_arm_cell *cell = cell_at(reader, at);

		if (cell->flags & KSTROBE_ARM_START) {
			error = kstrobe_builder_close(builder, at, KSTROBE_FROM_CODE);
			last_rule = -1;
		}
		if (!error && cell->flags & KSTROBE_ARM_DONE && cell->number != last_rule) {
			error = kstrobe_builder_row(builder, at, kstrobe_arm_rule(&reader->code, cell));
			last_rule = cell->number;
		} else if (!error && !(cell->flags & KSTROBE_ARM_TAKEN)) {
			error = add_unread(reader, at);
			last_rule = -1;
		}
	}
	return error ? error : kstrobe_builder_close(builder, end, KSTROBE_FROM_CODE);
}

/* A handler's return address is looked up less one, so the byte before a trampoline has to stand for it. */
static int extend_trampolines(struct reader *reader)
{
	int error = 0;
	uint32_t at;

	for (at = MAX(reader->code.offset, 2); at < region_end(reader) && !error; at += 2) {
		if (starts_trampoline(reader, at))
			error = kstrobe_builder_add_uniform(reader->builder, (struct kstrobe_extent) { at - 1, at },
							    kstrobe_arm_rule(&reader->code, cell_at(reader, at)), KSTROBE_FROM_CODE);
	}
	return error;
}

static int add_rows(struct reader *reader)
{
	const struct kstrobe_builder *builder = reader->builder;
	uint32_t at = reader->code.offset, end = region_end(reader);
	int error = 0;
	size_t i;

	for (i = 0; i < builder->nr_sorted && builder->spans.at[i].start < end && !error; i++) {
		if (builder->spans.at[i].end <= at)
			continue;
		error = fill_gap(reader, at, builder->spans.at[i].start);
		if (!error)
			error = complete_function(reader, i);
		at = builder->spans.at[i].end;
	}
	if (!error)
		error = fill_gap(reader, at, end);
	return error ? error : extend_trampolines(reader);
}

/* Regions */

static int read_region(struct reader *reader, struct kstrobe_extent extent)
{
	const struct kstrobe_image *image = reader->builder->image;
	uint64_t address = 0;
	int error;

	kstrobe_segments_to_address(&image->segments, extent.start, PF_X, &address);
	reader->entry = (struct kstrobe_exidx_entry) { 0 };
	reader->code = (struct kstrobe_arm_code) {
		.size = extent.end - extent.start, .offset = extent.start, .address = address, .exidx = &reader->exidx,
	};
	error = kstrobe_code_window_read(&reader->window, extent, &reader->code.bytes);
	if (!error)
		error = kstrobe_arm_code_init(&reader->code);
	if (!error) {
		flag_known_parts(reader);
		error = list_functions(reader);
	}
	if (!error)
		error = kstrobe_arm_search(&reader->code, place_of(reader, image->header.e_entry));
	if (!error)
		error = add_rows(reader);
	kstrobe_arm_code_deinit(&reader->code);
	return error;
}

/* The sections of one segment are read together, since they call one another. */
static struct kstrobe_extent join_sections(const struct reader *reader, size_t *index)
{
	const struct kstrobe_segments *segments = &reader->builder->image->segments;
	struct kstrobe_extent extent = reader->sections.at[*index];
	uint64_t address;
	const GElf_Phdr *segment = kstrobe_segments_to_address(segments, extent.start, PF_X, &address);

	while (++*index < reader->sections.nr &&
	       kstrobe_segments_to_address(segments, reader->sections.at[*index].start, PF_X, &address) == segment)
		extent.end = reader->sections.at[*index].end;
	extent.start &= ~3U;
	return extent;
}

int kstrobe_arm_add_rules(struct kstrobe_builder *builder, struct kstrobe_image *debug, uint64_t *unknown)
{
	struct reader reader = { .builder = builder, .debug = debug, .window.image = builder->image };
	uint32_t most = kstrobe_builder_region_size(builder);
	int error = builder->image->lacks_code ? 0 : kstrobe_image_code(builder->image, &reader.sections);
	uint64_t bytes_read = 0;
	size_t index = 0;

	kstrobe_exidx_init(&reader.exidx, builder->image);
	while (index < reader.sections.nr && !error) {
		struct kstrobe_extent rest = join_sections(&reader, &index);

		while (rest.start < rest.end && bytes_read <= KSTROBE_MAX_CODE_READ && !error) {
			uint32_t size = MIN(rest.end - rest.start, most);

			error = read_region(&reader, (struct kstrobe_extent) { rest.start, rest.start + size });
			rest.start += size;
			bytes_read += size;
		}
		reader.bytes_unknown += rest.end - rest.start;
	}
	*unknown += reader.bytes_unknown;
	free(reader.sections.at);
	free(reader.window.bytes.at);
	return error;
}
