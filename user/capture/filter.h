/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides which samples a profile takes. */
#ifndef KSTROBE_CAPTURE_FILTER_H
#define KSTROBE_CAPTURE_FILTER_H

#include <regex.h>

#include "profile/profile.h"

struct kstrobe_name_filter {
	bool is_set;
	regex_t regex;
	/* For each string, whether it matches, once that is known. */
	struct kstrobe_buffer strings;
	struct kstrobe_buffer stacks;	/* For each stack of @epoch, whether any frame matches. */
	uint64_t epoch;
};

struct kstrobe_filter {
	const struct kstrobe_profile *profile;
	const struct kstrobe_load_opts *opts;
	struct kstrobe_name_filter match, exclude;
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
/* @comm is the thread's name. Returns 1, 0 or -ENOMEM. */
int kstrobe_filter_takes_stack(struct kstrobe_filter *filter, uint32_t stack, uint32_t comm);
/* Judges a sample by its time and CPU, and cuts an interval down to the part that is asked for. */
bool kstrobe_filter_takes_sample(const struct kstrobe_filter *filter,
				 struct kstrobe_profile_sample *sample);

#endif
