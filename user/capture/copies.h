/* SPDX-License-Identifier: GPL-2.0-only */
/* Names recorded frames anew, from unstripped copies of their files. */
#ifndef KSTROBE_CAPTURE_COPIES_H
#define KSTROBE_CAPTURE_COPIES_H

#include "profile/symbolize.h"

struct kstrobe_copies {
	struct kstrobe_profile *profile;
	const char *symfs;			/* a copy of the recorded root, or NULL */
	const char *const *debug_dirs;		/* a list that ends in NULL, or NULL */
	bool asks_debuginfod;
	struct kstrobe_pairs files;		/* numbers each pair of a path and a build */
	DECLARE_ARRAY(struct kstrobe_object *, objects);	/* each file's copy, or NULL */
	struct kstrobe_tally strings;		/* the cache of struct kstrobe_naming */
};

/* Fails unless @symfs and @debug_dirs are directories. The deinit may follow even a failure. */
int kstrobe_copies_init(struct kstrobe_copies *copies, struct kstrobe_profile *profile,
			const char *symfs, const char *const *debug_dirs);
void kstrobe_copies_deinit(struct kstrobe_copies *copies);

/* Lets the servers in $DEBUGINFOD_URLS be asked too. This is only for files, and never for a recording. */
void kstrobe_copies_allow_debuginfod(struct kstrobe_copies *copies);

/* Tells the profile how many files were looked for, and how many were found. */
void kstrobe_copies_count(const struct kstrobe_copies *copies);

/*
 * Stores the profile's frames that stand for @frame, outermost first. Returns how many, or an
 * error. An inlined frame gets none if the frame that holds it brings its own.
 */
int kstrobe_copies_name(struct kstrobe_copies *copies, const struct kstrobe_named_frame *frame,
			uint32_t frames[KSTROBE_MAX_SCOPES]);

#endif
