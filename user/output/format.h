/* SPDX-License-Identifier: GPL-2.0-only */
/* An output format. Each reads only a profile. */
#ifndef KSTROBE_OUTPUT_FORMAT_H
#define KSTROBE_OUTPUT_FORMAT_H

#include "output/view.h"

struct kstrobe_format {
	const char *name;
	const char *extension;
	/* The caller checks the stream for errors. */
	int (*write)(const struct kstrobe_view *view, FILE *to);
	bool compares;		/* it can show a baseline */
};

extern const struct kstrobe_format kstrobe_folded_format, kstrobe_svg_format, kstrobe_text_report;

#endif
