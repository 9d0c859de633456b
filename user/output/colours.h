/* SPDX-License-Identifier: GPL-2.0-only */
/* The colours of flame graphs, which the SVG file and the HTML page share. */
#ifndef KSTROBE_OUTPUT_COLOURS_H
#define KSTROBE_OUTPUT_COLOURS_H

#include "output/labels.h"

#define KSTROBE_COLOUR_SIZE	32

/* A legend explains the view's colours. */
size_t kstrobe_legend_size(const struct kstrobe_view *view);
const char *kstrobe_legend_text(const struct kstrobe_view *view, size_t index);

/* These return a CSS colour, which may lie in @text. */

const char *kstrobe_legend_colour(const struct kstrobe_view *view, size_t index,
				  char text[KSTROBE_COLOUR_SIZE]);
const char *kstrobe_label_colour(const struct kstrobe_label *label, char text[KSTROBE_COLOUR_SIZE]);
/* @change is in percent of the whole. Red has grown, and blue has shrunk. flame/figures.js has this too. */
const char *kstrobe_change_colour(double change, char text[KSTROBE_COLOUR_SIZE]);

#endif
