// SPDX-License-Identifier: GPL-2.0-only
/* Gives a recorder the targets and the events that the command line asks for. */
#include <errno.h>

#include "cli/caller.h"
#include "cli/record_setup.h"
#include "record/recorder.h"
#include "uapi/kstrobe.h"

#define TABLE_CACHE "/var/cache/kstrobe"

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
	int status;

	/* A few stray samples would otherwise have us read megabytes of our own DWARF, and keep ever more of it. */
	if (options->targets.all)
		kstrobe_recorder_skip_own_dwarf(recorder);
	status = targets_add(&options->targets, recorder);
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

/* The usual directory may well be read-only, and a board's flash is not written unasked. */
static int choose_table_cache(struct kstrobe_recorder *recorder, const char *given)
{
	if (given)
		return !strcmp(given, "none") || !kstrobe_recorder_cache_tables(recorder, given) ? 0 : fail(NULL);
#ifndef KSTROBE_RECORD_ONLY
	if (kstrobe_recorder_cache_tables(recorder, TABLE_CACHE) == -EPERM)
		say("warning: %s", kstrobe_last_error());
#endif
	return 0;
}

/* The targets come first, since a uprobe's function is looked for in them. */
int record_setup(struct kstrobe_recorder *recorder, struct record_options *options, const struct child *child)
{
	int status = choose_table_cache(recorder, options->table_cache);

	if (!status)
		status = add_targets(recorder, options, child);
	return status ? status : add_events(recorder, options);
}
