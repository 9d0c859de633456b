/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds profiles by hand, and writes them. Failure is fatal. */
#ifndef KSTROBE_TEST_PROFILES_H
#define KSTROBE_TEST_PROFILES_H

#include "profile/profile.h"
#include "uapi/kstrobe_record.h"

static inline void destroy_profile(struct kstrobe_profile **profile)
{
	kstrobe_profile_destroy(*profile);
}

/*
 * A variable of type struct kstrobe_profile * that has this attribute is destroyed with its scope.
 */
#define __scoped __attribute__((cleanup(destroy_profile)))

/* @path is a thread's name and then frames, with "|" between. "k:" marks a kernel frame. */
void add_stack(struct kstrobe_profile *profile, const char *path, unsigned int end, uint64_t count);
/* This is like add_stack(), but takes the event and the end from @bucket. */
void add_event_stack(struct kstrobe_profile *profile, const char *path,
		     struct kstrobe_bucket bucket, struct kstrobe_amount amount);
/* Returns a bucket that has the stack and the comm of @path. */
struct kstrobe_bucket named_bucket(struct kstrobe_profile *profile, const char *path);

/*
 * Makes a profile that keeps its samples. It starts @start after 100 s of uptime, and that uptime
 * was reached at 2026-01-01 00:00:00 UTC.
 */
struct kstrobe_profile *timed_profile(uint64_t start, uint64_t length);
/* A count of zero stands for one. */
void add_sample(struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample,
		const uint64_t *values);

/* Writes the profile to the file "out", and returns what was written. */
const char *written(const struct kstrobe_profile *profile, const char *format);
/* This is like written(), for folded stacks in which every sample weighs 1. */
const char *counted(const struct kstrobe_profile *profile);

/*
 * Returns the capture of a made-up recording that uses every field of the format, and sets @size.
 * Its samples are a second apart, in order. @limit is the writer's. The caller frees the bytes.
 * If @counted is not NULL, it receives a profile in which the same samples were counted.
 */
uint8_t *random_capture(uint64_t seed, size_t samples, uint64_t limit, size_t *size,
			struct kstrobe_profile **counted);
/*
 * Likewise, for runs of up to @longest samples. If @by_runs, they are written and counted as runs, and @counted has only
 * their sums. Otherwise the same samples are taken one by one.
 */
uint8_t *random_runs(uint64_t seed, size_t nr_runs, size_t longest, bool by_runs, size_t *size, struct kstrobe_profile **counted);

#endif
