/* SPDX-License-Identifier: GPL-2.0-only */
/* The files that a profile is written to. */
#ifndef KSTROBE_CLI_OUTPUTS_H
#define KSTROBE_CLI_OUTPUTS_H

#include "base/array.h"
#include "cli/options.h"
#include "output/tags.h"
#include "sink/save.h"

#define DEFAULT_CAPTURE "kstrobe.data"

/* A zeroed one has none. */
struct outputs {
	struct kstrobe_output *at;
	size_t nr, room;
	const char *format;	/* what --format gave, or NULL */
	struct kstrobe_write_opts opts;
	/* These go into the options by which the profile is recorded or loaded. */
	char by[512];
	const char *weight;	/* a field, or NULL */
	uint64_t slow, slowest;
	const char *labels[KSTROBE_MAX_USER_LABELS + 2];	/* This has room for one too many, and for the NULL. */
	bool are_pushed;	/* A server takes the profile, so it needs no file. */
	bool are_of_difference;	/* Only the formats that can compare two profiles will do. */
	bool are_of_recording;	/* The profile comes from a recorder, and not from files. */
};

struct option_group outputs_group(struct outputs *outputs);
/* Takes the value of --sort, as a group's take() does. */
const char *outputs_take_order(struct outputs *outputs, const char *order);

/* These print their own errors, and return 0 or an exit status. */

/* With no file, it adds the default. Standard output gets @usual, unless --format is given. */
int outputs_choose_formats(struct outputs *outputs, const char *usual);
int outputs_check(const struct outputs *outputs);
/* Refuses outputs that would destroy the file @input. "-" is standard input. */
int outputs_check_input(const struct outputs *outputs, const char *input);
int outputs_write(const struct outputs *outputs, const struct kstrobe_profile *profile);

#endif
