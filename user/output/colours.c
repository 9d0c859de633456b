// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the colours of flame graphs. */
#include "output/colours.h"

/* A share that has changed by less, in percent of the whole, stays grey. */
#define LEAST_CHANGE 0.05
/* A share that has changed by this many percent of the whole gets half of the deepest colour. */
#define HALF_CHANGE 5

static const char *const changes[] = { "shrunk", "same", "grown" };

static const struct kstrobe_label kinds[] = {
	{ .full = "user", .file = "", .kind = KSTROBE_CODE_NATIVE },
	{ .full = "JIT", .file = "", .kind = KSTROBE_CODE_JIT, .language = KSTROBE_LANGUAGE_JIT },
	{ .full = "inlined", .file = "", .kind = KSTROBE_CODE_INLINED },
	{ .full = "kernel", .file = "", .kind = KSTROBE_CODE_KERNEL },
	{ .full = "cut", .file = "", .kind = KSTROBE_LABEL_CUT },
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
		return 105 + spread(label->full, 30);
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
	unsigned int shade = spread(label->full, 9), half_shade = shade / 2;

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
		return !strcmp(label->full, kstrobe_sleep_event.state) ? "#b7dfc2" : "#f3e08a";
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
	return hsl(text, change > 0 ? 4 : 214, 85, 93 - 33 * size / (size + HALF_CHANGE));
}

size_t kstrobe_legend_size(const struct kstrobe_view *view)
{
	return view->baseline ? ARRAY_SIZE(changes) : ARRAY_SIZE(kinds);
}

const char *kstrobe_legend_text(const struct kstrobe_view *view, size_t index)
{
	return view->baseline ? changes[index] : kinds[index].full;
}

const char *kstrobe_legend_colour(const struct kstrobe_view *view, size_t index,
				  char text[KSTROBE_COLOUR_SIZE])
{
	if (view->baseline)
		return kstrobe_change_colour(HALF_CHANGE * ((double)index - 1), text);
	return kstrobe_label_colour(&kinds[index], text);
}
