// SPDX-License-Identifier: GPL-2.0-only
/* Notes the calls that each thread has open, and when it entered them. */
#include <linux/pid.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "lib/alloc.h"
#include "lib/set.h"
#include "source/calls.h"
#include "unwind/hijack.h"

struct call {
	unsigned long sp;
	u64 time;
	u16 source;
};

/*
 * An entry is keyed by its thread's struct pid, which it holds. Only that thread touches the calls.
 */
struct thread {
	struct rcu_head rcu;
	struct kstrobe_node node;
	unsigned int nr;
	struct call call[KSTROBE_MAX_HIJACKS];
};

struct kstrobe_calls {
	struct kstrobe_set threads;
};

struct kstrobe_calls *kstrobe_calls_create(void)
{
	return kstrobe_alloc(sizeof(struct kstrobe_calls));
}

static void release(struct kstrobe_calls *calls, bool living_too)
{
	struct kstrobe_node *node, *ahead;

	if (!calls)
		return;
	kstrobe_set_for_each(&calls->threads, node, ahead) {
		struct pid *pid = (struct pid *)node->key;
		bool gone;

		rcu_read_lock();
		gone = !pid_task(pid, PIDTYPE_PID);
		rcu_read_unlock();
		if (gone || living_too) {
			kstrobe_set_remove(&calls->threads, node);
			put_pid(pid);
			kstrobe_free_rcu(&container_of(node, struct thread, node)->rcu);
		}
	}
}

void kstrobe_calls_destroy(struct kstrobe_calls *calls)
{
	release(calls, true);
	kstrobe_free(calls);
}

void kstrobe_calls_reap(struct kstrobe_calls *calls)
{
	release(calls, false);
}

/* The entry outlasts the read section, since it is reaped only after its thread. */
static struct thread *find_own(struct kstrobe_calls *calls)
{
	struct kstrobe_node *node;

	rcu_read_lock_sched();
	node = kstrobe_set_find(&calls->threads, (unsigned long)task_pid(current));
	rcu_read_unlock_sched();
	return node ? container_of(node, struct thread, node) : NULL;
}

static struct thread *add_own(struct kstrobe_calls *calls)
{
	struct thread *thread = kstrobe_alloc(sizeof(*thread));

	if (thread) {
		thread->node.key = (unsigned long)get_pid(task_pid(current));
		kstrobe_set_add(&calls->threads, &thread->node);
	}
	return thread;
}

/* Removes a call from the list, and returns when it began, or 0 if it is not there. */
static u64 take(struct thread *thread, u16 source, unsigned long sp)
{
	struct call *end = thread->call + thread->nr, *call = end;
	u64 time;

	do {
		if (call-- == thread->call)
			return 0;
	} while (call->sp != sp || call->source != source);
	time = call->time;
	memmove(call, call + 1, (end - call - 1) * sizeof(*call));
	thread->nr--;
	return time;
}

void kstrobe_call_enter(struct kstrobe_calls *calls, u16 source, unsigned long sp)
{
	struct thread *thread = find_own(calls);

	if (!thread)
		thread = add_own(calls);
	if (!thread)
		return;
	/* Calls that lie below this one were left by longjmp. */
	while (thread->nr && thread->call[thread->nr - 1].sp < sp)
		thread->nr--;
	take(thread, source, sp);
	if (thread->nr < ARRAY_SIZE(thread->call))
		thread->call[thread->nr++] = (struct call) {
			.sp = sp, .time = ktime_get_ns(), .source = source,
		};
}

bool kstrobe_call_is_nested(struct kstrobe_calls *calls, unsigned long sp)
{
	struct thread *thread = find_own(calls);

	/* A call that lies no higher than this one was left by an exception or by longjmp. */
	while (thread && thread->nr && thread->call[thread->nr - 1].sp <= sp)
		thread->nr--;
	return thread && thread->nr;
}

u64 kstrobe_call_leave(struct kstrobe_calls *calls, u16 source, unsigned long sp)
{
	u64 now = ktime_get_ns(), start;
	struct thread *thread = find_own(calls);

	start = thread ? take(thread, source, sp) : 0;
	return start ? now - start : KSTROBE_DURATION_UNKNOWN;
}
