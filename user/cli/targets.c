// SPDX-License-Identifier: GPL-2.0-only
/* The options that say which tasks to record. */
#include <errno.h>
#include <unistd.h>

#include "cli/cgroup.h"
#include "cli/descendants.h"
#include "cli/targets.h"
#include "uapi/kstrobe.h"

/* A target that keeps forking could otherwise keep the search going. Its new children are followed anyway. */
#define MAX_ROUNDS 4

static const char help[] =
"\n"
"Targets\n"
"  -p, --pid PID[,PID]    these processes\n"
"      --name NAME        the processes of this name, or glob; may be repeated\n"
"      --children         and all the descendants that those processes have already\n"
"  -t, --tid TID[,TID]    these threads\n"
"      --cgroup PATH      this cgroup and those below it\n"
"      --unit NAME        the cgroup of this systemd unit\n"
"  -a, --all-cpus         everything\n";

enum { OPT_CGROUP = FIRST_LONG_OPTION, OPT_UNIT, OPT_NAME, OPT_CHILDREN };

static const char *take(void *context, int option, char *text)
{
	struct targets *targets = context;

	switch (option) {
	case 'p':
	case 't':
		return parse_ids(text, option == 'p' ? &targets->processes : &targets->threads) ? NULL : WANT_IDS;
	case OPT_NAME:
		return kstrobe_array_push(&targets->names, text) ? WANT_MEMORY : NULL;
	case OPT_CGROUP:
	case OPT_UNIT:
		return kstrobe_array_push(&targets->cgroups, (struct target_cgroup) {
			.name = text, .is_unit = option == OPT_UNIT }) ? WANT_MEMORY : NULL;
	default:
		*(option == 'a' ? &targets->all : &targets->with_children) = true;
		return NULL;
	}
}

struct option_group targets_group(struct targets *targets)
{
	static const struct option options[] = {
		{ "pid", required_argument, NULL, 'p' },
		{ "name", required_argument, NULL, OPT_NAME },
		{ "children", no_argument, NULL, OPT_CHILDREN },
		{ "tid", required_argument, NULL, 't' },
		{ "cgroup", required_argument, NULL, OPT_CGROUP },
		{ "unit", required_argument, NULL, OPT_UNIT },
		{ "all-cpus", no_argument, NULL, 'a' },
		{ NULL },
	};

	return (struct option_group) { .options = options, .take = take, .context = targets, .help = help };
}

void targets_deinit(struct targets *targets)
{
	free(targets->names.at);
	free(targets->cgroups.at);
	free(targets->processes.at);
	free(targets->threads.at);
}

void targets_describe(const struct targets *targets, FILE *to)
{
	const struct id_list *ids = targets->processes.nr ? &targets->processes : &targets->threads;
	size_t i;

	if (targets->all) {
		fputs("All processes", to);
	} else if (targets->cgroups.nr) {
		for (i = 0; i < targets->cgroups.nr; i++)
			fprintf(to, "%s%s", i ? ", " : "", targets->cgroups.at[i].name);
	} else if (targets->names.nr) {
		for (i = 0; i < targets->names.nr; i++)
			fprintf(to, "%s%s", i ? ", " : "", targets->names.at[i]);
	} else {
		for (i = 0; i < ids->nr; i++)
			fprintf(to, "%s %u", i ? "," : targets->processes.nr ? "PID" : "TID", ids->at[i]);
	}
}

static int add_cgroups(const struct targets *targets, struct kstrobe_recorder *recorder)
{
	int status = 0;
	size_t i;

	for (i = 0; i < targets->cgroups.nr && !status; i++) {
		const struct target_cgroup *cgroup = &targets->cgroups.at[i];
		int fd = cgroup->is_unit ? cgroup_open_unit(cgroup->name) : cgroup_open(cgroup->name);

		if (fd < 0)
			return EXIT_FAILURE;
		if (kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_CGROUP, fd, 0))
			status = fail(NULL);
		close(fd);
	}
	return status;
}

static int add_ids(struct kstrobe_recorder *recorder, uint32_t type, const struct id_list *ids)
{
	int error = 0;
	size_t i;

	for (i = 0; i < ids->nr && !error; i++)
		error = kstrobe_recorder_add_target(recorder, type, ids->at[i], 0);
	return error ? fail(NULL) : 0;
}

/* Takes over @found, in which a process may have exited since. */
static int add_found(struct targets *targets, struct kstrobe_recorder *recorder, struct id_list *found)
{
	int error = 0;
	size_t i;

	for (i = 0; i < found->nr && (!error || error == -ESRCH); i++)
		error = kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_PROCESS, found->at[i], 0) ?:
			kstrobe_array_push(&targets->processes, found->at[i]);
	free(found->at);
	return error && error != -ESRCH ? fail(NULL) : 0;
}

static int add_named(struct targets *targets, struct kstrobe_recorder *recorder, const char *name)
{
	struct id_list found = { 0 };

	if (processes_find_named(name, &found)) {
		free(found.at);
		return fail(NULL);
	}
	if (found.nr)
		return add_found(targets, recorder, &found);
	say("no process is named '%s'; 'ps -e' lists the names", name);
	return EXIT_FAILURE;
}

/* A process that is found may fork before it has become a target, so the search goes on until it finds no more. */
static int add_children(struct targets *targets, struct kstrobe_recorder *recorder)
{
	size_t known = 0;
	int round, status = 0;

	for (round = 0; round < MAX_ROUNDS && known < targets->processes.nr && !status; round++) {
		struct id_list found = { 0 };

		known = targets->processes.nr;
		if (descendants_find(&targets->processes, &found)) {
			free(found.at);
			return fail(NULL);
		}
		status = add_found(targets, recorder, &found);
	}
	return status;
}

int targets_add(struct targets *targets, struct kstrobe_recorder *recorder)
{
	int status;
	size_t i;

	if (targets->all)
		return kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_ALL, 0, 0) ? fail(NULL) : 0;
	status = add_cgroups(targets, recorder) ?: add_ids(recorder, KSTROBE_TARGET_PROCESS, &targets->processes) ?:
		 add_ids(recorder, KSTROBE_TARGET_THREAD, &targets->threads);
	for (i = 0; i < targets->names.nr && !status; i++)
		status = add_named(targets, recorder, targets->names.at[i]);
	return !status && targets->with_children ? add_children(targets, recorder) : status;
}
