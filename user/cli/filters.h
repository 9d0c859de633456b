/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose, group and name the samples of files. */
#ifndef KSTROBE_CLI_FILTERS_H
#define KSTROBE_CLI_FILTERS_H

#include "cli/options.h"
#include "cli/parse.h"

struct text_list {
	const char **at;
	size_t nr, room;
};

/* A zeroed set of filters lets every sample pass. */
struct filters {
	struct kstrobe_load_opts opts;
	struct text_list events, comms, cgroups, debug_dirs;
	struct id_list pids, tids;
	cpu_set_t *cpus;
};

/* These options choose events and targets. A live recording has its own in their place. */
struct option_group filters_target_group(struct filters *filters);
/* These options choose samples by their stacks and times, and group them. */
struct option_group filters_stack_group(struct filters *filters);
/* These options say where unstripped copies lie. */
struct option_group filters_naming_group(struct filters *filters);

/* Makes @filters->opts ready for use. Returns 0 or an exit status. */
int filters_finish(struct filters *filters);
bool filters_are_set(const struct filters *filters);
void filters_deinit(struct filters *filters);

#endif
