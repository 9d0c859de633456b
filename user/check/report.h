/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints findings as a table, as TAP or as JSON. */
#ifndef KSTROBE_CHECK_REPORT_H
#define KSTROBE_CHECK_REPORT_H

#include "check/finding.h"

/* Returns 0 or -ENOMEM. The caller checks the stream. */
typedef int (*report_fn)(const struct findings *findings, FILE *to);

/* Returns the writer of a format, or NULL if this build has no such format. */
report_fn report_named(const char *format);

#endif
