/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a file so that the one that it replaces stays until the new one is whole. */
#ifndef KSTROBE_SINK_OUTFILE_H
#define KSTROBE_SINK_OUTFILE_H

#include <stdio.h>

#include "sink/destination.h"

#define KSTROBE_OLD_SUFFIX	".old"
#define KSTROBE_PART_SUFFIX	".part"
#define KSTROBE_FAILED_SUFFIX	".failed"

/* The file holds no profile, so it gets an ordinary mode. Any other file gets mode 0600. */
#define KSTROBE_OUTFILE_PUBLIC	(1U << 0)
/* The file that it replaces is kept under KSTROBE_OLD_SUFFIX, and no other kstrobe may take its name. */
#define KSTROBE_OUTFILE_CAPTURE	(1U << 1)
/*
 * The capture is written as it is recorded, and its samples are never removed. It has its name
 * from the start if that is free, and otherwise ends in KSTROBE_PART_SUFFIX until it is whole.
 */
#define KSTROBE_OUTFILE_GROWING	(1U << 2)
/* The growing capture ends in KSTROBE_PART_SUFFIX even if its name is free. */
#define KSTROBE_OUTFILE_PART	(1U << 3)
/* Signals are blocked, so a pipe or a device is written through a relay. */
#define KSTROBE_OUTFILE_RELAYED	(1U << 4)

struct kstrobe_outfile {
	FILE *stream;
	unsigned int flags;
	struct kstrobe_destination destination;
	/* A regular file is written under this name. It is empty once the file has left it. */
	char draft[PATH_MAX + 32];
	int lock;		/* This holds the capture that is to be replaced, or is -1. */
};

/* These return 0 or a negative errno, and set the library's last error. "-" is standard output. */

/* Finds out whether kstrobe_outfile_open() is likely to work. It leaves nothing behind. */
int kstrobe_outfile_check(const char *path, unsigned int flags);
int kstrobe_outfile_open(struct kstrobe_outfile *file, const char *path, unsigned int flags);
/* Call this straight after a write, which may have left its cause in errno. */
int kstrobe_outfile_flush(struct kstrobe_outfile *file);
/* Closes the file, and gives it its name if all of it could be written. */
int kstrobe_outfile_commit(struct kstrobe_outfile *file);
/* Makes the file's name end in KSTROBE_FAILED_SUFFIX, so that committing it leaves the old one alone. */
int kstrobe_outfile_set_aside(struct kstrobe_outfile *file);

/* Closes the file, and leaves the old one as it was. */
void kstrobe_outfile_discard(struct kstrobe_outfile *file);
/* Whether it would replace a file that has contents. A capture with no samples has none. */
bool kstrobe_outfile_would_displace(const struct kstrobe_outfile *file);
/* Whether writing @path would destroy the file that @victim describes. */
bool kstrobe_outfile_would_destroy(const char *path, unsigned int flags, const struct stat *victim);
/* Whether a recorder is still writing the capture at @path. */
bool kstrobe_outfile_is_in_use(const char *path);

#endif
