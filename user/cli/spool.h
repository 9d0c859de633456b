/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes a recorder's capture to files as it comes, and to memory for the outputs that need it. */
#ifndef KSTROBE_CLI_SPOOL_H
#define KSTROBE_CLI_SPOOL_H

#include "capture/window.h"
#include "cli/outfile.h"
#include "cli/outputs.h"

struct spool_file {
	const struct output *output;
	char *path;		/* In a series, this has the file's time in it. */
	struct outfile out;
	int error;		/* Nothing is written after the first one. */
};

/* A zeroed one drops all that it gets. */
struct spool {
	DECLARE_ARRAY(struct spool_file, files);
	bool keeps_copy;
	struct kstrobe_window copy;
};

/*
 * Opens a file for each of the captures among @outputs; with @stamp, the next of its series.
 * It prints its own errors, and returns 0 or an exit status.
 */
int spool_open(struct spool *spool, const struct outputs *outputs, const char *stamp);
/* Finishes the file of @output, and says what became of it. Returns 0 or a negative errno. */
int spool_finish(struct spool *spool, const struct outputs *outputs, const struct output *output);
/* Empties the spool for its next use. A file that was not finished stays only if it has samples. */
void spool_reset(struct spool *spool);
void spool_deinit(struct spool *spool);

/* A kstrobe_output_fn, whose context is a spool. */
int spool_take(const void *data, size_t size, void *spool);
/* The first error of any of its files, if every one has failed. */
int spool_error(const struct spool *spool);

#endif
