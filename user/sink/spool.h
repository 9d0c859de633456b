/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a recorder's capture, as it comes, to each of the outputs that is a capture. */
#ifndef KSTROBE_SINK_SPOOL_H
#define KSTROBE_SINK_SPOOL_H

#include "base/array.h"
#include "sink/save.h"

struct kstrobe_spool_file {
	const struct kstrobe_output *output;
	char *path;		/* In a series, this has the file's time in it. */
	struct kstrobe_outfile out;
	int error;		/* Nothing is written after the first one. */
};

/* A zeroed one has no files. */
struct kstrobe_spool {
	DECLARE_ARRAY(struct kstrobe_spool_file, files);
};

/*
 * Opens a file for @output; with @stamp, that is the next of its series. Returns 0, or a negative errno
 * with a message that names the file.
 */
int kstrobe_spool_add(struct kstrobe_spool *spool, const struct kstrobe_output *output, const char *stamp);
/* Empties the spool for its next use. A file that was not finished stays only if it has samples. */
void kstrobe_spool_reset(struct kstrobe_spool *spool);
void kstrobe_spool_deinit(struct kstrobe_spool *spool);

/* These two give a notice of each error. The first returns one only once every file has failed. */
int kstrobe_spool_write(struct kstrobe_spool *spool, const void *data, size_t size);
int kstrobe_spool_finish(struct kstrobe_spool *spool, const struct kstrobe_save_opts *opts,
			 const struct kstrobe_output *output);

#endif
