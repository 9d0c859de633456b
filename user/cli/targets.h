/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say which tasks to record. */
#ifndef KSTROBE_CLI_TARGETS_H
#define KSTROBE_CLI_TARGETS_H

#include "cli/options.h"
#include "cli/parse.h"

struct target_cgroup {
	const char *name;
	bool is_unit;
};

/* A zeroed one has none. */
struct targets {
	struct id_list processes, threads;
	DECLARE_ARRAY(const char *, names);
	DECLARE_ARRAY(struct target_cgroup, cgroups);
	bool all;
	bool with_children;
};

struct option_group targets_group(struct targets *targets);
void targets_deinit(struct targets *targets);

/* Whether particular tasks have been chosen, in place of all or none. */
static inline bool targets_are_named(const struct targets *targets)
{
	return targets->processes.nr || targets->threads.nr || targets->names.nr || targets->cgroups.nr;
}

void targets_describe(const struct targets *targets, FILE *to);
/*
 * Gives the recorder the targets, and appends to @targets->processes those that it finds by name or as children.
 * Returns 0, or an exit status once it has said why.
 */
int targets_add(struct targets *targets, struct kstrobe_recorder *recorder);

#endif
