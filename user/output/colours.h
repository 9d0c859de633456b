/* SPDX-License-Identifier: GPL-2.0-only */
/* The colours of flame graphs, which the SVG file and the HTML page share. */
#ifndef KSTROBE_OUTPUT_COLOURS_H
#define KSTROBE_OUTPUT_COLOURS_H

#include "output/labels.h"

#define KSTROBE_COLOUR_SIZE	32
#define KSTROBE_LEGEND_SIZE	5

/* A share that has changed by this many percent of the whole gets half of the deepest colour. */
#define KSTROBE_HALF_CHANGE	5

/* These labels explain the colours. */
extern const struct kstrobe_label kstrobe_legend[KSTROBE_LEGEND_SIZE];

/* These return a CSS colour, which may lie in @text. */

const char *kstrobe_label_colour(const struct kstrobe_label *label, char text[KSTROBE_COLOUR_SIZE]);
/* @change is in percent of the whole. Red has grown, and blue has shrunk. */
const char *kstrobe_change_colour(double change, char text[KSTROBE_COLOUR_SIZE]);

#endif
