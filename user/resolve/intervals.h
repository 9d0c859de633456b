/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs the records of a thread's time off the CPU, which come from any CPU in any order. */
#ifndef KSTROBE_RESOLVE_INTERVALS_H
#define KSTROBE_RESOLVE_INTERVALS_H

#include "profile/buckets.h"
#include "uapi/kstrobe_record.h"

/* The type of edge that says who has woken a thread. No record has it. */
#define KSTROBE_EDGE_WAKER 0x100

/* One record of a thread: it has left its CPU, has been woken, or has come back. */
struct kstrobe_edge {
	uint64_t number, time;
	uint32_t tid;
	uint16_t type;			/* enum kstrobe_record_type; a sample is the switch-out */
	bool preempted;
	bool is_early;			/* The waker came before the switch-out, and may not have ended it. */

	/* For a switch-out. A waker has only the stack. */
	struct kstrobe_bucket bucket;
	uint32_t task, cpu;
	int16_t syscall;
	uint64_t cut;			/* its time up to here has been handed over already */
};

struct kstrobe_interval {
	const struct kstrobe_edge *out;
	const struct kstrobe_edge *waker;	/* or NULL */
	uint64_t start;			/* that of the switch-out, unless this is a later part */
	uint64_t asleep, waiting;	/* in nanoseconds, in that order */
};

typedef int (*kstrobe_paired_fn)(void *context, const struct kstrobe_interval *interval);

struct kstrobe_intervals {
	kstrobe_paired_fn take;
	void *context;
	DECLARE_ARRAY(struct kstrobe_edge, edges);
	bool has_wakers;		/* The owner sets this if sleeps are to wait for them. */
	size_t kept;			/* the edges that the last pairing left */
	uint64_t complete_before;	/* every record older than this has been added */
	uint64_t dropped;		/* switch-outs whose other records never came */
};

void kstrobe_intervals_init(struct kstrobe_intervals *intervals, kstrobe_paired_fn take, void *context);
void kstrobe_intervals_deinit(struct kstrobe_intervals *intervals);

/* These return 0, or the first error. */
int kstrobe_intervals_add(struct kstrobe_intervals *intervals, const struct kstrobe_edge *edge);
/* Hands over every interval that is complete, and drops those that never will be. */
int kstrobe_intervals_pair(struct kstrobe_intervals *intervals, uint64_t complete_before);

/* Whether to hand over the time so far of a thread that seems to be off its CPU. */
typedef bool (*kstrobe_wants_cut_fn)(void *context, const struct kstrobe_edge *out, uint64_t time);
/* Straight after a pairing: hands over the part before @time of each interval that is still open. */
int kstrobe_intervals_cut(struct kstrobe_intervals *intervals, uint64_t time,
			  kstrobe_wants_cut_fn wants_cut);

#endif
