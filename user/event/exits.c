// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the points at which a return probe needs its uprobes.
 *
 * Only a proven instruction that the kernel steps faithfully gets a point. If a function may leave
 * by any other, its entry gets a point that has the module watch the return address.
 */
#include "event/disassembly.h"
#include "event/exits.h"
#include "event/hazard.h"

/* The entry's uprobe may lie past this many instructions that cannot take it. */
#define MAX_SKIPPED	8
/* Beyond this many points in the functions that it jumps to, watching a call is cheaper. */
#define MAX_FOREIGN	128
#define MAX_EPILOGUE	24

/* The state of finding the points of one function. */
struct scan {
	struct kstrobe_exits *exits;
	struct kstrobe_disassembly disassembly;
	uint32_t start;
	uint32_t entry;		/* the first instruction that can take a uprobe */
	const char *objection;
	/* The function may return, or jump away, by an instruction that has no point. */
	bool may_return_unseen, may_jump_unseen;
};

void kstrobe_exits_init(struct kstrobe_exits *exits, const struct kstrobe_object *object)
{
	*exits = (struct kstrobe_exits) { .object = object };
}

void kstrobe_exits_deinit(struct kstrobe_exits *exits)
{
	kstrobe_pairs_deinit(&exits->starts);
	free(exits->functions.at);
	free(exits->points.at);
	free(exits->jumps.at);
}

/* One function */

static bool takes_a_probe(const struct scan *scan, const struct kstrobe_instruction *instruction)
{
	return instruction->proven && instruction->step == KSTROBE_STEP_SAFE &&
	       !kstrobe_disassembly_overlaps(&scan->disassembly, instruction->start) &&
	       !kstrobe_disassembly_is_exclusive(&scan->disassembly, instruction->start) &&
	       !kstrobe_is_in_rseq(scan->exits->object, instruction->start);
}

/* A later instruction will do if each call gets there with its stack untouched. */
static bool find_entry(struct scan *scan)
{
	unsigned int skipped;

	scan->entry = scan->start;
	for (skipped = 0; skipped <= MAX_SKIPPED; skipped++) {
		const struct kstrobe_instruction *instruction =
			kstrobe_disassembly_find(&scan->disassembly, scan->entry);

		if (!instruction || instruction->flow == KSTROBE_FLOW_INVALID)
			return false;
		if (takes_a_probe(scan, instruction))
			return true;
		if (instruction->flow > KSTROBE_FLOW_PADDING || instruction->moves_sp ||
		    instruction->step == KSTROBE_STEP_SYSTEM_CALL)
			return false;
		scan->entry += instruction->length;
	}
	return false;
}

static int add_point(struct scan *scan, uint32_t offset, enum kstrobe_point_kind kind)
{
	return kstrobe_array_push(&scan->exits->points,
				  (struct kstrobe_point) { .offset = offset, .kind = kind });
}

static enum kstrobe_frame_state frame_at(const struct scan *scan,
					 const struct kstrobe_instruction *instruction)
{
	return kstrobe_frame_at(scan->exits->object, instruction->start);
}

static int add_return(struct scan *scan, const struct kstrobe_instruction *instruction)
{
	/* On x86, this returns to an address that the function has pushed. */
	if (scan->exits->object->machine->call_pushes &&
	    kstrobe_frame_is_built(frame_at(scan, instruction)))
		scan->may_jump_unseen = true;
	if (!takes_a_probe(scan, instruction)) {
		scan->may_return_unseen = true;
		return 0;
	}
	return kstrobe_array_push(&scan->exits->points, (struct kstrobe_point) {
		.offset = instruction->start, .kind = KSTROBE_POINT_RETURN, .reg = instruction->reg,
	});
}

/* Some compilers write no unwind information for an epilogue. */
static bool ends_an_epilogue(const struct scan *scan, const struct kstrobe_instruction *instruction)
{
	const struct kstrobe_instruction *first = scan->disassembly.instructions.at;
	unsigned int count;

	for (count = 0; count < MAX_EPILOGUE && instruction > first; count++) {
		instruction--;
		if (instruction->flow > KSTROBE_FLOW_PADDING)
			break;
		if (instruction->moves_sp)
			return true;
	}
	return false;
}

static int add_indirect(struct scan *scan, const struct kstrobe_instruction *instruction)
{
	enum kstrobe_frame_state frame = frame_at(scan, instruction);

	/* With its frame in place, a function can only jump within itself. */
	if (kstrobe_frame_is_built(frame) && instruction->flow == KSTROBE_FLOW_SWITCH &&
	    !ends_an_epilogue(scan, instruction))
		return 0;
	if (frame == KSTROBE_FRAME_ELSEWHERE)
		scan->may_return_unseen = true;
	if (takes_a_probe(scan, instruction))
		return add_point(scan, instruction->start, KSTROBE_POINT_INDIRECT);
	scan->may_jump_unseen = true;
	return 0;
}

static int add_tail_call(struct scan *scan, const struct kstrobe_instruction *instruction)
{
	const struct kstrobe_object *object = scan->exits->object;
	int64_t target = instruction->target;
	struct kstrobe_extent extent;

	if (takes_a_probe(scan, instruction) && target >= 0 && target <= UINT32_MAX) {
		if (kstrobe_is_in_plt(object, target))
			return add_point(scan, instruction->start, KSTROBE_POINT_INDIRECT);
		if (kstrobe_function_extent(object, target, &extent) &&
		    !kstrobe_frame_is_built(kstrobe_frame_at(object, target)))
			return kstrobe_array_push(&scan->exits->points, (struct kstrobe_point) {
				.offset = instruction->start, .target = target,
				.kind = KSTROBE_POINT_TAIL_CALL,
			});
	}
	scan->may_jump_unseen = true;
	return 0;
}

static int add_loop(struct scan *scan, const struct kstrobe_instruction *instruction)
{
	if (!scan->disassembly.is_inconsistent && takes_a_probe(scan, instruction))
		return add_point(scan, instruction->start, KSTROBE_POINT_LOOP);
	scan->objection = "it jumps back to its entry from code that cannot take a uprobe";
	return 0;
}

static int add_instruction(struct scan *scan, const struct kstrobe_instruction *instruction)
{
	bool jumps = instruction->flow == KSTROBE_FLOW_BRANCH ||
		     instruction->flow == KSTROBE_FLOW_JUMP;

	if (jumps && instruction->target >= scan->start && instruction->target <= scan->entry)
		return add_loop(scan, instruction);
	if (scan->disassembly.is_inconsistent)
		return 0;

	/* The function switches stacks, so any code that switches back can make it return. */
	if (instruction->loads_sp && frame_at(scan, instruction) != KSTROBE_FRAME_BY_POINTER)
		scan->may_return_unseen = true;
	if (instruction->flow == KSTROBE_FLOW_RETURN)
		return add_return(scan, instruction);
	if (instruction->flow == KSTROBE_FLOW_SWITCH || instruction->flow == KSTROBE_FLOW_STUB)
		return add_indirect(scan, instruction);
	return instruction->leaves ? add_tail_call(scan, instruction) : 0;
}

/* Hand-written code may run from one function into the next that has a name. */
static bool holds_another_function(const struct scan *scan)
{
	const struct kstrobe_symbols *symbols = &scan->exits->object->symbols;
	size_t next = kstrobe_array_rank(symbols, start, scan->start);

	return next < symbols->nr &&
	       symbols->at[next].start < scan->disassembly.parts[0].extent.end;
}

static int add_points(struct scan *scan)
{
	const struct kstrobe_disassembly *disassembly = &scan->disassembly;
	int error = add_point(scan, scan->entry, KSTROBE_POINT_ENTRY);
	size_t i;

	for (i = 0; i < disassembly->instructions.nr && !error; i++)
		error = add_instruction(scan, &disassembly->instructions.at[i]);
	if (error)
		return error;

	if (scan->may_jump_unseen || disassembly->is_inconsistent || disassembly->runs_on ||
	    holds_another_function(scan))
		return add_point(scan, scan->entry, KSTROBE_POINT_INDIRECT);
	if (scan->may_return_unseen || disassembly->has_data)
		return add_point(scan, scan->entry, KSTROBE_POINT_WATCH);
	return 0;
}

static const char *start_hazard(const struct kstrobe_object *object, uint32_t start)
{
	if (kstrobe_hazard_of_file(object))
		return kstrobe_hazard_of_file(object);
	if (kstrobe_hazard_is_sigreturn(object, start))
		return "it is the trampoline that ends a signal handler";
	switch (kstrobe_frame_at(object, start)) {
	case KSTROBE_FRAME_OUTERMOST:
		return "an entry point has no return address";
	case KSTROBE_FRAME_BY_SP:
	case KSTROBE_FRAME_BY_POINTER:
		return "it is not entered by a call";
	default:
		return NULL;
	}
}

static int scan_function(struct scan *scan)
{
	int error;

	scan->objection = start_hazard(scan->exits->object, scan->start);
	if (scan->objection)
		return 0;
	error = kstrobe_disassembly_init(&scan->disassembly, scan->exits->object, scan->start);
	if (error == -ENOENT) {
		scan->objection = "neither a symbol nor unwind information has a function there";
		return 0;
	}
	if (error)
		return error;
	if (find_entry(scan))
		return add_points(scan);
	scan->objection = "none of its first instructions can take a uprobe";
	return 0;
}

static int find_function(struct kstrobe_exits *exits, uint32_t start,
			 struct kstrobe_function_points *function)
{
	int error, index = kstrobe_pairs_find(&exits->starts, start, 0);
	struct scan scan = { .exits = exits, .start = start };

	if (index >= 0) {
		*function = exits->functions.at[index];
		return 0;
	}
	function->first = exits->points.nr;
	error = scan_function(&scan);
	kstrobe_disassembly_deinit(&scan.disassembly);
	function->nr = exits->points.nr - function->first;
	function->objection = scan.objection;
	if (!function->objection && function->nr > KSTROBE_MAX_POINTS - MAX_FOREIGN)
		function->objection = "it has too many exits";
	if (error || kstrobe_array_push(&exits->functions, *function) ||
	    kstrobe_pairs_add(&exits->starts, start, 0) < 0)
		return -ENOMEM;
	return 0;
}

/* Tail calls */

/* The points of a function, together with those of all that it reaches by tail calls. */
struct closure {
	struct kstrobe_exits *exits;
	struct kstrobe_points *points;
	size_t first, limit;		/* the indexes in @points that it may use */
	struct kstrobe_pairs starts;	/* the functions whose points it has */
};

static bool has_point(const struct closure *closure, const struct kstrobe_point *point)
{
	size_t i;

	for (i = closure->first; i < closure->points->nr; i++) {
		if (closure->points->at[i].offset == point->offset &&
		    closure->points->at[i].kind == point->kind)
			return true;
	}
	return false;
}

static int add_foreign(struct closure *closure, const struct kstrobe_function_points *function)
{
	size_t i;

	for (i = function->first; i < function->first + function->nr; i++) {
		struct kstrobe_point point = closure->exits->points.at[i];

		if (point.kind == KSTROBE_POINT_ENTRY || point.kind == KSTROBE_POINT_LOOP ||
		    has_point(closure, &point))
			continue;
		point.flags = KSTROBE_POINT_FOREIGN;
		if (kstrobe_array_push(closure->points, point))
			return -ENOMEM;
	}
	return 0;
}

/* Adds the exits of a tail call's target, or else makes it a jump to an unknown place. */
static int follow_tail_call(struct closure *closure, size_t index)
{
	struct kstrobe_point *jump = &closure->points->at[index];
	struct kstrobe_function_points function;

	if (kstrobe_pairs_find(&closure->starts, jump->target, 0) >= 0)
		return 0;
	if (find_function(closure->exits, jump->target, &function))
		return -ENOMEM;
	if (function.objection || closure->points->nr + function.nr > closure->limit) {
		jump->kind = KSTROBE_POINT_INDIRECT;
		jump->target = 0;
		return 0;
	}
	if (kstrobe_pairs_add(&closure->starts, jump->target, 0) < 0)
		return -ENOMEM;
	return add_foreign(closure, &function);
}

static bool jumps_anywhere(const struct closure *closure)
{
	size_t i;

	for (i = closure->first; i < closure->points->nr; i++) {
		if (closure->points->at[i].kind == KSTROBE_POINT_INDIRECT)
			return true;
	}
	return false;
}

/* The jump gets a point only if the function around it has that same one. */
static int add_way_back(struct closure *closure, const struct kstrobe_jump *jump)
{
	struct kstrobe_extent extent;
	struct kstrobe_function_points function;
	size_t i;

	if (!kstrobe_function_extent(closure->exits->object, jump->from, &extent))
		return 0;
	if (find_function(closure->exits, extent.start, &function))
		return -ENOMEM;
	for (i = function.first; i < function.first + function.nr && !function.objection; i++) {
		struct kstrobe_point point = closure->exits->points.at[i];

		point.flags = KSTROBE_POINT_FOREIGN;
		if (point.kind == KSTROBE_POINT_TAIL_CALL && point.offset == jump->from &&
		    point.target == jump->start && !has_point(closure, &point))
			return kstrobe_array_push(closure->points, point);
	}
	return 0;
}

/*
 * A call that has jumped through a pointer may come back to its function by a tail call, as in an
 * interpreter. Only a probe on that jump tells it from a new call after an exception.
 */
static int add_ways_back(struct closure *closure, uint32_t start)
{
	struct kstrobe_exits *exits = closure->exits;
	size_t rank, tries;
	int error = 0;

	if (!exits->has_jumps)
		error = kstrobe_jumps_find(exits->object, &exits->jumps);
	exits->has_jumps = true;
	rank = kstrobe_array_rank(&exits->jumps, start, start);
	for (tries = closure->limit - closure->points->nr; tries && rank && !error; tries--) {
		if (exits->jumps.at[--rank].start != start)
			break;
		error = add_way_back(closure, &exits->jumps.at[rank]);
	}
	return error;
}

int kstrobe_exits_find(struct kstrobe_exits *exits, uint32_t start, struct kstrobe_points *points,
		       const char **objection)
{
	struct closure closure = { .exits = exits, .points = points, .first = points->nr };
	struct kstrobe_function_points function;
	int error = 0;
	size_t i;

	if (find_function(exits, start, &function))
		return -ENOMEM;
	*objection = function.objection;
	if (function.objection)
		return 0;
	if (kstrobe_array_append(points, exits->points.at + function.first, function.nr) ||
	    kstrobe_pairs_add(&closure.starts, start, 0) < 0)
		error = -ENOMEM;

	closure.limit = points->nr + MAX_FOREIGN;
	for (i = closure.first; i < points->nr && !error; i++) {
		if (points->at[i].kind == KSTROBE_POINT_TAIL_CALL)
			error = follow_tail_call(&closure, i);
	}
	if (!error && jumps_anywhere(&closure))
		error = add_ways_back(&closure, start);
	kstrobe_pairs_deinit(&closure.starts);
	return error;
}
