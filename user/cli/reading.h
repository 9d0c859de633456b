/* SPDX-License-Identifier: GPL-2.0-only */
/* What the subcommands that turn files into outputs have in common. */
#ifndef KSTROBE_CLI_READING_H
#define KSTROBE_CLI_READING_H

#include "cli/filters.h"
#include "cli/outputs.h"

struct reading {
	struct filters filters;
	struct outputs outputs;
	const char *const *paths;
	size_t nr_paths;
	struct kstrobe_profile *profiles[2];
};

struct reader {
	const char *usage, *examples;
	const char *format;		/* The format of standard output when there is no -o. */
	bool compares;			/* It shows the difference between two profiles. */
	bool shapes_frames;		/* It takes --by-library and the like. */
	/* The subcommand's own options, if it has any. Their context is the struct outputs. */
	struct option_group group;
	/* Returns the exit status. */
	int (*show)(struct reading *reading);
};

int reading_run(const struct reader *reader, int argc, char **argv);
/* With no file, this loads the default capture. Returns 0 or an exit status. */
int reading_load(const struct reading *reading, const char *const *paths, size_t nr,
		 struct kstrobe_profile **profile);
bool reading_has_lines(const struct kstrobe_profile *profile);
/* Loads all the files as one, and writes that. */
int reading_convert(struct reading *reading);

#endif
