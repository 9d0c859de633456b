/* SPDX-License-Identifier: GPL-2.0-only */
/* The slow calls of some captures, by which a second reading keeps only what happened inside them. */
#ifndef KSTROBE_CAPTURE_SLOW_CALLS_H
#define KSTROBE_CAPTURE_SLOW_CALLS_H

#include "profile/sample.h"

struct kstrobe_slow_call {
	uint32_t tid;
	uint64_t start, end;
};

/* Zero it, and set one of the limits or both. */
struct kstrobe_slow_calls {
	uint64_t least;		/* A slow call takes at least so many nanoseconds. */
	uint64_t most;		/* Unless this is zero, only so many of the slowest count. */
	DECLARE_ARRAY(struct kstrobe_slow_call, calls);
};

/* @sample is that of a call's return. Returns 0 or -ENOMEM. */
int kstrobe_slow_calls_add(struct kstrobe_slow_calls *slow, uint32_t tid, const struct kstrobe_profile_sample *sample);
/* Call this after the last has been added. */
void kstrobe_slow_calls_finish(struct kstrobe_slow_calls *slow);
/* Returns whether a thread's sample lies inside a slow call. An interval is cut down to that. */
bool kstrobe_slow_calls_take(const struct kstrobe_slow_calls *slow, uint32_t tid, struct kstrobe_profile_sample *sample,
			     bool is_interval);

#endif
