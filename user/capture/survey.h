/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells from the headers of its chunks whether a capture is worth keeping. */
#ifndef KSTROBE_CAPTURE_SURVEY_H
#define KSTROBE_CAPTURE_SURVEY_H

#include "base/util.h"

struct kstrobe_survey {
	/* This is false only for a missing or empty file, and for a capture with no samples. */
	bool has_contents;
	/* The file is a capture that has its end. */
	bool is_whole;
	/* More follows that end, as when captures have been joined. */
	bool goes_on;
};

struct kstrobe_survey kstrobe_capture_survey(const char *path);

#endif
