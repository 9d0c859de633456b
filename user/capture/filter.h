/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which samples a profile takes. */
#ifndef KSTROBE_CAPTURE_FILTER_H
#define KSTROBE_CAPTURE_FILTER_H

#include "capture/search.h"
#include "profile/profile.h"

struct kstrobe_name_filter {
	bool is_set;
	struct kstrobe_search search;
	/* For each string, whether it matches, once that is known. */
	struct kstrobe_buffer strings;
	struct kstrobe_buffer stacks;	/* For each stack of @epoch, whether any frame matches. */
	uint64_t epoch;
};

struct kstrobe_filter {
	const struct kstrobe_profile *profile;
	const struct kstrobe_load_opts *opts;
	struct kstrobe_name_filter match, exclude;
	bool has_pattern, has_time_or_cpus;
};

/* Call kstrobe_filter_deinit() even after an error. */
int kstrobe_filter_init(struct kstrobe_filter *filter, const struct kstrobe_profile *profile,
			const struct kstrobe_load_opts *opts);
void kstrobe_filter_deinit(struct kstrobe_filter *filter);

/* Returns the time from which the options' range counts. */
static inline uint64_t kstrobe_filter_time_zero(const struct kstrobe_filter *filter)
{
	return filter->opts->flags & KSTROBE_LOAD_TIMESTAMPS ? 0 :
	       filter->profile->origin.monotonic;
}

/* Whether a list of names or globs has @name. A NULL list has every name. */
bool kstrobe_globs_have(const char *const *globs, const char *name);

bool kstrobe_filter_takes_task(const struct kstrobe_filter *filter,
			       const struct kstrobe_task *task);

/* These two do the work of the next two, where a filter is set. */
int kstrobe_filter_match_stack(struct kstrobe_filter *filter, uint32_t stack, uint32_t comm);
bool kstrobe_filter_match_sample(const struct kstrobe_filter *filter,
				 struct kstrobe_profile_sample *sample);

/* @comm is the thread's name. Returns 1, 0 or -ENOMEM. */
static inline int kstrobe_filter_takes_stack(struct kstrobe_filter *filter, uint32_t stack,
					     uint32_t comm)
{
	return filter->has_pattern ? kstrobe_filter_match_stack(filter, stack, comm) : 1;
}

/* Judges a sample by its time and CPU, and cuts an interval down to the part that is asked for. */
static inline bool kstrobe_filter_takes_sample(const struct kstrobe_filter *filter,
					       struct kstrobe_profile_sample *sample)
{
	return !filter->has_time_or_cpus || kstrobe_filter_match_sample(filter, sample);
}

#endif
