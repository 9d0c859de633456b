/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Goes through the outermost fields of a pprof file, one at a time. They refer to each other in any order, so the
 * file is first copied to a spill, where it can be read several times.
 */
#ifndef KSTROBE_CAPTURE_PPROF_FIELDS_H
#define KSTROBE_CAPTURE_PPROF_FIELDS_H

#include "base/bytes.h"
#include "capture/importer.h"

enum kstrobe_pprof_field_number {
	KSTROBE_PPROF_SAMPLE_TYPE = 1,
	KSTROBE_PPROF_SAMPLE = 2,
	KSTROBE_PPROF_MAPPING = 3,
	KSTROBE_PPROF_LOCATION = 4,
	KSTROBE_PPROF_FUNCTION = 5,
	KSTROBE_PPROF_STRING = 6,
	KSTROBE_PPROF_PERIOD_TYPE = 11,
	KSTROBE_PPROF_PERIOD = 12,
};

/* A field has either a value or bytes. The other is then zero or empty. */
struct kstrobe_pprof_field {
	uint64_t number, value;
	const uint8_t *bytes;
	size_t size;
};

typedef int (*kstrobe_pprof_field_fn)(void *context, const struct kstrobe_pprof_field *field);

/* These return 0 or a negative errno. */

/* Copies all of @from to @spill, and undoes any compression. */
int kstrobe_pprof_fields_load(struct kstrobe_spill *spill, struct kstrobe_importer *importer, FILE *from);
/* Calls @take for each field, until it returns an error. */
int kstrobe_pprof_fields_each(const struct kstrobe_spill *spill, kstrobe_pprof_field_fn take, void *context);

static inline int kstrobe_pprof_refuse(const char *fault)
{
	return kstrobe_fail(-EBADMSG, "it is not a valid pprof profile: %s", fault);
}

#endif
