// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows the flow of control through one function of AArch32 code.
 *
 * After a call that never returns comes data, another function, or a part of this one that has another
 * frame. So the code after a call is put off until all branches have been followed, which finds the
 * literals. It is then followed in the order of its addresses, and is taken back if it makes no sense.
 */
#include <errno.h>

#include "table/arm/ahead.h"
#include "table/arm/cases.h"
#include "table/arm/explore.h"

#define MAX_TRIES	16
#define MAX_LOOKAHEAD	8	/* in instructions */
/* A function with no frame jumps no further than this within itself. */
#define MAX_BARE_JUMP	2048
/* These are r4 to r11. */
#define CALLEE_SAVED	0x0ff0U
/* Numbers in a cell have 16 bits, so the set of frames starts afresh between two functions. */
#define MAX_OLD_FRAMES	4096

enum { NR_CLONE = 120, NR_CLONE3 = 435, SYSCALL_REG = 7 };
enum { SP = KSTROBE_ARM_SP, LR = KSTROBE_ARM_LR, PC = KSTROBE_ARM_PC };
/* The functions in this file return one of these results, or a negative errno. */
enum { GO_ON, PATH_ENDS, NOT_CODE, CONTRADICTION };

struct attempt {
	struct kstrobe_arm_code *code;
	enum kstrobe_arm_claim claim;
	uint32_t start;
	bool is_proved;
	bool has_resumed;	/* the paths at hand come from the return of a call */
	bool has_lost_sp, has_looked_on;
	uint32_t culprit;	/* where an earlier call was wrongly taken to return to, or zero */
};

/* A straight run of instructions. */
struct run {
	struct kstrobe_arm_state state;
	uint32_t place;
	uint8_t it_state;
	struct kstrobe_arm_frame numbered;	/* the last frame that got its number */
	int number;
	uint8_t compared;			/* the register of the last comparison with a constant */
	uint32_t bound;				/* that constant plus one, or zero */
	/* Up to here, the instructions with this condition are a way out, which has been followed. */
	uint32_t exit_end;
	uint8_t exit_condition;
};

/* Records that the run's frame holds at its instruction. */
static int claim(struct attempt *attempt, struct run *run, const struct kstrobe_arm_insn *insn, uint16_t flags)
{
	const struct kstrobe_arm_frame *frame = &run->state.frame;
	struct kstrobe_arm_code *code = attempt->code;

	if (run->number < 0 || memcmp(frame, &run->numbered, sizeof(*frame)) != 0) {
		run->number = kstrobe_struct_set_add(&code->frames, frame);
		run->numbered = *frame;
		attempt->has_lost_sp |= frame->sp == KSTROBE_UNKNOWN;
	}
	if (run->number < 0)
		return run->number;
	if (run->number > UINT16_MAX ||
	    (insn->length > 2 && kstrobe_arm_cell(code, run->place + 2)->flags & KSTROBE_ARM_TAKEN & ~KSTROBE_ARM_INSIDE))
		return NOT_CODE;
	if (kstrobe_arm_change_cell(code, run->place, flags | KSTROBE_ARM_OPEN | kstrobe_arm_mode(run->place), run->number))
		return -ENOMEM;
	return insn->length > 2 ? kstrobe_arm_flag_cell(code, run->place + 2, KSTROBE_ARM_INSIDE) : GO_ON;
}

/* What was taken for the instruction at @at is something else. Blames the call after which that run starts. */
static int blame_run(struct attempt *attempt, uint32_t at)
{
	const struct kstrobe_arm_cell *cell = kstrobe_arm_cell(attempt->code, at);

	for (; cell > attempt->code->cells && cell->flags & (KSTROBE_ARM_OPEN | KSTROBE_ARM_INSIDE); cell--) {
		if (cell->flags & KSTROBE_ARM_RESUMED) {
			attempt->culprit = 2 * (cell - attempt->code->cells);
			break;
		}
	}
	return CONTRADICTION;
}

static int mark_data(struct attempt *attempt, uint32_t start, uint32_t size)
{
	struct kstrobe_arm_code *code = attempt->code;
	uint32_t at;

	for (at = start & ~1U; at < code->size && at < start + size; at += 2) {
		uint16_t flags = kstrobe_arm_cell(code, at)->flags;

		if (flags & (KSTROBE_ARM_OPEN | KSTROBE_ARM_DONE | KSTROBE_ARM_INSIDE))
			return blame_run(attempt, at);
		if (kstrobe_arm_flag_cell(code, at, KSTROBE_ARM_DATA))
			return -ENOMEM;
	}
	return GO_ON;
}

/* Paths */

static bool is_guess(const struct attempt *attempt)
{
	return attempt->claim != KSTROBE_ARM_KNOWN_START;
}

static bool is_root(const struct kstrobe_arm_frame *frame)
{
	return frame->flags & KSTROBE_ARM_ROOT;
}

static int list_function(struct kstrobe_arm_code *code, uint32_t place)
{
	if (place >= code->size || kstrobe_arm_cell(code, place)->flags & (KSTROBE_ARM_START | KSTROBE_ARM_LISTED))
		return GO_ON;
	return kstrobe_arm_flag_cell(code, place, KSTROBE_ARM_LISTED) ?: kstrobe_array_push(&code->starts, place);
}

/* A return or a tail call must find the stack as it was at the entry. */
static int leave(struct attempt *attempt, const struct kstrobe_arm_frame *frame, bool is_proof)
{
	if (is_root(frame) || (frame->sp && frame->sp != KSTROBE_UNKNOWN))
		return CONTRADICTION;
	attempt->is_proved |= is_proof;
	return PATH_ENDS;
}

static int meet_done(struct attempt *attempt, const struct run *run, const struct kstrobe_arm_cell *cell)
{
	const struct kstrobe_rule *known = kstrobe_arm_rule(attempt->code, cell);
	const struct kstrobe_arm_frame *frame = &run->state.frame;
	struct kstrobe_rule rule = kstrobe_arm_frame_rule(frame, known->cfa_reg != SP);

	/* At a call, the rule is the one that holds once lr has been overwritten. */
	if (kstrobe_arm_rules_conflict(&rule, known))
		return CONTRADICTION;
	attempt->is_proved |= rule.kind >= KSTROBE_RULE_OFFSET && known->kind >= KSTROBE_RULE_OFFSET;
	return PATH_ENDS;
}

static int meet_open(struct attempt *attempt, struct run *run, const struct kstrobe_arm_cell *cell)
{
	const struct kstrobe_arm_frame *known = kstrobe_arm_frame_of(attempt->code, cell);
	struct kstrobe_arm_frame frame = run->state.frame;

	if (!kstrobe_arm_frames_agree(&frame, known))
		return blame_run(attempt, run->place);
	kstrobe_arm_meet_frames(&frame, known);
	if (!memcmp(&frame, known, sizeof(frame)))
		return PATH_ENDS;
	kstrobe_arm_state_init(&run->state, &frame, run->state.code, attempt->code->offset);
	return GO_ON;
}

/* Decides whether the run goes on into the instruction that it has come to. */
static int arrive(struct attempt *attempt, struct run *run)
{
	struct kstrobe_arm_code *code = attempt->code;
	const struct kstrobe_arm_cell *cell;

	if (run->place >= code->size)
		return PATH_ENDS;
	if (!code->steps_left)
		return CONTRADICTION;
	code->steps_left--;
	cell = kstrobe_arm_cell(code, run->place);
	if (cell->flags & KSTROBE_ARM_PREPARED)
		return PATH_ENDS;
	if (cell->flags & (KSTROBE_ARM_DATA | KSTROBE_ARM_INSIDE) ||
	    (cell->flags & (KSTROBE_ARM_OPEN | KSTROBE_ARM_DONE) && (cell->flags & KSTROBE_ARM_THUMB) != kstrobe_arm_mode(run->place)))
		return NOT_CODE;
	if (cell->flags & KSTROBE_ARM_DONE)
		return meet_done(attempt, run, cell);
	if (cell->flags & KSTROBE_ARM_OPEN)
		return meet_open(attempt, run, cell);
	if (cell->flags & KSTROBE_ARM_LISTED && run->place != attempt->start && kstrobe_arm_is_bare(&run->state.frame))
		return leave(attempt, &run->state.frame, true);
	return GO_ON;
}

static bool is_tail_call(const struct attempt *attempt, const struct kstrobe_arm_frame *frame, uint32_t from, uint32_t to)
{
	if (is_root(frame))
		return to < attempt->start || to > from + MAX_BARE_JUMP;
	/* An unproved guess has to be tried on the code that it leads to. */
	if (!kstrobe_arm_is_bare(frame) || (is_guess(attempt) && !attempt->is_proved))
		return false;
	return to < attempt->start || to > from + MAX_BARE_JUMP;
}

static int add_branch(struct attempt *attempt, const struct kstrobe_arm_frame *frame, uint32_t place)
{
	struct kstrobe_arm_path path = { .place = place, .frame = *frame };

	path.frame.flags &= KSTROBE_ARM_ROOT;
	return kstrobe_array_push(&attempt->code->branches, path);
}

static int follow_branch(struct attempt *attempt, const struct kstrobe_arm_frame *frame, uint32_t from,
			 const struct kstrobe_arm_insn *insn)
{
	uint32_t target = kstrobe_arm_target(from, insn);

	if (is_tail_call(attempt, frame, from, target))
		return list_function(attempt->code, target);
	/* If a switch's default cannot happen, GCC lets it lead past the function's end. It is tried like a call's return. */
	if (insn->condition == KSTROBE_ARM_HIGHER && target > from && frame->slot[KSTROBE_SAVED_RA] && !frame->flags)
		return kstrobe_array_push(&attempt->code->returns, (struct kstrobe_arm_path) { target, *frame });
	return add_branch(attempt, frame, target);
}

static bool has_cases(const struct kstrobe_arm_code *code, struct kstrobe_arm_cases cases)
{
	uint32_t place;

	return cases.kind != KSTROBE_ARM_ADDRESSES || kstrobe_arm_cases_next(&cases, code, &place);
}

static int follow_cases(struct attempt *attempt, const struct kstrobe_arm_frame *frame, struct kstrobe_arm_cases *cases)
{
	struct kstrobe_arm_code *code = attempt->code;
	uint32_t place, last = 0;
	int result = GO_ON;

	for (; code->steps_left && kstrobe_arm_cases_next(cases, code, &place); last = place) {
		code->steps_left--;
		if (place != last && add_branch(attempt, frame, place))
			return -ENOMEM;
	}
	if (cases->kind != KSTROBE_ARM_BRANCHES)
		result = mark_data(attempt, cases->start, cases->end - cases->start);
	return result == GO_ON ? PATH_ENDS : result;
}

/* @after is the run's state with the jump applied. Returns PATH_ENDS if all is well. */
static int follow_jump(struct attempt *attempt, const struct run *run, const struct kstrobe_arm_insn *insn,
		       const struct kstrobe_arm_state *after)
{
	struct kstrobe_arm_value target = after->reg[PC];
	const struct kstrobe_arm_frame *frame = &after->frame;
	bool is_unbounded = insn->op != KSTROBE_ARM_ADD_IMMEDIATE && insn->rm != run->compared &&
			    target.kind != KSTROBE_ARM_OFFSET_ENTRY;
	uint32_t bound = is_unbounded ? 0 : run->bound;
	struct kstrobe_arm_cases cases;

	/* The table of a computed goto lies with the data. */
	if (kstrobe_arm_cases_init(&cases, run->place, insn, target, bound) && has_cases(attempt->code, cases))
		return follow_cases(attempt, frame, &cases);
	if (target.kind == KSTROBE_ARM_CALLERS)
		return target.number == KSTROBE_SAVED_RA ? leave(attempt, frame, true) : CONTRADICTION;
	/* "bx pc" goes on in A32. */
	if (insn->op == KSTROBE_ARM_ADD_IMMEDIATE && insn->rn == PC && !insn->immediate)
		return add_branch(attempt, frame, target.number) ?: PATH_ENDS;
	/* This enters an unrolled loop somewhere in the middle, as memcpy() does. */
	if (insn->op == KSTROBE_ARM_ADD_REGISTER && insn->rn == PC && insn->immediate == 1 && !(run->place & 1))
		return add_branch(attempt, frame, run->place + insn->length) ?:
		       add_branch(attempt, frame, kstrobe_arm_pc(run->place)) ?: PATH_ENDS;
	/* This returns, but not to the caller. Only longjmp() and its like do that, with another sp. */
	if (insn->rn == (insn->op == KSTROBE_ARM_LOAD ? SP : LR) && frame->sp != KSTROBE_UNKNOWN &&
	    (insn->op == KSTROBE_ARM_ADD_IMMEDIATE || insn->writeback))
		return is_guess(attempt) || attempt->has_resumed ? CONTRADICTION : PATH_ENDS;

	attempt->is_proved |= attempt->claim != KSTROBE_ARM_STRICT_START && kstrobe_arm_has_return_address(frame);
	/* The PLT's header has pushed lr, and steps it on as it jumps. Its entries are not its cases. */
	if (!frame->sp || insn->writeback)
		return PATH_ENDS;
	/* The code that this leads to is explored later, and may come back here after an alloca(). */
	if (!attempt->has_looked_on && (frame->base[0] != KSTROBE_UNKNOWN || frame->base[1] != KSTROBE_UNKNOWN)) {
		attempt->has_looked_on = true;
		attempt->has_lost_sp |= kstrobe_arm_loses_sp_somewhere(attempt->code, attempt->start, run->place);
	}
	return kstrobe_arm_flag_cell(attempt->code, run->place, KSTROBE_ARM_IS_JUMP) ?: PATH_ENDS;
}

/* A walk meets a call from inside the callee, so a call has the frame that it leaves. */
static int follow_call(struct attempt *attempt, struct run *run, const struct kstrobe_arm_insn *insn)
{
	const struct kstrobe_arm_state before = run->state;
	const struct kstrobe_arm_frame *frame = &run->state.frame;
	struct kstrobe_arm_code *code = attempt->code;
	bool is_lost;
	int result;

	kstrobe_arm_apply_call(&run->state);
	is_lost = !kstrobe_arm_has_return_address(frame) && !is_root(frame);
	if (is_lost && is_guess(attempt) && insn->condition == KSTROBE_ARM_ALWAYS)
		return CONTRADICTION;
	attempt->is_proved |= !is_lost;
	result = claim(attempt, run, insn, KSTROBE_ARM_IS_CALL);
	/* Data passes for such calls more often than code makes them. */
	if (result == GO_ON && insn->op == KSTROBE_ARM_CALL && !(is_lost && is_guess(attempt)))
		result = list_function(code, kstrobe_arm_target(run->place, insn));
	if (result != GO_ON)
		return result;
	/* A conditional call that loses the return address cannot come back. */
	if (insn->condition != KSTROBE_ARM_ALWAYS && is_lost)
		run->state = before;
	if (insn->condition != KSTROBE_ARM_ALWAYS)
		return GO_ON;
	return kstrobe_array_push(&code->returns, (struct kstrobe_arm_path) { run->place + insn->length, *frame }) ?: PATH_ENDS;
}

/*
 * After clone(), a new thread branches off on a result of zero, and calls its function without saving
 * lr. If the run's system call is like that, this starts the thread's path.
 */
static int follow_clone(struct attempt *attempt, struct run *run, const struct kstrobe_arm_insn *call)
{
	struct kstrobe_arm_value number = run->state.reg[SYSCALL_REG];
	struct kstrobe_arm_frame root = kstrobe_arm_entry_frame;
	uint32_t place = run->place + call->length;
	struct kstrobe_arm_insn insn = kstrobe_arm_peek(attempt->code, place);

	if (number.kind != KSTROBE_ARM_CONSTANT || (number.number != NR_CLONE && number.number != NR_CLONE3) ||
	    run->state.frame.slot[KSTROBE_SAVED_RA])
		return GO_ON;
	if (insn.op != KSTROBE_ARM_BRANCH) {
		place += insn.length;
		insn = kstrobe_arm_peek(attempt->code, place);
	}
	if (insn.op != KSTROBE_ARM_BRANCH || insn.condition != KSTROBE_ARM_EQUAL ||
	    kstrobe_arm_look_ahead(attempt->code, kstrobe_arm_target(place, &insn)) != KSTROBE_ARM_CALLS)
		return GO_ON;
	run->state.frame.flags |= KSTROBE_ARM_CLONED;
	root.flags = KSTROBE_ARM_ROOT;
	return add_branch(attempt, &root, kstrobe_arm_target(place, &insn));
}

/* Instructions */

static void set_pc(struct kstrobe_arm_state *state, uint32_t place)
{
	state->reg[PC] = (struct kstrobe_arm_value) { KSTROBE_ARM_ADDRESS, (int32_t)kstrobe_arm_pc(place) };
}

/*
 * The conditional @first has moved sp in @state. Looks for a jump with the same condition that completes
 * an epilogue, and follows it. Returns GO_ON if there is none.
 */
static int follow_conditional_exit(struct attempt *attempt, struct run *run, const struct kstrobe_arm_insn *first,
				   struct kstrobe_arm_state state)
{
	uint32_t place = run->place + first->length;
	uint8_t it_state = run->it_state;
	struct kstrobe_arm_insn insn;
	int nr;

	for (nr = 0; nr < MAX_LOOKAHEAD; nr++, place += insn.length) {
		insn = kstrobe_arm_decode(attempt->code, place, &it_state);
		if (insn.op > KSTROBE_ARM_BRANCH)
			break;
		if (insn.condition != first->condition)
			continue;
		set_pc(&state, place);
		kstrobe_arm_apply(&state, &insn);
		if (insn.op != KSTROBE_ARM_BRANCH && !kstrobe_arm_jumps_indirectly(&insn))
			continue;
		run->exit_end = place + insn.length;
		run->exit_condition = first->condition;
		run->state.frame.flags |= KSTROBE_ARM_AMBIGUOUS;
		if (insn.op == KSTROBE_ARM_BRANCH)
			return follow_branch(attempt, &state.frame, place, &insn) ?: PATH_ENDS;
		return leave(attempt, &state.frame, state.reg[PC].kind == KSTROBE_ARM_CALLERS);
	}
	return GO_ON;
}

static int apply_conditional(struct attempt *attempt, struct run *run, const struct kstrobe_arm_insn *insn)
{
	struct kstrobe_arm_state taken = run->state;
	int result = GO_ON;

	kstrobe_arm_apply(&taken, insn);
	if (kstrobe_arm_jumps_indirectly(insn) || insn->op == KSTROBE_ARM_TABLE_BRANCH)
		result = follow_jump(attempt, run, insn, &taken);
	else if (taken.frame.sp != run->state.frame.sp)
		result = follow_conditional_exit(attempt, run, insn, taken);
	if (result == GO_ON)
		kstrobe_arm_meet_states(&run->state, &taken);
	return result == PATH_ENDS ? GO_ON : result;
}

/* Returns the registers that an instruction reads or writes. A push reads none, since it may be saving them. */
static unsigned int used_regs(const struct kstrobe_arm_insn *insn)
{
	unsigned int i, used = insn->reads | insn->writes | 1U << insn->rd;

	for (i = 0; i < insn->nr_regs && (insn->op == KSTROBE_ARM_LOAD || insn->rn != SP); i++)
		used |= 1U << insn->regs[i];
	return used;
}

/* Returns GO_ON unless @insn cannot be the next instruction of this function. */
static int check(const struct attempt *attempt, const struct run *run, const struct kstrobe_arm_insn *insn)
{
	const struct kstrobe_arm_frame *frame = &run->state.frame;

	if (insn->op == KSTROBE_ARM_UNDEFINED || (run->place & ~1U) + insn->length > attempt->code->size)
		return NOT_CODE;
	if ((insn->op == KSTROBE_ARM_BRANCH || insn->op == KSTROBE_ARM_CALL) && is_guess(attempt) && !attempt->is_proved &&
	    attempt->code->offset + kstrobe_arm_target(run->place, insn) >= attempt->code->exidx->image->size)
		return NOT_CODE;
	if ((attempt->has_resumed || is_guess(attempt)) && kstrobe_arm_pushes_link(insn) &&
	    (run->state.reg[LR].kind != KSTROBE_ARM_CALLERS || (attempt->has_resumed && frame->slot[KSTROBE_SAVED_RA])))
		return NOT_CODE;
	if (frame->sp < 0 && frame->sp != KSTROBE_UNKNOWN && !is_root(frame))
		return CONTRADICTION;
	/* A function that never returns need not save these, but it still saves lr. One that calls the kernel may keep r7 in ip. */
	if (is_guess(attempt) && !attempt->is_proved && !frame->sp && used_regs(insn) & CALLEE_SAVED &&
	    frame->holders[KSTROBE_SAVED_FP] == 1U << SYSCALL_REG && !(insn->rd == KSTROBE_ARM_IP && insn->rn == SYSCALL_REG) &&
	    kstrobe_arm_look_ahead(attempt->code, run->place) != KSTROBE_ARM_SAVES_LINK)
		return CONTRADICTION;
	return GO_ON;
}

/* Before Armv5, code set lr by hand, and then jumped. */
static bool is_call(const struct run *run, const struct kstrobe_arm_insn *insn)
{
	struct kstrobe_arm_value link = run->state.reg[LR];

	if (insn->op == KSTROBE_ARM_CALL || insn->op == KSTROBE_ARM_CALL_REGISTER)
		return true;
	return link.kind == KSTROBE_ARM_ADDRESS && (uint32_t)link.number == run->place + insn->length &&
	       kstrobe_arm_jumps_indirectly(insn);
}

/* The code after a loop that moves sp must not be read as if the loop had run only once. */
static void leave_loop(const struct kstrobe_arm_code *code, struct run *run, uint32_t head)
{
	struct kstrobe_arm_frame frame = run->state.frame;
	const struct kstrobe_arm_frame *first;

	if (frame.lockstep == KSTROBE_UNKNOWN || head >= run->place || !(kstrobe_arm_cell(code, head)->flags & KSTROBE_ARM_OPEN))
		return;
	first = kstrobe_arm_frame_of(code, kstrobe_arm_cell(code, head));
	if (first->lockstep != frame.lockstep || first->sp == frame.sp)
		return;
	kstrobe_arm_meet_frames(&frame, first);
	kstrobe_arm_state_init(&run->state, &frame, run->state.code, code->offset);
}

static int follow_direct(struct attempt *attempt, struct run *run, const struct kstrobe_arm_insn *insn)
{
	struct kstrobe_arm_frame *frame = &run->state.frame;
	int error = 0;

	if (frame->flags & KSTROBE_ARM_CLONED)
		frame->flags &= ~KSTROBE_ARM_CLONED;
	else
		error = follow_branch(attempt, frame, run->place, insn);
	leave_loop(attempt->code, run, kstrobe_arm_target(run->place, insn));
	return error ?: insn->condition == KSTROBE_ARM_ALWAYS ? PATH_ENDS : GO_ON;
}

static int execute(struct attempt *attempt, struct run *run, const struct kstrobe_arm_insn *insn)
{
	int result = GO_ON;

	if (insn->op == KSTROBE_ARM_LOAD && insn->rn == PC)
		result = mark_data(attempt, kstrobe_arm_pc(run->place) + insn->immediate, insn->size);
	else if (insn->op == KSTROBE_ARM_SYSTEM_CALL)
		result = follow_clone(attempt, run, insn);
	if (result != GO_ON || (run->place < run->exit_end && insn->condition == run->exit_condition))
		return result;

	if (insn->op == KSTROBE_ARM_COMPARE) {
		run->compared = insn->rn;
		run->bound = insn->immediate + 1U;
	}
	if (insn->op == KSTROBE_ARM_BRANCH)
		return follow_direct(attempt, run, insn);
	if (insn->condition != KSTROBE_ARM_ALWAYS)
		return apply_conditional(attempt, run, insn);
	kstrobe_arm_apply(&run->state, insn);
	if (kstrobe_arm_jumps_indirectly(insn) || insn->op == KSTROBE_ARM_TABLE_BRANCH)
		return follow_jump(attempt, run, insn, &run->state);
	return insn->op == KSTROBE_ARM_TRAP ? PATH_ENDS : GO_ON;
}

static int follow_run(struct attempt *attempt, const struct kstrobe_arm_path *path)
{
	struct run run = { .place = path->place, .number = -1 };
	int result;

	kstrobe_arm_state_init(&run.state, &path->frame, kstrobe_arm_bytes(attempt->code, 0), attempt->code->offset);
	while ((result = arrive(attempt, &run)) == GO_ON) {
		struct kstrobe_arm_insn insn = kstrobe_arm_decode(attempt->code, run.place, &run.it_state);

		set_pc(&run.state, run.place);
		result = check(attempt, &run, &insn);
		if (result == GO_ON && is_call(&run, &insn)) {
			result = follow_call(attempt, &run, &insn);
		} else if (result == GO_ON) {
			result = claim(attempt, &run, &insn, 0);
			if (result == GO_ON)
				result = execute(attempt, &run, &insn);
		}
		if (result != GO_ON)
			break;
		run.place += insn.length;
		if (run.place == run.exit_end)
			run.state.frame.flags &= ~KSTROBE_ARM_AMBIGUOUS;
	}
	return result;
}

/* The function */

static int follow_all(struct attempt *attempt, const struct kstrobe_arm_path *first)
{
	struct kstrobe_arm_code *code = attempt->code;
	int result;

	code->branches.nr = 0;
	result = follow_run(attempt, first);
	while (result == PATH_ENDS && code->branches.nr) {
		const struct kstrobe_arm_path path = code->branches.at[--code->branches.nr];

		result = follow_run(attempt, &path);
	}
	return result;
}

static struct kstrobe_arm_path take_first_return(struct kstrobe_arm_code *code)
{
	struct kstrobe_arm_path path, *first = code->returns.at;
	size_t i;

	for (i = 1; i < code->returns.nr; i++) {
		if (code->returns.at[i].place < first->place)
			first = &code->returns.at[i];
	}
	code->steps_left -= MIN(code->steps_left, code->returns.nr / 64);
	path = *first;
	*first = code->returns.at[--code->returns.nr];
	return path;
}

/* Goes on after a call, unless the code there shows that the call does not return. */
static int resume(struct attempt *attempt, const struct kstrobe_arm_path *path)
{
	struct kstrobe_arm_code *code = attempt->code;
	size_t nr_changes = code->changes.nr, nr_returns = code->returns.nr, nr_starts = code->starts.nr;
	uint32_t first = kstrobe_arm_skip_nops(code, path->place);
	const struct attempt before = *attempt;
	const struct kstrobe_arm_cell *cell;
	int result;

	if (first >= code->size)
		return PATH_ENDS;
	cell = kstrobe_arm_cell(code, first);
	if (cell->flags & (KSTROBE_ARM_DATA | KSTROBE_ARM_START | KSTROBE_ARM_LISTED | KSTROBE_ARM_BARRIER) ||
	    (cell->flags & KSTROBE_ARM_OPEN && !kstrobe_arm_frames_agree(&path->frame, kstrobe_arm_frame_of(code, cell))))
		return PATH_ENDS;
	if (!(cell->flags & KSTROBE_ARM_TAKEN) && kstrobe_arm_flag_cell(code, first, KSTROBE_ARM_RESUMED))
		return -ENOMEM;
	attempt->has_resumed = true;
	result = follow_all(attempt, path);
	if (attempt->culprit == (first & ~1U))
		attempt->culprit = 0;
	/* The frame of a part is only a guess, and so is the likelier fault. */
	if (result <= PATH_ENDS || attempt->culprit || (result == CONTRADICTION && attempt->claim == KSTROBE_ARM_GUESSED_PART))
		return result;
	kstrobe_arm_undo(code, nr_changes);
	code->returns.nr = nr_returns;
	code->starts.nr = nr_starts;
	*attempt = before;
	return PATH_ENDS;
}

static int try_once(struct attempt *attempt, const struct kstrobe_arm_path *path)
{
	struct kstrobe_arm_code *code = attempt->code;
	int result;

	code->returns.nr = 0;
	code->changes.nr = 0;
	result = follow_all(attempt, path);
	while (result == PATH_ENDS && code->returns.nr) {
		const struct kstrobe_arm_path next = take_first_return(code);

		result = resume(attempt, &next);
	}
	return result;
}

int kstrobe_arm_explore(struct kstrobe_arm_code *code, const struct kstrobe_arm_path *path, enum kstrobe_arm_claim claim)
{
	size_t nr_starts = code->starts.nr;
	int try;

	if (kstrobe_struct_set_count(&code->frames) > MAX_OLD_FRAMES) {
		kstrobe_struct_set_deinit(&code->frames);
		code->frames = (struct kstrobe_struct_set) { 0 };
	}
	for (try = 0; try < MAX_TRIES; try++) {
		struct attempt attempt = { .code = code, .claim = claim, .start = path->place };
		int result = try_once(&attempt, path);

		if (result < 0)
			return result;
		if (result == PATH_ENDS && (attempt.is_proved || !is_guess(&attempt)))
			return kstrobe_arm_commit(code, attempt.has_lost_sp) ?: KSTROBE_ARM_PROVED;
		kstrobe_arm_undo(code, 0);
		code->starts.nr = nr_starts;
		if (!attempt.culprit)
			return result == PATH_ENDS ? KSTROBE_ARM_UNPROVED : KSTROBE_ARM_REFUTED;
		kstrobe_arm_cell(code, attempt.culprit)->flags |= KSTROBE_ARM_BARRIER;
	}
	return KSTROBE_ARM_REFUTED;
}
