// SPDX-License-Identifier: GPL-2.0-only
/* Gives a recorder the targets and the events that the command line asks for. */
#include <errno.h>
#include <unistd.h>

#include "cli/caller.h"
#include "cli/cgroup.h"
#include "cli/record_setup.h"
#include "record/recorder.h"
#include "uapi/kstrobe.h"

static const char *event_cure(int error)
{
	if (error == -EXDEV)
		return "choose those with -C; /sys/bus/event_source/devices/*/cpus lists each kind";
	return error == -ERANGE ? "lower -F, or raise -c or --max-rate" : NULL;
}

static int add_events(struct kstrobe_recorder *recorder, const struct record_options *options)
{
	int error = 0;
	size_t i;

	for (i = 0; i < options->events.nr && !error; i++)
		error = kstrobe_recorder_add_event(recorder, options->events.at[i],
						   &options->event);
	return error ? fail(event_cure(error)) : 0;
}

static int add_ids(struct kstrobe_recorder *recorder, uint32_t type, const struct id_list *ids)
{
	int error = 0;
	size_t i;

	for (i = 0; i < ids->nr && !error; i++)
		error = kstrobe_recorder_add_target(recorder, type, ids->at[i], 0);
	return error;
}

static int add_tasks(struct kstrobe_recorder *recorder, const struct record_options *options)
{
	int error = add_ids(recorder, KSTROBE_TARGET_PROCESS, &options->processes);

	if (error)
		return error;
	return add_ids(recorder, KSTROBE_TARGET_THREAD, &options->threads);
}

static int add_cgroups(struct kstrobe_recorder *recorder, const struct record_options *options)
{
	int status = 0;
	size_t i;

	for (i = 0; i < options->cgroups.nr && !status; i++) {
		const struct record_cgroup *cgroup = &options->cgroups.at[i];
		int fd = cgroup->is_unit ? cgroup_open_unit(cgroup->name) :
					   cgroup_open(cgroup->name);

		if (fd < 0)
			return EXIT_FAILURE;
		if (kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_CGROUP, fd, 0))
			status = fail(NULL);
		close(fd);
	}
	return status;
}

static int add_targets(struct kstrobe_recorder *recorder, const struct record_options *options,
		       const struct child *child)
{
	int error;

	if (options->all)
		error = kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_ALL, 0, 0);
	else if (record_has_target(options))
		error = add_tasks(recorder, options);
	else
		error = kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_PROCESS, child->pid,
						    KSTROBE_TARGET_ON_EXEC);
	if (!(options->child_flags & CHILD_KEEP_ROOT))
		recorder->become = caller_become;
	if (!error && options->command && (options->all || !record_has_target(options)))
		error = kstrobe_recorder_expect_command(recorder, child->path, options->command);
	return error ? fail(NULL) : 0;
}

/* The targets come first, since a uprobe's function is looked for in them. */
int record_setup(struct kstrobe_recorder *recorder, const struct record_options *options,
		 const struct child *child)
{
	int status = add_cgroups(recorder, options);

	if (!status)
		status = add_targets(recorder, options, child);
	if (!status)
		status = add_events(recorder, options);
	return status;
}
