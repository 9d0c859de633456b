// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs the entries and the exits of the functions that a session's return sources probe.
 *
 * The stack pointer and the return address are the same at both, and so pair them. Where a call
 * can leave by a way that has no uprobe, its return address gets one.
 *
 * The handler runs in the task that hit the breakpoint, and may sleep. It only reads that task's
 * registers and memory. All that it uses lives until the first source is stopped.
 */
#include <linux/timekeeping.h>

#include "arch/arch.h"
#include "lib/alloc.h"
#include "probe/abi.h"
#include "source/calls.h"
#include "source/pairing.h"
#include "source/program.h"

#define MAX_OPEN_CALLS	(1 << 18)
/* Towards that limit, a call counts once more for each time that it may keep so many bytes. */
#define CALL_SIZE	256

#define KIND(name)	BIT(KSTROBE_POINT_##name)

struct call {
	struct list_head link;
	struct kstrobe_return_source *source;
	unsigned long function;		/* the function's address */
	u64 start;			/* the time, less its activation's stalls until then */
	bool unwatched;			/* the call is counted as unwatched */
	struct kstrobe_values kept[];
};

/* One hit of a breakpoint. */
struct trap {
	struct kstrobe_returns *returns;
	const struct kstrobe_breakpoint *breakpoint;
	struct pt_regs *regs;
	u64 time;
};

/* Calls */

static int weight_of(const struct kstrobe_return_source *source)
{
	return 1 + source->source.kept_size / CALL_SIZE;
}

static void close_call(struct kstrobe_return_source *source)
{
	atomic_dec(&source->open);
	atomic_sub(weight_of(source), &source->returns->open);
}

static void open_call(struct kstrobe_activation *activation, struct kstrobe_return_source *source,
		      unsigned long function, struct pt_regs *regs)
{
	bool is_full = atomic_add_return(weight_of(source), &source->returns->open) > MAX_OPEN_CALLS;
	struct call *call = NULL;

	if (atomic_inc_return(&source->open) <= source->max_active && !is_full && activation)
		call = kstrobe_alloc(sizeof(*call) + source->source.kept_size);
	if (!call) {
		close_call(source);
		atomic64_inc(&source->overflowed);
		return;
	}
	if (source->source.kept_size)
		kstrobe_program_keep(&source->source, regs, function, call->kept);
	if (source->source.flags & KSTROBE_SOURCE_OUTERMOST) {
		kstrobe_call_enter(source->source.sources->outermost, 0, activation->key.sp);
		activation->is_outermost = true;
	}
	atomic64_inc(&source->entered);
	call->source = source;
	call->function = function;
	call->start = ktime_get_ns() - activation->stalled;
	list_add(&call->link, &activation->calls);
}

/* A tail call takes its caller's place, and so lies inside it too. */
static bool is_left_out(const struct kstrobe_activation *activation, const struct kstrobe_source *source)
{
	return source->flags & KSTROBE_SOURCE_OUTERMOST && activation &&
	       (activation->is_outermost || kstrobe_call_is_nested(source->sources->outermost, activation->key.sp));
}

void kstrobe_calls_discard(struct list_head *calls)
{
	struct call *call, *next;

	list_for_each_entry_safe(call, next, calls, link) {
		close_call(call->source);
		kstrobe_free(call);
	}
}

/* Samples each call of the activation, and destroys it. @regs are those after the return. */
static void finish(const struct trap *trap, struct kstrobe_activation *activation,
		   struct pt_regs *regs)
{
	struct call *call;

	list_for_each_entry(call, &activation->calls, link) {
		struct kstrobe_return result = {
			.value = kstrobe_abi_result(regs),
			.duration = max_t(s64, trap->time - activation->stalled - call->start, 0),
		};
		struct kstrobe_hit hit = {
			.regs = regs,
			.flags = KSTROBE_SAMPLE_RETURN,
			.detail_size = sizeof(result),
			.detail = &result,
			.kept = call->source->source.kept_size ? call->kept : NULL,
			.function = call->function,
		};

		if (call->unwatched)
			atomic64_dec(&call->source->unwatched);
		atomic64_inc(&call->source->returned);
		if (call->source->source.flags & KSTROBE_SOURCE_OUTERMOST)
			kstrobe_call_leave(call->source->source.sources->outermost, 0, activation->key.sp);
		kstrobe_source_hit(&call->source->source, &hit);
		cond_resched();
	}
	kstrobe_activation_destroy(trap->returns->activations, activation);
}

/* Hits */

/*
 * Takes the activation that has this stack pointer and return address, if there is one. Sets @key
 * to what a new one would have. Go copies a stack as it grows, which keeps only the depth.
 */
static struct kstrobe_activation *take(const struct trap *trap, unsigned long sp,
				       unsigned long return_address, struct kstrobe_call_key *key)
{
	const struct kstrobe_call_key native = { .sp = sp, .return_address = return_address };
	struct kstrobe_activations *table = trap->returns->activations;
	struct kstrobe_activation *activation;
	unsigned long top;

	*key = native;
	if (READ_ONCE(trap->breakpoint->is_go))
		key->goroutine = kstrobe_abi_goroutine(trap->regs, &top);
	if (key->goroutine) {
		key->sp = top - sp;
		activation = kstrobe_activation_take(table, key);
		if (activation)
			return activation;
	}
	return kstrobe_activation_take(table, &native);
}

/*
 * A catch block or a longjmp can also lead to a return address, with the same stack pointer. Go
 * has neither, and it does not keep the traces of a return when it switches goroutines.
 */
static void handle_return_address(const struct trap *trap)
{
	struct pt_regs *regs = trap->regs;
	struct kstrobe_activation *activation;
	struct kstrobe_call_key key;

	activation = take(trap, user_stack_pointer(regs) - kstrobe_call_pushes(regs),
			  instruction_pointer(regs), &key);
	if (!activation)
		return;
	if (activation->watched && (activation->key.goroutine || kstrobe_abi_has_returned(regs)))
		finish(trap, activation, regs);
	else
		kstrobe_activation_destroy(trap->returns->activations, activation);
}

enum outcome {
	OUTCOME_TAIL_CALL,		/* the open call goes on in this function */
	OUTCOME_LEFT,		/* an exception or a jump left it, and its caller calls again */
	OUTCOME_UNKNOWN,
};

/* Says what has become of an open call, now that an entry has come with the same key. */
static enum outcome open_call_outcome(const struct trap *trap,
				      const struct kstrobe_activation *activation)
{
	const struct kstrobe_breakpoint *entry = trap->breakpoint;

	if (!activation->jumped)
		return OUTCOME_LEFT;
	if (activation->target == entry->function &&
	    activation->entry->probe.inode == entry->probe.inode)
		return OUTCOME_TAIL_CALL;
	if (!activation->jumped_anywhere)
		return OUTCOME_LEFT;

	/* These are the registers that the function set for its jump, so it led straight here. */
	if (activation->all_at_jump != activation->all_at_entry &&
	    activation->all_at_jump == kstrobe_abi_digest_all(trap->regs))
		return OUTCOME_TAIL_CALL;
	/* A tail call has restored its caller's registers. Go saves none. */
	if (!activation->key.goroutine &&
	    activation->saved_at_entry != kstrobe_abi_digest_saved(trap->regs))
		return OUTCOME_LEFT;
	if (entry != activation->entry && entry != activation->first_entry)
		return OUTCOME_TAIL_CALL;
	/* A caller that has changed nothing looks just like a chain of jumps that leads back. */
	if (activation->frame_at_jump == kstrobe_abi_digest_frame(trap->regs))
		return OUTCOME_UNKNOWN;
	return OUTCOME_LEFT;
}

/* Until they are seen to return, the calls count as neither returned nor unfinished. */
static void mark_unwatched(struct kstrobe_activation *activation)
{
	struct call *call;

	list_for_each_entry(call, &activation->calls, link) {
		if (call->unwatched)
			break;
		call->unwatched = true;
		atomic64_inc(&call->source->unwatched);
	}
}

static bool is_target(struct kstrobe_sampler *sampler)
{
	bool sampled;

	/* A call counts on any CPU, since it may return on another. */
	rcu_read_lock_sched();
	sampled = kstrobe_target_sampled(sampler->targets, current);
	rcu_read_unlock_sched();
	return sampled;
}

/* Takes the activation that was open at @key, if any, and returns the one that is open now. */
static struct kstrobe_activation *enter(const struct trap *trap,
					struct kstrobe_activation *activation,
					const struct kstrobe_call_key *key)
{
	struct kstrobe_activations *table = trap->returns->activations;
	const struct kstrobe_breakpoint *entry = trap->breakpoint;
	unsigned long function;
	struct kstrobe_own_point *point;

	if (activation && activation->loops && activation->entry == entry) {
		activation->loops = false;
		return activation;
	}
	if (activation) {
		enum outcome outcome = open_call_outcome(trap, activation);

		if (outcome == OUTCOME_UNKNOWN)
			mark_unwatched(activation);
		if (outcome != OUTCOME_TAIL_CALL) {
			kstrobe_activation_destroy(table, activation);
			activation = NULL;
		}
	}
	if (!activation) {
		if (!is_target(entry->set->sampler))
			return NULL;
		kstrobe_activations_supersede(table, key);
		activation = kstrobe_activation_create(key);
	}

	function = instruction_pointer(trap->regs) - (entry->probe.offset - entry->function);
	list_for_each_entry(point, &entry->points, link) {
		if (point->is_entry && !is_left_out(activation, &point->source->source))
			open_call(activation, point->source, function, trap->regs);
	}
	if (!activation)
		return NULL;
	if (list_empty(&activation->calls)) {
		kstrobe_activation_destroy(table, activation);
		return NULL;
	}

	if (!activation->first_entry)
		activation->first_entry = entry;
	activation->entry = entry;
	activation->saved_at_entry = kstrobe_abi_digest_saved(trap->regs);
	activation->all_at_entry = kstrobe_abi_digest_all(trap->regs);
	activation->target = -1;
	activation->jumped = false;
	activation->jumped_anywhere = false;
	activation->loops = false;
	return activation;
}

/* A call that has not left its function cannot be at another's exit, whatever its key. */
static bool can_reach(const struct kstrobe_activation *activation,
		      const struct kstrobe_breakpoint *breakpoint)
{
	const struct kstrobe_own_point *point;

	if (activation->jumped)
		return true;
	list_for_each_entry(point, &breakpoint->points, link) {
		if (point->source->entry == activation->entry)
			return true;
	}
	return false;
}

static void watch(const struct trap *trap, struct kstrobe_activation *activation)
{
	struct kstrobe_returns *returns = trap->returns;
	u64 waited;

	if (activation->watched)
		return;
	activation->watched = kstrobe_breakpoints_watch(&returns->breakpoints,
							activation->key.return_address,
							activation->key.goroutine, &waited);
	/* The wait is ours, and is no part of any duration. */
	if (waited) {
		activation->stalled += waited;
		kstrobe_activations_stall(returns->activations, waited);
	}
	if (!activation->watched)
		mark_unwatched(activation);
}

/* A jump may be conditional, so it only says what may come next. */
static void note_jumps(const struct trap *trap, struct kstrobe_activation *activation)
{
	unsigned int kinds = trap->breakpoint->kinds;

	if (kinds & KIND(LOOP))
		activation->loops = true;
	if (kinds & KIND(TAIL_CALL)) {
		activation->jumped = true;
		activation->target = trap->breakpoint->target;
		activation->loops = false;
	}
	if (kinds & KIND(INDIRECT)) {
		activation->jumped = true;
		activation->jumped_anywhere = true;
		activation->all_at_jump = kstrobe_abi_digest_all(trap->regs);
		activation->frame_at_jump = kstrobe_abi_digest_frame(trap->regs);
	}
	if (kinds & (KIND(INDIRECT) | KIND(WATCH)))
		watch(trap, activation);
}

static void handle_points(const struct trap *trap)
{
	const struct kstrobe_breakpoint *breakpoint = trap->breakpoint;
	unsigned long address = kstrobe_abi_return_address(trap->regs, breakpoint->reg);
	struct kstrobe_activation *activation;
	struct kstrobe_call_key key;

	activation = take(trap, user_stack_pointer(trap->regs), address, &key);
	if (breakpoint->kinds & KIND(ENTRY))
		activation = enter(trap, activation, &key);
	if (!activation)
		return;

	if (can_reach(activation, breakpoint)) {
		if (breakpoint->kinds & KIND(RETURN)) {
			struct pt_regs after = *trap->regs;

			kstrobe_abi_return(&after, address);
			finish(trap, activation, &after);
			return;
		}
		note_jumps(trap, activation);
	}
	kstrobe_activation_put(trap->returns->activations, activation);
}

int kstrobe_hook_breakpoint(struct uprobe_consumer *consumer, KSTROBE_UPROBE_REGS(regs))
{
	const struct kstrobe_breakpoint *breakpoint = kstrobe_breakpoint_of(consumer);
	struct trap trap = {
		.returns = container_of(breakpoint->set, struct kstrobe_returns, breakpoints),
		.breakpoint = breakpoint,
		.regs = regs,
	};

	/* The kernel calls each consumer of an instruction, whatever its filter says. */
	if (breakpoint->mm && breakpoint->mm != current->mm)
		return 0;
	if (!kstrobe_sampler_is_live(breakpoint->set->sampler))
		return 0;

	trap.time = ktime_get_ns();
	if (READ_ONCE(breakpoint->is_return_address))
		handle_return_address(&trap);
	if (breakpoint->kinds)
		handle_points(&trap);
	return 0;
}
