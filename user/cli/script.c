// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe script: prints each sample of a capture. */
#include "cli/reading.h"

static const struct reader reader = {
	.usage =
	"usage: kstrobe script [OPTION]... [CAPTURE]...\n"
	"\n"
	"Prints each sample of the captures (" DEFAULT_CAPTURE "), in the order of time and in\n"
	"the layout of 'perf script -F +pid'. A probe has its arguments or return value.\n",

	.examples =
	"  kstrobe script | less\n"
	"  kstrobe script app.kstrobe -e 'kretprobe:*' --time 10s-\n",

	.format = "script",
	.show = reading_convert,
};

static int run(int argc, char **argv)
{
	return reading_run(&reader, argc, argv);
}

const struct subcommand script_subcommand = {
	.name = "script",
	.summary = "print each sample, as perf does",
	.run = run,
};
