/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a file so that the one that it replaces stays until the new one is whole. */
#ifndef KSTROBE_CLI_OUTFILE_H
#define KSTROBE_CLI_OUTFILE_H

#include <stdio.h>

#include "cli/destination.h"

#define OLD_SUFFIX	".old"
#define PART_SUFFIX	".part"
#define FAILED_SUFFIX	".failed"

/* The file holds no profile, so it gets an ordinary mode. Any other file gets mode 0600. */
#define OUTFILE_PUBLIC	(1U << 0)
/* The file that it replaces is kept under OLD_SUFFIX, and no other kstrobe may take its name. */
#define OUTFILE_CAPTURE	(1U << 1)
/*
 * The capture is written as it is recorded, and its samples are never removed. It has its name
 * from the start if that is free, and otherwise ends in PART_SUFFIX until it is whole.
 */
#define OUTFILE_GROWING	(1U << 2)
/* The growing capture ends in PART_SUFFIX even if its name is free. */
#define OUTFILE_PART	(1U << 3)
/* Signals are blocked, so a pipe or a device is written through a relay. */
#define OUTFILE_RELAYED	(1U << 4)

struct outfile {
	FILE *stream;
	unsigned int flags;
	struct destination destination;
	/* A regular file is written under this name. It is empty once the file has left it. */
	char draft[PATH_MAX + 32];
	int lock;		/* This holds the capture that is to be replaced, or is -1. */
};

/* These return 0 or a negative errno, and set the library's last error. "-" is standard output. */

/* Finds out whether outfile_open() is likely to work. It leaves nothing behind. */
int outfile_check(const char *path, unsigned int flags);
int outfile_open(struct outfile *file, const char *path, unsigned int flags);
/* Call this straight after a write, which may have left its cause in errno. */
int outfile_flush(struct outfile *file);
/* Closes the file, and gives it its name if all of it could be written. */
int outfile_commit(struct outfile *file);
/* Makes the file's name end in FAILED_SUFFIX, so that committing it leaves the old one alone. */
int outfile_set_aside(struct outfile *file);

/* Closes the file, and leaves the old one as it was. */
void outfile_discard(struct outfile *file);
/* Whether it would replace a file that has contents. A capture with no samples has none. */
bool outfile_would_displace(const struct outfile *file);
/* Whether writing @path would destroy the file that @victim describes. */
bool outfile_would_destroy(const char *path, unsigned int flags, const struct stat *victim);
/* Whether a recorder is still writing the capture at @path. */
bool outfile_is_in_use(const char *path);

#endif
