/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say what to record. */
#ifndef KSTROBE_CLI_RECORD_OPTIONS_H
#define KSTROBE_CLI_RECORD_OPTIONS_H

#include "cli/targets.h"

struct record_event {
	const char *name;
	char *filter;		/* NULL if it has none */
};

/* A zeroed one has the defaults. */
struct record_options {
	struct kstrobe_recorder_opts recorder;
	struct kstrobe_event_opts event;
	DECLARE_ARRAY(struct record_event, events);
	size_t first_of_last, end_of_last;	/* the events that the last -e gave */
	struct targets targets;
	bool off_cpu;
	cpu_set_t *cpus;
	const char *table_cache;	/* NULL for the usual one */
	uint64_t duration;	/* in nanoseconds; 0 for no limit */
	char **command;		/* NULL if there is none */
	unsigned int child_flags;
	uint32_t priority;	/* under SCHED_FIFO; 0 for none */
	char title[256];
};

struct option_group record_options_group(struct record_options *options);
struct option_group limits_group(struct record_options *options);

/* Once the command is set too. Returns 0, or an exit status once it has said why. */
int record_options_finish(struct record_options *options);
void record_options_deinit(struct record_options *options);

/* Whether anything but the command is to be sampled. */
bool record_has_target(const struct record_options *options);

#endif
