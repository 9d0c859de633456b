/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds profiles by hand. */
#ifndef KSTROBE_TEST_PROFILES_H
#define KSTROBE_TEST_PROFILES_H

#include "profile/profile.h"
#include "uapi/kstrobe_record.h"

/* @path is a thread's name and then frames, with "|" between. "k:" marks the kernel's. */
void add_stack(struct kstrobe_profile *profile, const char *path, unsigned int end, uint64_t count);
/* Likewise, with the event and the end of @bucket. */
void add_event_stack(struct kstrobe_profile *profile, const char *path,
		     struct kstrobe_bucket bucket, struct kstrobe_amount amount);
/* Its stack and its comm. */
struct kstrobe_bucket named_bucket(struct kstrobe_profile *profile, const char *path);

/* One that starts @start after 100 s of uptime, at which it was 2026-01-01 00:00:00 UTC. */
struct kstrobe_profile *timed_profile(uint64_t start, uint64_t length);
void add_sample(struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample,
		const uint64_t *values);

/* Writes it to the file "out", and returns what was written. */
const char *written(const struct kstrobe_profile *profile, const char *format);
/* Likewise, as folded stacks in which every sample weighs 1. */
const char *counted(const struct kstrobe_profile *profile);

#endif
