// SPDX-License-Identifier: GPL-2.0-only
/* Finds the code that no other source covers, and gives it rules by reading it. */
#include "base/log.h"
#include "elf/dynamic.h"
#include "elf/symtab.h"
#include "infer/region.h"
#include "table/gaps.h"
#include "table/sigreturn.h"

#define WINDOW_SIZE	65536U
/* Reading code takes a few bytes of memory, and some time, for each byte. */
#define MAX_GAP		(16U << 20)
#define MAX_TOTAL	(128U << 20)
/* Past this offset, what looks like alignment is not worth reading the file for. */
#define THOROUGH_SIZE	(4U << 20)
#define FUNCTION_ALIGN	16

struct filler {
	struct kstrobe_builder *builder;
	const struct kstrobe_isa *isa;
	struct kstrobe_extents gaps;
	struct kstrobe_extents functions;	/* by symbol; these may overlap */
	int64_t entry_point;
	DECLARE_ARRAY(uint8_t, window);
	uint32_t window_start;
	uint64_t total, unknown;
};

/* The cold part of a function has a symbol too, but starts with the frame in place. */
static int add_function(struct filler *filler, const char *name, uint64_t address, uint64_t size)
{
	struct kstrobe_extent extent;

	if (!address ||
	    !kstrobe_image_code_extent(filler->builder->image, address, size, &extent) ||
	    !kstrobe_extent_find(&filler->gaps, extent.start) || strstr(name, ".cold"))
		return 0;
	return kstrobe_array_push(&filler->functions, extent);
}

static int add_symbols(struct filler *filler, struct kstrobe_image *image, uint32_t type)
{
	struct kstrobe_symtab symtab;
	size_t i;

	kstrobe_symtab_init(&symtab, image, type);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);

		if (kstrobe_symbol_is_function(&symbol) &&
		    add_function(filler, symbol.name, symbol.address, symbol.size))
			return -ENOMEM;
	}
	return 0;
}

static int find_functions(struct filler *filler, struct kstrobe_image *debug)
{
	struct kstrobe_image *image = filler->builder->image;
	struct kstrobe_dynamic dynamic;
	struct kstrobe_extent entry;

	filler->entry_point = -1;
	if (image->header.e_entry &&
	    kstrobe_image_code_extent(image, image->header.e_entry, 1, &entry))
		filler->entry_point = entry.start;

	kstrobe_dynamic_init(&dynamic, image);
	if (add_function(filler, "", kstrobe_dynamic_value(&dynamic, DT_INIT), 0) ||
	    add_function(filler, "", kstrobe_dynamic_value(&dynamic, DT_FINI), 0) ||
	    add_symbols(filler, image, SHT_DYNSYM) || add_symbols(filler, image, SHT_SYMTAB) ||
	    (debug && add_symbols(filler, debug, SHT_SYMTAB)))
		return -ENOMEM;
	return kstrobe_array_sort_by_start(&filler->functions);
}

/* Gaps come in order and most are tiny, so the file is read a window at a time. */
static int read_gap(struct filler *filler, struct kstrobe_extent gap, const uint8_t **code)
{
	const struct kstrobe_image *image = filler->builder->image;

	if (gap.start < filler->window_start ||
	    gap.end - filler->window_start > filler->window.nr) {
		size_t size = MIN(MAX(gap.end - gap.start, WINDOW_SIZE), image->size - gap.start);
		int error = kstrobe_array_reserve(&filler->window, size) ?:
			    kstrobe_image_read(image, gap.start, filler->window.at, size);

		if (error)
			return error;
		filler->window_start = gap.start;
		filler->window.nr = size;
	}
	*code = filler->window.at + (gap.start - filler->window_start);
	return 0;
}

static int add_trampolines(struct filler *filler, struct kstrobe_region *region, uint32_t base)
{
	struct kstrobe_extent found;
	uint32_t at = 0;
	int error = 0;

	while (!error && kstrobe_sigreturn_find(filler->builder->machine, region->code + at,
						region->size - at, &found)) {
		found = (struct kstrobe_extent) { at + found.start, at + found.end };
		at = found.end;
		kstrobe_region_exclude(region, found);
		error = kstrobe_sigreturn_add(filler->builder, (struct kstrobe_extent) {
			base + found.start, base + found.end }, KSTROBE_FROM_CODE);
	}
	return error;
}

/* A function runs to the next one, or to code that is not known to be its own. */
static int add_rules(struct filler *filler, const struct kstrobe_region *region, uint32_t base)
{
	const uint8_t passive = KSTROBE_CELL_INSIDE | KSTROBE_CELL_PADDING;
	uint32_t at, end = 0, step = 1U << region->isa->shift;
	struct kstrobe_builder *builder = filler->builder;
	uint16_t frame = 0;
	int error = 0;

	for (at = 0; at < region->size && !error; at += step) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
		bool unknown = !cell->frame && !(cell->flags & passive);

		if (frame && (unknown || cell->flags & KSTROBE_CELL_START)) {
			error = kstrobe_builder_close(builder, base + end, KSTROBE_FROM_CODE);
			frame = 0;
		}
		if (cell->frame && cell->frame != frame && !error) {
			struct kstrobe_rule rule =
				kstrobe_frame_rule(region->isa, kstrobe_region_frame(region, cell));

			error = kstrobe_builder_row(builder, base + at, &rule);
			frame = cell->frame;
		}
		if (cell->frame || cell->flags & KSTROBE_CELL_INSIDE)
			end = at + step;
		if (unknown && !(cell->flags & KSTROBE_CELL_TAKEN))
			filler->unknown += step;
	}
	return error ?: kstrobe_builder_close(builder, base + end, KSTROBE_FROM_CODE);
}

static int solve_gap(struct filler *filler, struct kstrobe_extent gap, const uint8_t *code)
{
	size_t i = gap.start ? kstrobe_array_rank(&filler->functions, start, gap.start - 1) : 0;
	struct kstrobe_region region;
	int error;

	error = kstrobe_region_init(&region, filler->isa, code, gap.end - gap.start) ?:
		add_trampolines(filler, &region, gap.start);
	for (; !error && i < filler->functions.nr && filler->functions.at[i].start < gap.end; i++) {
		const struct kstrobe_extent *function = &filler->functions.at[i];

		error = kstrobe_region_add_function(&region, function->start - gap.start,
						    function->end - function->start);
	}
	error = error ?: kstrobe_region_solve(&region, filler->entry_point - gap.start) ?:
		add_rules(filler, &region, gap.start);
	kstrobe_region_deinit(&region);
	return error;
}

static int add_gap(struct filler *filler, uint32_t start, uint32_t end)
{
	uint32_t misaligned = -start & ((1U << filler->isa->shift) - 1);
	uint32_t size = end - start - misaligned;

	if (end <= start || end - start <= misaligned || filler->builder->image->lacks_code ||
	    (start > THOROUGH_SIZE && size < FUNCTION_ALIGN &&
	     (size == 1 || !(end % FUNCTION_ALIGN))))
		return 0;
	return kstrobe_array_push(&filler->gaps, (struct kstrobe_extent) { start + misaligned, end });
}

static int fill_gap(struct filler *filler, struct kstrobe_extent gap)
{
	uint32_t size = gap.end - gap.start, end = gap.end;
	const uint8_t *code;
	int error;

	if (filler->total > MAX_TOTAL) {
		filler->unknown += size;
		return 0;
	}

	for (; gap.start < end; gap.start = gap.end) {
		size = MIN(end - gap.start, MAX_GAP);
		gap.end = gap.start + size;
		filler->total += size;
		error = read_gap(filler, gap, &code);
		if (!error && kstrobe_isa_padding(filler->isa, code, size) < size)
			error = solve_gap(filler, gap, code);
		if (error || filler->total > MAX_TOTAL)
			return error;
	}
	return 0;
}

/* New functions go behind the settled ones, which stay as they are. */
static int fill_gaps(struct filler *filler)
{
	int error = 0;
	size_t i;

	for (i = 0; i < filler->gaps.nr && !error; i++)
		error = fill_gap(filler, filler->gaps.at[i]);
	return error;
}

static int find_gaps(struct filler *filler, const struct kstrobe_extents *code)
{
	const struct kstrobe_builder *builder = filler->builder;
	size_t i, span = 0;
	int error = 0;

	for (i = 0; i < code->nr && !error; i++) {
		uint32_t at = code->at[i].start, end = code->at[i].end;

		while (at < end && !error) {
			struct kstrobe_span next = { .start = end, .end = end };

			while (span < builder->nr_settled && builder->spans.at[span].end <= at)
				span++;
			if (span < builder->nr_settled)
				next = builder->spans.at[span];
			error = add_gap(filler, at, MIN(next.start, end));
			at = next.end;
		}
	}
	return error;
}

int kstrobe_gaps_fill(struct kstrobe_builder *builder, struct kstrobe_image *debug,
		      uint64_t *unknown)
{
	struct filler filler = { builder, kstrobe_isa_find(builder->machine) };
	struct kstrobe_extents code = { 0 };
	int error;

	error = kstrobe_image_code(builder->image, &code) ?: find_gaps(&filler, &code) ?:
		find_functions(&filler, debug) ?: fill_gaps(&filler);
	*unknown += filler.unknown;
	free(code.at);
	free(filler.functions.at);
	free(filler.gaps.at);
	free(filler.window.at);
	return error;
}

int kstrobe_gaps_read_function(struct kstrobe_builder *builder, struct kstrobe_extent function)
{
	static const struct kstrobe_rule none = { .kind = KSTROBE_RULE_NONE };
	struct filler filler = {
		builder, kstrobe_isa_find(builder->machine), .functions = { &function, 1, 1 },
		.entry_point = -1,
	};
	/* Of two functions with one start the first holds, so this is only a fallback. */
	int error = add_gap(&filler, function.start, function.end) ?: fill_gaps(&filler) ?:
		    kstrobe_builder_row(builder, function.start, &none) ?:
		    kstrobe_builder_close(builder, function.end, KSTROBE_FROM_CODE);

	free(filler.gaps.at);
	free(filler.window.at);
	return error;
}
