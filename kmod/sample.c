// SPDX-License-Identifier: GPL-2.0-only
/* Turns an event into a record. All of this obeys the rules of NMI context. */
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <asm/word-at-a-time.h>

#include "arch/arch.h"
#include "cgroup.h"
#include "config.h"
#include "cpu.h"
#include "sample.h"
#include "walk.h"

#define BUDGET_WINDOW (100 * NSEC_PER_MSEC)

/* Some kernels leave an older, longer name behind the NUL. */
static void copy_comm(char *to, const struct task_struct *task)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long *words = (unsigned long *)to, zero;

	memcpy(to, task->comm, 2 * sizeof(long));
	to[2 * sizeof(long) - 1] = '\0';
	if (has_zero(words[0], &zero, &constants))
		words[1] = 0;
	else
		has_zero(*++words, &zero, &constants);
	zero = create_zero_mask(prep_zero_mask(*words, zero, &constants));
	*words &= zero_bytemask(zero);
}

static u32 tid_of(struct kstrobe_session *session, struct task_struct *task)
{
	if (likely(!session->pid_ns->level))
		return task_pid_nr(task);
	return pid_nr_ns(task_pid(task), session->pid_ns);
}

static void identify(struct kstrobe_session *session, struct task_struct *task,
		     struct kstrobe_sample *sample)
{
	if (likely(!session->pid_ns->level))
		sample->pid = task_tgid_nr(task);
	else
		sample->pid = pid_nr_ns(task_tgid(task), session->pid_ns);
	sample->tid = tid_of(session, task);
	sample->cgroup = kstrobe_cgroup_id(task);
	copy_comm(sample->comm, task);
}

/* Softirqs that run on the idle task's stack are real work. */
static bool is_idling(void)
{
	return is_idle_task(current) && !in_serving_softirq();
}

/* Returns true if the reader is wanted at once. */
static bool build(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
		  const struct kstrobe_hit *hit, struct kstrobe_sample *sample)
{
	sample->header.type = KSTROBE_RECORD_SAMPLE;
	sample->header.flags = hit->flags;
	if (unlikely(is_idling()) && hit->task == current)
		sample->header.flags |= KSTROBE_SAMPLE_IDLE;
	sample->cpu = smp_processor_id();
	sample->syscall = -1;
	sample->source = hit->source;
	sample->nr_kernel = 0;
	sample->nr_user = 0;
	sample->frames_offset = sizeof(*sample) + hit->detail_size;
	sample->detail_offset = 0;
	sample->deferred_offset = 0;
	sample->period = hit->period;
	sample->kernel_link = 0;
	sample->outer_link = 0;
	sample->outer_frame = 0;
	sample->reserved = 0;
	sample->space = 0;
	identify(session, hit->task, sample);
	if (hit->detail_size) {
		sample->detail_offset = sizeof(*sample);
		memcpy((void *)sample + sizeof(*sample), hit->detail, hit->detail_size);
	}

	if (unlikely(hit->task != current)) {
		sample->cpu = task_cpu(hit->task);
		kstrobe_arch_task_stack(hit->task, sample, session->config.max_depth);
	} else if (!user_mode(hit->regs)) {
		kstrobe_arch_kernel_stack(hit, sample, session->config.max_depth);
	}
	return kstrobe_walk_user(session, cpu, hit, sample);
}

/* Returns the place for a record of up to @size bytes, or counts a loss. */
static __always_inline struct kstrobe_record *reserve(struct kstrobe_cpu *cpu, size_t size, u64 now)
{
	struct kstrobe_record *record;

	/* A loss may have to be reported before this record, and another at the stop. */
	if (unlikely(kstrobe_ring_room(&cpu->ring) < size + 2 * sizeof(struct kstrobe_lost))) {
		cpu->lost_ring++;
		return NULL;
	}
	if (unlikely(kstrobe_cpu_unreported(cpu)))
		kstrobe_cpu_report_loss(cpu, smp_processor_id(), now);
	record = kstrobe_ring_next(&cpu->ring);
	record->time = now;
	return record;
}

static noinline void on_wakeup_mark(struct kstrobe_session *session, struct kstrobe_cpu *cpu)
{
	irq_work_queue(&session->reader.wake);
	if (cpu->ring.size < session->config.ring_size) {
		WRITE_ONCE(cpu->wants_room, true);
		irq_work_queue(&session->worker.kick);
	}
}

/* @start is where the ring's head stood before reserve(). */
static __always_inline void commit(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
				   unsigned long start, u32 size, bool urgent)
{
	unsigned long mark = READ_ONCE(cpu->ring.tail) + cpu->wakeup_bytes;

	kstrobe_ring_commit(&cpu->ring, size);
	cpu->delivered++;
	if (unlikely(start < mark && cpu->ring.head >= mark))
		on_wakeup_mark(session, cpu);
	else if (unlikely(urgent))
		irq_work_queue(&session->reader.wake);
}

/* What was read of another task's stacks holds only if it has not run meanwhile. */
static bool has_stayed_off(const struct kstrobe_hit *hit)
{
	const struct kstrobe_switch_out *out = hit->detail;

	/* The reads of its stacks come before these. */
	smp_rmb();
	return !kstrobe_task_on_cpu(hit->task) && kstrobe_task_switches(hit->task) == out->number;
}

static void deliver(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
		    const struct kstrobe_hit *hit, u64 now)
{
	unsigned long start = cpu->ring.head;
	struct kstrobe_sample *sample;
	bool urgent;

	sample = (void *)reserve(cpu, kstrobe_config_max_sample(&session->config), now);
	if (unlikely(!sample))
		return;
	urgent = build(session, cpu, hit, sample);
	if (unlikely(hit->task != current) && !has_stayed_off(hit)) {
		cpu->taken--;
		return;
	}
	if (unlikely(sample->deferred_offset))
		cpu->deferred++;
	commit(session, cpu, start, sample->header.size, urgent);
}

/* Nothing else would stop a timer whose handler outlasts its period. */
static bool within_budget(struct kstrobe_session *session, struct kstrobe_cpu *cpu, u64 now)
{
	if (now - cpu->window_start >= BUDGET_WINDOW) {
		cpu->window_start = now;
		cpu->window_spent = 0;
	}
	return cpu->window_spent < session->config.cpu_share * (BUDGET_WINDOW / 100);
}

/* Whatever interrupts us between the test and the store finishes before we go on. */
static __always_inline bool take_guard(struct kstrobe_cpu *cpu)
{
	if (unlikely(READ_ONCE(cpu->busy))) {
		local_inc(&cpu->nested);
		return false;
	}
	WRITE_ONCE(cpu->busy, true);
	barrier();
	cpu->taken++;
	return true;
}

static __always_inline void drop_guard(struct kstrobe_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->busy, false);
}

void kstrobe_sample_take(struct kstrobe_session *session, const struct kstrobe_hit *hit)
{
	struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, smp_processor_id());

	if (!take_guard(cpu))
		return;
	deliver(session, cpu, hit, kstrobe_session_now(session));
	drop_guard(cpu);
}

/* Returns true if the budget is used up. */
static bool take_budgeted(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
			  const struct kstrobe_hit *hit)
{
	bool used_up;
	u64 now;

	if (!take_guard(cpu))
		return false;
	now = kstrobe_session_now(session);
	used_up = !within_budget(session, cpu, now);
	if (unlikely(used_up)) {
		cpu->taken += hit->skips;
		cpu->lost_budget += 1 + hit->skips;
	} else {
		deliver(session, cpu, hit, now);
		/* This clock can step back a little while it is being adjusted. */
		cpu->window_spent += max_t(s64, kstrobe_session_now(session) - now, 0);
	}
	drop_guard(cpu);
	return used_up;
}

void kstrobe_sample_switch(struct kstrobe_session *session, enum kstrobe_record_type type,
			   u16 source, struct task_struct *task)
{
	struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, smp_processor_id());
	struct kstrobe_switch *record;
	unsigned long start;
	u64 now;

	if (!take_guard(cpu))
		return;
	now = kstrobe_session_now(session);
	start = cpu->ring.head;
	record = (void *)reserve(cpu, sizeof(*record), now);
	if (record) {
		*record = (struct kstrobe_switch) {
			.header = { .size = sizeof(*record), .type = type, .time = now },
			.tid = tid_of(session, task),
			.source = source,
			.number = kstrobe_task_switches(task),
		};
		commit(session, cpu, start, sizeof(*record), false);
	}
	drop_guard(cpu);
}

static __always_inline bool wanted(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
				   struct task_struct *task)
{
	if (unlikely(!cpu || !READ_ONCE(session->live)))
		return false;
	if (likely(rcu_is_watching()))
		return kstrobe_target_sampled(session, task);
	/* There is no safe way to tell whether it is a target. */
	if (!is_idle_task(task) || READ_ONCE(session->targets.all))
		local_inc(&cpu->nested);
	return false;
}

bool kstrobe_sample_wanted(struct kstrobe_session *session, struct task_struct *task)
{
	return wanted(session, kstrobe_cpu_get(session, smp_processor_id()), task);
}

static DEFINE_PER_CPU(unsigned int, handler_depth);

void kstrobe_handler_enter(void)
{
	this_cpu_inc(handler_depth);
	barrier();
}

void kstrobe_handler_exit(void)
{
	barrier();
	this_cpu_dec(handler_depth);
}

bool kstrobe_handler_interrupted(struct kstrobe_session *session)
{
	if (likely(!in_nmi()) || !this_cpu_read(handler_depth))
		return false;
	if (READ_ONCE(session->live))
		local_inc(&kstrobe_cpu_get(session, smp_processor_id())->nested);
	return true;
}

bool kstrobe_sample(struct kstrobe_session *session, const struct kstrobe_hit *hit)
{
	struct kstrobe_cpu *cpu;
	bool used_up = false;

	rcu_read_lock_sched_notrace();
	cpu = kstrobe_cpu_get(session, smp_processor_id());
	if (!kstrobe_handler_interrupted(session) && wanted(session, cpu, current)) {
		if (is_idling() && !(session->config.flags & KSTROBE_CONFIG_IDLE))
			local_inc(&cpu->idle);
		else if (hit->budgeted)
			used_up = take_budgeted(session, cpu, hit);
		else
			kstrobe_sample_take(session, hit);
	}
	rcu_read_unlock_sched_notrace();
	return used_up;
}
