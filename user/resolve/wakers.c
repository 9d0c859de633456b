// SPDX-License-Identifier: GPL-2.0-only
/* Makes the part of a sleep's stack that says who ended it. */
#include "device/records.h"
#include "resolve/wakers.h"

struct cause {
	bool is_interrupt, is_timer;
	uint16_t nr_kernel;	/* of an interrupt, its frames */
};

/* A softirq is its task's own work, as when that sends a packet to this machine, unless an interrupt has started it. */
static int find_cause(struct kstrobe_symbolizer *symbolizer, const struct kstrobe_sample *record, struct cause *cause)
{
	const struct kstrobe_waker *waker = kstrobe_record_part(record, record->detail_offset);
	const __u64 *words = kstrobe_sample_frames(record);
	bool may_be_interrupt = waker->flags & KSTROBE_WAKER_INTERRUPT;

	*cause = (struct cause) { .is_interrupt = may_be_interrupt };
	while (cause->nr_kernel < record->nr_kernel) {
		int location = kstrobe_symbolizer_locate(symbolizer, words[cause->nr_kernel] - !!cause->nr_kernel, 0);
		unsigned int work;

		if (location < 0)
			return location;
		work = symbolizer->locations.all.at[location].work;
		cause->nr_kernel++;
		cause->is_timer |= work == KSTROBE_WORK_TIMER;
		may_be_interrupt |= work == KSTROBE_WORK_SOFTIRQ;
		if (may_be_interrupt && work == KSTROBE_WORK_INTERRUPT) {
			cause->is_interrupt = true;
			break;
		}
	}
	return 0;
}

static int add_marks(struct kstrobe_stack_tree *tree, const struct kstrobe_sample *record, struct cause cause, uint32_t *node)
{
	const char *cut = kstrobe_cut_reason(record->end);
	char text[96];

	if (!cut && record->header.flags & KSTROBE_SAMPLE_KERNEL_CUT)
		cut = kstrobe_cut_reason(KSTROBE_END_KERNEL_CUT);
	if (cause.is_timer || cause.is_interrupt)
		snprintf(text, sizeof(text), KSTROBE_WAKER_MARK "%s]", cause.is_timer ? "a timer" : "an interrupt");
	else
		snprintf(text, sizeof(text), KSTROBE_WAKER_MARK "%.*s]", (int)sizeof(record->comm), record->comm);
	*node = KSTROBE_NO_NODE;
	if (kstrobe_stack_tree_mark(tree, text, node))
		return -ENOMEM;
	if (!cut)
		return 0;
	snprintf(text, sizeof(text), "[cut: %s]", cut);
	return kstrobe_stack_tree_mark(tree, text, node);
}

/* The task that an interrupt happened to stop had no part in the waking. */
static void drop_interrupted(struct kstrobe_sample *record, struct cause cause)
{
	if (cause.nr_kernel < record->nr_kernel)
		record->header.flags &= ~KSTROBE_SAMPLE_KERNEL_CUT;
	record->nr_kernel = cause.nr_kernel;
	record->nr_user = 0;
	record->outer_link = 0;
	record->end = KSTROBE_END_NO_USER_STACK;
}

int kstrobe_waker_add(struct kstrobe_stack_tree *tree, struct kstrobe_intervals *intervals, struct kstrobe_sample *record)
{
	const struct kstrobe_waker *waker = kstrobe_record_part(record, record->detail_offset);
	struct kstrobe_edge edge = {
		.number = waker->number, .time = record->header.time, .tid = waker->tid, .type = KSTROBE_EDGE_WAKER,
		.is_early = waker->flags & KSTROBE_WAKER_EARLY,
	};
	struct cause cause;
	int stack, error = find_cause(tree->symbolizer, record, &cause);

	if (error)
		return error;
	if (cause.is_interrupt)
		drop_interrupted(record, cause);
	stack = kstrobe_stack_tree_add(tree, record);
	if (stack < 0 || add_marks(tree, record, cause, &edge.bucket.stack) ||
	    kstrobe_stack_tree_graft(tree, &edge.bucket.stack, tree, stack))
		return -ENOMEM;
	error = kstrobe_intervals_add(intervals, &edge);
	edge.number++;
	return error || !edge.is_early ? error : kstrobe_intervals_add(intervals, &edge);
}
