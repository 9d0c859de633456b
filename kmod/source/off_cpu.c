// SPDX-License-Identifier: GPL-2.0-only
/* Records threads as they leave their CPUs, wake, and come back. The reader pairs the records. */
#include <linux/ftrace.h>
#include <linux/kthread.h>
#include <linux/pid_namespace.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sched/task_stack.h>
#include <asm/perf_event.h>

#include "buffer/resize.h"
#include "lib/alloc.h"
#include "lib/workqueue.h"
#include "probe/tracepoint.h"
#include "sample/sample.h"
#include "source/source.h"

/* The smallest ring can hold the deferred samples of this many threads. */
#define FEW_THREADS 2

struct off_cpu_source {
	struct kstrobe_source source;
	bool attached;
};

static struct off_cpu_source *off_cpu_of(struct kstrobe_source *source)
{
	return container_of(source, struct off_cpu_source, source);
}

/* A thread that has exited never comes back, and one without an id cannot be paired. */
static bool is_wanted(struct kstrobe_sampler *sampler, struct task_struct *task)
{
	return !is_idle_task(task) && !READ_ONCE(task->exit_state) &&
	       kstrobe_sample_wanted(sampler, task) &&
	       (!sampler->pid_ns->level || pid_nr_ns(task_pid(task), sampler->pid_ns));
}

static void sample_switch_out(struct kstrobe_source *source, struct task_struct *task,
			      struct pt_regs *regs, u32 flags)
{
	struct kstrobe_switch_out out = { .number = kstrobe_task_switches(task), .flags = flags };
	struct kstrobe_hit hit = {
		.task = task,
		.regs = regs,
		.period = 1,
		.source = source->id,
		.flags = KSTROBE_SAMPLE_SWITCH_OUT,
		.detail_size = sizeof(out),
		.detail = &out,
	};

	/*
	 * This and the barrier in has_stayed_off() put the reads of the stacks between two of the
	 * number.
	 */
	smp_rmb();
	if (task_is_running(task))
		out.flags |= KSTROBE_SWITCH_PREEMPTED;
	if (cpumask_test_cpu(task_cpu(task), source->sampler->cpu_mask))
		kstrobe_sample_take(source->sampler, &hit);
}

/* The tracepoints fire under one of the scheduler's locks, with interrupts off. */

static void kstrobe_hook_switch(void *context, bool preempt, struct task_struct *prev,
				KSTROBE_SCHED_SWITCH_NEXT(next))
{
	struct kstrobe_source *source = context;

	if (is_wanted(source->sampler, prev)) {
		/* On arm64, the macro works only with a pointer of this name. */
		struct pt_regs here = { }, *regs = &here;

		perf_arch_fetch_caller_regs(regs, CALLER_ADDR0);
		sample_switch_out(source, prev, regs, preempt ? KSTROBE_SWITCH_PREEMPTED : 0);
	}
	if (is_wanted(source->sampler, next))
		kstrobe_sample_switch(source->sampler, KSTROBE_RECORD_SWITCH_IN, source->id, next);
}

/* A thread can also be woken before it has left. */
static void kstrobe_hook_wake(void *context, struct task_struct *task)
{
	struct kstrobe_source *source = context;

	if (!kstrobe_task_on_cpu(task) && is_wanted(source->sampler, task))
		kstrobe_sample_switch(source->sampler, KSTROBE_RECORD_WAKE, source->id, task);
}

/* This fires where the waking begins. sched_wakeup may fire later, on the woken thread's own CPU. */
static void kstrobe_hook_waking(void *context, struct task_struct *task)
{
	struct kstrobe_source *source = context;

	if (task != current && !kstrobe_sample_must_drop(source->sampler) && is_wanted(source->sampler, task)) {
		struct pt_regs here = { }, *regs = &here;
		struct kstrobe_waker waker = {
			.tid = kstrobe_sample_tid(source->sampler, task),
			.flags = (kstrobe_task_on_cpu(task) ? KSTROBE_WAKER_EARLY : 0) |
				 (in_hardirq() ? KSTROBE_WAKER_INTERRUPT : 0),
		};
		struct kstrobe_hit hit = {
			.task = current,
			.regs = regs,
			.period = 1,
			.source = source->id,
			.skips_user_stack = in_hardirq(),
			.flags = KSTROBE_SAMPLE_WAKER,
			.detail_size = sizeof(waker),
			.detail = &waker,
		};

		/* Once the thread is off its CPU, this number stays as it is. */
		waker.number = kstrobe_task_switches(task);
		perf_arch_fetch_caller_regs(regs, CALLER_ADDR0);
		kstrobe_sample_take(source->sampler, &hit);
	}
}

/* The first is only for KSTROBE_SOURCE_WAKERS. */
static const struct kstrobe_tracepoint tracepoints[] = {
	{ .name = "sched_waking", .handler = kstrobe_hook_waking },
	{ .name = "sched_wakeup", .handler = kstrobe_hook_wake },
	{ .name = "sched_switch", .handler = kstrobe_hook_switch },
	{ }
};

static const struct kstrobe_tracepoint *tracepoints_of(const struct kstrobe_source *source)
{
	return source->flags & KSTROBE_SOURCE_WAKERS ? tracepoints : tracepoints + 1;
}

/* Threads that are off their CPUs at the start or at the stop */

static bool is_off_and_wanted(struct kstrobe_sampler *sampler, struct task_struct *task)
{
	return !kstrobe_task_on_cpu(task) && is_wanted(sampler, task);
}

/*
 * An exiting task takes its own lock to drop its mm and its fs. So while it has either, and
 * we hold that lock, its kernel stack is not freed.
 */
static void walk_thread(struct kstrobe_source *source, struct task_struct *task)
{
	struct mm_struct *mm = get_task_mm(task);

	if (mm)
		kthread_use_mm(mm);
	task_lock(task);
	local_irq_disable();
	if (task->fs && (task->flags & PF_KTHREAD || task->mm == mm) &&
	    is_off_and_wanted(source->sampler, task))
		sample_switch_out(source, task, task_pt_regs(task), KSTROBE_SWITCH_AT_START);
	local_irq_enable();
	task_unlock(task);
	if (mm) {
		kthread_unuse_mm(mm);
		mmput_async(mm);
	}
}

/* Stores up to @capacity wanted threads, with a reference on each. Returns how many there are. */
static size_t list_threads(struct kstrobe_sampler *sampler, struct task_struct **threads,
			   size_t capacity)
{
	struct task_struct *process, *task;
	size_t count = 0;

	rcu_read_lock();
	for_each_process_thread(process, task) {
		bool wanted;

		rcu_read_lock_sched();
		wanted = is_wanted(sampler, task);
		rcu_read_unlock_sched();
		if (wanted && count < capacity) {
			get_task_struct(task);
			threads[count] = task;
		}
		count += wanted;
	}
	rcu_read_unlock();
	return count;
}

static int walk_threads(void *argument)
{
	struct kstrobe_source *source = argument;
	/* A thread that is born between the two passes is newer than the start, and comes last. */
	size_t i, count = list_threads(source->sampler, NULL, 0);
	size_t capacity = count + count / 8 + 16;
	struct task_struct **threads = kstrobe_alloc(capacity * sizeof(*threads));

	if (!threads)
		return -ENOMEM;
	count = min(list_threads(source->sampler, threads, capacity), capacity);
	for (i = 0; i < count; i++) {
		if (i >= FEW_THREADS)
			kstrobe_buffer_grow_here(source->sources->buffers);
		walk_thread(source, threads[i]);
		put_task_struct(threads[i]);
		cond_resched();
	}
	kstrobe_free(threads);
	return 0;
}

/* Only a kernel thread can borrow another's mm. */
static int off_cpu_opened(struct kstrobe_source *source)
{
	return kstrobe_work_call(walk_threads, source);
}

/* Without these records, the reader could not tell a long sleep from a wake-up that was lost. */
static void off_cpu_closing(struct kstrobe_source *source)
{
	struct task_struct *process, *task;

	kstrobe_buffer_grow_here(source->sources->buffers);
	rcu_read_lock();
	for_each_process_thread(process, task) {
		local_irq_disable();
		if (is_off_and_wanted(source->sampler, task))
			kstrobe_sample_switch(source->sampler, task_is_running(task) ?
					      KSTROBE_RECORD_STILL_WAITING :
					      KSTROBE_RECORD_STILL_ASLEEP, source->id, task);
		local_irq_enable();
	}
	rcu_read_unlock();
}

static int off_cpu_create(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
			  const struct kstrobe_probe_spec *spec)
{
	return request->period != 1 ? -EINVAL : kstrobe_source_init_probe(source, request);
}

/* A thread that leaves one of the chosen CPUs may wake, and come back, on any other. */
static void off_cpu_maintain(struct kstrobe_source *source)
{
	kstrobe_buffers_create(source->sources->buffers, cpu_possible_mask);
}

static int off_cpu_start(struct kstrobe_source *source)
{
	int error = kstrobe_buffers_create(source->sources->buffers, cpu_possible_mask);

	if (error)
		return error;
	if (source->flags & KSTROBE_SOURCE_WAKERS)
		kstrobe_spaces_follow_all(source->sampler->spaces);
	error = kstrobe_tracepoints_attach(tracepoints_of(source), source);
	off_cpu_of(source)->attached = !error;
	return error;
}

static void off_cpu_stop(struct kstrobe_source *source)
{
	if (off_cpu_of(source)->attached)
		kstrobe_tracepoints_detach(tracepoints_of(source), source);
}

const struct kstrobe_source_ops kstrobe_off_cpu_ops = {
	.size = sizeof(struct off_cpu_source),
	.create = off_cpu_create,
	.start = off_cpu_start,
	.opened = off_cpu_opened,
	.maintain = off_cpu_maintain,
	.closing = off_cpu_closing,
	.stop = off_cpu_stop,
};
