/* SPDX-License-Identifier: GPL-2.0-only */
/* A stream that compresses all that is written to it with gzip. */
#ifndef KSTROBE_OUTPUT_GZIP_H
#define KSTROBE_OUTPUT_GZIP_H

#include <stdio.h>

/*
 * Returns NULL without memory. Closing the stream ends the compressed data, and leaves @to open. Errors of
 * writing are left to @to.
 */
FILE *kstrobe_gzip_open(FILE *to);

#endif
