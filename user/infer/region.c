// SPDX-License-Identifier: GPL-2.0-only
/* Chooses where to explore a region from: known functions first, then guesses. */
#include "base/log.h"
#include "infer/explore.h"

#define FUEL_PER_BYTE	16
#define SPARE_FUEL	4096

int kstrobe_region_init(struct kstrobe_region *region, const struct kstrobe_isa *isa,
			const uint8_t *code, uint32_t size)
{
	*region = (struct kstrobe_region) {
		.isa = isa,
		.code = code,
		.size = size >> isa->shift << isa->shift,
		.cells = calloc((size >> isa->shift) + 1, sizeof(*region->cells)),
		.fuel = (uint64_t)size * FUEL_PER_BYTE + SPARE_FUEL,
	};
	if (!region->cells)
		return kstrobe_no_memory();
	return kstrobe_bitset_init(&region->landmarks, size >> isa->shift);
}

void kstrobe_region_deinit(struct kstrobe_region *region)
{
	kstrobe_strings_deinit(&region->frames);
	kstrobe_bitset_deinit(&region->landmarks);
	free(region->cells);
	free(region->starts.at);
	free(region->branches.at);
	free(region->returns.at);
	free(region->calls.at);
	free(region->changes.at);
}

struct kstrobe_insn kstrobe_isa_peek(const struct kstrobe_isa *isa, const uint8_t *code,
				     size_t size)
{
	struct kstrobe_frame frame = isa->entry;
	struct kstrobe_memo memo = { 0 };

	return isa->step(kstrobe_bytes(code, size), &frame, &memo);
}

size_t kstrobe_isa_padding(const struct kstrobe_isa *isa, const uint8_t *code, size_t size)
{
	size_t length = 0;

	while (length < size) {
		struct kstrobe_insn insn = kstrobe_isa_peek(isa, code + length, size - length);

		if (insn.flow != KSTROBE_FLOW_PADDING && insn.flow != KSTROBE_FLOW_FILLER)
			break;
		length += insn.length;
	}
	return length;
}

static bool is_place(const struct kstrobe_region *region, uint64_t at)
{
	return at < region->size && !(at & ((1U << region->isa->shift) - 1));
}

static void mark_start(struct kstrobe_region *region, uint32_t at, uint8_t more_flags)
{
	kstrobe_region_cell(region, at)->flags |= KSTROBE_CELL_START | more_flags;
	kstrobe_region_add_landmark(region, at);
}

int kstrobe_region_add_function(struct kstrobe_region *region, uint32_t at, uint64_t size)
{
	if (!is_place(region, at))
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
	flag_extent(region, extent.start, extent.end, KSTROBE_CELL_TAKEN | KSTROBE_CELL_BARRIER);
}

static bool is_open(const struct kstrobe_cell *cell)
{
	return !cell->frame && !(cell->flags & (KSTROBE_CELL_INSIDE | KSTROBE_CELL_TAKEN));
}

/* Returns 1 if a function was found at @at, or else 0 or an error. */
static int try_function(struct kstrobe_region *region, uint32_t at,
			const struct kstrobe_frame *frame,
			enum kstrobe_trust trust)
{
	int found = kstrobe_explore(region, at, frame, trust);

	if (found > 0)
		mark_start(region, at, KSTROBE_CELL_BARRIER);
	return found;
}

/* Exploring a function adds those that it calls. */
static int follow_starts(struct kstrobe_region *region)
{
	int result = 0;

	while (region->starts.nr && result >= 0) {
		uint32_t at = region->starts.at[--region->starts.nr];
		struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

		if (is_open(cell))
			result = try_function(region, at, &region->isa->entry, KSTROBE_TRUST_START);
		else if (cell->frame &&
			 kstrobe_region_frame(region, cell)->sp == region->isa->entry.sp)
			mark_start(region, at, 0);
	}
	return MIN(result, 0);
}

/* Code that control falls into has the same problem as the code before it. */
static uint32_t skip_block(const struct kstrobe_region *region, uint32_t at)
{
	struct kstrobe_insn insn;

	do {
		insn = kstrobe_isa_peek(region->isa, region->code + at, region->size - at);
		at += insn.length;
	} while (at < region->size && is_open(kstrobe_region_cell(region, at)) &&
		 (insn.flow <= KSTROBE_FLOW_BRANCH));
	return at;
}

/* The frame at the function's next jump through a table, or NULL. */
static const struct kstrobe_frame *next_switch(const struct kstrobe_region *region, uint32_t at)
{
	const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

	if (!(cell->flags & KSTROBE_CELL_SWITCH)) {
		uint32_t next = kstrobe_bitset_next(&region->landmarks, (at >> region->isa->shift) + 1);

		cell = &region->cells[next];
		if (next == region->landmarks.limit || cell->flags & KSTROBE_CELL_START)
			return NULL;
	}
	return kstrobe_region_frame(region, cell);
}

/* Code that nothing has reached is a function, or a case of the switch nearby. */
static int guess(struct kstrobe_region *region, uint32_t at, enum kstrobe_trust trust,
		 const struct kstrobe_frame *in_switch)
{
	int found = try_function(region, at, &region->isa->entry, trust);

	if (!found && in_switch)
		found = kstrobe_explore(region, at, in_switch, KSTROBE_GUESS_CASE);
	return found > 0 ? follow_starts(region) ?: found : found;
}

static int sweep(struct kstrobe_region *region, enum kstrobe_trust trust)
{
	const struct kstrobe_frame *in_switch = NULL;
	uint32_t at = 0;

	while (at < region->size && region->fuel) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
		uint32_t padding;
		int found;

		if (!is_open(cell)) {
			if (cell->flags & (KSTROBE_CELL_START | KSTROBE_CELL_SWITCH))
				in_switch = next_switch(region, at);
			at += 1U << region->isa->shift;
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
		if (!found || is_open(cell))
			at = skip_block(region, at);
	}
	return 0;
}

int kstrobe_region_solve(struct kstrobe_region *region, int64_t entry_point)
{
	struct kstrobe_frame root = region->isa->entry;
	int result = 0;

	root.flags = KSTROBE_FRAME_ROOT;
	if (is_place(region, entry_point))
		result = try_function(region, entry_point, &root, KSTROBE_TRUST_START);
	/* A cold part can pass for a function that never returns, so its owner goes first. */
	return MIN(result, 0) ?: follow_starts(region) ?: sweep(region, KSTROBE_GUESS_START) ?:
	       sweep(region, KSTROBE_GUESS_ENDLESS);
}
