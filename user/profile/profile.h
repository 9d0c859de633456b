/* SPDX-License-Identifier: GPL-2.0-only */
/* Named stacks and their counts. Strings, frames and stacks are each stored once. */
#ifndef KSTROBE_PROFILE_PROFILE_H
#define KSTROBE_PROFILE_PROFILE_H

#include "base/intern.h"
#include "kstrobe/kstrobe.h"
#include "profile/buckets.h"
#include "profile/event.h"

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

/* The file of every Java method */
#define KSTROBE_JAVA_CODE "[java]"

/* The strings are the user's bytes, as they were. */
struct kstrobe_named_frame {
	uint32_t name, file, source;
	uint32_t line;
	uint32_t kind;
};

struct kstrobe_profile {
	uint32_t title;
	DECLARE_ARRAY(struct kstrobe_event, events);
	struct kstrobe_strings strings;
	struct kstrobe_strings frames;
	struct kstrobe_pairs stacks;		/* the callers' stack, and the leaf's frame */
	struct kstrobe_buckets buckets;
};

struct kstrobe_profile *kstrobe_profile_create(void);

/* These return a number, or -ENOMEM. */

static inline int kstrobe_profile_string(struct kstrobe_profile *profile, const char *text)
{
	return text ? kstrobe_strings_add(&profile->strings, text) : KSTROBE_NO_STRING;
}

int kstrobe_profile_frame(struct kstrobe_profile *profile, enum kstrobe_code_kind kind,
			  const char *name, const char *file, const char *source, uint32_t line);

static inline int kstrobe_profile_push(struct kstrobe_profile *profile, uint32_t stack,
				       uint32_t frame)
{
	return kstrobe_pairs_intern(&profile->stacks, stack, frame);
}

int kstrobe_profile_add_event(struct kstrobe_profile *profile, const char *name,
			      enum kstrobe_measure measure);

/* Reading */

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

uint64_t kstrobe_profile_samples(const struct kstrobe_profile *profile);

/* What "[cut: REASON]" says, or NULL for a stack that is not cut. */
const char *kstrobe_cut_reason(unsigned int end);

#endif
