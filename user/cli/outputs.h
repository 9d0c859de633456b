/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a profile is written to. */
#ifndef KSTROBE_CLI_OUTPUTS_H
#define KSTROBE_CLI_OUTPUTS_H

#include "base/array.h"
#include "cli/options.h"
#include "cli/outfile.h"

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
	bool are_of_recording;	/* The profile comes from a recorder, and not from files. */
	bool command_did_not_run;	/* The recording may show only a shell that looked for it. */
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
/* Refuses outputs that would destroy the file @input. "-" is standard input. */
int outputs_check_input(const struct outputs *outputs, const char *input);
int outputs_write(const struct outputs *outputs, const struct kstrobe_profile *profile);

/* This prints its own errors too, but returns 0 or a negative errno. */
int outputs_write_one(const struct outputs *outputs, const struct kstrobe_profile *profile,
		      const struct output *output);
/*
 * Commits @file as outfile_commit() does, and says that @name was written. If it @is_empty and
 * would displace a file that is not, it is discarded instead. If the command did not run, it is
 * set aside.
 */
int outputs_commit(const struct outputs *outputs, struct outfile *file, const char *name,
		   bool is_empty);
/* A recording may be hard to repeat, so this saves it in any place that will have it. */
void outputs_rescue(const struct outputs *outputs, const struct kstrobe_profile *profile);

#endif
