/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile: named stacks, and the samples that were counted for them.
 *
 * Strings, frames, tasks and events are each stored once, and keep their numbers. Stacks can grow
 * without end, so they are kept in epochs. Only the current epoch is in memory. Ending it moves its
 * stacks and their buckets to temporary files, after which stack numbers start again from
 * KSTROBE_EMPTY_STACK. A stack's *id* is a 64-bit number that outlasts its epoch. The readers in
 * profile/readers.h go through all the epochs, and use ids.
 */
#ifndef KSTROBE_PROFILE_PROFILE_H
#define KSTROBE_PROFILE_PROFILE_H

#include "base/intern.h"
#include "kstrobe/kstrobe.h"
#include "profile/buckets.h"
#include "profile/event.h"
#include "profile/language.h"
#include "profile/origin.h"
#include "profile/run.h"
#include "profile/sample_log.h"
#include "profile/stack_store.h"

/* String 0 is the empty string, and stack 0 has no frames. */
#define KSTROBE_NO_STRING	0
#define KSTROBE_EMPTY_STACK	0

#define KSTROBE_UNKNOWN_NAME	"[unknown]"
/* The reason and a closing bracket follow this. */
#define KSTROBE_CUT_MARK	"[cut: "

/* An epoch is full at this many stacks, or a quarter as many buckets. Either takes about 10 MB. */
#define KSTROBE_EPOCH_STACKS	(1UL << 19)

/* Its strings hold the user's bytes as they were. Frames are compared by all of their bytes. */
struct kstrobe_named_frame {
	uint32_t name, file, source;
	uint32_t line;
	uint16_t kind;		/* enum kstrobe_code_kind */
	uint16_t language;	/* enum kstrobe_language */
	uint32_t build;		/* The file's build, as kstrobe_image_identify() gives it. */
	uint64_t address;	/* The address as the file was linked, or 0 if there is no file. */
	uint64_t offset;	/* The offset in the function. */
};

/* A frame by its texts, each of which may be NULL. */
struct kstrobe_frame_texts {
	enum kstrobe_language language;
	bool is_inlined;
	const char *name, *file, *build, *source;
	uint32_t line;
	uint64_t address, offset;
};

/* The labels of a thread's samples, for as long as its name and its cgroup stay the same. */
struct kstrobe_task {
	uint32_t pid, tid;
	uint32_t name, process, cgroup;
};

/* What is left of the epochs that have ended. */
struct kstrobe_past_epochs {
	uint64_t nr;
	struct kstrobe_stack_store stacks;
	struct kstrobe_spill buckets;
	uint64_t nr_buckets;
	/* Counts the samples that were cut, by how they ended and by their outermost file. */
	struct kstrobe_tally cuts;
	/* This is set if memory ran out while an epoch was ended. Nothing can then be read. */
	bool is_broken;
};

struct kstrobe_profile {
	uint32_t title;
	DECLARE_ARRAY(struct kstrobe_event, events);
	struct kstrobe_strings strings;
	struct kstrobe_strings frames;
	struct kstrobe_strings tasks;
	struct kstrobe_numbers renamed;		/* The frames that were renamed, in turn. */

	/* The current epoch. A stack is a pair of its callers' stack and its leaf's frame. */
	struct kstrobe_pairs stacks;
	struct kstrobe_buckets buckets;
	/* This is KSTROBE_EPOCH_STACKS unless the owner lowers it. Every other bound follows it. */
	size_t max_stacks;
	struct kstrobe_past_epochs past;

	/* If the owner sets this before the first sample, each sample is kept in @samples too. */
	bool keeps_samples;
	bool keeps_fields;			/* Likewise, but only the samples that have named fields. */
	struct kstrobe_field_choice fields;
	struct kstrobe_sample_log samples;

	/* These count the samples of all epochs. */
	uint64_t nr_samples;
	uint64_t nr_by_end[KSTROBE_END_KERNEL_CUT + 1];

	/* A profile of folded stacks has none of the following. */
	struct kstrobe_origin origin;
	uint64_t start, end;			/* These are on the origin's monotonic clock. */
	struct kstrobe_losses losses;
	enum kstrobe_group group;
	bool incomplete;			/* A capture was cut short or damaged. */
	/* Samples were left out, but losses could not be. */
	bool is_filtered;
	size_t nr_files;			/* The files for which a copy was looked for. */
	size_t nr_copies;			/* The files for which a copy was found. */
};

/* Returns NULL without memory. */
struct kstrobe_profile *kstrobe_profile_create(void);

/* Makes a table that has only KSTROBE_EMPTY_STACK. Returns 0 or -ENOMEM. */
int kstrobe_stack_table_init(struct kstrobe_pairs *stacks);

/* Each of the following returns the number of what it has added or found, or -ENOMEM. */

static inline int kstrobe_stack_table_push(struct kstrobe_pairs *stacks, uint32_t stack,
					   uint32_t frame)
{
	int known = kstrobe_pairs_find_child(stacks, stack, frame);

	return known >= 0 ? known : kstrobe_pairs_add_child(stacks, stack, frame);
}

static inline int kstrobe_profile_string(struct kstrobe_profile *profile, const char *text)
{
	return text ? kstrobe_strings_add(&profile->strings, text) : KSTROBE_NO_STRING;
}

int kstrobe_profile_frame(struct kstrobe_profile *profile, const struct kstrobe_frame_texts *texts);

static inline int kstrobe_profile_intern_frame(struct kstrobe_profile *profile,
					       const struct kstrobe_named_frame *frame)
{
	return kstrobe_strings_intern(&profile->frames, frame, sizeof(*frame));
}

static inline int kstrobe_profile_task(struct kstrobe_profile *profile,
				       const struct kstrobe_task *task)
{
	return kstrobe_strings_intern(&profile->tasks, task, sizeof(*task));
}

/* Gives the stack in which @stack has called @frame. */
static inline int kstrobe_profile_push(struct kstrobe_profile *profile, uint32_t stack,
				       uint32_t frame)
{
	return kstrobe_stack_table_push(&profile->stacks, stack, frame);
}

/* This is a quicker kstrobe_profile_push() for a stack that is new and will not be pushed again. */
static inline int kstrobe_profile_push_new(struct kstrobe_profile *profile, uint32_t stack,
					   uint32_t frame)
{
	return kstrobe_pairs_append(&profile->stacks, stack, frame);
}

/*
 * Unless @type is periodic, each sample stands for @period occurrences, as when a return probe
 * takes every Nth call. Otherwise @period is not used.
 */
int kstrobe_profile_add_event(struct kstrobe_profile *profile, const char *name,
			      const struct kstrobe_event_type *type, uint64_t period);

/* These copy a frame or a task from another profile. */
int kstrobe_profile_copy_frame(struct kstrobe_profile *profile, const struct kstrobe_profile *from,
			       uint32_t frame);
int kstrobe_profile_copy_task(struct kstrobe_profile *profile, const struct kstrobe_profile *from,
			      uint32_t task);

/* Each of the following returns 0 or a negative errno. */

/* Names a frame whose name came late. Every stack of every epoch then shows the new name. */
int kstrobe_profile_rename(struct kstrobe_profile *profile, uint32_t frame,
			   const struct kstrobe_named_frame *naming);

/*
 * Counts a sample. Its bucket's comm is the string at the root of its stack, which is its task's
 * name in a recording. If kept samples cannot be written to their temporary file, the sample is
 * still counted and kept, but the error is returned.
 */
int kstrobe_profile_count(struct kstrobe_profile *profile,
			  const struct kstrobe_profile_sample *sample, const uint64_t *values);
/* Does the same for each sample of a run. It goes on after an error, and returns the first. */
int kstrobe_profile_count_run(struct kstrobe_profile *profile, const struct kstrobe_sample_run *run);
/* Counts samples of which only the sum is known. */
int kstrobe_profile_add_sum(struct kstrobe_profile *profile, const struct kstrobe_bucket *bucket,
			    struct kstrobe_amount amount);

/* Epochs */

static inline bool kstrobe_profile_epoch_is_full(const struct kstrobe_profile *profile)
{
	return profile->stacks.nr >= profile->max_stacks ||
	       4 * profile->buckets.keys.nr >= profile->max_stacks;
}

/*
 * Moves the current epoch to temporary files. No stack number is valid afterwards, whatever the
 * result. If a file cannot be made or written, the error says so, and the epoch stays in memory in
 * its compact form, so that the profile is still whole.
 */
int kstrobe_profile_end_epoch(struct kstrobe_profile *profile);

static inline int kstrobe_profile_end_epoch_if_full(struct kstrobe_profile *profile)
{
	return kstrobe_profile_epoch_is_full(profile) ? kstrobe_profile_end_epoch(profile) : 0;
}

/*
 * Drops every stack, sample, frame, task and string, for a recording that has no end. What stays is
 * the summary: the title, the origin, the losses, the events with their numbers and counts, and all
 * that kstrobe_profile_ending() reports. If @old is not NULL, it receives a profile with the former
 * contents, from which the caller copies what it still needs, and which it then destroys. Nothing
 * changes after an error.
 */
int kstrobe_profile_forget(struct kstrobe_profile *profile, struct kstrobe_profile **old);

/*
 * Multiplies an event's counts in all epochs. It is for folded stacks, whose frames have no files.
 */
int kstrobe_profile_scale_counts(struct kstrobe_profile *profile, uint32_t event, uint64_t factor);

/* Returns the id of a stack of the current epoch. */
static inline uint64_t kstrobe_profile_stack_id(const struct kstrobe_profile *profile,
						uint32_t stack)
{
	return stack == KSTROBE_EMPTY_STACK ? 0 : profile->past.stacks.nr + stack;
}

/* Returns how much memory a buffer that grows with the profile may take before it needs a file. */
static inline size_t kstrobe_profile_buffer_limit(const struct kstrobe_profile *profile)
{
	return 8 * profile->max_stacks;
}

/*
 * Returns the limit for an output's spills and sorters. They make no file if the profile has none.
 */
static inline size_t kstrobe_profile_spill_limit(const struct kstrobe_profile *profile)
{
	if (profile->past.nr || kstrobe_spill_has_file(&profile->samples.spill))
		return kstrobe_profile_buffer_limit(profile);
	return KSTROBE_SPILL_NEVER;
}

/* Reading */

static inline const struct kstrobe_task *
kstrobe_profile_get_task(const struct kstrobe_profile *profile, uint32_t task)
{
	return (const void *)kstrobe_strings_get(&profile->tasks, task);
}

static inline const char *kstrobe_profile_text(const struct kstrobe_profile *profile,
					       uint32_t string)
{
	return kstrobe_strings_get(&profile->strings, string);
}

static inline const struct kstrobe_named_frame *
kstrobe_profile_get_frame(const struct kstrobe_profile *profile, uint32_t frame)
{
	return (const void *)kstrobe_strings_get(&profile->frames, frame);
}

static inline uint32_t kstrobe_profile_leaf(const struct kstrobe_profile *profile, uint32_t stack)
{
	return profile->stacks.at[stack].b;
}

static inline uint32_t kstrobe_profile_callers(const struct kstrobe_profile *profile,
					       uint32_t stack)
{
	return profile->stacks.at[stack].a;
}

static inline const struct kstrobe_named_frame *
kstrobe_profile_leaf_frame(const struct kstrobe_profile *profile, uint32_t stack)
{
	return kstrobe_profile_get_frame(profile, kstrobe_profile_leaf(profile, stack));
}

/* Stores the frames of a stack of the current epoch, leaf first. Returns 0 or -ENOMEM. */
int kstrobe_profile_unroll(const struct kstrobe_profile *profile, uint32_t stack,
			   struct kstrobe_numbers *frames);
/* This is the reverse of kstrobe_profile_unroll(). Returns the stack, or -ENOMEM. */
int kstrobe_stack_table_push_all(struct kstrobe_pairs *stacks,
				 const struct kstrobe_numbers *frames);

static inline uint64_t kstrobe_profile_samples(const struct kstrobe_profile *profile)
{
	return profile->nr_samples;
}

/* Whether every sample has been kept by itself, with its time. */
static inline bool kstrobe_profile_has_each_sample(const struct kstrobe_profile *profile)
{
	return profile->origin.wall && profile->samples.nr_samples == profile->nr_samples;
}

/* Returns 0, or an error if the profile lost an epoch, so that no output would be right. */
static inline int kstrobe_profile_check_whole(const struct kstrobe_profile *profile)
{
	if (profile->past.is_broken)
		return kstrobe_fail(-ENOMEM, "a part of the profile was lost when memory ran out");
	return 0;
}

/* Returns what "[cut: REASON]" says, or NULL for a stack that is not cut. */
const char *kstrobe_cut_reason(unsigned int end);
/* Returns the ending that a frame such as "[cut: max-depth]" stands for, or zero. */
unsigned int kstrobe_cut_of_mark(const char *frame);
/* Adds the current epoch's cut samples to a tally like past.cuts. Returns 0 or -ENOMEM. */
int kstrobe_profile_tally_cuts(const struct kstrobe_profile *profile, struct kstrobe_tally *cuts);

#endif
