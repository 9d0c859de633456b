/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a profile is written to. */
#ifndef KSTROBE_CLI_OUTPUTS_H
#define KSTROBE_CLI_OUTPUTS_H

#include "base/array.h"
#include "cli/cli.h"

#define FORMAT_NAMES "svg, folded or text"

struct output {
	const char *path;
	const char *format;
};

struct outputs {
	struct output *at;
	size_t nr, room;
	const char *format;	/* what --format gave, or NULL */
	struct kstrobe_write_opts opts;
	bool is_only_copy;	/* if none can be written, the profile is saved elsewhere */
};

/* For --format. Returns false if there is none of that name. */
bool outputs_take_format(struct outputs *outputs, const char *name);

/* These print their own errors, and return 0 or an exit status. */

/* With no file, it adds the default. */
int outputs_choose_formats(struct outputs *outputs);
int outputs_check(const struct outputs *outputs);
int outputs_write(const struct outputs *outputs, const struct kstrobe_profile *profile);

#endif
