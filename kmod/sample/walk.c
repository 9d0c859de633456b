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
#include "track/space.h"
#include "unwind/deferred.h"
#include "unwind/signal.h"

/* A cache tag has 62 bits. This many hold the table epoch, and the rest hold the list's id. */
#define EPOCH_BITS	22

/* Before the walk */

static u64 cache_tag(const struct kstrobe_user_walk *user)
{
	u64 epoch = kstrobe_table_epoch(user->files);

	return user->ranges->id + (epoch % BIT(EPOCH_BITS) << (62 - EPOCH_BITS));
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

/* A 32-bit task's vDSO is not the native one, so a frame in it stays an address. */
static int store_32_bit_pc(struct kstrobe_walk *walk, u64 pc)
{
	u64 frame = frame_at(walk, pc);

	store_frame(walk, KSTROBE_FRAME_FILE_ID(frame) == KSTROBE_FILE_VDSO ? pc : frame);
	return KSTROBE_END_32_BIT;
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
static enum kstrobe_signal_state signal_state(const struct task_struct *task, struct pt_regs *regs,
					      const struct kstrobe_sample *sample)
{
	unsigned long handler, pc = instruction_pointer(regs);
	const struct k_sigaction *action;
	struct kstrobe_arguments arguments;

	if (sample->syscall == __NR_rt_sigreturn)
		return KSTROBE_SIGNAL_RETURNING;
	kstrobe_arch_arguments(regs, &arguments);
	action = &rcu_dereference_sched(task->sighand)->action[(arguments.reg[0] - 1) % _NSIG];
	handler = (unsigned long)READ_ONCE(action->sa.sa_handler);
	/* A default action is a null pointer, and a thread may have called one. */
	return pc && pc == handler ? KSTROBE_SIGNAL_AT_HANDLER : KSTROBE_SIGNAL_UNKNOWN;
}

static noinline int settle(struct kstrobe_walk *walk, const struct task_struct *task, struct pt_regs *regs,
			   const struct kstrobe_sample *sample)
{
	int end = kstrobe_walk_settle(walk, KSTROBE_MACHINE, signal_state(task, regs, sample));

	if (end)
		store_frame(walk, frame_at(walk, walk->regs.pc));
	return end;
}

/* Gives the walk its ranges and its registers, or says why there is to be no walk. */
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
		return store_32_bit_pc(walk, instruction_pointer(regs));

	kstrobe_arch_user_regs(regs, &walk->regs);
	walk->regs.entry_sp = current->mm->start_stack;
	walk->regs.known = kstrobe_all_regs(KSTROBE_MACHINE);
	if (KSTROBE_UNSAVED_BY_SYSCALLS && sample->syscall >= 0)
		walk->regs.known &= ~KSTROBE_UNSAVED_BY_SYSCALLS;
	walk->regs.flags = KSTROBE_REGS_INTERRUPTED;
	walk->thread_pointer = kstrobe_arch_thread_pointer(hit->task);
	walk->fp_slot = 0;
	walk->bx_slot = 0;
	walk->nr_hijacks = 0;
	walk->tag = cache_tag(user);
	return regs == hit->regs ? KSTROBE_WALK_ON : settle(walk, hit->task, regs, sample);
}

/*
 * While the kernel handles x86's breakpoint, a pc one byte past it may mean that a one-byte
 * instruction is still to come, or that it has been emulated. For a push, that matters.
 */
static bool pc_is_ambiguous(struct kstrobe_walk *walk)
{
	u64 pc = walk->regs.pc, code;

	if (KSTROBE_MACHINE->isa != KSTROBE_ISA_X86_64 ||
	    kstrobe_walk_read_32(walk, pc - 1, &code) || (u8)code != KSTROBE_X86_BREAKPOINT)
		return false;
	return !kstrobe_rule_at(walk, pc) ||
	       kstrobe_rule_at(walk, pc) != kstrobe_rule_at(walk, pc - 1);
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
	walk->nr_hijacks = kstrobe_utask_read(hit->task, &regs->pc, cpu->hijacks);
	if (hit->function && !hit->kernel_pc) {
		store_frame(walk, frame_at(walk, hit->function));
		regs->pc--;
		regs->known &= ~kstrobe_reg_bit(KSTROBE_MACHINE->link);
		regs->flags = 0;
	} else if (sample->nr_kernel && sample->syscall < 0 && pc_is_ambiguous(walk)) {
		store_frame(walk, frame_at(walk, regs->pc));
		return KSTROBE_END_TRANSITION;
	}
	return KSTROBE_WALK_ON;
}

/* After the common case */

/* Generated code has names only while its process lives, so the reader is woken for it. */
static void note_generated_code(struct kstrobe_user_walk *user, u64 now)
{
	if (now - user->last_generated >= KSTROBE_GENERATED_QUIET)
		user->is_urgent = true;
	user->last_generated = now;
}

/* Goes on with a walk that kstrobe_walk_begin() has not taken to the root. */
static noinline int finish(struct kstrobe_user_walk *user, struct kstrobe_sample *sample, int end)
{
	struct kstrobe_walk *walk = &user->walk;

	kstrobe_walk_set_runtimes(walk, &user->space->layouts, user->ranges->has_anonymous || user->has_builtins);
	end = kstrobe_walk_finish(walk, KSTROBE_MACHINE, end);
	if (walk->sample_flags) {
		sample->header.flags |= walk->sample_flags;
		note_generated_code(user, sample->header.time);
	}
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
			  kstrobe_walk_save(walk, KSTROBE_MACHINE, sample, deferred));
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
		end = finish(user, sample, end);
	if (unlikely(READ_ONCE(sampler->spaces->lacks_map_hooks)))
		end = check_mappings(sampler->spaces, user, hit, first, end);
	return end;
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
	user->last_code = NULL;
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
