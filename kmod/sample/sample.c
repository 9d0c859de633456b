// SPDX-License-Identifier: GPL-2.0-only
/* Turns an event into a record. */
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <asm/word-at-a-time.h>

#include "arch/arch.h"
#include "sample/cpu.h"
#include "sample/sample.h"
#include "sample/walk.h"
#include "track/cgroup.h"
#include "track/target.h"

/* A plain sample has only native user frames, and at most this many bytes. That bounds its work. */
#define PLAIN_SIZE	1024
/* After a plain sample that has taken less than this, so many more need not be timed. */
#define CHEAP_TIME	(4 * NSEC_PER_USEC)
#define NR_UNTIMED	15

/* Some kernels leave an older, longer name behind the NUL. */
static __always_inline void copy_comm(char *to, const struct task_struct *task)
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

static __always_inline void identify(struct kstrobe_sampler *sampler, struct task_struct *task,
				     struct kstrobe_sample *sample)
{
	u32 tid = kstrobe_sample_tid(sampler, task);

	if (likely(!sampler->pid_ns->level))
		sample->pid = task_tgid_nr(task);
	else
		sample->pid = pid_nr_ns(task_tgid(task), sampler->pid_ns);
	sample->tid = tid;
	sample->cgroup = kstrobe_cgroup_id(task);
	copy_comm(sample->comm, task);
}

/*
 * Fills in @sample, and returns true if the reader is wanted at once. @task is that of @hit. A caller that
 * passes current for it is spared the code for other tasks.
 */
static __always_inline bool build(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
				  const struct kstrobe_hit *hit, struct task_struct *task, struct kstrobe_sample *sample)
{
	sample->header.type = KSTROBE_RECORD_SAMPLE;
	sample->header.flags = hit->flags;
	if (unlikely(kstrobe_is_idling()) && task == current)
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
	sample->descriptions_offset = 0;
	sample->space = 0;
	identify(sampler, task, sample);
	if (hit->detail_size) {
		sample->detail_offset = sizeof(*sample);
		memcpy((void *)sample + sizeof(*sample), hit->detail, hit->detail_size);
	}

	if (unlikely(task != current)) {
		sample->cpu = task_cpu(task);
		kstrobe_arch_task_stack(task, sample, sampler->max_depth);
	} else if (!user_mode(hit->regs)) {
		kstrobe_arch_kernel_stack(hit, sample, sampler->max_depth);
	}
	if (unlikely(hit->skips_user_stack)) {
		sample->end = KSTROBE_END_NO_USER_STACK;
		sample->header.size = sample->frames_offset + sample->nr_kernel * sizeof(u64);
		return false;
	}
	return kstrobe_walk_user(sampler, cpu, hit, sample);
}

/* Returns where a record of up to @size bytes goes, or counts a loss and returns NULL. */
static __always_inline struct kstrobe_record *reserve(struct kstrobe_cpu *cpu, size_t size, u64 now)
{
	struct kstrobe_record *record;

	/* A loss may have to be reported before this record, and another at the stop. */
	if (unlikely(kstrobe_ring_space(&cpu->ring) < size + 2 * sizeof(struct kstrobe_lost))) {
		cpu->lost_ring++;
		return NULL;
	}
	if (unlikely(kstrobe_cpu_unreported(cpu)))
		kstrobe_cpu_report_loss(cpu, smp_processor_id(), now);
	record = kstrobe_ring_next(&cpu->ring);
	record->time = now;
	return record;
}

static noinline void on_wakeup_mark(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu)
{
	irq_work_queue(sampler->wake_reader);
	if (cpu->ring.size < sampler->full_ring_size) {
		WRITE_ONCE(cpu->wants_larger_ring, true);
		irq_work_queue(sampler->wake_worker);
	}
}

/* @start is where the ring's head stood before reserve(). */
static __always_inline void commit(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
				   unsigned long start, u32 size, bool is_urgent)
{
	unsigned long mark = READ_ONCE(cpu->ring.tail) + cpu->wakeup_bytes;

	kstrobe_ring_commit(&cpu->ring, size);
	cpu->delivered++;
	if (unlikely(start < mark && cpu->ring.head >= mark))
		on_wakeup_mark(sampler, cpu);
	else if (unlikely(is_urgent))
		irq_work_queue(sampler->wake_reader);
}

/* What was read of another task's stacks holds only if it has not run meanwhile. */
static bool has_stayed_off(const struct kstrobe_hit *hit)
{
	const struct kstrobe_switch_out *out = hit->detail;

	/*
	 * Pairs with the barriers of the scheduler's switch to the task, which sets on_cpu before
	 * the task can change its stacks. Our reads of those stacks come before the two reads
	 * below.
	 */
	smp_rmb();
	return !kstrobe_task_on_cpu(hit->task) && kstrobe_task_switches(hit->task) == out->number;
}

/*
 * Returns whether it has delivered a plain sample. On arm64, the kernel's unwinder has to pass each of
 * our own frames, so there are few.
 */
static __always_inline bool deliver(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
				    const struct kstrobe_hit *hit, struct task_struct *task, u64 now)
{
	unsigned long start = cpu->ring.head;
	struct kstrobe_sample *sample;
	bool is_urgent, is_plain;

	sample = (void *)reserve(cpu, sampler->max_sample_size + hit->detail_size, now);
	if (unlikely(!sample))
		return false;
	is_urgent = build(sampler, cpu, hit, task, sample);
	if (unlikely(task != current) && !has_stayed_off(hit)) {
		cpu->taken--;
		return false;
	}
	if (unlikely(sample->deferred_offset))
		cpu->deferred++;
	is_plain = sample->header.size <= PLAIN_SIZE && !(sample->header.flags | sample->nr_kernel) && !cpu->user.avoids_faults;
	commit(sampler, cpu, start, sample->header.size, is_urgent);
	return is_plain;
}

/* Nothing else would stop a timer whose handler outlasts its period. */
static bool within_budget(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu, u64 now)
{
	if (now - cpu->window_start >= KSTROBE_BUDGET_WINDOW) {
		cpu->window_start = now;
		cpu->window_spent = 0;
	}
	return cpu->window_spent < sampler->budget;
}

/* Returns the nanoseconds that a sample has taken. Reading the clock again would be a twentieth of a cheap one's work. */
static __always_inline u64 cost_since(const struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu, u64 start, bool is_plain)
{
	if (likely(is_plain && cpu->nr_untimed)) {
		cpu->nr_untimed--;
	} else {
		/* This clock can step back a little while it is being adjusted. */
		cpu->last_cost = max_t(s64, kstrobe_sampler_now(sampler) - start, 0);
		cpu->nr_untimed = is_plain && cpu->last_cost < CHEAP_TIME ? NR_UNTIMED : 0;
	}
	return cpu->last_cost;
}

/* Takes the guard and counts a record as taken, or else counts a loss. */
static __always_inline bool begin_record(struct kstrobe_cpu *cpu)
{
	if (!kstrobe_cpu_take_guard(cpu)) {
		local_inc(&cpu->lost_nested);
		return false;
	}
	cpu->taken++;
	return true;
}

void kstrobe_sample_take(struct kstrobe_sampler *sampler, const struct kstrobe_hit *hit)
{
	struct kstrobe_cpu *cpu = kstrobe_cpu_get(sampler, smp_processor_id());

	if (!begin_record(cpu))
		return;
	deliver(sampler, cpu, hit, hit->task, kstrobe_sampler_now(sampler));
	kstrobe_cpu_drop_guard(cpu);
}

/* Takes a sample, or counts it as lost. */
static struct kstrobe_outcome take_budgeted(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
					    const struct kstrobe_hit *hit)
{
	struct kstrobe_outcome outcome = { };
	u64 now;

	if (!begin_record(cpu))
		return outcome;
	now = kstrobe_sampler_now(sampler);
	if (unlikely(!within_budget(sampler, cpu, now))) {
		outcome.is_over_budget = true;
		cpu->taken += hit->skips;
		cpu->lost_budget += 1 + hit->skips;
	} else {
		u64 cost = cost_since(sampler, cpu, now, deliver(sampler, cpu, hit, current, now));

		cpu->window_spent += cost;
		outcome.end = now + cost - sampler->clock_offset;
	}
	kstrobe_cpu_drop_guard(cpu);
	return outcome;
}

void kstrobe_sample_switch(struct kstrobe_sampler *sampler, enum kstrobe_record_type type,
			   u16 source, struct task_struct *task)
{
	struct kstrobe_cpu *cpu = kstrobe_cpu_get(sampler, smp_processor_id());
	struct kstrobe_switch *record;
	unsigned long start;
	u64 now;

	if (!begin_record(cpu))
		return;
	now = kstrobe_sampler_now(sampler);
	start = cpu->ring.head;
	record = (void *)reserve(cpu, sizeof(*record), now);
	if (record) {
		*record = (struct kstrobe_switch) {
			.header = { .size = sizeof(*record), .type = type, .time = now },
			.tid = kstrobe_sample_tid(sampler, task),
			.source = source,
			.number = kstrobe_task_switches(task),
		};
		commit(sampler, cpu, start, sizeof(*record), false);
	}
	kstrobe_cpu_drop_guard(cpu);
}

static __always_inline bool wanted(struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
				   struct task_struct *task)
{
	if (unlikely(!cpu || !kstrobe_sampler_is_live(sampler)))
		return false;
	if (likely(rcu_is_watching()))
		return kstrobe_target_sampled(sampler->targets, task);
	/* Without RCU, there is no safe way to tell whether the task is a target. */
	if (!is_idle_task(task) || READ_ONCE(sampler->targets->is_all))
		local_inc(&cpu->lost_nested);
	return false;
}

bool kstrobe_sample_wanted(struct kstrobe_sampler *sampler, struct task_struct *task)
{
	return wanted(sampler, kstrobe_cpu_get(sampler, smp_processor_id()), task);
}

bool kstrobe_sample_must_drop(struct kstrobe_sampler *sampler)
{
	if (!kstrobe_handler_is_interrupted())
		return false;
	if (kstrobe_sampler_is_live(sampler))
		local_inc(&kstrobe_cpu_get(sampler, smp_processor_id())->lost_nested);
	return true;
}

struct kstrobe_outcome kstrobe_sample_budgeted(struct kstrobe_sampler *sampler, const struct kstrobe_hit *hit)
{
	struct kstrobe_outcome outcome = { };
	struct kstrobe_cpu *cpu;

	rcu_read_lock_sched_notrace();
	cpu = kstrobe_cpu_get(sampler, smp_processor_id());
	if (!kstrobe_sample_must_drop(sampler) && wanted(sampler, cpu, current)) {
		if (kstrobe_sample_skips_idle(sampler))
			local_inc(&cpu->idle);
		else
			outcome = take_budgeted(sampler, cpu, hit);
	}
	rcu_read_unlock_sched_notrace();
	return outcome;
}
