/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a file whole or not at all, so that a failure leaves the old one as it was. */
#ifndef KSTROBE_CLI_OUTFILE_H
#define KSTROBE_CLI_OUTFILE_H

#include <stdio.h>

#include "base/util.h"

#define OLD_SUFFIX ".old"

struct outfile {
	FILE *stream;
	const char *final;
	char *temporary;	/* NULL if it is written in place */
	bool is_capture;
};

/* These return 0 or a negative errno, and print nothing. "-" is standard output. */

/* Whether outfile_open() is likely to work. It leaves nothing behind. */
int outfile_check(const char *path);
/* A capture is for its owner's eyes, and keeps the one that it replaces under OLD_SUFFIX. */
int outfile_open(struct outfile *file, const char *path, bool is_capture);
int outfile_close(struct outfile *file, bool keep);

/* Likewise, but written in place, so that a crash keeps what there is. Returns a descriptor. */
int outfile_open_capture(const char *path);

#endif
