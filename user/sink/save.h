/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a profile to a file, and says in a notice what became of it. */
#ifndef KSTROBE_SINK_SAVE_H
#define KSTROBE_SINK_SAVE_H

#include "sink/outfile.h"

struct kstrobe_save_opts {
	const struct kstrobe_write_opts *write;
	bool is_recording;	/* The profile comes from a recorder, and not from files. */
	bool sets_aside;	/* This is as for KSTROBE_SINK_SET_ASIDE. */
};

static inline bool kstrobe_output_is_capture(const struct kstrobe_output *output)
{
	return !strcmp(output->format, "capture");
}

/* Returns the flags with which an output is opened. */
unsigned int kstrobe_output_flags(const struct kstrobe_output *output, bool is_recording);

/* These return 0 or a negative errno. */

int kstrobe_save_profile(const struct kstrobe_save_opts *opts, const struct kstrobe_profile *profile,
			 const struct kstrobe_output *output);
/*
 * Commits @file as kstrobe_outfile_commit() does, and says that @name was written, but gives no notice of an
 * error. If the file @is_empty and would displace one that is not, it is discarded instead.
 */
int kstrobe_save_commit(const struct kstrobe_save_opts *opts, struct kstrobe_outfile *file, const char *name,
			bool is_empty);

/* A recording may be hard to repeat, so this saves it in any place that will have it. */
void kstrobe_save_anywhere(const struct kstrobe_save_opts *opts, const struct kstrobe_profile *profile);

#endif
