/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of "kstrobe record". */
#ifndef KSTROBE_CLI_RECORD_OPTIONS_H
#define KSTROBE_CLI_RECORD_OPTIONS_H

#include "cli/outputs.h"
#include "cli/parse.h"

struct record_cgroup {
	const char *name;
	bool is_unit;
};

struct record_options {
	struct kstrobe_recorder_opts recorder;
	struct kstrobe_event_opts event;
	struct outputs outputs;
	DECLARE_ARRAY(const char *, events);
	DECLARE_ARRAY(struct record_cgroup, cgroups);
	struct id_list processes, threads;
	bool all;
	bool off_cpu;
	cpu_set_t *cpus;
	uint64_t duration;	/* in nanoseconds; 0 for no limit */
	char **command;		/* NULL if there is none */
	char title[256];
};

/* Returns OPTIONS_OK, or an exit status once it has printed what there is to say. */
int record_options_init(struct record_options *options, int argc, char **argv);
void record_options_deinit(struct record_options *options);

/* Whether anything but the command is to be sampled. */
bool record_has_target(const struct record_options *options);

#endif
