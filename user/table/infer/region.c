// SPDX-License-Identifier: GPL-2.0-only
/* Chooses where to explore a region from: known functions first, then guesses. */
#include "base/log.h"
#include "table/infer/explore.h"

#define STEPS_PER_BYTE	16
#define SPARE_STEPS	4096
/* A conditional branch that goes further may be a tail call. */
#define MAX_LABEL_DISTANCE 4096

int kstrobe_region_init(struct kstrobe_region *region, const struct kstrobe_isa *isa,
			const uint8_t *code, uint32_t size)
{
	*region = (struct kstrobe_region) {
		.isa = isa,
		.code = code,
		.size = size >> isa->alignment_shift << isa->alignment_shift,
		.cells = calloc((size >> isa->alignment_shift) + 1, sizeof(*region->cells)),
		.steps_left = (uint64_t)size * STEPS_PER_BYTE + SPARE_STEPS,
	};
	if (!region->cells)
		return kstrobe_no_memory();
	return kstrobe_bitset_init(&region->starts_and_switches, size >> isa->alignment_shift);
}

void kstrobe_region_deinit(struct kstrobe_region *region)
{
	kstrobe_struct_set_deinit(&region->frames);
	kstrobe_bitset_deinit(&region->starts_and_switches);
	free(region->cells);
	free(region->starts.at);
	free(region->branches.at);
	free(region->returns.at);
	free(region->calls.at);
	free(region->changes.at);
}

static bool can_start_at(const struct kstrobe_region *region, uint64_t at)
{
	return at < region->size && !(at & (kstrobe_isa_alignment(region->isa) - 1));
}

static void mark_start(struct kstrobe_region *region, uint32_t at, uint8_t more_flags)
{
	kstrobe_region_cell(region, at)->flags |= KSTROBE_CELL_START | more_flags;
	kstrobe_bitset_add(&region->starts_and_switches, kstrobe_region_index(region, at));
}

int kstrobe_region_add_function(struct kstrobe_region *region, uint32_t at, uint64_t size)
{
	if (!can_start_at(region, at))
		return 0;
	mark_start(region, at, KSTROBE_CELL_BARRIER);
	if (size && size < region->size - at)
		kstrobe_region_cell(region, at + size)->flags |= KSTROBE_CELL_BARRIER;
	return kstrobe_array_push(&region->starts, at);
}

static void flag_extent(struct kstrobe_region *region, uint32_t start, uint32_t end, uint8_t flag)
{
	for (; start < MIN(end, region->size); start++)
		kstrobe_region_cell(region, start)->flags |= flag;
}

void kstrobe_region_exclude(struct kstrobe_region *region, struct kstrobe_extent extent)
{
	flag_extent(region, extent.start, extent.end, KSTROBE_CELL_EXCLUDED | KSTROBE_CELL_BARRIER);
}

static bool is_unexplored(const struct kstrobe_cell *cell)
{
	return !cell->frame && !(cell->flags & (KSTROBE_CELL_INSIDE | KSTROBE_CELL_EXCLUDED));
}

/* Returns 1 if a function was found at @at, or else 0 or an error. */
static int try_function(struct kstrobe_region *region, uint32_t at,
			const struct kstrobe_frame *frame, enum kstrobe_trust trust)
{
	int found = kstrobe_explore(region, at, frame, trust);

	if (found > 0)
		mark_start(region, at, KSTROBE_CELL_BARRIER);
	return found;
}

/* Explores the functions that are known to exist. Exploring one adds those that it calls. */
static int follow_starts(struct kstrobe_region *region)
{
	const struct kstrobe_frame *entry = &region->isa->entry_frame;

	while (region->starts.nr) {
		uint32_t at = region->starts.at[--region->starts.nr];
		struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

		if (is_unexplored(cell)) {
			int found = try_function(region, at, entry, KSTROBE_TRUST_START);

			if (found < 0)
				return found;
		} else if (cell->frame && kstrobe_region_frame(region, cell)->sp == entry->sp) {
			mark_start(region, at, 0);
		}
	}
	return 0;
}

/* Moves past a failed guess. The code that it falls into would fail for the same reason. */
static uint32_t skip_block(struct kstrobe_region *region, uint32_t at)
{
	struct kstrobe_insn insn;

	do {
		insn = kstrobe_isa_peek(region->isa, region->code + at, region->size - at);
		if (insn.flow == KSTROBE_FLOW_BRANCH && insn.has_target && insn.target > 0 &&
		    insn.target < MAX_LABEL_DISTANCE && can_start_at(region, at + insn.target))
			kstrobe_region_cell(region, at + insn.target)->flags |= KSTROBE_CELL_LABEL;
		at += insn.length;
	} while (at < region->size && is_unexplored(kstrobe_region_cell(region, at)) &&
		 (insn.flow <= KSTROBE_FLOW_BRANCH));
	return at;
}

/* Returns the frame at the function's next jump through a table, or NULL if it has none. */
static const struct kstrobe_frame *next_switch(const struct kstrobe_region *region, uint32_t at)
{
	const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

	if (!(cell->flags & KSTROBE_CELL_SWITCH)) {
		uint32_t next = kstrobe_bitset_next(&region->starts_and_switches,
						    kstrobe_region_index(region, at) + 1);

		cell = &region->cells[next];
		if (next == region->starts_and_switches.limit || cell->flags & KSTROBE_CELL_START)
			return NULL;
	}
	return kstrobe_region_frame(region, cell);
}

/*
 * Code that nothing has reached is either a function, or a case of the nearby switch whose frame is
 * @in_switch. Returns 1 if the code proves to be one of those, or else 0 or an error.
 */
static int guess(struct kstrobe_region *region, uint32_t at, enum kstrobe_trust trust,
		 const struct kstrobe_frame *in_switch)
{
	int error, found = 0;

	/* Cases of a function that has a frame may jump to one another, and never touch it. */
	if (trust == KSTROBE_GUESS_DISPATCH && in_switch && in_switch->sp != region->isa->entry_frame.sp)
		return 0;
	if (!(kstrobe_region_cell(region, at)->flags & KSTROBE_CELL_LABEL))
		found = try_function(region, at, &region->isa->entry_frame, trust);
	if (!found && in_switch)
		found = kstrobe_explore(region, at, in_switch, KSTROBE_GUESS_CASE);
	if (found <= 0)
		return found;
	error = follow_starts(region);
	if (error)
		return error;
	return 1;
}

/* Makes a guess at each stretch of code that has not been reached, from the first to the last. */
static int sweep(struct kstrobe_region *region, enum kstrobe_trust trust)
{
	const struct kstrobe_frame *in_switch = NULL;
	uint32_t at = 0;

	while (at < region->size && region->steps_left) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
		uint32_t padding;
		int found;

		if (!is_unexplored(cell)) {
			if (cell->flags & (KSTROBE_CELL_START | KSTROBE_CELL_SWITCH))
				in_switch = next_switch(region, at);
			at += kstrobe_isa_alignment(region->isa);
			continue;
		}

		padding = kstrobe_isa_padding(region->isa, region->code + at, region->size - at);
		if (padding) {
			flag_extent(region, at, at + padding, KSTROBE_CELL_PADDING);
			at += padding;
			continue;
		}
		found = guess(region, at, trust, in_switch);
		if (found < 0)
			return found;
		if (!found || is_unexplored(cell))
			at = skip_block(region, at);
	}
	return 0;
}

int kstrobe_region_solve(struct kstrobe_region *region, int64_t entry_point)
{
	struct kstrobe_frame root = region->isa->entry_frame;
	int error;

	root.flags = KSTROBE_FRAME_ROOT;
	if (can_start_at(region, entry_point)) {
		int found = try_function(region, entry_point, &root, KSTROBE_TRUST_START);

		if (found < 0)
			return found;
	}
	error = follow_starts(region);
	if (error)
		return error;

	/* A cold part can pass for a function that never returns, so its owner has to go first. */
	error = sweep(region, KSTROBE_GUESS_START);
	if (error)
		return error;
	error = sweep(region, KSTROBE_GUESS_ENDLESS);
	if (error)
		return error;
	return sweep(region, KSTROBE_GUESS_DISPATCH);
}
