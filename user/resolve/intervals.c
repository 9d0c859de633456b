// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pairs the records of a thread's time off the CPU. They share the number of the switch, so
 * a lost record spoils its own interval, and can never join two others into one.
 */
#include "resolve/intervals.h"

#define MIN_BATCH 4096
#define STILL_OFF (UINT64_MAX - 1)

/* The earliest record of each sort among those of one switch, and the last waker before the thread woke. */
struct group {
	const struct kstrobe_edge *first, *after;
	const struct kstrobe_edge *out, *waker, *wake, *end;
};

void kstrobe_intervals_init(struct kstrobe_intervals *intervals, kstrobe_paired_fn take, void *context)
{
	*intervals = (struct kstrobe_intervals) { .take = take, .context = context };
}

void kstrobe_intervals_deinit(struct kstrobe_intervals *intervals)
{
	free(intervals->edges.at);
}

int kstrobe_intervals_add(struct kstrobe_intervals *intervals, const struct kstrobe_edge *edge)
{
	int error = kstrobe_array_push(&intervals->edges, *edge);

	if (error || intervals->edges.nr < 2 * intervals->kept + MIN_BATCH)
		return error;
	return kstrobe_intervals_pair(intervals, intervals->complete_before);
}

static int compare_edges(const void *a, const void *b)
{
	const struct kstrobe_edge *left = a, *right = b;

	return COMPARE(left->tid, right->tid) ?: COMPARE(left->number, right->number) ?:
	       COMPARE(left->time, right->time);
}

static struct group group_at(const struct kstrobe_edge *first, const struct kstrobe_edge *limit)
{
	struct group group = { .first = first, .after = first };

	for (; group.after < limit && group.after->tid == first->tid &&
	     group.after->number == first->number; group.after++) {
		const struct kstrobe_edge **slot = &group.end;

		if (group.after->type == KSTROBE_EDGE_WAKER) {
			group.waker = group.wake || group.end ? group.waker : group.after;
			continue;
		}
		if (group.after->type == KSTROBE_RECORD_SAMPLE)
			slot = &group.out;
		else if (group.after->type == KSTROBE_RECORD_WAKE)
			slot = &group.wake;
		if (!*slot)
			*slot = group.after;
	}
	return group;
}

static bool is_complete(const struct group *group)
{
	return group->out && group->end && (group->out->preempted || group->wake ||
					    group->end->type == KSTROBE_RECORD_STILL_ASLEEP);
}

/* A waker's sample comes late if its walk was deferred. */
static bool may_get_waker(const struct group *group, uint64_t complete_before)
{
	return group->wake && !group->out->preempted && (!group->waker || group->waker->is_early) &&
	       group->wake->time >= complete_before;
}

static struct kstrobe_interval interval_of(const struct group *group, uint64_t until)
{
	uint64_t start = MAX(group->out->time, group->out->cut), end = MAX(until, start), woke = end;

	if (group->out->preempted)
		woke = start;
	else if (group->wake)
		woke = MIN(MAX(group->wake->time, start), end);
	return (struct kstrobe_interval) {
		.out = group->out, .waker = group->wake ? group->waker : NULL,
		.start = start, .asleep = woke - start, .waiting = end - woke,
	};
}

/* Returns a time by which all of the group's records were written, or STILL_OFF. */
static uint64_t written_by(const struct group *group, const struct kstrobe_edge *limit)
{
	uint64_t last = group->after[-1].time;

	if (!group->out || group->end)
		return last;
	/* A thread that took over the id counts from zero, and its records are the newer. */
	if (group->after < limit && group->after->tid == group->out->tid &&
	    group->after->time > last)
		return group->after->time;
	return STILL_OFF;
}

int kstrobe_intervals_pair(struct kstrobe_intervals *intervals, uint64_t complete_before)
{
	struct kstrobe_edge *edges = intervals->edges.at;
	size_t at = 0, kept = 0;
	int error = 0;

	kstrobe_array_sort(&intervals->edges, compare_edges);
	while (at < intervals->edges.nr) {
		struct group group = group_at(edges + at, edges + intervals->edges.nr);
		size_t size = group.after - group.first;

		if (is_complete(&group) && !(intervals->has_wakers && may_get_waker(&group, complete_before))) {
			struct kstrobe_interval interval = interval_of(&group, group.end->time);

			if (!error)
				error = intervals->take(intervals->context, &interval);
		} else if (written_by(&group, edges + intervals->edges.nr) < complete_before) {
			intervals->dropped += !!group.out;
		} else {
			memmove(edges + kept, group.first, size * sizeof(*edges));
			kept += size;
		}
		at += size;
	}
	intervals->edges.nr = kept;
	intervals->kept = kept;
	intervals->complete_before = complete_before;
	return error;
}

int kstrobe_intervals_cut(struct kstrobe_intervals *intervals, uint64_t time,
			  kstrobe_wants_cut_fn wants_cut)
{
	struct kstrobe_edge *edges = intervals->edges.at;
	size_t at = 0;
	int error = 0;

	while (at < intervals->edges.nr && !error) {
		struct group group = group_at(edges + at, edges + intervals->edges.nr);

		if (written_by(&group, edges + intervals->edges.nr) == STILL_OFF && group.out &&
		    MAX(group.out->time, group.out->cut) < time &&
		    wants_cut(intervals->context, group.out, time)) {
			struct kstrobe_interval interval = interval_of(&group, time);

			error = intervals->take(intervals->context, &interval);
			edges[group.out - edges].cut = time;
		}
		at += group.after - group.first;
	}
	return error;
}
