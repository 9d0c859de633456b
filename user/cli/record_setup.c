// SPDX-License-Identifier: GPL-2.0-only
/* Gives a recorder the targets and the events that the command line asks for. */
#include <errno.h>

#include "cli/caller.h"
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
	struct kstrobe_event_opts opts = options->event;
	int error = 0;
	size_t i;

	for (i = 0; i < options->events.nr && !error; i++) {
		opts.filter = options->events.at[i].filter;
		error = kstrobe_recorder_add_event(recorder, options->events.at[i].name, &opts);
	}
	return error ? fail(event_cure(error)) : 0;
}

static int add_targets(struct kstrobe_recorder *recorder, struct record_options *options, const struct child *child)
{
	int status = targets_add(&options->targets, recorder);

	if (status)
		return status;
	if (!record_has_target(options) &&
	    kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_PROCESS, child->pid, KSTROBE_TARGET_ON_EXEC))
		return fail(NULL);
	if (!(options->child_flags & CHILD_KEEP_ROOT))
		recorder->become = caller_become;
	if (options->command && !targets_are_named(&options->targets) &&
	    kstrobe_recorder_expect_command(recorder, child->path, options->command))
		return fail(NULL);
	return 0;
}

/* The targets come first, since a uprobe's function is looked for in them. */
int record_setup(struct kstrobe_recorder *recorder, struct record_options *options, const struct child *child)
{
	return add_targets(recorder, options, child) ?: add_events(recorder, options);
}
