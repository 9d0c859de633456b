/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a profile is written to. */
#ifndef KSTROBE_CLI_OUTPUTS_H
#define KSTROBE_CLI_OUTPUTS_H

#include "base/array.h"
#include "cli/options.h"

#define DEFAULT_CAPTURE "kstrobe.data"

struct output {
	const char *path;
	const char *format;
};

/* A zeroed one has none. */
struct outputs {
	struct output *at;
	size_t nr, room;
	const char *format;	/* what --format gave, or NULL */
	struct kstrobe_write_opts opts;
};

struct option_group outputs_group(struct outputs *outputs);

static inline bool output_is_capture(const struct output *output)
{
	return !strcmp(output->format, "capture");
}

/* These print their own errors, and return 0 or an exit status. */

/* With no file, it adds the default. Standard output gets @usual, unless --format is given. */
int outputs_choose_formats(struct outputs *outputs, const char *usual);
int outputs_check(const struct outputs *outputs);
int outputs_write(const struct outputs *outputs, const struct kstrobe_profile *profile);
int outputs_write_one(const struct outputs *outputs, const struct kstrobe_profile *profile,
		      const struct output *output);
/* A recording may be hard to repeat, so this saves it in any place that will have it. */
void outputs_rescue(const struct outputs *outputs, const struct kstrobe_profile *profile);

#endif
