// SPDX-License-Identifier: GPL-2.0-only
/* Turns an event into a record. All of this obeys the rules of NMI context. */
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <asm/word-at-a-time.h>

#include "arch/arch.h"
#include "config.h"
#include "cpu.h"
#include "sample.h"
#include "walk.h"

#define BUDGET_WINDOW (100 * NSEC_PER_MSEC)

/* Some kernels leave an older, longer name behind the NUL. */
static void copy_comm(char *to)
{
	const struct word_at_a_time constants = WORD_AT_A_TIME_CONSTANTS;
	unsigned long *words = (unsigned long *)to, zero;

	memcpy(to, current->comm, 2 * sizeof(long));
	to[2 * sizeof(long) - 1] = '\0';
	if (has_zero(words[0], &zero, &constants))
		words[1] = 0;
	else
		has_zero(*++words, &zero, &constants);
	zero = create_zero_mask(prep_zero_mask(*words, zero, &constants));
	*words &= zero_bytemask(zero);
}

static void identify(struct kstrobe_session *session, struct kstrobe_sample *sample)
{
	if (likely(!session->pid_ns->level)) {
		sample->pid = task_tgid_nr(current);
		sample->tid = task_pid_nr(current);
	} else {
		sample->pid = pid_nr_ns(task_tgid(current), session->pid_ns);
		sample->tid = pid_nr_ns(task_pid(current), session->pid_ns);
	}
	copy_comm(sample->comm);
}

/* Returns true if the reader is wanted at once. */
static bool build(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
		  const struct kstrobe_hit *hit, struct kstrobe_sample *sample)
{
	sample->header.type = KSTROBE_RECORD_SAMPLE;
	sample->header.flags = 0;
	sample->cpu = smp_processor_id();
	sample->syscall = -1;
	sample->source = hit->source;
	sample->nr_kernel = 0;
	sample->nr_user = 0;
	sample->frames_offset = sizeof(*sample);
	sample->deferred_offset = 0;
	sample->period = hit->period;
	sample->kernel_link = 0;
	identify(session, sample);

	if (!user_mode(hit->regs))
		kstrobe_arch_kernel_stack(hit->regs, sample, session->config.max_depth);
	return kstrobe_walk_user(session, cpu, hit->regs, sample);
}

static void deliver(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
		    const struct kstrobe_hit *hit, u64 now)
{
	struct kstrobe_ring *ring = &cpu->ring;
	unsigned long room = kstrobe_ring_room(ring), start = ring->head;
	unsigned long used = ring->size - room, mark = session->config.wakeup_bytes;
	struct kstrobe_sample *sample;
	bool wanted;

	/* A loss may have to be reported before this sample, and another at the stop. */
	if (unlikely(room < kstrobe_config_max_sample(&session->config) +
			    2 * sizeof(struct kstrobe_lost))) {
		cpu->lost_ring++;
		return;
	}
	if (unlikely(kstrobe_cpu_unreported(cpu)))
		kstrobe_cpu_report_loss(cpu, smp_processor_id(), now);

	sample = kstrobe_ring_next(ring);
	sample->header.time = now;
	wanted = build(session, cpu, hit, sample);
	kstrobe_ring_commit(ring, sample->header.size);
	cpu->delivered++;

	if (unlikely(wanted || (used < mark && used + (ring->head - start) >= mark)))
		irq_work_queue(&session->reader.wake);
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

void kstrobe_sample_current(struct kstrobe_session *session, const struct kstrobe_hit *hit)
{
	struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, smp_processor_id());
	u64 now;

	/* Whatever interrupts us between the test and the store finishes before we go on. */
	if (unlikely(READ_ONCE(cpu->busy))) {
		local_inc(&cpu->nested);
		return;
	}
	WRITE_ONCE(cpu->busy, true);
	barrier();

	cpu->taken++;
	now = ktime_get_mono_fast_ns();
	if (hit->budgeted && !within_budget(session, cpu, now)) {
		cpu->lost_budget++;
	} else {
		deliver(session, cpu, hit, now);
		/* This clock can step back a little while it is being adjusted. */
		if (hit->budgeted)
			cpu->window_spent += max_t(s64, ktime_get_mono_fast_ns() - now, 0);
	}

	barrier();
	WRITE_ONCE(cpu->busy, false);
}

/* Softirqs that run on the idle task's stack are real work. */
static bool only_counted(struct kstrobe_session *session)
{
	return is_idle_task(current) && !in_serving_softirq() &&
	       !(session->config.flags & KSTROBE_CONFIG_IDLE);
}

void kstrobe_sample(struct kstrobe_session *session, const struct kstrobe_hit *hit)
{
	struct kstrobe_cpu *cpu;

	rcu_read_lock_sched_notrace();
	cpu = kstrobe_cpu_get(session, smp_processor_id());
	if (unlikely(!rcu_is_watching())) {
		local_inc(&cpu->nested);
	} else if (kstrobe_target_sampled(session)) {
		if (only_counted(session))
			local_inc(&cpu->idle);
		else
			kstrobe_sample_current(session, hit);
	}
	rcu_read_unlock_sched_notrace();
}
