// SPDX-License-Identifier: GPL-2.0-only
/*
 * kstrobe stacks: prints every thread's stack, as it is now. It makes a brief recording of wall-clock time, which
 * walks each sleeping thread at its start, and each running one at its first tick.
 */
#include "cli/run.h"
#include "cli/threads.h"
#include "record/recorder.h"

/* Within this, a thread that stays on a CPU has had several ticks. */
#define LENGTH		(20 * NSEC_PER_MSEC)
#define FREQUENCY	499

static const char usage[] =
"usage: kstrobe stacks [OPTION]... [PID]...\n"
"\n"
"Prints the stack of every thread of the targets, or of the whole machine, without stopping\n"
"any. Threads that have the same stack and state are printed together.\n";

static const char examples[] =
"  kstrobe stacks 1234\n"
"  kstrobe stacks --name postgres\n"
"  kstrobe stacks | less\n";

static int record_briefly(struct run *run, struct kstrobe_profile **profile)
{
	int status = record_options_finish(&run->options) ?: run_prepare(run) ?: run_watch_signals(run);

	if (status)
		return status;
	run->recorder->profile->keeps_samples = true;
	status = run_start(run);
	if (status)
		return status;
	while (!run_is_over(run) && !run->has_failed) {
		run_wait(run, UINT64_MAX);
		run->has_failed = kstrobe_recorder_work(run->recorder);
	}
	status = run->has_failed ? fail(NULL) : 0;
	return run_stop(run, profile) ?: status;
}

static int show(struct run *run)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	struct kstrobe_profile *profile = NULL;
	int status;

	run->options.targets.all |= !record_has_target(&run->options);
	run->options.off_cpu = true;
	run->options.event.frequency = FREQUENCY;
	run->options.duration = LENGTH;
	status = record_briefly(run, &profile);
	if (!status && !kstrobe_recorder_stats(run->recorder, &stats) && stats.taken > stats.delivered)
		say("warning: some threads may be missing, since records were lost; raise --ring-size");
	/* Nothing is left to save, so a signal may end the command, as when its reader has gone. */
	run_release_signals();
	if (!status && threads_print(profile, stdout))
		status = fail(NULL);
	kstrobe_profile_destroy(profile);
	return status;
}

static int run_stacks(int argc, char **argv)
{
	struct run run = { 0 };
	const struct option_group groups[] = { targets_group(&run.options.targets), limits_group(&run.options), { NULL } };
	const struct syntax syntax = { .usage = usage, .examples = examples, .groups = groups };
	int status = options_parse(&syntax, argc, argv);

	for (; status == OPTIONS_OK && optind < argc; optind++) {
		if (!parse_ids(argv[optind], &run.options.targets.processes)) {
			say("'%s' is no process's id; for a name, give --name", argv[optind]);
			status = EXIT_USAGE;
		}
	}
	if (status == OPTIONS_OK)
		status = show(&run);
	run_deinit(&run);
	return status;
}

const struct subcommand stacks_subcommand = {
	.name = "stacks", .summary = "print every thread's stack, now", .run = run_stacks,
};
