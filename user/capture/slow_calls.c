// SPDX-License-Identifier: GPL-2.0-only
/* The slow calls of some captures, by which a second reading keeps only what happened inside them. */
#include "capture/slow_calls.h"

#define LEAST_BATCH 1024

static int slowest_first(const void *a, const void *b)
{
	const struct kstrobe_slow_call *left = a, *right = b;

	return COMPARE(right->end - right->start, left->end - left->start) ?: COMPARE(left->start, right->start);
}

static void keep_slowest(struct kstrobe_slow_calls *slow)
{
	if (!slow->most || slow->calls.nr <= slow->most)
		return;
	kstrobe_array_sort(&slow->calls, slowest_first);
	slow->calls.nr = slow->most;
}

int kstrobe_slow_calls_add(struct kstrobe_slow_calls *slow, uint32_t tid, const struct kstrobe_profile_sample *sample)
{
	if (sample->amount < slow->least || sample->amount > sample->time)
		return 0;
	if (slow->calls.nr >= LEAST_BATCH && slow->calls.nr / 2 > slow->most)
		keep_slowest(slow);
	return kstrobe_array_push(&slow->calls, (struct kstrobe_slow_call) {
		.tid = tid, .start = sample->time - sample->amount, .end = sample->time });
}

static int by_thread_and_start(const void *a, const void *b)
{
	const struct kstrobe_slow_call *left = a, *right = b;

	return COMPARE(left->tid, right->tid) ?: COMPARE(left->start, right->start);
}

/* A call that lies inside another becomes part of it. */
void kstrobe_slow_calls_finish(struct kstrobe_slow_calls *slow)
{
	struct kstrobe_slow_call *calls;
	size_t i, kept = 0;

	keep_slowest(slow);
	kstrobe_array_sort(&slow->calls, by_thread_and_start);
	for (calls = slow->calls.at, i = 0; i < slow->calls.nr; i++) {
		if (kept && calls[kept - 1].tid == calls[i].tid && calls[kept - 1].end >= calls[i].start)
			calls[kept - 1].end = MAX(calls[kept - 1].end, calls[i].end);
		else
			calls[kept++] = calls[i];
	}
	slow->calls.nr = kept;
}

static int compare_with_call(const void *a, const void *b)
{
	const struct kstrobe_slow_call *span = a, *call = b;

	return COMPARE(span->tid, call->tid) ?: (span->start > call->end) - (span->end < call->start);
}

/* A thread runs at both ends of a call, so an interval off its CPU touches at most one. */
bool kstrobe_slow_calls_take(const struct kstrobe_slow_calls *slow, uint32_t tid, struct kstrobe_profile_sample *sample,
			     bool is_interval)
{
	const struct kstrobe_slow_call *call = NULL, span = {
		.tid = tid, .start = sample->time, .end = sample->time + (is_interval ? sample->amount : 0),
	};

	if (slow->calls.nr)
		call = bsearch(&span, slow->calls.at, slow->calls.nr, sizeof(span), compare_with_call);
	if (!call || !is_interval)
		return call;
	sample->time = MAX(span.start, call->start);
	sample->amount = MIN(span.end, call->end) - sample->time;
	return sample->amount;
}
