/* SPDX-License-Identifier: GPL-2.0-only */
/* The results of an earlier check, against which a failure may be a known one. */
#ifndef KSTROBE_CHECK_BASELINE_H
#define KSTROBE_CHECK_BASELINE_H

#include "base/intern.h"
#include "check/finding.h"

/* A zeroed one is empty. */
struct baseline {
	struct kstrobe_strings names;
	DECLARE_ARRAY(enum outcome, outcomes);	/* beside the names */
};

/* Takes any format that a check prints, or lines of "SITE RESULT". */
int baseline_read(struct baseline *baseline, const char *path);
void baseline_deinit(struct baseline *baseline);

/* Accepts the failures that it has too, and fails a refusal of what it had armed. */
void baseline_apply(struct baseline *baseline, struct findings *findings);

#endif
