// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the gaps, which are the code that no other source covers, and infers rules from that code.
 */
#include "base/log.h"
#include "elf/dynamic.h"
#include "elf/symtab.h"
#include "table/fiber.h"
#include "table/infer/ahead.h"
#include "table/infer/data.h"
#include "table/infer/gaps.h"
#include "table/sigreturn.h"
#include "table/v8.h"
#include "table/window.h"

/* Past this offset, a gap that looks like alignment is not worth reading the file for. */
#define THOROUGH_SIZE	(4U << 20)
#define FUNCTION_ALIGN	16
/* Each search for a trampoline may read a whole region, and real code has only a few. */
#define MAX_TRAMPOLINES	16

struct filler {
	struct kstrobe_builder *builder;
	const struct kstrobe_isa *isa;
	struct kstrobe_extents gaps;
	struct kstrobe_extents functions;	/* those with symbols; they may overlap */
	int64_t entry_point;			/* a file offset, or -1 */
	struct kstrobe_known_rule known[KSTROBE_NR_KNOWN_RULES];
	bool is_go, has_v8;
	struct kstrobe_code_window window;
	uint64_t bytes_read, bytes_unknown;
};

static void filler_init(struct filler *filler, struct kstrobe_builder *builder)
{
	*filler = (struct filler) {
		.builder = builder,
		.isa = kstrobe_isa_find(builder->machine),
		.entry_point = -1,
		.window.image = builder->image,
	};
}

static void filler_deinit(struct filler *filler)
{
	free(filler->gaps.at);
	free(filler->functions.at);
	free(filler->window.bytes.at);
}

static int add_function(struct filler *filler, uint64_t address, uint64_t size)
{
	struct kstrobe_extent extent;

	if (!address ||
	    !kstrobe_image_code_extent(filler->builder->image, address, size, &extent) ||
	    !kstrobe_extent_find(&filler->gaps, extent.start))
		return 0;
	return kstrobe_array_push(&filler->functions, extent);
}

static int add_symbol(void *context, const struct kstrobe_elf_symbol *symbol)
{
	struct filler *filler = context;

	filler->has_v8 |= kstrobe_v8_owns_symbol(symbol->name);
	return kstrobe_symbol_is_entry(symbol) ? add_function(filler, symbol->address, symbol->size) : 0;
}

static int find_functions(struct filler *filler, struct kstrobe_image *debug)
{
	struct kstrobe_image *image = filler->builder->image;
	struct kstrobe_dynamic dynamic;
	struct kstrobe_extent entry;

	if (image->header.e_entry &&
	    kstrobe_image_code_extent(image, image->header.e_entry, 1, &entry))
		filler->entry_point = entry.start;

	kstrobe_dynamic_init(&dynamic, image);
	if (add_function(filler, kstrobe_dynamic_value(&dynamic, DT_INIT), 0) ||
	    add_function(filler, kstrobe_dynamic_value(&dynamic, DT_FINI), 0) ||
	    kstrobe_symtab_visit(image, debug, add_symbol, filler))
		return -ENOMEM;
	return kstrobe_array_sort_by_start(&filler->functions);
}

/* Gives the region's signal trampolines their rule. The region starts at the file offset @base. */
static int add_trampolines(struct filler *filler, struct kstrobe_region *region, uint32_t base)
{
	struct kstrobe_extent found;
	uint32_t at = 0;
	int error, nr;

	for (nr = 0; nr < MAX_TRAMPOLINES; nr++) {
		if (!kstrobe_sigreturn_find(filler->builder->machine, region->code + at,
					    region->size - at, &found))
			break;
		found.start += at;
		found.end += at;
		at = found.end;
		kstrobe_region_exclude(region, found);

		found.start += base;
		found.end += base;
		error = kstrobe_sigreturn_add(filler->builder, found, KSTROBE_FROM_CODE);
		if (error)
			return error;
	}
	return 0;
}

/* Likewise gives the code that ends a fiber its rule. */
static int add_fiber_exits(struct filler *filler, struct kstrobe_region *region, uint32_t base)
{
	static const struct kstrobe_rule root = { .kind = KSTROBE_RULE_ROOT };
	uint32_t at = 0, alignment = kstrobe_isa_alignment(region->isa);
	struct kstrobe_extent found;
	int error = 0, nr;

	for (nr = 0; nr < MAX_TRAMPOLINES && !error; nr++) {
		if (!kstrobe_fiber_find_exit(filler->builder->machine, region->code + at,
					     region->size - at, &found))
			break;
		kstrobe_region_exclude(region, (struct kstrobe_extent) {
			.start = roundup(at + found.start, alignment),
			.end = at + found.end,
		});
		found.start += base + at;
		found.end += base + at;
		at = found.end - base;
		error = kstrobe_builder_add_uniform(filler->builder, found, &root, KSTROBE_FROM_CODE);
	}
	return error;
}

/* Adds the row for an instruction that has been reached. @last_frame is that of the one before. */
static int add_row(struct filler *filler, struct kstrobe_region *region, uint32_t base, uint32_t at,
		   uint16_t last_frame)
{
	const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
	const struct kstrobe_known_rule *known = filler->known;
	uint32_t offset = base + at;
	struct kstrobe_rule rule;

	/* On another stack, the rule may change while the frame stays the same. */
	if (cell->frame == last_frame && !filler->is_go &&
	    !(kstrobe_region_frame(region, cell)->flags & KSTROBE_FRAME_OTHER_STACK))
		return 0;
	rule = kstrobe_region_rule(region, at);
	for (; known < filler->known + KSTROBE_NR_KNOWN_RULES; known++) {
		if (offset >= known->extent.start && offset < known->extent.end &&
		    (!known->is_fallback || rule.kind == KSTROBE_RULE_NONE))
			rule = known->rule;
	}
	/* On arm64, the routine that resumes a goroutine gives up its return address before it switches stacks. */
	if (filler->is_go && rule.kind == KSTROBE_RULE_NONE) {
		struct kstrobe_rule ahead = kstrobe_read_ahead(region, at, false).rule;

		if (ahead.flags & KSTROBE_RULE_INTERRUPTS)
			rule = ahead;
	}
	/* Go saves no other registers. It starts a goroutine by a jump, so a return leads to a real caller. */
	if (filler->is_go)
		rule.flags &= rule.where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_SP ? 0 : KSTROBE_RULE_INTERRUPTS;
	return kstrobe_builder_row(filler->builder, offset, &rule);
}

/* Turns frames into rows. A function runs up to the next one, or to code that is not known. */
static int add_rules(struct filler *filler, struct kstrobe_region *region, uint32_t base)
{
	const uint8_t passive = KSTROBE_CELL_INSIDE | KSTROBE_CELL_PADDING;
	uint32_t at, end = 0, step = kstrobe_isa_alignment(region->isa);
	struct kstrobe_builder *builder = filler->builder;
	uint16_t frame = 0;
	int error;

	for (at = 0; at < region->size; at += step) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
		bool unknown = !cell->frame && !(cell->flags & passive);

		if (frame && (unknown || cell->flags & KSTROBE_CELL_START)) {
			error = kstrobe_builder_close(builder, base + end, KSTROBE_FROM_CODE);
			if (error)
				return error;
			frame = 0;
		}
		if (cell->frame) {
			error = add_row(filler, region, base, at, frame);
			if (error)
				return error;
			frame = cell->frame;
		}
		if (cell->frame || cell->flags & KSTROBE_CELL_INSIDE)
			end = at + step;
		if (unknown && !(cell->flags & KSTROBE_CELL_EXCLUDED))
			filler->bytes_unknown += step;
	}
	return kstrobe_builder_close(builder, base + end, KSTROBE_FROM_CODE);
}

static int solve_region(struct filler *filler, struct kstrobe_region *region,
			struct kstrobe_extent gap)
{
	size_t i = gap.start ? kstrobe_array_rank(&filler->functions, start, gap.start - 1) : 0;
	int error = add_trampolines(filler, region, gap.start);

	if (!error)
		error = add_fiber_exits(filler, region, gap.start);
	if (!error && filler->has_v8)
		error = kstrobe_v8_add_builtins(region, gap.start);
	if (!error)
		error = kstrobe_region_find_data(region);
	if (error)
		return error;
	for (; i < filler->functions.nr && filler->functions.at[i].start < gap.end; i++) {
		const struct kstrobe_extent *function = &filler->functions.at[i];

		if (kstrobe_region_add_function(region, function->start - gap.start,
						function->end - function->start))
			return -ENOMEM;
	}
	error = kstrobe_region_solve(region, filler->entry_point - gap.start);
	if (error)
		return error;
	return add_rules(filler, region, gap.start);
}

static int fill_region(struct filler *filler, struct kstrobe_extent gap)
{
	uint32_t size = gap.end - gap.start;
	struct kstrobe_region region;
	const uint8_t *code;
	int error = kstrobe_code_window_read(&filler->window, gap, &code);

	if (error)
		return error;
	if (kstrobe_isa_padding(filler->isa, code, size) >= size)
		return 0;
	error = kstrobe_region_init(&region, filler->isa, code, size);
	region.offset = gap.start;
	if (!error)
		error = solve_region(filler, &region, gap);
	kstrobe_region_deinit(&region);
	return error;
}

static int add_gap(struct filler *filler, uint32_t start, uint32_t end)
{
	uint32_t misaligned = -start & (kstrobe_isa_alignment(filler->isa) - 1);
	uint32_t size = end - start - misaligned;

	if (end <= start || end - start <= misaligned || filler->builder->image->lacks_code ||
	    (start > THOROUGH_SIZE && size < FUNCTION_ALIGN &&
	     (size == 1 || !(end % FUNCTION_ALIGN))))
		return 0;
	start += misaligned;
	return kstrobe_array_push(&filler->gaps,
				  (struct kstrobe_extent) { .start = start, .end = end });
}

static int fill_gap(struct filler *filler, struct kstrobe_extent gap)
{
	while (gap.start < gap.end && filler->bytes_read <= KSTROBE_MAX_CODE_READ) {
		uint32_t size = MIN(gap.end - gap.start, kstrobe_builder_region_size(filler->builder));
		const struct kstrobe_extent part = { .start = gap.start, .end = gap.start + size };
		int error = fill_region(filler, part);

		if (error)
			return error;
		filler->bytes_read += size;
		gap.start = part.end;
	}
	filler->bytes_unknown += gap.end - gap.start;
	return 0;
}

static int fill_gaps(struct filler *filler)
{
	size_t i;

	for (i = 0; i < filler->gaps.nr; i++) {
		int error = fill_gap(filler, filler->gaps.at[i]);

		if (error)
			return error;
	}
	return 0;
}

/* Lists the parts of the file's code that lie between the builder's functions. */
static int find_gaps(struct filler *filler)
{
	const struct kstrobe_builder *builder = filler->builder;
	struct kstrobe_extents code = { 0 };
	int error = kstrobe_image_code(builder->image, &code);
	size_t i, span = 0;

	for (i = 0; i < code.nr && !error; i++) {
		uint32_t at = code.at[i].start, end = code.at[i].end;

		while (at < end && !error) {
			struct kstrobe_span next = { .start = end, .end = end };

			while (span < builder->nr_sorted && builder->spans.at[span].end <= at)
				span++;
			if (span < builder->nr_sorted)
				next = builder->spans.at[span];
			error = add_gap(filler, at, MIN(next.start, end));
			at = next.end;
		}
	}
	free(code.at);
	return error;
}

int kstrobe_gaps_fill(struct kstrobe_builder *builder, struct kstrobe_image *debug,
		      uint64_t *unknown)
{
	struct filler filler;
	int error;

	filler_init(&filler, builder);
	error = find_gaps(&filler);
	if (!error)
		error = find_functions(&filler, debug);
	if (!error)
		error = fill_gaps(&filler);
	*unknown += filler.bytes_unknown;
	filler_deinit(&filler);
	return error;
}

int kstrobe_gaps_read_function(struct kstrobe_builder *builder, struct kstrobe_extent function,
			       const struct kstrobe_known_rule known[KSTROBE_NR_KNOWN_RULES])
{
	static const struct kstrobe_rule none = { .kind = KSTROBE_RULE_NONE };
	struct filler filler;
	int error;

	filler_init(&filler, builder);
	filler.is_go = true;
	memcpy(filler.known, known, sizeof(filler.known));
	error = kstrobe_array_push(&filler.functions, function);
	if (!error)
		error = add_gap(&filler, function.start, function.end);
	if (!error)
		error = fill_gaps(&filler);
	filler_deinit(&filler);
	if (error)
		return error;

	/* Of two functions with one start the first holds, so this one is only a fallback. */
	return kstrobe_builder_add_uniform(builder, function, &none, KSTROBE_FROM_CODE);
}
