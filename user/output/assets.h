/* SPDX-License-Identifier: GPL-2.0-only */
/* The scripts, styles and markup of the SVG file and the HTML page. Both use those of flame/. */
#ifndef KSTROBE_OUTPUT_ASSETS_H
#define KSTROBE_OUTPUT_ASSETS_H

#include <stdio.h>

enum kstrobe_asset {
	KSTROBE_FLAME_SCRIPT,
	KSTROBE_FLAME_STYLE,
	KSTROBE_PAGE_SCRIPT,
	KSTROBE_PAGE_STYLE,
	KSTROBE_PAGE_BODY,
	KSTROBE_SVG_SCRIPT,
	KSTROBE_SVG_STYLE,
	KSTROBE_SVG_BODY,
};

/* Writes the asset and then the text @after. Returns 0 or -ENOMEM. */
int kstrobe_asset_write(enum kstrobe_asset asset, const char *after, FILE *to);

#endif
