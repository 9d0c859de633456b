/* SPDX-License-Identifier: GPL-2.0-only */
/* The results of an earlier check, against which a failure may be a known one. */
#ifndef KSTROBE_CHECK_BASELINE_H
#define KSTROBE_CHECK_BASELINE_H

#include "base/intern.h"
#include "check/finding.h"

/* A zeroed baseline is empty. */
struct baseline {
	struct kstrobe_strings names;
	DECLARE_ARRAY(enum outcome, outcomes);	/* one for each name */
};

/* Reads a file in any format that a check prints, or with lines of "SITE RESULT". */
int baseline_read(struct baseline *baseline, const char *path);
void baseline_deinit(struct baseline *baseline);

/*
 * Accepts each failure that the baseline has too, and fails each refusal of a site that it armed.
 */
void baseline_apply(struct baseline *baseline, struct findings *findings);

#endif
