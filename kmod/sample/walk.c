// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs the unwinder on a user stack in the current mm.
 *
 * The unwinder is inlined here with KSTROBE_MACHINE as a constant, and so is compiled for that
 * machine.
 */
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "arch/arch.h"
#include "file/table.h"
#include "probe/utask.h"
#include "sample/defer.h"
#include "sample/locate.h"
#include "sample/script.h"
#include "sample/stale.h"
#include "sample/walk.h"
#include "sample/walk_32.h"
#include "track/space.h"
#include "unwind/deferred.h"
#include "unwind/signal.h"

/* A cache tag holds the list's id, and the table epoch from this bit up. */
#define EPOCH_SHIFT	40

/* Before the walk */

static u64 cache_tag(const struct kstrobe_user_walk *user)
{
	u64 epoch = kstrobe_table_epoch(user->files);

	return (user->ranges->id + (epoch << EPOCH_SHIFT)) % KSTROBE_TAG_END;
}

static void store_frame(struct kstrobe_walk *walk, u64 frame)
{
	if (walk->next < walk->limit)
		*walk->next++ = frame;
}

/* Returns the frame for @pc, which is the bare address unless that lies in a file. */
static noinline u64 frame_at(struct kstrobe_walk *walk, u64 pc)
{
	struct kstrobe_code_info info = { .frame = pc };

	kstrobe_code_locate(walk, pc, &info);
	return info.frame;
}

/* Stores the leaf of a task whose mappings are not known, as a bare address. */
static void store_unmapped_leaf(struct kstrobe_walk *walk, const struct kstrobe_hit *hit,
				struct pt_regs *regs)
{
	bool is_user_return = hit->function && !hit->kernel_pc;
	u64 pc = is_user_return ? hit->function : instruction_pointer(regs);

	if (KSTROBE_FRAME_KIND(pc) == KSTROBE_FRAME_ADDRESS)
		store_frame(walk, pc);
}

/*
 * A child of vfork() runs on its parent's stack. In exec and in exit, it wakes the parent a moment
 * before it leaves their memory, and the parent's calls then overwrite its frames.
 */
static bool has_given_stack_back(const struct task_struct *task)
{
	return unlikely(task->in_execve || task->flags & PF_EXITING) && !READ_ONCE(task->vfork_done) &&
	       READ_ONCE(rcu_dereference_sched(task->real_parent)->mm) == task->mm;
}

static bool has_user_stack(const struct task_struct *task)
{
	return task->mm && !(task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER)) &&
	       !has_given_stack_back(task);
}

/* Points @regs at the user's registers, or says why there is to be no walk. */
static __always_inline int find_regs(const struct kstrobe_hit *hit, struct kstrobe_sample *sample,
				     struct pt_regs **regs)
{
	struct task_struct *task = hit->task;

	*regs = hit->regs;
	if (task == current && user_mode(*regs)) {
		if (unlikely(sample->source == KSTROBE_SOURCE_NOW))
			sample->syscall = syscall_get_nr(task, *regs);
		return task->mm ? KSTROBE_WALK_ON : KSTROBE_END_NO_USER_STACK;
	}
	if (!has_user_stack(task))
		return KSTROBE_END_NO_USER_STACK;
	if (task == current && !kstrobe_arch_user_state_valid(*regs))
		return task->in_execve ? KSTROBE_END_NO_USER_STACK : KSTROBE_END_TRANSITION;
	*regs = task_pt_regs(task);
	sample->syscall = max(syscall_get_nr(task, *regs), -1);
	return KSTROBE_WALK_ON;
}

/* @task has an mm, and so still has its table of handlers. */
static enum kstrobe_signal_state delivery_state(const struct task_struct *task, const struct kstrobe_regs *regs,
						u64 signal)
{
	const struct k_sigaction *action;
	unsigned long handler;

	action = &rcu_dereference_sched(task->sighand)->action[(signal - 1) % _NSIG];
	handler = (unsigned long)READ_ONCE(action->sa.sa_handler) & regs->address_mask;
	/* A default action is a null pointer, and a thread may have called one. */
	return regs->pc && regs->pc == handler ? KSTROBE_SIGNAL_AT_HANDLER : KSTROBE_SIGNAL_UNKNOWN;
}

static noinline int settle(struct kstrobe_walk *walk, const struct task_struct *task, struct pt_regs *regs,
			   const struct kstrobe_sample *sample)
{
	struct kstrobe_arguments arguments;
	int end;

	kstrobe_arch_arguments(regs, &arguments);
	end = kstrobe_walk_settle(walk, KSTROBE_MACHINE, sample->syscall == __NR_rt_sigreturn ?
				  KSTROBE_SIGNAL_RETURNING : delivery_state(task, &walk->regs, arguments.reg[0]));
	if (end)
		store_frame(walk, frame_at(walk, walk->regs.pc));
	return end;
}

/* Both machines pass a signal's number in their register 0. */
static int settle_32(struct kstrobe_walk *walk, const struct task_struct *task, const struct kstrobe_sample *sample)
{
	enum kstrobe_signal_state state = delivery_state(task, &walk->regs, walk->regs.reg[0]);

	if (sample->syscall == KSTROBE_NR_32_RT_SIGRETURN)
		state = KSTROBE_SIGNAL_RETURNING;
	else if (sample->syscall == KSTROBE_NR_32_SIGRETURN)
		state = KSTROBE_SIGNAL_RETURNING_PLAIN;
	return kstrobe_walk_settle_32(walk, state);
}

/* Sets all that a walk starts with, but for the registers' values. */
static __always_inline void reset(struct kstrobe_user_walk *user, const struct kstrobe_machine *machine)
{
	struct kstrobe_walk *walk = &user->walk;
	u64 tag = cache_tag(user);

	walk->regs.entry_sp = current->mm->start_stack;
	walk->regs.known = kstrobe_all_regs(machine);
	walk->regs.flags = KSTROBE_REGS_INTERRUPTED;
	walk->fp_slot = 0;
	walk->bx_slot = 0;
	walk->nr_hijacks = 0;
	if (walk->tag != tag) {
		walk->tag = tag;
		user->last.size = 0;
	}
}

static int walk_32_bit(struct kstrobe_sampler *sampler, struct kstrobe_user_walk *user,
		       const struct kstrobe_hit *hit, struct kstrobe_sample *sample, struct pt_regs *regs);

/*
 * Gives the walk its ranges and its registers, or says why there is to be no walk. A 32-bit task's stack
 * is walked here and now.
 */
static __always_inline int prepare(struct kstrobe_sampler *sampler, struct kstrobe_user_walk *user,
				   const struct kstrobe_hit *hit, struct kstrobe_sample *sample)
{
	struct kstrobe_walk *walk = &user->walk;
	struct pt_regs *regs;
	int end;

	end = find_regs(hit, sample, &regs);
	if (unlikely(end))
		return end;
	end = kstrobe_space_ranges(sampler->spaces, hit->task, &user->space, &user->ranges);
	if (unlikely(end)) {
		if (end == KSTROBE_END_MAPPINGS)
			store_unmapped_leaf(walk, hit, regs);
		return end;
	}
	sample->space = user->space->id;
	if (unlikely(kstrobe_arch_is_32_bit(regs)))
		return walk_32_bit(sampler, user, hit, sample, regs);

	kstrobe_arch_user_regs(regs, &walk->regs);
	reset(user, KSTROBE_MACHINE);
	if (KSTROBE_UNSAVED_BY_SYSCALLS && sample->syscall >= 0)
		walk->regs.known &= ~KSTROBE_UNSAVED_BY_SYSCALLS;
	walk->thread_pointer = kstrobe_arch_thread_pointer(hit->task);
	return regs == hit->regs ? KSTROBE_WALK_ON : settle(walk, hit->task, regs, sample);
}

/* Returns whether @word is in one of the registers that x86 pushes by a single byte. */
static bool may_be_pushed(const struct kstrobe_regs *regs, u64 word)
{
	unsigned int reg;

	for (reg = 0; reg < 8; reg++) {
		if (regs->reg[reg] == word)
			return true;
	}
	return false;
}

static bool is_sp_plus(const struct kstrobe_rule *rule, s32 offset)
{
	return rule->kind == KSTROBE_RULE_OFFSET && rule->cfa_reg == KSTROBE_MACHINE->sp &&
	       rule->cfa_offset == offset;
}

/*
 * While the kernel handles x86's breakpoint, a pc one byte past it may mean that a one-byte
 * instruction is still to come, or that it has been emulated. For a push, that matters, and the top of
 * the stack mostly tells. This moves the pc back if it has to, and returns false if it cannot tell.
 */
static bool settle_breakpoint(struct kstrobe_walk *walk, const struct kstrobe_sample *sample)
{
	u64 pc = walk->regs.pc, code, top;
	const struct kstrobe_rule *before, *after;

	if (KSTROBE_MACHINE->isa != KSTROBE_ISA_X86_64 ||
	    kstrobe_walk_read_32(walk, pc - 1, &code) || (u8)code != KSTROBE_X86_BREAKPOINT)
		return true;
	before = kstrobe_rule_at(walk, pc - 1);
	after = kstrobe_rule_at(walk, pc);
	if (!before || !after)
		return false;
	/* Linkers fill the gaps between functions with breakpoints. */
	if (before == after || before->kind == KSTROBE_RULE_NONE)
		return true;
	/* Nothing runs on into such a gap, so this is a return that is still to come. */
	if (after->kind == KSTROBE_RULE_NONE && is_sp_plus(before, sizeof(top))) {
		walk->regs.pc--;
		return true;
	}
	if (sample->header.flags & KSTROBE_SAMPLE_32_BIT ||
	    !is_sp_plus(before, before->cfa_offset) || !is_sp_plus(after, before->cfa_offset + sizeof(top)) ||
	    kstrobe_walk_read_64(walk, walk->regs.reg[KSTROBE_MACHINE->sp], &top))
		return false;
	if (!may_be_pushed(&walk->regs, top)) {
		walk->regs.pc--;
		return true;
	}
	/* Before a function's first push, the top is a return address. */
	return is_sp_plus(before, sizeof(top)) && !kstrobe_code_exists(walk, top);
}

/*
 * Undoes what uprobes do to a task's registers, and lists the return addresses that they have
 * replaced.
 */
static noinline int undo_uprobes(struct kstrobe_cpu *cpu, const struct kstrobe_hit *hit,
				 const struct kstrobe_sample *sample)
{
	struct kstrobe_walk *walk = &cpu->user.walk;
	struct kstrobe_regs *regs = &walk->regs;

	walk->hijacks = cpu->hijacks;
	walk->nr_hijacks = kstrobe_utask_read(hit->task, kstrobe_machine_of(KSTROBE_MACHINE, sample), &regs->pc,
					      cpu->hijacks);
	if (hit->function && !hit->kernel_pc) {
		store_frame(walk, frame_at(walk, hit->function));
		regs->pc--;
		regs->known &= ~kstrobe_reg_bit(KSTROBE_MACHINE->link);
		regs->flags = 0;
	} else if (sample->nr_kernel && sample->syscall < 0 && !settle_breakpoint(walk, sample)) {
		store_frame(walk, frame_at(walk, regs->pc));
		return KSTROBE_END_TRANSITION;
	}
	return KSTROBE_WALK_ON;
}

/* After the common case */

/*
 * Generated code has names only while its process lives, so the reader is woken for it. The reader then comes back by itself,
 * and for every CPU. So however many there are, their samples write a line that they share only once in each quiet spell.
 */
static void note_runtimes(struct kstrobe_sampler *sampler, struct kstrobe_user_walk *user, struct kstrobe_sample *sample)
{
	u64 now = sample->header.time;

	if (!user->walk.sample_flags)
		return;
	sample->header.flags |= user->walk.sample_flags;
	if (now - user->last_generated >= KSTROBE_GENERATED_QUIET &&
	    (s64)(now - READ_ONCE(sampler->last_generated_wake)) >= KSTROBE_GENERATED_QUIET) {
		WRITE_ONCE(sampler->last_generated_wake, now);
		user->is_urgent = true;
	}
	user->last_generated = now;
}

/* Goes on with a walk that kstrobe_walk_begin() has not taken to the root. */
static noinline int finish(struct kstrobe_sampler *sampler, struct kstrobe_user_walk *user, struct kstrobe_sample *sample, int end)
{
	struct kstrobe_walk *walk = &user->walk;

	kstrobe_walk_set_runtimes(walk, &user->space->layouts, user->ranges->has_anonymous || user->has_builtins);
	end = kstrobe_walk_finish(walk, KSTROBE_MACHINE, end);
	note_runtimes(sampler, user, sample);
	return end;
}

/* Drops the frames from the first one on whose code has been replaced since the last scan. */
static noinline int check_mappings(struct kstrobe_spaces *spaces, struct kstrobe_user_walk *user,
				   const struct kstrobe_hit *hit, u64 *first, int end)
{
	u64 *stale = kstrobe_find_stale_frame(user->ranges, first, user->walk.next);

	if (stale == user->walk.next)
		return end;
	kstrobe_space_request_scan(spaces);
	user->walk.next = stale;
	if (stale == first && user_mode(hit->regs))
		store_unmapped_leaf(&user->walk, hit, hit->regs);
	return KSTROBE_END_MAPPINGS;
}

static noinline int defer(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
			  struct task_struct *task, struct kstrobe_sample *sample)
{
	struct kstrobe_walk *walk = &cpu->user.walk;
	struct kstrobe_deferred *deferred;

	if (cpu->user.has_builtins)
		kstrobe_scripts_list_deferred(cpu->scripts, &cpu->user);
	deferred = kstrobe_defer_begin(sampler, cpu, task, sample, kstrobe_walk_lists_size(walk));
	if (!deferred)
		return KSTROBE_END_DEFER_LIMIT;
	kstrobe_defer_end(cpu, sample, deferred,
			  kstrobe_walk_save(walk, kstrobe_machine_of(KSTROBE_MACHINE, sample), sample, deferred));
	return KSTROBE_END_DEFERRED;
}

/* Returns the real reason why a walk has come to a pc where there is no code. */
static noinline int explain_bad_frame(struct kstrobe_spaces *spaces,
				      const struct kstrobe_walk *walk,
				      struct task_struct *task, const struct kstrobe_sample *sample)
{
	/* The kernel replaces a return address a moment before it lists the original. */
	if (kstrobe_utask_exists(task) && IS_ALIGNED(walk->regs.pc + 1, KSTROBE_MIN_PAGE))
		return KSTROBE_END_TRANSITION;
	/* The task is running code that its list lacks. */
	if (sample->nr_user == 1 && KSTROBE_FRAME_KIND(walk->next[-1]) == KSTROBE_FRAME_ADDRESS) {
		kstrobe_space_request_scan(spaces);
		return KSTROBE_END_MAPPINGS;
	}
	/* Without the hooks, a caller may be the first sign of new code. */
	if (READ_ONCE(spaces->lacks_map_hooks))
		kstrobe_space_request_scan(spaces);
	return KSTROBE_END_BAD_FRAME;
}

static __always_inline int walk_stack(struct kstrobe_sampler *sampler, struct kstrobe_user_walk *user,
				      const struct kstrobe_hit *hit, struct kstrobe_sample *sample, u64 *first)
{
	int end = kstrobe_walk_begin(&user->walk, KSTROBE_MACHINE);

	if (unlikely(end != KSTROBE_END_ROOT))
		end = finish(sampler, user, sample, end);
	if (unlikely(READ_ONCE(sampler->spaces->lacks_map_hooks)))
		end = check_mappings(sampler->spaces, user, hit, first, end);
	return end;
}

static noinline int walk_32_bit(struct kstrobe_sampler *sampler, struct kstrobe_user_walk *user,
				const struct kstrobe_hit *hit, struct kstrobe_sample *sample, struct pt_regs *regs)
{
	struct kstrobe_walk *walk = &user->walk;
	u64 *first = walk->next;
	int end = KSTROBE_WALK_ON;

	sample->header.flags |= KSTROBE_SAMPLE_32_BIT;
	reset(user, KSTROBE_MACHINE_32);
	walk->thread_pointer = kstrobe_arch_thread_pointer_32(hit->task);
	if (!kstrobe_arch_user_regs_32(regs, &walk->regs))
		end = KSTROBE_END_32_BIT;
	else if (regs != hit->regs)
		end = settle_32(walk, hit->task, sample);
	if (end) {
		store_frame(walk, frame_at(walk, walk->regs.pc));
		return end;
	}
	if (kstrobe_utask_exists(hit->task))
		end = undo_uprobes(container_of(user, struct kstrobe_cpu, user), hit, sample);
	if (end)
		return end;

	kstrobe_walk_set_runtimes(walk, NULL, false);
	end = kstrobe_walk_stack_32(walk);
	note_runtimes(sampler, user, sample);
	return READ_ONCE(sampler->spaces->lacks_map_hooks) ? check_mappings(sampler->spaces, user, hit, first, end) : end;
}

/* Leaves the walk with no frames of a script, as the next sample expects it. */
static noinline void end_script(struct kstrobe_scripts *scripts, struct kstrobe_cpu *cpu,
				struct kstrobe_sample *sample)
{
	if (scripts->nr_frames)
		kstrobe_scripts_describe(scripts, cpu, sample);
	scripts->nr_frames = 0;
	cpu->user.walk.nr_anchored = 0;
	cpu->user.walk.runs_script = false;
	cpu->user.has_builtins = false;
}

bool kstrobe_walk_user(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
		       const struct kstrobe_hit *hit, struct kstrobe_sample *sample)
{
	u64 *frames = kstrobe_sample_words(sample), *first = frames + sample->nr_kernel;
	/* This dependent load pairs with the release in add_scripts(). */
	struct kstrobe_scripts *scripts = READ_ONCE(cpu->scripts);
	struct kstrobe_user_walk *user = &cpu->user;
	struct kstrobe_walk *walk = &user->walk;
	struct kstrobe_user_limit limit;
	int end;

	walk->next = first;
	walk->limit = frames + sampler->max_depth;
	user->is_urgent = false;
	user->avoids_faults = false;

	pagefault_disable();
	kstrobe_user_limit_force(&limit);

	end = prepare(sampler, user, hit, sample);
	if (unlikely(kstrobe_utask_exists(hit->task)) && !end)
		end = undo_uprobes(cpu, hit, sample);
	if (unlikely(scripts) && !end)
		kstrobe_scripts_list(scripts, user);
	if (likely(!end))
		end = walk_stack(sampler, user, hit, sample, first);
	sample->nr_user = walk->next - first;
	sample->header.size = (void *)walk->next - (void *)sample;

	if (unlikely(end == KSTROBE_END_NO_TABLE || end == KSTROBE_END_DEFERRED) &&
	    !(sampler->flags & KSTROBE_CONFIG_NO_DEFER))
		end = defer(sampler, cpu, hit->task, sample);
	else if (unlikely(end == KSTROBE_END_BAD_FRAME))
		end = explain_bad_frame(sampler->spaces, walk, hit->task, sample);
	sample->end = end;
	if (unlikely(scripts))
		end_script(scripts, cpu, sample);

	kstrobe_user_limit_restore(&limit);
	pagefault_enable();
	return user->is_urgent;
}
