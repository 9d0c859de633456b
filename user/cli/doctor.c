// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe doctor: tells whether this machine can record, and how to mend it if not. */
#include <stdlib.h>

#include "cli/options.h"
#include "doctor/doctor.h"

static const char usage[] =
"usage: kstrobe doctor [--module FILE]\n"
"\n"
"Checks privileges, kernel options, lockdown and the module, then records itself by\n"
"each kind of event. The status is 1 if a check failed; an absent feature is no failure.\n"
"\n"
"      --module FILE      check this kstrobe.ko, and not the installed one\n";

static const char *take_module(void *context, int option, char *text)
{
	*(char **)context = text;
	return NULL;
}

static int run_doctor(int argc, char **argv)
{
	static const struct option options[] = {
		{ "module", required_argument, NULL, FIRST_LONG_OPTION },
		{ NULL },
	};
	char *module = NULL;
	const struct option_group groups[] = {
		{ options, take_module, &module,
		  "\n      --module FILE  check this kstrobe.ko, and not the installed one\n" },
		{ NULL },
	};
	int status = options_parse(&(struct syntax) { usage, "  sudo kstrobe doctor\n", groups },
				   argc, argv);
	struct doctor doctor = { 0 };

	if (status != OPTIONS_OK)
		return status;
	if (optind < argc) {
		say("'%s' is not an option; try 'kstrobe doctor --help'", argv[optind]);
		return EXIT_USAGE;
	}
	doctor_check_kernel(&doctor);
	doctor_check_module(&doctor, module);
	doctor_try_sources(&doctor);
	return doctor.nr_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct subcommand doctor_subcommand = {
	.name = "doctor",
	.summary = "check that this machine can record",
	.run = run_doctor,
};
