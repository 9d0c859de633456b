// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the flow of control through one function of a region.
 *
 * The hard part is a call that never returns: what comes after it has another
 * frame, or is another function. So calls are followed last, and when the code
 * contradicts itself, the likeliest call is barred from returning and all is
 * tried again.
 */
#include <errno.h>

#include "table/infer/calls.h"
#include "table/infer/explore.h"

#define MAX_TRIES	32
#define MAX_LOOKAHEAD	256
#define MAX_PROLOGUE	32	/* in bytes */
/* Looking through this many calls takes about as long as following one instruction. */
#define CALLS_PER_STEP	64
/* A lazy PLT stub has pushed two words when it jumps to the resolver. */
#define RESOLVER_WORDS	2

/* The functions in this file return one of these results, or a negative errno. */
enum { GO_ON, PATH_ENDS, CONTRADICTION };

struct attempt {
	struct kstrobe_region *region;
	enum kstrobe_trust trust;
	uint32_t start;
	uint32_t run_start;	/* of the straight run that is being followed */
	bool proved;
	bool is_unaligned;	/* at a call; the guess itself is then the likeliest fault */
	int64_t bad_return;	/* where the blamed call returns to, or -1 */
};

static bool has_return_address(const struct kstrobe_frame *frame)
{
	return frame->saved[KSTROBE_SAVED_RA] != KSTROBE_UNKNOWN || frame->ra.kind;
}

/* A function that keeps its frame pointer may still come back from another stack. */
static bool has_left_stack(const struct kstrobe_frame *frame)
{
	return frame->flags & KSTROBE_FRAME_OTHER_STACK && frame->fp == KSTROBE_UNKNOWN;
}

static bool guesses_function(const struct attempt *attempt)
{
	return attempt->trust == KSTROBE_GUESS_START || attempt->trust == KSTROBE_GUESS_ENDLESS ||
	       attempt->trust == KSTROBE_GUESS_DISPATCH;
}

static bool may_move_arguments(const struct attempt *attempt)
{
	return attempt->trust == KSTROBE_TRUST_START && attempt->region->moves_arguments;
}

static bool is_inside(const struct kstrobe_region *region, int64_t at)
{
	return at >= 0 && at < region->size;
}

/*
 * Explains a contradiction by a call that does not return. It blames the path's last call, or if
 * @depth is known, the last call that was made at that depth.
 */
static int blame(struct attempt *attempt, uint32_t call, int32_t depth)
{
	const struct kstrobe_call *calls = attempt->region->calls.at;

	while (call && depth != KSTROBE_UNKNOWN && calls[call - 1].depth != depth)
		call = calls[call - 1].previous;
	if (call)
		attempt->bad_return = calls[call - 1].at;
	return CONTRADICTION;
}

/* Returns the number of @frame, or an error. Most instructions have the frame of the one before. */
static int number_frame(struct kstrobe_region *region, const struct kstrobe_frame *frame)
{
	if (region->last_frame < 0 ||
	    memcmp(frame, kstrobe_struct_set_get(&region->frames, region->last_frame), sizeof(*frame)) != 0)
		region->last_frame = kstrobe_struct_set_add(&region->frames, frame);
	return region->last_frame;
}

/* Records that the frame is @frame at the start of @insn, which lies at @at. */
static int claim(struct kstrobe_region *region, uint32_t at, const struct kstrobe_insn *insn,
		 const struct kstrobe_frame *frame)
{
	int result, number = number_frame(region, frame);
	uint32_t next, step = kstrobe_isa_alignment(region->isa);
	/* A jump with the stack unknown leaves the function, as longjmp does. */
	bool is_switch = insn->flow == KSTROBE_FLOW_SWITCH && !has_left_stack(frame) &&
			 kstrobe_frame_rule(region->isa->machine, frame).kind >=
				 KSTROBE_RULE_OFFSET;

	if (number < 0)
		return number;
	if (number >= UINT16_MAX)
		return CONTRADICTION;
	result = kstrobe_region_change_cell(region, at, number + 1, is_switch ? KSTROBE_CELL_SWITCH :
			     insn->flow == KSTROBE_FLOW_CALL && !insn->finds_got ? KSTROBE_CELL_CALL : 0);
	for (next = at + step; next < at + insn->length && !result; next += step) {
		/* Some code jumps over a lock prefix, into the same instruction. */
		if (!kstrobe_region_cell(region, next)->frame)
			result = kstrobe_region_change_cell(region, next, 0, KSTROBE_CELL_INSIDE);
	}
	return result;
}

/* Handles a path that has come to an instruction that has a frame already. */
static int join(struct attempt *attempt, struct kstrobe_path *path, const struct kstrobe_cell *cell)
{
	struct kstrobe_region *region = attempt->region;
	const struct kstrobe_frame *known = kstrobe_region_frame(region, cell);
	size_t i;

	/* Assembly may jump over padding, from code that never runs into code that has realigned its stack. */
	if (cell->flags & KSTROBE_CELL_PROVED && guesses_function(attempt) && known->cfa.kind && path->frame.sp != KSTROBE_UNKNOWN)
		return CONTRADICTION;
	/* A guess is right if it leads, with the same frame, into code that was known before. */
	attempt->proved |= cell->flags & KSTROBE_CELL_PROVED && path->frame.sp == known->sp;
	/* A loop that makes no call may move sp, as a stack probe does. */
	if (kstrobe_frames_agree(&path->frame, known) || path->is_loop)
		return kstrobe_frames_meet(&path->frame, known) ? PATH_ENDS : GO_ON;

	region->steps_left -= MIN(region->steps_left, region->calls.nr / CALLS_PER_STEP);
	for (i = 0; i < region->calls.nr; i++) {
		if (region->calls.at[i].at == path->at)
			return blame(attempt, i + 1, KSTROBE_UNKNOWN);
	}
	if (path->call || attempt->trust != KSTROBE_TRUST_START || kstrobe_frame_is_root(known) ||
	    kstrobe_frame_is_root(&path->frame))
		return blame(attempt, path->call, KSTROBE_UNKNOWN);
	/* A function that is known to start here has a longer loop that moves sp. */
	return kstrobe_frames_meet(&path->frame, known) ? PATH_ENDS : GO_ON;
}

/* A return or a tail call must find the stack as it was at the entry. */
static int leave(struct attempt *attempt, const struct kstrobe_path *path)
{
	const struct kstrobe_frame *frame = &path->frame;

	if (kstrobe_frame_is_root(frame))
		return blame(attempt, path->call, KSTROBE_UNKNOWN);
	if (frame->sp == KSTROBE_UNKNOWN)
		return PATH_ENDS;
	if (frame->sp != attempt->region->isa->entry_frame.sp)
		return may_move_arguments(attempt) ? PATH_ENDS : blame(attempt, path->call, frame->sp);
	attempt->proved |= has_return_address(frame);
	return PATH_ENDS;
}

/* A return through another register than usual must find the return address there. */
static int follow_return(struct attempt *attempt, const struct kstrobe_path *path,
			 const struct kstrobe_insn *insn)
{
	const struct kstrobe_place *ra = &path->frame.ra;

	if (insn->jump.kind == KSTROBE_MOVE_COPY &&
	    insn->jump.base != attempt->region->isa->machine->link &&
	    (ra->kind != KSTROBE_PLACE_REGISTER || ra->reg != insn->jump.base) &&
	    attempt->trust != KSTROBE_TRUST_START && !has_left_stack(&path->frame))
		return CONTRADICTION;
	return leave(attempt, path);
}

/* Decides whether the path goes on into the instruction that it has come to. */
static int arrive(struct attempt *attempt, struct kstrobe_path *path)
{
	struct kstrobe_region *region = attempt->region;
	const struct kstrobe_cell *cell;

	if (!is_inside(region, path->at))
		return PATH_ENDS;
	if (!region->steps_left)
		return CONTRADICTION;
	region->steps_left--;

	cell = kstrobe_region_cell(region, path->at);
	if (cell->flags & KSTROBE_CELL_EXCLUDED)
		return PATH_ENDS;
	if (cell->flags & KSTROBE_CELL_START && path->at != attempt->start)
		return kstrobe_frame_is_root(&path->frame) ? PATH_ENDS : leave(attempt, path);
	if (cell->frame)
		return join(attempt, path, cell);
	if (cell->flags & KSTROBE_CELL_INSIDE && attempt->trust != KSTROBE_TRUST_START)
		return CONTRADICTION;
	return GO_ON;
}

/*
 * Checks the frame at a call. If an earlier call was wrongly assumed to return, the stack is
 * misaligned on x86_64, and the return address has been lost on arm64.
 */
static int check_call(struct attempt *attempt, const struct kstrobe_path *path, int64_t target)
{
	const struct kstrobe_frame *frame = &path->frame;
	int32_t alignment = attempt->region->call_alignment;
	bool sound = frame->sp % alignment == 0 && has_return_address(frame);

	if (kstrobe_frame_is_root(frame) || frame->sp == KSTROBE_UNKNOWN)
		return GO_ON;
	if (sound) {
		attempt->proved |= attempt->trust == KSTROBE_GUESS_ENDLESS &&
				   (alignment == KSTROBE_STACK_ALIGN || kstrobe_frame_has_record(frame));
		return GO_ON;
	}
	/* V8 never aligns its stack, but a frame record finds the caller regardless. */
	if (kstrobe_frame_has_record(frame))
		return GO_ON;
	/* A compiler may leave the stack unaligned for all of a function's callees. */
	if (path->call && attempt->region->calls.at[path->call - 1].depth % alignment == 0)
		return blame(attempt, path->call, KSTROBE_UNKNOWN);
	if (attempt->trust == KSTROBE_TRUST_START)
		return GO_ON;
	if ((attempt->trust != KSTROBE_GUESS_START && attempt->trust != KSTROBE_GUESS_DISPATCH) ||
	    !has_return_address(frame) || !kstrobe_is_helper(attempt->region, target))
		return CONTRADICTION;
	attempt->is_unaligned = true;
	return GO_ON;
}

static int add_callee(struct kstrobe_region *region, int64_t target)
{
	const struct kstrobe_cell *cell;

	if (!is_inside(region, target))
		return GO_ON;
	cell = kstrobe_region_cell(region, target);
	if (cell->flags & KSTROBE_CELL_START)
		return GO_ON;
	if (kstrobe_region_change_cell(region, target, cell->frame, KSTROBE_CELL_BARRIER))
		return -ENOMEM;
	return kstrobe_array_push(&region->starts, (uint32_t)target);
}

static int add_branch(struct attempt *attempt, const struct kstrobe_path *from, int64_t target)
{
	struct kstrobe_region *region = attempt->region;
	struct kstrobe_path path = *from;

	if (!is_inside(region, target))
		return GO_ON;
	path.at = target;
	path.is_loop = target >= attempt->run_start && target < from->at;
	return kstrobe_array_push(&region->branches, path);
}

static int leave_by_stub(struct attempt *attempt, const struct kstrobe_path *path)
{
	const struct kstrobe_isa *isa = attempt->region->isa;

	if (kstrobe_frame_is_root(&path->frame))
		return PATH_ENDS;
	if (path->frame.sp != isa->entry_frame.sp + RESOLVER_WORDS * isa->machine->word_size || path->call)
		return leave(attempt, path);
	attempt->proved = true;
	return PATH_ENDS;
}

/* Any other jump to code before the function's start is taken to lead to its cold part. */
static bool calls_earlier_function(const struct attempt *attempt, const struct kstrobe_frame *frame, int64_t target)
{
	const struct kstrobe_region *region = attempt->region;
	struct kstrobe_insn first;

	if (!attempt->proved || target < 0 || target >= attempt->start || frame->sp != region->isa->entry_frame.sp ||
	    kstrobe_region_cell(region, target)->frame)
		return false;
	first = kstrobe_isa_peek(region->isa, region->code + target, region->size - target);
	return kstrobe_insn_saves_register(region->isa, &first);
}

static int follow_jump(struct attempt *attempt, const struct kstrobe_path *path, uint32_t at,
		       int64_t target)
{
	int error;

	if (!kstrobe_frame_is_root(&path->frame) && calls_earlier_function(attempt, &path->frame, target))
		return add_callee(attempt->region, target) ?: leave(attempt, path);
	/* An entry point that jumps ahead goes to a function of its own. */
	if (kstrobe_frame_is_root(&path->frame) && (target > at || target < attempt->start))
		error = add_callee(attempt->region, target);
	else
		error = add_branch(attempt, path, target);
	if (error)
		return error;
	return PATH_ENDS;
}

/* The code after the call is put off until all the branches have been followed. */
static int follow_call(struct attempt *attempt, const struct kstrobe_path *path, int64_t target)
{
	int result = check_call(attempt, path, target);

	if (result != GO_ON)
		return result;
	if (add_callee(attempt->region, target) ||
	    kstrobe_array_push(&attempt->region->returns, *path))
		return -ENOMEM;
	return PATH_ENDS;
}

/* The thunk always returns, and needs no alignment. Only a prologue calls it, so a call before that has not returned. */
static int follow_thunk(struct attempt *attempt, const struct kstrobe_path *path, int64_t target)
{
	if (!kstrobe_frame_is_root(&path->frame) && path->call && path->at - attempt->region->calls.at[path->call - 1].at < MAX_PROLOGUE)
		return blame(attempt, path->call, KSTROBE_UNKNOWN);
	attempt->proved |= attempt->trust == KSTROBE_GUESS_ENDLESS && path->at - attempt->start < MAX_PROLOGUE;
	return add_callee(attempt->region, target);
}

/* Only a function's prologue puts the link register in a frame. Code with no frame is weaker evidence. */
static bool is_proved_at_switch(const struct attempt *attempt, const struct kstrobe_frame *frame)
{
	const struct kstrobe_frame *entry = &attempt->region->isa->entry_frame;
	int32_t slot = frame->saved[KSTROBE_SAVED_RA];

	if (attempt->trust == KSTROBE_GUESS_ENDLESS)
		return slot != entry->saved[KSTROBE_SAVED_RA] && slot != KSTROBE_UNKNOWN && frame->sp >= slot;
	return attempt->trust == KSTROBE_GUESS_DISPATCH && has_return_address(frame) && frame->sp == entry->sp;
}

/*
 * All of a function's returns may lie beyond a jump through a table. The code after that jump is then
 * its first case, and can prove the guess.
 */
static int follow_switch(struct attempt *attempt, const struct kstrobe_path *path)
{
	const struct kstrobe_region *region = attempt->region;
	uint32_t at = path->at;
	int error;

	attempt->proved |= is_proved_at_switch(attempt, &path->frame);
	/* A function would have made a frame before its call, so this is the handler of a computed goto. */
	attempt->proved |= region->isa->pushes_arguments && attempt->trust == KSTROBE_GUESS_CASE && path->call &&
			   kstrobe_frame_has_record(&path->frame);
	if (attempt->trust != KSTROBE_GUESS_ENDLESS || attempt->proved || !is_inside(region, at) ||
	    has_left_stack(&path->frame))
		return PATH_ENDS;
	at += kstrobe_isa_padding(region->isa, region->code + at, MIN(region->size - at, 64));
	if (kstrobe_region_cell(region, at)->flags & (KSTROBE_CELL_START | KSTROBE_CELL_BARRIER | KSTROBE_CELL_PROVED))
		return PATH_ENDS;
	error = add_branch(attempt, path, at);
	return error ? error : PATH_ENDS;
}

/* Goes where an instruction leads. It started at @at, and @path is already past it. */
static int follow(struct attempt *attempt, struct kstrobe_path *path, uint32_t at,
		  const struct kstrobe_insn *insn)
{
	int64_t target = insn->has_target ? at + insn->target : -1;

	switch (insn->flow) {
	case KSTROBE_FLOW_NEXT:
	case KSTROBE_FLOW_PADDING:
		return GO_ON;
	case KSTROBE_FLOW_BRANCH:
		return add_branch(attempt, path, target);
	case KSTROBE_FLOW_JUMP:
		return follow_jump(attempt, path, at, target);
	case KSTROBE_FLOW_CALL:
		return insn->finds_got ? follow_thunk(attempt, path, target) : follow_call(attempt, path, target);
	case KSTROBE_FLOW_RETURN:
		return follow_return(attempt, path, insn);
	case KSTROBE_FLOW_SWITCH:
		return follow_switch(attempt, path);
	case KSTROBE_FLOW_STUB:
		return leave_by_stub(attempt, path);
	default:
		return PATH_ENDS;
	}
}

static bool is_above_entry(const struct kstrobe_isa *isa, const struct kstrobe_frame *frame)
{
	return !kstrobe_frame_is_root(frame) && frame->sp != KSTROBE_UNKNOWN && frame->sp < isa->entry_frame.sp;
}

static bool is_impossible(const struct attempt *attempt, const struct kstrobe_insn *insn,
			  const struct kstrobe_frame *before, const struct kstrobe_frame *after)
{
	const struct kstrobe_isa *isa = attempt->region->isa;

	if (insn->flow == KSTROBE_FLOW_INVALID)
		return true;
	/* A function cannot change such a register before it has made a frame in which to save it, nor rely on its value. */
	if (guesses_function(attempt) && before->sp == isa->entry_frame.sp && after->sp == before->sp &&
	    kstrobe_insn_uses_callee_saved(isa, insn, attempt->trust == KSTROBE_GUESS_DISPATCH))
		return true;
	/*
	 * Code that uses a frame pointer that it has not set is the middle of some function. If it takes
	 * that frame down, it has been entered by a jump, even if it has a symbol.
	 */
	if (before->saved[KSTROBE_SAVED_FP] == KSTROBE_UNSAVED &&
	    (kstrobe_insn_leaves_record(isa->machine, insn) ||
	     (attempt->trust != KSTROBE_TRUST_START && kstrobe_insn_reaches_through(insn, isa->machine->fp))))
		return true;
	/* A frame record that is not next to the return address belongs to another function. */
	if (attempt->trust != KSTROBE_TRUST_START && kstrobe_frame_has_record(after) &&
	    after->fp - isa->machine->word_size != after->saved[KSTROBE_SAVED_RA])
		return true;
	if (insn->starts_function &&
	    (kstrobe_frame_is_root(before) ||
	     before->saved[KSTROBE_SAVED_RA] != isa->entry_frame.saved[KSTROBE_SAVED_RA]))
		return true;
	return is_above_entry(isa, after);
}

/*
 * arm64's compilers make a frame once, before its first call. If it grows after one, that call
 * did not return, and this is the next function's prologue.
 */
static bool regrows(const struct kstrobe_region *region, const struct kstrobe_path *path,
		    const struct kstrobe_frame *before)
{
	return !region->isa->frames_grow_after_calls && path->call && before->sp > 0 &&
	       before->sp == region->calls.at[path->call - 1].depth && !kstrobe_frame_is_root(before) &&
	       path->frame.sp > before->sp && !kstrobe_frame_has_record(before);
}

/*
 * Takes from @frame what a call leaves in doubt. Code that has no CFI may agree with its own helpers
 * on which registers they keep, but any other callee keeps only those that the ABI names.
 */
static void cross_call(const struct kstrobe_region *region, uint32_t at,
		       const struct kstrobe_insn *call, struct kstrobe_frame *frame)
{
	frame->flags &= ~KSTROBE_FRAME_OTHER_STACK;
	if (!(region->isa->callee_saved & kstrobe_reg_bit(frame->cfa.reg)) &&
	    !(call->has_target && is_inside(region, at + call->target)))
		frame->cfa = (struct kstrobe_place) { .kind = KSTROBE_PLACE_NONE };
}

/* A switch of contexts never returns as such. It saves the caller's registers, and then its sp. */
static bool switches_context(const struct kstrobe_frame *before, const struct kstrobe_frame *after)
{
	return after->flags & ~before->flags & KSTROBE_FRAME_OTHER_STACK && after->cfa.kind &&
	       before->saved[KSTROBE_SAVED_FP] != KSTROBE_UNSAVED && before->sp != KSTROBE_UNKNOWN;
}

/* A frame that was complete, and so aligned, at @block_depth grows only by a call's arguments. */
static bool has_pushed_arguments(const struct kstrobe_region *region, const struct kstrobe_frame *frame,
				 int32_t block_depth)
{
	return region->isa->frames_grow_after_calls && block_depth > 0 && block_depth % KSTROBE_STACK_ALIGN == 0 &&
	       frame->sp > block_depth && !kstrobe_frame_has_record(frame);
}

/* Follows a straight run of instructions. */
static int run(struct attempt *attempt, struct kstrobe_path path)
{
	struct kstrobe_region *region = attempt->region;
	struct kstrobe_frame after = path.frame;
	int32_t block_depth = path.frame.sp;
	struct kstrobe_run state;
	int result;

	attempt->run_start = path.at;
	kstrobe_isa_start_run(region->isa, &path.frame, &state);
	while ((result = arrive(attempt, &path)) == GO_ON) {
		uint32_t at = path.at;
		struct kstrobe_frame before = path.frame;
		struct kstrobe_bytes code = kstrobe_bytes(region->code + at, region->size - at);
		struct kstrobe_insn insn;

		/* Where paths have met, less is known than this run had worked out. */
		if (memcmp(&before, &after, sizeof(before)) != 0)
			kstrobe_isa_start_run(region->isa, &before, &state);
		insn = kstrobe_isa_step(region->isa, code, &path.frame, &state);
		if (may_move_arguments(attempt) && is_above_entry(region->isa, &path.frame))
			return PATH_ENDS;
		if (is_impossible(attempt, &insn, &before, &path.frame) ||
		    regrows(region, &path, &before))
			return blame(attempt, path.call, KSTROBE_UNKNOWN);
		attempt->proved |= switches_context(&before, &path.frame);
		if (insn.flow == KSTROBE_FLOW_CALL) {
			cross_call(region, at, &insn, &path.frame);
			path.is_in_doubt = kstrobe_call_is_in_doubt(region, at, &insn);
			path.popped = kstrobe_callee_pops(region, at, &insn);
			/* On i386 that says little of a call through a pointer, which nearly always returns. */
			path.has_pushed_arguments = has_pushed_arguments(region, &path.frame, block_depth) &&
						    (insn.has_target || !region->isa->pushes_arguments);
		} else if (insn.flow == KSTROBE_FLOW_BRANCH) {
			block_depth = path.frame.sp;
		}
		path.at += insn.length;
		path.is_loop = false;
		after = path.frame;

		/* A walk meets a call from inside the callee, so a call has the frame that it leaves. */
		result = claim(region, at, &insn,
			       insn.flow == KSTROBE_FLOW_CALL || kstrobe_frame_is_root(&after) ? &after : &before);
		if (result != GO_ON)
			return result;
		result = follow(attempt, &path, at, &insn);
		if (result != GO_ON)
			return result;
	}
	return result;
}

/*
 * Compilers put the cold parts of all functions together, ahead of the rest, and most
 * end in a call that does not return. So there, a call is taken to return only if the
 * code after it goes straight on to a return, or to a place where this frame holds.
 */
static bool cold_code_goes_on(const struct attempt *attempt, const struct kstrobe_path *path)
{
	const struct kstrobe_region *region = attempt->region;
	const struct kstrobe_cell *cell;
	struct kstrobe_insn insn;
	uint32_t at = path->at;

	for (;; at += insn.length) {
		if (!is_inside(region, at) || at - path->at > MAX_LOOKAHEAD)
			return false;
		insn = kstrobe_isa_peek(region->isa, region->code + at, region->size - at);
		if (insn.flow > KSTROBE_FLOW_PADDING && insn.flow != KSTROBE_FLOW_CALL)
			break;
	}
	if (insn.flow == KSTROBE_FLOW_RETURN)
		return true;
	if (!insn.has_target || !is_inside(region, at + insn.target))
		return false;
	cell = kstrobe_region_cell(region, at + insn.target);
	return cell->frame && kstrobe_frames_agree(&path->frame, kstrobe_region_frame(region, cell));
}

/* Goes on after a call, unless the code there shows that the call does not return. */
static int return_from_call(struct attempt *attempt, struct kstrobe_path path)
{
	struct kstrobe_region *region = attempt->region;
	struct kstrobe_call call = { .previous = path.call, .depth = path.frame.sp };
	const struct kstrobe_cell *cell;
	uint32_t at;

	if (!is_inside(region, path.at) ||
	    kstrobe_region_cell(region, path.at)->flags & KSTROBE_CELL_BARRIER)
		return PATH_ENDS;
	if (path.frame.sp != KSTROBE_UNKNOWN)
		path.frame.sp -= path.popped;
	at = path.at + kstrobe_isa_padding(region->isa, region->code + path.at,
					   MIN(region->size - path.at, 64));
	cell = kstrobe_region_cell(region, at);
	if (!is_inside(region, at) || cell->flags & KSTROBE_CELL_BARRIER ||
	    (cell->frame && !kstrobe_frames_agree(&path.frame, kstrobe_region_frame(region, cell))))
		return PATH_ENDS;
	if (at < attempt->start && attempt->trust != KSTROBE_GUESS_CASE && !cell->frame &&
	    !path.frame.ra.kind && !cold_code_goes_on(attempt, &path))
		return PATH_ENDS;
	/* If the arguments are never popped, either this call does not return or else a later one does not. */
	if (path.has_pushed_arguments && !cell->frame && !kstrobe_pops_before_branch(region, path.at))
		return kstrobe_region_change_cell(region, at, 0, KSTROBE_CELL_AMBIGUOUS) ? -ENOMEM : PATH_ENDS;

	if (path.is_in_doubt && !cell->frame &&
	    (kstrobe_array_push(&region->postponed, path) || kstrobe_region_change_cell(region, at, 0, KSTROBE_CELL_AMBIGUOUS)))
		return -ENOMEM;
	if (path.is_in_doubt)
		return PATH_ENDS;

	call.at = at;
	if (kstrobe_array_push(&region->calls, call) ||
	    (!cell->frame && kstrobe_region_change_cell(region, at, 0, KSTROBE_CELL_RESUMED)))
		return -ENOMEM;
	path.call = region->calls.nr;
	return run(attempt, path);
}

static int try_once(struct attempt *attempt, const struct kstrobe_frame *frame)
{
	struct kstrobe_region *region = attempt->region;
	int result;

	region->branches.nr = 0;
	region->returns.nr = 0;
	region->calls.nr = 0;
	region->changes.nr = 0;
	result = run(attempt, (struct kstrobe_path) { .at = attempt->start, .frame = *frame });
	while (result == PATH_ENDS && (region->branches.nr || region->returns.nr)) {
		if (region->branches.nr)
			result = run(attempt, region->branches.at[--region->branches.nr]);
		else
			result = return_from_call(attempt,
						  region->returns.at[--region->returns.nr]);
	}
	return result;
}

int kstrobe_explore(struct kstrobe_region *region, uint32_t at, const struct kstrobe_frame *frame,
		    enum kstrobe_trust trust)
{
	size_t nr_starts = region->starts.nr, nr_postponed = region->postponed.nr;
	int try;

	for (try = 0; try < MAX_TRIES; try++) {
		struct attempt attempt = {
			.region = region,
			.trust = trust,
			.start = at,
			.proved = trust == KSTROBE_TRUST_START || trust == KSTROBE_GUESS_TAIL,
			.bad_return = -1,
		};
		int result = try_once(&attempt, frame);

		if (result < 0)
			return result;
		if (result == PATH_ENDS && attempt.proved) {
			kstrobe_region_commit(region);
			return 1;
		}
		kstrobe_region_undo(region);
		region->starts.nr = nr_starts;
		region->postponed.nr = nr_postponed;
		if (attempt.bad_return < 0 || attempt.is_unaligned)
			break;
		kstrobe_region_cell(region, attempt.bad_return)->flags |= KSTROBE_CELL_BARRIER;
	}
	return 0;
}
