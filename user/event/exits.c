// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the points at which a return probe needs its uprobes.
 *
 * Only a proven instruction that the kernel steps faithfully gets a point. If a function may leave
 * by any other, its entry gets a point that has the module watch the return address.
 */
#include "event/exits.h"
#include "event/hazard.h"
#include "event/listing.h"

/* The entry's uprobe may lie past so many instructions that cannot take it. */
#define MAX_SKIPPED	8
/* Beyond so many points in the functions that it jumps to, watching a call is cheaper. */
#define MAX_FOREIGN	128
#define MAX_EPILOGUE	24

struct scan {
	struct kstrobe_exits *exits;
	struct kstrobe_listing listing;
	uint32_t start, entry;
	const char *objection;
	bool may_return_unseen, may_jump_unseen;
};

void kstrobe_exits_init(struct kstrobe_exits *exits, const struct kstrobe_program *program)
{
	*exits = (struct kstrobe_exits) { .program = program };
}

void kstrobe_exits_deinit(struct kstrobe_exits *exits)
{
	kstrobe_pairs_deinit(&exits->starts);
	free(exits->bodies.at);
	free(exits->pool.at);
	free(exits->jumps.at);
}

/* One function */

static bool takes_a_probe(const struct scan *scan, const struct kstrobe_instruction *instruction)
{
	return instruction->proven && instruction->step == KSTROBE_STEP_SAFE &&
	       !kstrobe_listing_overlaps(&scan->listing, instruction->start) &&
	       !kstrobe_listing_is_exclusive(&scan->listing, instruction->start) &&
	       !kstrobe_program_is_restartable(scan->exits->program, instruction->start);
}

/* A later instruction will do if each call gets there with its stack untouched. */
static bool find_entry(struct scan *scan)
{
	unsigned int skipped;

	scan->entry = scan->start;
	for (skipped = 0; skipped <= MAX_SKIPPED; skipped++) {
		const struct kstrobe_instruction *instruction =
			kstrobe_listing_find(&scan->listing, scan->entry);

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
	return kstrobe_array_push(&scan->exits->pool,
				  (struct kstrobe_point) { .offset = offset, .kind = kind });
}

static enum kstrobe_frame_state frame_at(const struct scan *scan,
					 const struct kstrobe_instruction *instruction)
{
	return kstrobe_program_frame(scan->exits->program, instruction->start);
}

static int add_return(struct scan *scan, const struct kstrobe_instruction *instruction)
{
	/* On x86_64, this returns to an address that the function has pushed. */
	if (scan->listing.isa == &kstrobe_isa_x86_64 &&
	    kstrobe_frame_is_built(frame_at(scan, instruction)))
		scan->may_jump_unseen = true;
	if (!takes_a_probe(scan, instruction)) {
		scan->may_return_unseen = true;
		return 0;
	}
	return kstrobe_array_push(&scan->exits->pool, (struct kstrobe_point) {
		.offset = instruction->start, .kind = KSTROBE_POINT_RETURN, .reg = instruction->reg,
	});
}

/* Some compilers write no unwind information for an epilogue. */
static bool ends_an_epilogue(const struct scan *scan, const struct kstrobe_instruction *instruction)
{
	const struct kstrobe_instruction *first = scan->listing.instructions.at;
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
	const struct kstrobe_program *program = scan->exits->program;
	int64_t target = instruction->target;
	struct kstrobe_extent extent;

	if (takes_a_probe(scan, instruction) && target >= 0 && target <= UINT32_MAX) {
		if (kstrobe_program_is_stub(program, target))
			return add_point(scan, instruction->start, KSTROBE_POINT_INDIRECT);
		if (kstrobe_program_extent(program, target, &extent) &&
		    !kstrobe_frame_is_built(kstrobe_program_frame(program, target)))
			return kstrobe_array_push(&scan->exits->pool, (struct kstrobe_point) {
				.offset = instruction->start, .target = target,
				.kind = KSTROBE_POINT_TAIL_CALL,
			});
	}
	scan->may_jump_unseen = true;
	return 0;
}

static int add_loop(struct scan *scan, const struct kstrobe_instruction *instruction)
{
	if (!scan->listing.tangled && takes_a_probe(scan, instruction))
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
	if (scan->listing.tangled)
		return 0;

	/* It switches stacks, so any code that switches back can make it return. */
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
	const struct kstrobe_symbols *symbols = &scan->exits->program->symbols;
	size_t next = kstrobe_array_rank(symbols, start, scan->start);

	return next < symbols->nr && symbols->at[next].start < scan->listing.parts[0].extent.end;
}

static int add_points(struct scan *scan)
{
	const struct kstrobe_listing *listing = &scan->listing;
	int error = add_point(scan, scan->entry, KSTROBE_POINT_ENTRY);
	size_t i;

	for (i = 0; i < listing->instructions.nr && !error; i++)
		error = add_instruction(scan, &listing->instructions.at[i]);
	if (error)
		return error;

	if (scan->may_jump_unseen || listing->tangled || listing->runs_on ||
	    holds_another_function(scan))
		return add_point(scan, scan->entry, KSTROBE_POINT_INDIRECT);
	if (scan->may_return_unseen || listing->has_data)
		return add_point(scan, scan->entry, KSTROBE_POINT_WATCH);
	return 0;
}

static const char *object_to_start(const struct kstrobe_program *program, uint32_t start)
{
	if (!program->machine)
		return "only the returns of 64-bit programs can be found";
	if (kstrobe_hazard_is_sigreturn(program, start))
		return "it is the trampoline that ends a signal handler";
	switch (kstrobe_program_frame(program, start)) {
	case KSTROBE_FRAME_OUTERMOST:
		return "an entry point has no return address";
	case KSTROBE_FRAME_BY_SP:
	case KSTROBE_FRAME_BY_POINTER:
		return "it is not entered by a call";
	default:
		return NULL;
	}
}

static int scan_body(struct scan *scan)
{
	int error;

	scan->objection = object_to_start(scan->exits->program, scan->start);
	if (scan->objection)
		return 0;
	error = kstrobe_listing_init(&scan->listing, scan->exits->program, scan->start);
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

static int find_body(struct kstrobe_exits *exits, uint32_t start, struct kstrobe_body *body)
{
	int error, index = kstrobe_pairs_find(&exits->starts, start, 0);
	struct scan scan = { .exits = exits, .start = start };

	if (index >= 0) {
		*body = exits->bodies.at[index];
		return 0;
	}
	body->first = exits->pool.nr;
	error = scan_body(&scan);
	kstrobe_listing_deinit(&scan.listing);
	body->nr = exits->pool.nr - body->first;
	body->objection = scan.objection;
	if (!body->objection && body->nr > KSTROBE_MAX_POINTS - MAX_FOREIGN)
		body->objection = "it has too many exits";
	if (error || kstrobe_array_push(&exits->bodies, *body) ||
	    kstrobe_pairs_add(&exits->starts, start, 0) < 0)
		return -ENOMEM;
	return 0;
}

/* Tail calls */

struct closure {
	struct kstrobe_exits *exits;
	struct kstrobe_points *points;
	size_t first, limit;		/* in @points */
	struct kstrobe_pairs starts;	/* of the functions whose points are there */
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

static int add_foreign(struct closure *closure, const struct kstrobe_body *body)
{
	size_t i;

	for (i = body->first; i < body->first + body->nr; i++) {
		struct kstrobe_point point = closure->exits->pool.at[i];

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
	struct kstrobe_body body;

	if (kstrobe_pairs_find(&closure->starts, jump->target, 0) >= 0)
		return 0;
	if (find_body(closure->exits, jump->target, &body))
		return -ENOMEM;
	if (body.objection || closure->points->nr + body.nr > closure->limit) {
		jump->kind = KSTROBE_POINT_INDIRECT;
		jump->target = 0;
		return 0;
	}
	if (kstrobe_pairs_add(&closure->starts, jump->target, 0) < 0)
		return -ENOMEM;
	return add_foreign(closure, &body);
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
	struct kstrobe_body body;
	size_t i;

	if (!kstrobe_program_extent(closure->exits->program, jump->from, &extent))
		return 0;
	if (find_body(closure->exits, extent.start, &body))
		return -ENOMEM;
	for (i = body.first; i < body.first + body.nr && !body.objection; i++) {
		struct kstrobe_point point = closure->exits->pool.at[i];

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
		error = kstrobe_jumps_find(exits->program, &exits->jumps);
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
	struct kstrobe_body body;
	int error = 0;
	size_t i;

	if (find_body(exits, start, &body))
		return -ENOMEM;
	*objection = body.objection;
	if (body.objection)
		return 0;
	if (kstrobe_array_append(points, exits->pool.at + body.first, body.nr) ||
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
