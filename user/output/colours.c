// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the colours of flame graphs. */
#include "output/colours.h"

/* A share that has changed by less, in percent of the whole, stays grey. */
#define LEAST_CHANGE 0.05

const struct kstrobe_label kstrobe_legend[KSTROBE_LEGEND_SIZE] = {
	{ .text = "user", .file = "", .kind = KSTROBE_CODE_NATIVE },
	{ .text = "JIT", .file = "", .kind = KSTROBE_CODE_JIT, .language = KSTROBE_LANGUAGE_JIT },
	{ .text = "inlined", .file = "", .kind = KSTROBE_CODE_INLINED },
	{ .text = "kernel", .file = "", .kind = KSTROBE_CODE_KERNEL },
	{ .text = "cut", .file = "", .kind = KSTROBE_LABEL_CUT },
};

/* Returns a number below @range that is always the same for one text. */
static unsigned int spread(const char *text, unsigned int range)
{
	uint64_t hash = 0;

	while (*text)
		hash = kstrobe_hash(hash, (unsigned char)*text++);
	return hash % range;
}

/* Native code takes its hue from its file, so that a library stands out as one band. */
static unsigned int hue_of(const struct kstrobe_label *label)
{
	if (kstrobe_languages[label->language].kind == KSTROBE_CODE_JIT)
		return 105 + spread(label->text, 30);
	return 10 + spread(kstrobe_basename(label->file), 40);
}

static const char *hsl(char text[KSTROBE_COLOUR_SIZE], unsigned int hue, unsigned int saturation,
		       double lightness)
{
	snprintf(text, KSTROBE_COLOUR_SIZE, "hsl(%u,%u%%,%.0f%%)", hue, saturation, lightness);
	return text;
}

const char *kstrobe_label_colour(const struct kstrobe_label *label, char text[KSTROBE_COLOUR_SIZE])
{
	unsigned int shade = spread(label->text, 9), half_shade = shade / 2;

	switch (label->kind) {
	case KSTROBE_CODE_NATIVE:
		return hsl(text, hue_of(label), 88, 64 + shade);
	case KSTROBE_CODE_JIT:
		return hsl(text, hue_of(label), 52, 60 + shade);
	case KSTROBE_CODE_INLINED:
		return hsl(text, hue_of(label), 75, 82 + half_shade);
	case KSTROBE_CODE_KERNEL:
		return hsl(text, 205, 62, 68 + shade);
	case KSTROBE_LABEL_STATE:
		return !strcmp(label->text, kstrobe_sleep_event.state) ? "#b7dfc2" : "#f3e08a";
	case KSTROBE_LABEL_CUT:
		return "#d5a6e8";
	default:
		return "#d4d8dd";
	}
}

const char *kstrobe_change_colour(double change, char text[KSTROBE_COLOUR_SIZE])
{
	double size = MAX(change, -change);

	if (size < LEAST_CHANGE)
		return "#e6e8eb";
	return hsl(text, change > 0 ? 4 : 214, 85, 93 - 33 * size / (size + KSTROBE_HALF_CHANGE));
}
