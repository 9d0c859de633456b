/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes a recorder's capture to files as it comes, and to memory for the outputs that need it. */
#ifndef KSTROBE_CLI_SPOOL_H
#define KSTROBE_CLI_SPOOL_H

#include "capture/window.h"
#include "cli/outputs.h"

struct spool_file {
	char *path;
	char *partial;		/* its name until it is finished, or NULL */
	int fd;
	int error;
};

/* A zeroed one drops all that it gets. */
struct spool {
	DECLARE_ARRAY(struct spool_file, files);
	bool keeps_copy;
	struct kstrobe_window copy;
};

/*
 * Opens a file for each of the captures among @outputs; with @stamp, the next of its series.
 * These print their own errors, and return 0 or an exit status.
 */
int spool_open(struct spool *spool, const struct outputs *outputs, const char *stamp);
/* Says what it wrote. Sets @has_saved if any file is whole. */
int spool_close(struct spool *spool, bool *has_saved);
void spool_deinit(struct spool *spool);

/* A kstrobe_output_fn, whose context is a spool. */
int spool_take(const void *data, size_t size, void *spool);
/* The first error of any of its files, if every one has failed. */
int spool_error(const struct spool *spool);

#endif
