/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a command line by groups of options, which several subcommands may share. */
#ifndef KSTROBE_CLI_OPTIONS_H
#define KSTROBE_CLI_OPTIONS_H

#include <getopt.h>

#include "cli/cli.h"

/* An option with no letter has a value from here on. Each group has its own. */
#define FIRST_LONG_OPTION 256

#define WANT_MEMORY	"more memory"
#define WANT_TIME	"a time, such as 10, 500ms or 1m30s"
#define WANT_IDS	"ids, such as 1234,5678"
#define WANT_CPUS	"a list, such as 0-3,6"
#define WANT_NUMBER	"a whole number above zero"

struct option_group {
	const struct option *options;	/* The last one has no name. */
	/* Returns NULL, or what the option should have been given. */
	const char *(*take)(void *context, int option, char *text);
	void *context;
	const char *help;
};

struct syntax {
	const char *usage, *examples;
	const struct option_group *groups;	/* The last one has no options. */
	bool stops_at_word;			/* what follows is a command with its own options */
};

/* Returns OPTIONS_OK with optind at the first word, or an exit status. */
int options_parse(const struct syntax *syntax, int argc, char **argv);

#endif
