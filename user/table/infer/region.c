// SPDX-License-Identifier: GPL-2.0-only
/* Chooses where to explore a region from: known functions first, then guesses. */
#include "base/log.h"
#include "table/infer/ahead.h"
#include "table/infer/calls.h"
#include "table/infer/explore.h"

#define STEPS_PER_BYTE	16
#define SPARE_STEPS	4096
/* A conditional branch that goes further may be a tail call. */
#define MAX_LABEL_DISTANCE 4096
/* Each round may show that more callees do not return. */
#define MAX_ROUNDS	3
#define FUNCTION_ALIGN	16
/* push %ebp; push %ebx; push %esi; push %edi */
#define SAVES_ALL	"\x55\x53\x56\x57"

/* What a sweep knows of the jumps through tables in the function that it is in. */
struct switches {
	const struct kstrobe_frame *nearest, *deepest;
	int32_t shallowest;
};

static uint64_t steps_for(uint32_t size)
{
	return (uint64_t)size * STEPS_PER_BYTE + SPARE_STEPS;
}

int kstrobe_region_init(struct kstrobe_region *region, const struct kstrobe_isa *isa,
			const uint8_t *code, uint32_t size)
{
	*region = (struct kstrobe_region) {
		.isa = isa,
		.code = code,
		.size = size >> isa->alignment_shift << isa->alignment_shift,
		.cells = calloc((size >> isa->alignment_shift) + 1, sizeof(*region->cells)),
		.call_alignment = isa->may_misalign_calls ? isa->machine->word_size : KSTROBE_STACK_ALIGN,
		.last_frame = -1,
		.steps_left = steps_for(size),
	};
	if (!region->cells)
		return kstrobe_no_memory();
	return kstrobe_bitset_init(&region->starts_and_switches, size >> isa->alignment_shift);
}

void kstrobe_region_deinit(struct kstrobe_region *region)
{
	kstrobe_struct_set_deinit(&region->frames);
	kstrobe_bitset_deinit(&region->starts_and_switches);
	kstrobe_pairs_deinit(&region->doubtful);
	kstrobe_tally_deinit(&region->pops);
	free(region->functions.at);
	free(region->data.at);
	free(region->postponed.at);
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

static void mark_start(struct kstrobe_region *region, uint32_t at, uint16_t more_flags)
{
	kstrobe_region_cell(region, at)->flags |= KSTROBE_CELL_START | more_flags;
	kstrobe_bitset_add(&region->starts_and_switches, kstrobe_region_index(region, at));
}

int kstrobe_region_add_function(struct kstrobe_region *region, uint32_t at, uint64_t size)
{
	const struct kstrobe_extent function = { .start = at, .end = size < region->size - at ? at + size : at };

	return can_start_at(region, at) ? kstrobe_array_push(&region->functions, function) : 0;
}

static void flag_extent(struct kstrobe_region *region, uint32_t start, uint32_t end, uint16_t flag)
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

/* A function may first be reached by a jump from one that has a copy of the return address. Its callers have none. */
static bool relies_on_copy(const struct kstrobe_region *region, const struct kstrobe_cell *cell)
{
	const struct kstrobe_frame *frame = cell->frame ? kstrobe_region_frame(region, cell) : NULL;

	return frame && frame->sp == region->isa->entry_frame.sp && frame->ra.kind;
}

/* Explores the functions that are known to exist. Exploring one adds those that it calls. */
static int follow_starts(struct kstrobe_region *region)
{
	const struct kstrobe_frame *entry = &region->isa->entry_frame;

	while (region->starts.nr) {
		uint32_t at = region->starts.at[--region->starts.nr];
		struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

		if (is_unexplored(cell) || relies_on_copy(region, cell)) {
			int found = try_function(region, at, entry, KSTROBE_TRUST_START);

			if (found < 0)
				return found;
		} else if (cell->frame && kstrobe_region_frame(region, cell)->sp == entry->sp) {
			mark_start(region, at, 0);
		}
	}
	return 0;
}

/* This prologue of i386 assembly is a sure sign of a start, even after strings and constants that pass for code. */
static bool has_sure_prologue(const struct kstrobe_region *region, uint32_t at)
{
	return region->isa == &kstrobe_isa_i386 && (region->offset + at) % FUNCTION_ALIGN == 0 &&
	       region->size - at >= sizeof(SAVES_ALL) && !memcmp(region->code + at, SAVES_ALL, strlen(SAVES_ALL));
}

/* Moves past a failed guess. The code that it falls into would fail for the same reason. */
static uint32_t skip_block(struct kstrobe_region *region, uint32_t at)
{
	struct kstrobe_insn insn;
	uint32_t end;

	do {
		insn = kstrobe_isa_peek(region->isa, region->code + at, region->size - at);
		if (insn.flow == KSTROBE_FLOW_BRANCH && insn.has_target && insn.target > 0 &&
		    insn.target < MAX_LABEL_DISTANCE && can_start_at(region, at + insn.target))
			kstrobe_region_cell(region, at + insn.target)->flags |= KSTROBE_CELL_LABEL;
		for (end = at + insn.length; at < end;) {
			if (++at < region->size && has_sure_prologue(region, at))
				return at;
		}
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

static void note_switch(const struct kstrobe_region *region, uint32_t at, struct switches *switches)
{
	const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
	const struct kstrobe_frame *frame;

	if (cell->flags & KSTROBE_CELL_START)
		*switches = (struct switches) { .shallowest = INT32_MAX };
	switches->nearest = next_switch(region, at);
	frame = cell->flags & KSTROBE_CELL_SWITCH ? switches->nearest : NULL;
	if (!frame || frame->sp == KSTROBE_UNKNOWN)
		return;
	switches->shallowest = MIN(switches->shallowest, frame->sp);
	if (!switches->deepest || frame->sp > switches->deepest->sp)
		switches->deepest = frame;
}

/*
 * Code that makes no call before it returns shows its own frame, however it is entered. So does a case that
 * pops all the difference between the frames of its function's switches, and then jumps through a table again.
 */
static int guess_tail(struct kstrobe_region *region, uint32_t at, const struct switches *switches)
{
	struct kstrobe_rule rule = kstrobe_read_to_return(region, at);
	const struct kstrobe_frame *deepest = switches->deepest;
	struct kstrobe_frame frame;

	if (kstrobe_frame_from_rule(region->isa->machine, &rule, &frame))
		return kstrobe_explore(region, at, &frame, KSTROBE_GUESS_TAIL);
	if (deepest && deepest->sp > switches->shallowest &&
	    kstrobe_popped_before_switch(region, at) == deepest->sp - switches->shallowest)
		return kstrobe_explore(region, at, deepest, KSTROBE_GUESS_TAIL);
	return 0;
}

/*
 * Code that nothing has reached is either a function, or a case of the nearest switch.
 * Returns 1 if the code proves to be one of those, or else 0 or an error.
 */
static int guess(struct kstrobe_region *region, uint32_t at, enum kstrobe_trust trust,
		 const struct switches *switches)
{
	const struct kstrobe_frame *in_switch = switches->nearest;
	/* Such code may go on with the frame of the call before it, so only its own return is proof. */
	bool is_ambiguous = kstrobe_region_cell(region, at)->flags & KSTROBE_CELL_AMBIGUOUS &&
			    kstrobe_calls_before_branch(region, at);
	int error, found = 0;

	/* Cases of a function that has a frame may jump to one another, and never touch it. */
	if (trust == KSTROBE_GUESS_DISPATCH && ((in_switch && in_switch->sp != region->isa->entry_frame.sp) ||
						kstrobe_region_cell(region, at)->flags & KSTROBE_CELL_AMBIGUOUS))
		return 0;
	if (trust == KSTROBE_GUESS_TAIL)
		return guess_tail(region, at, switches);
	if (has_sure_prologue(region, at))
		found = try_function(region, at, &region->isa->entry_frame, KSTROBE_TRUST_START);
	else if (is_ambiguous && trust != KSTROBE_GUESS_START)
		return 0;
	else if (!(kstrobe_region_cell(region, at)->flags & KSTROBE_CELL_LABEL))
		found = try_function(region, at, &region->isa->entry_frame, trust);
	if (!found && in_switch && !is_ambiguous)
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
	struct switches switches = { .shallowest = INT32_MAX };
	uint32_t at = 0;

	while (at < region->size && region->steps_left) {
		const struct kstrobe_cell *cell = kstrobe_region_cell(region, at);
		const struct kstrobe_extent *data;
		uint32_t padding;
		int found;

		if (!is_unexplored(cell)) {
			if (cell->flags & (KSTROBE_CELL_START | KSTROBE_CELL_SWITCH))
				note_switch(region, at, &switches);
			at += kstrobe_isa_alignment(region->isa);
			continue;
		}

		data = kstrobe_extent_find(&region->data, at);
		if (data) {
			at = data->end;
			continue;
		}
		padding = kstrobe_isa_padding(region->isa, region->code + at, region->size - at);
		if (padding) {
			flag_extent(region, at, at + padding, KSTROBE_CELL_PADDING);
			at += padding;
			continue;
		}
		found = guess(region, at, trust, &switches);
		if (found < 0)
			return found;
		if (!found || is_unexplored(cell))
			at = skip_block(region, at);
	}
	return 0;
}

/* What follows a call that may not return has that call's frame only if it proves so by itself. */
static int follow_postponed(struct kstrobe_region *region)
{
	int result = 0;

	while (region->postponed.nr && result >= 0) {
		const struct kstrobe_path path = region->postponed.at[--region->postponed.nr];

		if (is_unexplored(kstrobe_region_cell(region, path.at)))
			result = kstrobe_explore(region, path.at, &path.frame, KSTROBE_GUESS_CASE);
		if (result >= 0)
			result = follow_starts(region);
	}
	return MIN(result, 0);
}

static int solve_once(struct kstrobe_region *region, int64_t entry_point)
{
	/* A cold part can pass for a function that never returns, so its owner has to go first. */
	static const enum kstrobe_trust guesses[] = { KSTROBE_GUESS_START, KSTROBE_GUESS_ENDLESS, KSTROBE_GUESS_DISPATCH };
	struct kstrobe_frame root = region->isa->entry_frame;
	int error = 0;
	size_t i;

	for (i = 0; i < region->functions.nr; i++) {
		mark_start(region, region->functions.at[i].start, KSTROBE_CELL_BARRIER);
		kstrobe_region_cell(region, region->functions.at[i].end)->flags |= KSTROBE_CELL_BARRIER;
		if (kstrobe_array_push(&region->starts, region->functions.at[i].start))
			return -ENOMEM;
	}
	root.flags = KSTROBE_FRAME_ROOT;
	if (can_start_at(region, entry_point) && try_function(region, entry_point, &root, KSTROBE_TRUST_START) < 0)
		return -ENOMEM;
	error = follow_starts(region);
	for (i = 0; i < ARRAY_SIZE(guesses) && !error; i++) {
		error = follow_postponed(region);
		if (!error)
			error = sweep(region, guesses[i]);
	}
	return error ? error : follow_postponed(region);
}

/* Forgets all but what the region was given, and which callees are doubtful. */
static int start_again(struct kstrobe_region *region)
{
	uint32_t at;

	kstrobe_bitset_deinit(&region->starts_and_switches);
	if (kstrobe_bitset_init(&region->starts_and_switches, kstrobe_region_index(region, region->size)))
		return -ENOMEM;
	for (at = 0; at < region->size; at += kstrobe_isa_alignment(region->isa)) {
		struct kstrobe_cell *cell = kstrobe_region_cell(region, at);

		*cell = (struct kstrobe_cell) {
			.flags = cell->flags & KSTROBE_CELL_EXCLUDED ? KSTROBE_CELL_EXCLUDED | KSTROBE_CELL_BARRIER : 0,
		};
	}
	region->steps_left = steps_for(region->size);
	return 0;
}

int kstrobe_region_solve(struct kstrobe_region *region, int64_t entry_point)
{
	int round, result;

	for (round = 1;; round++) {
		result = solve_once(region, entry_point);
		if (!result && region->call_alignment != KSTROBE_STACK_ALIGN && kstrobe_calls_are_aligned(region)) {
			region->call_alignment = KSTROBE_STACK_ALIGN;
			result = 1;
			round = 0;
		} else if (!result && round < MAX_ROUNDS) {
			result = kstrobe_find_doubtful_callees(region);
		}
		if (result <= 0)
			break;
		if (start_again(region))
			return -ENOMEM;
	}
	/* Most of these guesses fail, and only after a long search. */
	region->steps_left = MIN(region->steps_left, region->size + SPARE_STEPS);
	return result ? result : sweep(region, KSTROBE_GUESS_TAIL);
}
