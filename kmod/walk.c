// SPDX-License-Identifier: GPL-2.0-only
/* Runs the unwinder on a user stack in the current mm, by the rules of NMI context. */
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/syscall.h>

#include "access/copy.h"
#include "arch/arch.h"
#include "defer.h"
#include "jit.h"
#include "probe/utask.h"
#include "ranges.h"
#include "resident.h"
#include "table.h"
#include "unwind/generated.h"
#include "unwind/runtime/hotspot/hotspot.h"
#include "walk.h"

#define X86_BREAKPOINT 0xcc
#define EPOCH_BITS 22

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return likely(!container_of(walk, struct kstrobe_user_walk, walk)->avoids_faults) &&
	       kstrobe_arch_user_open();
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, u64 address, u64 *value)
{
	return kstrobe_get_user_unchecked(value, kstrobe_arch_user_pointer(address));
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
	kstrobe_arch_user_close();
}

/* The older frames of such a stack would fault too, and a fault costs far more than this does. */
static inline bool kstrobe_stack_retry(struct kstrobe_walk *walk, u64 address, u64 *value)
{
	u64 word;

	if (!kstrobe_resident_read(&word, address, sizeof(word)))
		return false;
	container_of(walk, struct kstrobe_user_walk, walk)->avoids_faults = true;
	*value = word;
	return true;
}

/* A caller is mostly in its callee's range. With layers, a newer one might lie over that. */
static __always_inline const struct kstrobe_code *find_code(struct kstrobe_user_walk *user, u64 pc)
{
	const struct kstrobe_code *code = user->last_code;

	if (code && pc >= code->start && pc < code->end)
		return code;
	code = kstrobe_ranges_find(user->ranges, pc, pc + 1);
	if (!user->ranges->older)
		user->last_code = code;
	return code;
}

static inline int kstrobe_code_locate(struct kstrobe_walk *walk, u64 pc, struct kstrobe_place *place)
{
	struct kstrobe_user_walk *user = container_of(walk, struct kstrobe_user_walk, walk);
	const struct kstrobe_code *code = find_code(user, pc);
	const struct kstrobe_table *table;

	if (!code)
		return user->ranges->partial ? KSTROBE_END_RANGE_LIMIT : KSTROBE_END_BAD_FRAME;
	if (!code->file) {
		place->frame = pc;
		return code->over_limit ? KSTROBE_END_RANGE_LIMIT : KSTROBE_END_ANONYMOUS;
	}

	place->frame = KSTROBE_FRAME_IN_FILE(code->file->id, pc - code->start + code->offset);
	if (unlikely(!READ_ONCE(code->file->sampled)))
		kstrobe_copy_soon(user->session, code->file);
	table = rcu_dereference_sched(code->file->table);
	if (table) {
		place->table = &table->header;
		return KSTROBE_WALK_ON;
	}
	if (!READ_ONCE(code->file->missed)) {
		WRITE_ONCE(code->file->missed, true);
		user->urgent = true;
	}
	return KSTROBE_END_NO_TABLE;
}

static u64 cache_tag(struct kstrobe_session *session, const struct kstrobe_ranges *ranges)
{
	/* Pairs with replace() in table.c: an old table's rule never gets the new epoch. */
	u64 epoch = smp_load_acquire(&session->table_epoch);

	return ranges->id + (epoch % BIT(EPOCH_BITS) << (62 - EPOCH_BITS));
}

static void store_address(struct kstrobe_walk *walk, u64 pc)
{
	if (walk->next < walk->limit && KSTROBE_FRAME_KIND(pc) == KSTROBE_FRAME_ADDRESS)
		*walk->next++ = pc;
}

/* Its vDSO is not the native one, so that frame stays an address. */
static int walk_32_bit(struct kstrobe_user_walk *user, u64 pc)
{
	struct kstrobe_place place = { .frame = pc };

	kstrobe_code_locate(&user->walk, pc, &place);
	if (KSTROBE_FRAME_FILE_ID(place.frame) == KSTROBE_FILE_VDSO)
		place.frame = pc;
	if (user->walk.next < user->walk.limit)
		*user->walk.next++ = place.frame;
	return KSTROBE_END_32_BIT;
}

static noinline int walk_frame_pointers(struct kstrobe_walk *walk)
{
	return kstrobe_walk_frame_pointers(walk, KSTROBE_MACHINE);
}

static noinline void settle(struct kstrobe_walk *walk)
{
	kstrobe_walk_settle(walk, KSTROBE_MACHINE);
}

static bool has_user_stack(const struct task_struct *task)
{
	return task->mm && !(task->flags & (PF_KTHREAD | PF_IO_WORKER | PF_USER_WORKER));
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

static __always_inline int prepare(struct kstrobe_session *session, struct kstrobe_user_walk *user,
				   const struct kstrobe_hit *hit, struct kstrobe_sample *sample)
{
	struct pt_regs *regs;
	int end;

	end = find_regs(hit, sample, &regs) ?:
	      kstrobe_space_ranges(session, hit->task, &user->space, &user->ranges);
	if (unlikely(end)) {
		if (end == KSTROBE_END_MAPPINGS)
			store_address(&user->walk, hit->kernel_pc || !hit->function ?
				      instruction_pointer(regs) : hit->function);
		return end;
	}
	sample->space = user->space->id;
	if (unlikely(kstrobe_arch_is_32_bit(regs)))
		return walk_32_bit(user, instruction_pointer(regs));

	kstrobe_arch_user_regs(regs, &user->walk.regs);
	user->walk.regs.entry_sp = current->mm->start_stack;
	user->walk.regs.known = kstrobe_all_regs(KSTROBE_MACHINE);
	if (KSTROBE_UNSAVED_BY_SYSCALLS && sample->syscall >= 0)
		user->walk.regs.known &= ~KSTROBE_UNSAVED_BY_SYSCALLS;
	user->walk.regs.flags = KSTROBE_REGS_INTERRUPTED;
	user->walk.fp_slot = 0;
	user->walk.bx_slot = 0;
	user->walk.tag = cache_tag(session, user->ranges);
	return KSTROBE_WALK_ON;
}

static void store_place(struct kstrobe_walk *walk, u64 pc)
{
	struct kstrobe_place place = { .frame = pc };

	kstrobe_code_locate(walk, pc, &place);
	if (walk->next < walk->limit)
		*walk->next++ = place.frame;
}

/*
 * While the kernel handles x86's breakpoint, a pc one byte past it may mean that a one-byte
 * instruction is still to come, or that it has been emulated. For a push, that matters.
 */
static bool pc_is_in_doubt(struct kstrobe_walk *walk)
{
	u64 pc = walk->regs.pc, code;

	if (KSTROBE_MACHINE->elf_machine != EM_X86_64 || kstrobe_walk_load(walk, pc - 1, &code) ||
	    (u8)code != X86_BREAKPOINT)
		return false;
	return !kstrobe_rule_at(walk, pc) ||
	       kstrobe_rule_at(walk, pc) != kstrobe_rule_at(walk, pc - 1);
}

/* Undoes what uprobes do to a task's registers, and notes what they did to its stack. */
static noinline int see_through_uprobes(struct kstrobe_walk *walk, struct kstrobe_cpu *cpu,
					const struct kstrobe_hit *hit,
					const struct kstrobe_sample *sample,
					struct kstrobe_hijacks *hijacks)
{
	struct kstrobe_regs *regs = &walk->regs;

	hijacks->end += kstrobe_utask_read(hit->task, &regs->pc, cpu->hijacks);
	if (hit->function && !hit->kernel_pc) {
		store_place(walk, hit->function);
		regs->pc--;
		regs->known &= ~kstrobe_reg_bit(KSTROBE_MACHINE->link);
		regs->flags = 0;
	} else if (sample->nr_kernel && sample->syscall < 0 && pc_is_in_doubt(walk)) {
		store_place(walk, regs->pc);
		return KSTROBE_END_TRANSITION;
	}
	return KSTROBE_WALK_ON;
}

static __always_inline int walk_native(const struct kstrobe_ioc_config *config,
				       struct kstrobe_walk *walk, struct kstrobe_hijacks *hijacks)
{
	int end;

	do {
		if (unlikely(config->flags & KSTROBE_CONFIG_FRAME_POINTERS))
			end = walk_frame_pointers(walk);
		else
			end = kstrobe_walk_tables(walk, KSTROBE_MACHINE);
	} while (unlikely(hijacks->next < hijacks->end) &&
		 kstrobe_walk_unhijack(walk, KSTROBE_MACHINE, end, hijacks));
	return end;
}

static bool has_other_jit(const struct kstrobe_user_walk *user)
{
	return user->ranges->has_anonymous && !rcu_access_pointer(user->space->jvm);
}

/* Goes on with a walk that has met code with no rules. Each round stores a frame. */
static noinline int walk_generated(const struct kstrobe_ioc_config *config, struct kstrobe_user_walk *user,
				   struct kstrobe_hijacks *hijacks, struct kstrobe_sample *sample,
				   int end)
{
	const struct kstrobe_jvm *jvm = rcu_dereference_sched(user->space->jvm);
	struct kstrobe_crossing crossing = { };
	struct kstrobe_walk *walk = &user->walk;
	struct kstrobe_jvm_walk java;

	if (jvm)
		kstrobe_jvm_walk_init(&java, walk, KSTROBE_MACHINE, &jvm->layout);
	for (;;) {
		if (jvm && end == KSTROBE_END_ANONYMOUS &&
		    kstrobe_jvm_heap(&java.view, walk->regs.pc)) {
			sample->header.flags |= KSTROBE_SAMPLE_JVM;
			crossing.trusted = NULL;
			end = kstrobe_jvm_cross(&java);
			if (end)
				break;
		} else if (kstrobe_walk_cross(walk, KSTROBE_MACHINE, end, has_other_jit(user),
					      &crossing)) {
			sample->header.flags |= KSTROBE_SAMPLE_JIT;
		} else {
			break;
		}
		end = walk_native(config, walk, hijacks);
	}
	if (end == KSTROBE_END_ANONYMOUS)
		sample->header.flags |= KSTROBE_SAMPLE_JIT;
	return kstrobe_crossing_end(walk, &crossing, end);
}

/* Generated code has names only while its process lives. */
static noinline bool ends_a_quiet_spell(struct kstrobe_cpu *cpu, u64 now)
{
	bool was_quiet = now - cpu->last_generated >= KSTROBE_GENERATED_QUIET;

	cpu->last_generated = now;
	return was_quiet;
}

bool kstrobe_walk_user(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
		       const struct kstrobe_hit *hit, struct kstrobe_sample *sample)
{
	u64 *frames = kstrobe_frames(sample), *first = frames + sample->nr_kernel;
	struct kstrobe_hijacks hijacks = { cpu->hijacks, cpu->hijacks };
	const struct kstrobe_ioc_config *config = &session->config;
	struct kstrobe_user_walk *user = &cpu->user;
	struct kstrobe_user_limit limit;
	int end;

	user->walk.next = first;
	user->walk.limit = frames + config->max_depth;
	user->walk.cache = cpu->cache;
	user->last_code = NULL;
	user->urgent = false;
	user->avoids_faults = false;

	pagefault_disable();
	kstrobe_user_limit_force(&limit);

	end = prepare(session, user, hit, sample);
	if (unlikely(kstrobe_utask_exists(hit->task)) && !end)
		end = see_through_uprobes(&user->walk, cpu, hit, sample, &hijacks);
	if (likely(!end))
		end = walk_native(config, &user->walk, &hijacks);
	if (unlikely(end == KSTROBE_END_ANONYMOUS || end == KSTROBE_END_NO_RULE)) {
		end = walk_generated(config, user, &hijacks, sample, end);
		if (sample->header.flags & (KSTROBE_SAMPLE_JVM | KSTROBE_SAMPLE_JIT))
			user->urgent |= ends_a_quiet_spell(cpu, sample->header.time);
	}
	sample->nr_user = user->walk.next - first;
	sample->header.size = (void *)user->walk.next - (void *)sample;

	if (unlikely(end == KSTROBE_END_NO_TABLE) && !(config->flags & KSTROBE_CONFIG_NO_DEFER)) {
		settle(&user->walk);
		end = kstrobe_defer(config, &cpu->ring, sample, &(struct kstrobe_unfinished) {
			hit->task, &user->walk.regs, user->ranges, hijacks, has_other_jit(user) });
	}
	/* The kernel replaces a return address a moment before it lists the original. */
	if (unlikely(end == KSTROBE_END_BAD_FRAME) && kstrobe_utask_exists(hit->task) &&
	    IS_ALIGNED(user->walk.regs.pc + 1, KSTROBE_MIN_PAGE))
		end = KSTROBE_END_TRANSITION;
	if (unlikely(end == KSTROBE_END_BAD_FRAME) && sample->nr_user == 1 &&
	    KSTROBE_FRAME_KIND(*first) == KSTROBE_FRAME_ADDRESS) {
		kstrobe_space_doubt(session);
		end = KSTROBE_END_MAPPINGS;
	}
	/* Without the hooks, a caller may be the first sign of new code. */
	if (unlikely(end == KSTROBE_END_BAD_FRAME) && READ_ONCE(session->spaces.blind))
		kstrobe_space_doubt(session);
	sample->end = end;

	kstrobe_user_limit_restore(&limit);
	pagefault_enable();
	return user->urgent;
}
