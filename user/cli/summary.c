// SPDX-License-Identifier: GPL-2.0-only
/* Tells the user how good a recording is, and what would make it better. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/summary.h"
#include "profile/profile.h"
#include "uapi/kstrobe.h"

#define MAX_REASONS 3
#define MAX_EVENTS 5
#define MAX_SILENT 10

struct cut {
	struct kstrobe_ending ending;
	const char *cure;
	unsigned int end;
	bool blames_file;
};

static const struct cut known_cuts[] = {
	{ .end = KSTROBE_END_NO_RULE, .blames_file = true,
	  .cure = "build it with -fasynchronous-unwind-tables, or give --tables" },
	{ .end = KSTROBE_END_UNSUPPORTED, .blames_file = true,
	  .cure = "'kstrobe table' shows the code that has no usable rule" },
	{ .end = KSTROBE_END_NO_TABLE, .blames_file = true, .cure = "its table was not loaded" },
	{ .end = KSTROBE_END_ANONYMOUS,
	  .cure = "a JIT's code had no frame pointer, or a JVM's tables were still loading" },
	{ .end = KSTROBE_END_JAVA_FRAME, .cure = "the JVM was building or removing a frame" },
	{ .end = KSTROBE_END_VIRTUAL_THREAD, .cure = "its older frames were on the Java heap" },
	{ .end = KSTROBE_END_UNREADABLE, .blames_file = true,
	  .cure = "the stack was swapped out, or the unwind info is wrong" },
	{ .end = KSTROBE_END_BAD_FRAME, .blames_file = true,
	  .cure = "the stack was overwritten, or the unwind info is wrong" },
	{ .end = KSTROBE_END_DEPTH, .cure = "raise --max-depth" },
	{ .end = KSTROBE_END_MAPPINGS,
	  .cure = "the process was changing its code faster than it was scanned" },
	{ .end = KSTROBE_END_RANGE_LIMIT, .cure = "raise --max-ranges or --max-files" },
	{ .end = KSTROBE_END_32_BIT, .cure = "only 64-bit programs can be unwound" },
	{ .end = KSTROBE_END_FRAME_POINTER, .blames_file = true,
	  .cure = "leave out --unwind fp, or give the code that lacks it unwind info" },
	{ .end = KSTROBE_END_DEFER_LIMIT, .blames_file = true,
	  .cure = "raise --ring-size, or lower -F" },
	{ .end = KSTROBE_END_COPY_LIMIT, .cure = "raise --stack-copy" },
	{ .end = KSTROBE_END_TRANSITION,
	  .cure = "the kernel was switching tasks, or handling a uprobe" },
	{ .end = KSTROBE_END_KERNEL_CUT,
	  .cure = "the kernel's own unwinder stopped early, or met a kretprobe" },
};

static struct kstrobe_ending ending_of(const struct kstrobe_profile *profile, unsigned int end)
{
	struct kstrobe_ending ending = { .size = sizeof(ending) };

	kstrobe_profile_ending(profile, end, &ending);
	return ending;
}

static int compare_cuts(const void *a, const void *b)
{
	const struct cut *left = a, *right = b;

	return COMPARE(right->ending.samples, left->ending.samples);
}

/* Rounded down, so that only all of them make 100%. */
static double percent(uint64_t part, uint64_t whole)
{
	uint64_t hundredths = 10000 * part / whole;

	return (double)hundredths / 100;
}

/* Each reason takes a pass over the profile, until all @count cut stacks are found. */
static void print_cuts(const struct kstrobe_profile *profile, uint64_t count)
{
	struct cut cuts[ARRAY_SIZE(known_cuts)];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cuts); i++) {
		cuts[i] = known_cuts[i];
		if (count)
			cuts[i].ending = ending_of(profile, cuts[i].end);
		count -= cuts[i].ending.samples;
	}
	qsort(cuts, ARRAY_SIZE(cuts), sizeof(*cuts), compare_cuts);
	for (i = 0; i < MAX_REASONS && cuts[i].ending.samples; i++) {
		const char *file = cuts[i].blames_file ? cuts[i].ending.file : NULL;

		say("  %" PRIu64 " cut (%s)%s%s: %s", cuts[i].ending.samples, cuts[i].ending.reason,
		    file ? ", most in " : "", file ?: "", cuts[i].cure);
	}
}

static void print_loss(uint64_t count, const char *cause)
{
	if (count)
		say("  %" PRIu64 " lost: %s", count, cause);
}

/* Returns the event that has the most unfinished calls, apart from those that are @named. */
static const struct kstrobe_event *most_unfinished(const struct kstrobe_profile *profile,
						   const struct kstrobe_event *named[], size_t nr)
{
	const struct kstrobe_event *most = NULL;
	size_t event, i;

	for (event = 0; event < profile->events.nr; event++) {
		const struct kstrobe_event *next = &profile->events.at[event];

		for (i = 0; i < nr && named[i] != next; i++)
			;
		if (i == nr && next->unfinished > (most ? most->unfinished : 0))
			most = next;
	}
	return most;
}

static void print_unfinished(const struct kstrobe_profile *profile, uint64_t count)
{
	const struct kstrobe_event *named[MAX_EVENTS];
	size_t nr;

	if (!count)
		return;
	say("  %" PRIu64 " unfinished calls: %s", count,
	    "they were left by an exception, a jump or an exit, or were still open");
	for (nr = 0; nr < MAX_EVENTS; nr++) {
		named[nr] = most_unfinished(profile, named, nr);
		if (!named[nr])
			return;
		say("    %" PRIu64 " of %s", named[nr]->unfinished,
		    kstrobe_profile_text(profile, named[nr]->name));
		count -= named[nr]->unfinished;
	}
	if (count)
		say("    %" PRIu64 " of other functions", count);
}

/* Off-CPU time is two events, with the waits after the sleeps. */
static bool is_silent(const struct kstrobe_profile *profile, const uint64_t *counts, size_t number)
{
	const struct kstrobe_event *event = &profile->events.at[number];

	if (event->measure == KSTROBE_MEASURE_WAITS || counts[number] || event->unfinished)
		return false;
	return event->measure != KSTROBE_MEASURE_SLEEPS || !counts[number + 1];
}

static void print_silent_events(const struct kstrobe_profile *profile, bool has_losses)
{
	uint64_t *counts = kstrobe_profile_count_by_event(profile);
	size_t i, nr = 0;

	for (i = 0; counts && i < profile->events.nr; i++) {
		if (is_silent(profile, counts, i) && nr++ < MAX_SILENT)
			say("  %s %s", kstrobe_profile_text(profile, profile->events.at[i].name),
			    has_losses ? "never fired, or all its samples were lost" : "never fired");
	}
	if (nr > MAX_SILENT)
		say("  %zu more events never fired", nr - MAX_SILENT);
	free(counts);
}

static const char *why_no_samples(const struct kstrobe_recorder_stats *stats)
{
	if (stats->unfinished)
		return "no probed call returned";
	if (stats->idle)
		return "the CPUs were idle";
	return "the target used too little CPU time, or the event never fired";
}

void print_summary(const struct kstrobe_profile *profile,
		   const struct kstrobe_recorder_stats *stats,
		   uint64_t nanoseconds)
{
	uint64_t samples = kstrobe_profile_samples(profile);
	uint64_t with_user = samples - ending_of(profile, KSTROBE_END_NO_USER_STACK).samples;
	uint64_t nr_whole = ending_of(profile, KSTROBE_END_ROOT).samples;
	double seconds = (double)nanoseconds / NSEC_PER_SEC;
	char whole[64] = "";

	if (!samples && stats->taken == stats->delivered) {
		say("no samples in %.2f s: %s", seconds, why_no_samples(stats));
		print_silent_events(profile, false);
		print_unfinished(profile, stats->unfinished);
		return;
	}
	if (with_user)
		snprintf(whole, sizeof(whole), ", %.2f%% of user stacks whole",
			 percent(nr_whole, with_user));
	say("%" PRIu64 " samples in %.2f s%s, %" PRIu64 " lost", samples, seconds, whole,
	    stats->taken - stats->delivered);

	print_silent_events(profile, stats->taken > stats->delivered);
	print_cuts(profile, with_user - nr_whole);
	print_loss(stats->lost_ring, "the ring was full; raise --ring-size, lower -F or raise -c");
	print_loss(stats->lost_budget,
		   "sampling reached its share of the CPU; raise --cpu-share, or lower -F");
	print_loss(stats->lost_nested, "they came while another sample was being taken");
	print_unfinished(profile, stats->unfinished);
	if (stats->unpaired && stats->taken > stats->delivered)
		say("  %" PRIu64 " times off the CPU are left out, since a record of each was lost",
		    stats->unpaired);
	if (stats->unnamed_jits)
		say("  some generated code has no names: start Node.js with --perf-basic-prof, %s",
		    "or have another JIT write /tmp/perf-PID.map");
	if (stats->state & KSTROBE_STATE_NO_MAP_HOOKS)
		say("  kprobes are off or missing, so mappings were rescanned: %s",
		    "brief processes and reused addresses are best effort");
	if (stats->state & KSTROBE_STATE_NO_TASK_HOOKS)
		say("  some forks went unseen, so children were found by their ancestry: %s",
		    "one that lost its parent early may be missing");
}

void print_files_without_cfi(const struct kstrobe_recorder *recorder)
{
	const char *path;
	unsigned int i;

	for (i = 0; (path = kstrobe_recorder_file_without_cfi(recorder, i)); i++)
		say("  %s lacks CFI, so its frames were inferred from its code", path);
	if (i)
		say("  for exact ones, run 'kstrobe table --sysroot DIR -o TABLES' %s",
		    "on unstripped copies, and record with --tables TABLES");
}
