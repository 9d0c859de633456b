/* SPDX-License-Identifier: GPL-2.0-only */
/* Named stacks and their counts. Strings are stored once, and frames and stacks as a rule. */
#ifndef KSTROBE_PROFILE_PROFILE_H
#define KSTROBE_PROFILE_PROFILE_H

#include "base/intern.h"
#include "kstrobe/kstrobe.h"
#include "profile/buckets.h"
#include "profile/event.h"
#include "profile/origin.h"
#include "profile/sample.h"

/* String 0 is the empty one, and stack 0 has no frames. */
#define KSTROBE_NO_STRING	0
#define KSTROBE_EMPTY_STACK	0

enum kstrobe_code_kind {
	KSTROBE_CODE_NATIVE,
	KSTROBE_CODE_INLINED,
	KSTROBE_CODE_KERNEL,
	KSTROBE_CODE_JIT,	/* a Java method, or what a JIT has named */
};

/* What follows a name in folded stacks. */
const char *kstrobe_code_suffix(unsigned int kind);

#define KSTROBE_UNKNOWN_NAME	"[unknown]"
/* The file of every Java method, of the JVM's generated stubs, and of the kernel's own functions */
#define KSTROBE_JAVA_CODE	"[java]"
#define KSTROBE_JVM_STUBS	"[jvm]"
#define KSTROBE_KERNEL_CODE	"[kernel]"

/* The strings are the user's bytes, as they were. */
struct kstrobe_named_frame {
	uint32_t name, file, source;
	uint32_t line;
	uint32_t kind;
	uint32_t build;		/* the file's: see kstrobe_image_identify() */
	uint64_t address;	/* as the file was linked; 0 if there is no file */
	uint64_t offset;	/* in the function */
};

/* A thread, for as long as its name and its cgroup stay the same. */
struct kstrobe_task {
	uint32_t pid, tid;
	uint32_t name, process, cgroup;
};

struct kstrobe_profile {
	uint32_t title;
	DECLARE_ARRAY(struct kstrobe_event, events);
	struct kstrobe_strings strings;
	struct kstrobe_strings frames;
	struct kstrobe_pairs stacks;		/* the callers' stack, and the leaf's frame */
	struct kstrobe_buckets buckets;
	struct kstrobe_numbers renamed;		/* frames, in turn */

	/* Folded stacks have none of these. */
	struct kstrobe_origin origin;
	uint64_t start, end;			/* on the origin's monotonic clock */
	struct kstrobe_losses losses;
	bool incomplete;			/* a capture was cut short, or damaged */
	enum kstrobe_group group;
	struct kstrobe_strings tasks;
	struct kstrobe_sample_list samples;		/* only if they are asked for */
	bool is_filtered;			/* some sample was left out, and no loss was */
	size_t nr_files, nr_copies;		/* files that copies were looked for, and found for */
};

struct kstrobe_profile *kstrobe_profile_create(void);

/* These return a number, or -ENOMEM. */

static inline int kstrobe_profile_string(struct kstrobe_profile *profile, const char *text)
{
	return text ? kstrobe_strings_add(&profile->strings, text) : KSTROBE_NO_STRING;
}

int kstrobe_profile_frame(struct kstrobe_profile *profile, enum kstrobe_code_kind kind,
			  const char *name, const char *file, const char *source, uint32_t line);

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

static inline int kstrobe_profile_push(struct kstrobe_profile *profile, uint32_t stack,
				       uint32_t frame)
{
	int known = kstrobe_pairs_find_child(&profile->stacks, stack, frame);

	return known >= 0 ? known : kstrobe_pairs_add_child(&profile->stacks, stack, frame);
}

/* For a stack that will not be asked for again. That is quicker. */
static inline int kstrobe_profile_push_new(struct kstrobe_profile *profile, uint32_t stack,
					   uint32_t frame)
{
	return kstrobe_pairs_append(&profile->stacks, stack, frame);
}

int kstrobe_profile_add_event(struct kstrobe_profile *profile, const char *name,
			      enum kstrobe_measure measure);

/* Makes a frame of another profile's one of ours. */
int kstrobe_profile_copy_frame(struct kstrobe_profile *profile, const struct kstrobe_profile *from,
			       uint32_t frame);

/* These return 0 or -ENOMEM. */

/* For code whose name came late. Every stack that has the frame then shows the new name. */
int kstrobe_profile_rename(struct kstrobe_profile *profile, uint32_t frame,
			   enum kstrobe_code_kind kind, uint32_t name, uint32_t file);
/* Adds a sample to its event's latencies, and to @buckets. */
int kstrobe_profile_count(struct kstrobe_profile *profile, struct kstrobe_buckets *buckets,
			  const struct kstrobe_profile_sample *sample, const uint64_t *values);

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

/* Stores a stack's frames, leaf first. Returns 0 or -ENOMEM. */
int kstrobe_profile_unroll(const struct kstrobe_profile *profile, uint32_t stack,
			   struct kstrobe_numbers *frames);

/* Whether it has every sample by itself. */
bool kstrobe_profile_has_each_sample(const struct kstrobe_profile *profile);
uint64_t kstrobe_profile_samples(const struct kstrobe_profile *profile);
/* The samples of each event, and of event 0 even if there is none. The caller frees them. */
uint64_t *kstrobe_profile_count_by_event(const struct kstrobe_profile *profile);

/* What "[cut: REASON]" says, or NULL for a stack that is not cut. */
const char *kstrobe_cut_reason(unsigned int end);

#endif
