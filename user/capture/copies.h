/* SPDX-License-Identifier: GPL-2.0-only */
/* Names recorded frames anew, from unstripped copies of their files. */
#ifndef KSTROBE_CAPTURE_COPIES_H
#define KSTROBE_CAPTURE_COPIES_H

#include "profile/symbolize.h"

/* Set the first three fields, and zero the rest. */
struct kstrobe_copies {
	struct kstrobe_profile *profile;
	const char *symfs;			/* may be NULL */
	const char *const *debug_dirs;		/* likewise */
	struct kstrobe_pairs files;		/* a path and a build */
	DECLARE_ARRAY(struct kstrobe_object *, objects);	/* beside them; NULL if none */
	struct kstrobe_tally strings;		/* for their naming */
};

/* Whether the places to look in are directories. */
int kstrobe_copies_check(const struct kstrobe_copies *copies);
/* Tells the profile how many files were looked for, and how many were found. */
void kstrobe_copies_count(const struct kstrobe_copies *copies);
void kstrobe_copies_deinit(struct kstrobe_copies *copies);

/*
 * Stores the profile's frames that stand for @frame, outermost first. Returns how many, or an
 * error. An inlined frame gets none if the frame that holds it brings its own.
 */
int kstrobe_copies_name(struct kstrobe_copies *copies, const struct kstrobe_named_frame *frame,
			uint32_t frames[KSTROBE_MAX_SCOPES]);

#endif
