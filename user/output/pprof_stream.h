/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writes a pprof profile a piece at a time, through gzip. Messages that follow one another
 * read as one, so no piece has to be kept.
 */
#ifndef KSTROBE_OUTPUT_PPROF_STREAM_H
#define KSTROBE_OUTPUT_PPROF_STREAM_H

#include <stdio.h>
#include <zlib.h>

#include "base/intern.h"
#include "pprof.pb-c.h"

/* The first error is kept, and nothing is written after it. */
struct kstrobe_pprof {
	FILE *to;
	int error;
	z_stream gzip;
	struct kstrobe_buffer packed;
	struct kstrobe_strings strings;
};

void kstrobe_pprof_init(struct kstrobe_pprof *pprof, FILE *to);
/* Returns 0 or the first error. */
int kstrobe_pprof_finish(struct kstrobe_pprof *pprof);

void kstrobe_pprof_put(struct kstrobe_pprof *pprof, const KstrobePprof__Profile *piece);
/* Returns the index of @text, made safe to show. */
int64_t kstrobe_pprof_string(struct kstrobe_pprof *pprof, const char *text);

/* Writes one more item of a repeated field. */
#define kstrobe_pprof_append(pprof, field, item) do {			\
	KstrobePprof__Profile piece = KSTROBE_PPROF__PROFILE__INIT;	\
	__auto_type only = (item);					\
									\
	piece.field = &only;						\
	piece.n_##field = 1;						\
	kstrobe_pprof_put(pprof, &piece);				\
} while (0)

#endif
