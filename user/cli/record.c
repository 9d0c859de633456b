// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe record: runs one recording, from the options to the outputs. */
#include <inttypes.h>
#include <malloc.h>
#include <unistd.h>

#include "cli/pushing.h"
#include "cli/saving.h"
#include "cli/summary.h"

/* The kernel takes seconds to remove this many tracepoints. */
#define MANY_PROBES		100
#define REMOVAL_CHECK_USEC	10000
#define TRIM_INTERVAL		(30 * NSEC_PER_SEC)

static const char usage[] =
"usage: kstrobe record [OPTION]... [--] [COMMAND [ARG]...]\n"
"\n"
"Samples whole stacks, into " DEFAULT_CAPTURE " unless -o says otherwise. With no target,\n"
"COMMAND is the target; with one, COMMAND only sets the duration. A target's new\n"
"threads and children are followed.\n";

static const char examples[] =
"  kstrobe record -o xz.svg -- xz -9 FILE\n"
"  kstrobe record -p 1234 -d 30s -o app.html -o app.kstrobe\n"
"  kstrobe record -e 'kretprobe:*sys_f*sync' --weight time -a -d 10 -o fsync.txt\n"
"  kstrobe record --off-cpu -F 99 -p 1234 -d 30s -o wall.svg\n"
"  kstrobe record -e 'kprobe:do_sys_openat2 path=+0($arg2):ustring' --by path -o - --format text -- make\n"
"  kstrobe record --heap=live --name nginx -d 1m -o leaks.svg\n"
"  kstrobe record -a -F 19 --rotate 60s --keep 60 -o /var/tmp/host.pb.gz\n"
"  kstrobe record -a -F 19 --rotate 60s --push https://otel.example.com:4318 --label env=prod\n"
"  kstrobe record -a --last 30s --save-on-cpu 80 -o spike.kstrobe\n";

static void show_progress(struct run *run, uint64_t now)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };

	if (!kstrobe_recorder_stats(run->recorder, &stats))
		show_status("kstrobe: %" PRIu64 " samples in %.0f s, %" PRIu64 " lost",
			    stats.delivered, (double)(now - run->start) / NSEC_PER_SEC,
			    stats.lost_ring + stats.lost_nested + stats.lost_budget);
}

/* glibc gives back only the end of its heap. The holes that files and epochs leave would add up over the hours. */
static void give_back_memory(void)
{
#ifdef __GLIBC__
	malloc_trim(0);
#endif
}

static int record_until_done(struct run *run, struct saving *saving)
{
	uint64_t next_status = isatty(STDERR_FILENO) ? run->next_check : UINT64_MAX;
	uint64_t next_trim = run->start + TRIM_INTERVAL;

	while (!run_is_over(run) && !saving_work(saving, run)) {
		if (kstrobe_now() >= next_status) {
			show_progress(run, kstrobe_now());
			next_status = kstrobe_now() + RUN_CHECK_INTERVAL;
		}
		if (run->next_check >= next_trim) {
			give_back_memory();
			next_trim = run->next_check + TRIM_INTERVAL;
		}
		run_wait(run, saving->next_work);
		run->has_failed = kstrobe_recorder_work(run->recorder);
		if (run->has_failed)
			return fail("stopping early");
	}
	return 0;
}

static uint64_t count_probes_left(struct run *run)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };

	return kstrobe_recorder_stats(run->recorder, &stats) ? 0 : stats.probes_left;
}

/* Destroying the recorder would wait too, but in silence. */
static void wait_for_probes(struct run *run)
{
	uint64_t total = count_probes_left(run), left = total;

	if (total >= MANY_PROBES)
		say("waiting for the kernel to remove %" PRIu64 " probes", total);
	while (left) {
		usleep(REMOVAL_CHECK_USEC);
		left = count_probes_left(run);
		show_progress_bar("removing probes", total - left, total, NULL);
	}
}

static int finish(struct run *run, struct saving *saving)
{
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	uint64_t elapsed = kstrobe_now() - run->start;
	struct kstrobe_profile *profile;
	int status;

	show_status("kstrobe: saving; press Ctrl-\\ to give up");
	status = run_stop(run, &profile);
	clear_status();
	if (profile && !kstrobe_recorder_stats(run->recorder, &stats))
		print_summary(run, profile, &stats, elapsed);
	print_files_without_cfi(run->recorder);
	if (saving_end(saving, run, profile))
		status = EXIT_FAILURE;
	/* Without a profile the stop may have failed, and then no probe is being removed. */
	if (profile)
		wait_for_probes(run);
	kstrobe_profile_destroy(profile);
	run_await_command(run);
	return status;
}

/* No output is opened until signals are blocked, so that none is left half made. */
static int begin(struct run *run, struct saving *saving)
{
	int status = record_options_finish(&run->options);

	if (!status)
		status = saving_check(saving, &run->options);
	if (!status)
		status = run_prepare(run);
	if (!status)
		status = run_watch_signals(run);
	if (!status)
		status = saving_begin(saving, run);
	if (!status)
		status = run_start(run);
	return status;
}

static int record(struct run *run, struct saving *saving)
{
	int status = begin(run, saving);

	if (status)
		return status;
	status = record_until_done(run, saving);
	if (finish(run, saving))
		return EXIT_FAILURE;
	return status ? status : run->child.status;
}

static int run_record(int argc, char **argv)
{
	struct saving saving = { 0 };
	/* A terminal has the status line in its place. */
	struct run run = { .announces_start = !isatty(STDERR_FILENO) };
	const struct option_group groups[] = {
		targets_group(&run.options.targets), record_options_group(&run.options), outputs_group(&saving.outputs),
		saving_group(&saving), pushing_group(&saving.push), limits_group(&run.options), { NULL },
	};
	const struct syntax syntax = { .usage = usage, .examples = examples, .groups = groups, .stops_at_word = true };
	int status = options_parse(&syntax, argc, argv);

	run.options.command = optind < argc ? argv + optind : NULL;
	if (status == OPTIONS_OK)
		status = record(&run, &saving);
	saving_deinit(&saving);
	run_deinit(&run);
	return status;
}

const struct subcommand record_subcommand = {
	.name = "record", .summary = "sample or probe, with whole stacks", .run = run_record,
};
