/* SPDX-License-Identifier: GPL-2.0-only */
/* An output format. Each reads only a profile. */
#ifndef KSTROBE_OUTPUT_FORMAT_H
#define KSTROBE_OUTPUT_FORMAT_H

#include "output/view.h"

/* The format can show a difference from a baseline. */
#define KSTROBE_FORMAT_COMPARES	(1U << 0)
/* It can show stacks from their leaves, or from a function. */
#define KSTROBE_FORMAT_INVERTS	(1U << 1)
/* It shows when the samples were taken. */
#define KSTROBE_FORMAT_TIME	(1U << 2)
/* It has nothing to show without each sample. */
#define KSTROBE_FORMAT_SAMPLES	(1U << 3)
/* Its readers add up all that it holds, so that must be in one unit. */
#define KSTROBE_FORMAT_ONE_UNIT	(1U << 4)
/* It shows each sample that has named fields, if the profile has kept those. */
#define KSTROBE_FORMAT_FIELDS	(1U << 5)
/* It carries the user's labels. */
#define KSTROBE_FORMAT_LABELS	(1U << 6)
/* It is not text. */
#define KSTROBE_FORMAT_BINARY	(1U << 7)

/* These parts of a text report need each sample. */
#define KSTROBE_WRITE_WITH_TIME (KSTROBE_WRITE_BUSIEST | KSTROBE_WRITE_PROCESSES | KSTROBE_WRITE_SLOWEST)

struct kstrobe_format {
	const char *name;
	const char *extensions[2];
	/* This is NULL if the build lacks the format. Its caller checks the stream for errors. */
	int (*write)(const struct kstrobe_view *view, FILE *to);
	/* If this is set, it refuses the events that the format cannot hold, even before they have samples. */
	int (*check)(const struct kstrobe_view *view);
	unsigned int traits;
};

extern const struct kstrobe_format kstrobe_capture_format, kstrobe_folded_format,
	kstrobe_svg_format, kstrobe_html_format, kstrobe_text_report, kstrobe_script_format;

/* These belong to the formats that a build may lack. */
int kstrobe_pprof_write(const struct kstrobe_view *view, FILE *to);
int kstrobe_otlp_write(const struct kstrobe_view *view, FILE *to);
int kstrobe_firefox_write(const struct kstrobe_view *view, FILE *to);
int kstrobe_codeguru_write(const struct kstrobe_view *view, FILE *to);
int kstrobe_codeguru_check(const struct kstrobe_view *view);

/* Whether there is such a format, and it has any of @traits. */
bool kstrobe_format_has(const char *format, unsigned int traits);
/* Returns the extension that a format's files usually have. */
const char *kstrobe_format_extension(const char *format);
/* Returns the end of @path that is a format's extension, or NULL. */
const char *kstrobe_format_extension_of(const char *path);

/* Whether a profile for the format should keep the samples that have named fields. */
bool kstrobe_format_shows_fields(const char *format);

/* Checks that a format can hold a profile's events, even before they have samples. */
int kstrobe_format_check_events(const char *format, const struct kstrobe_profile *profile,
				const struct kstrobe_write_opts *opts);

/* Checks that a format can show what @opts asks of a profile. */
int kstrobe_format_check_profile(const char *format, const struct kstrobe_profile *profile,
				 const struct kstrobe_write_opts *opts);

/* Runs @write in the C locale, and then flushes the stream and checks it. */
int kstrobe_write_in_c_locale(int (*write)(const struct kstrobe_view *view, FILE *to),
			      const struct kstrobe_view *view, FILE *to);

#endif
