// SPDX-License-Identifier: GPL-2.0-only
/* Tells the user how good a recording is, and what would make it better. */
#include <inttypes.h>
#include <stdlib.h>

#include "cli/summary.h"
#include "event/spec.h"
#include "profile/profile.h"
#include "runtime/runtime.h"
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
	  .cure = "build it with -fasynchronous-unwind-tables (-g on 32-bit ARM), install its debug file, or give --tables" },
	{ .end = KSTROBE_END_UNSUPPORTED, .blames_file = true,
	  .cure = "'kstrobe table' shows the code that has no usable rule" },
	{ .end = KSTROBE_END_NO_TABLE, .blames_file = true, .cure = "its file system did not answer in time" },
	{ .end = KSTROBE_END_ANONYMOUS,
	  .cure = "the caller of a JIT's code could not be proved, or its runtime's tables were still loading" },
	{ .end = KSTROBE_END_UNREADABLE, .blames_file = true,
	  .cure = "the stack was being copied after a fork or was swapped out, or the unwind info is wrong" },
	{ .end = KSTROBE_END_BAD_FRAME, .blames_file = true,
	  .cure = "the stack was overwritten, or the unwind info is wrong" },
	{ .end = KSTROBE_END_DEPTH, .cure = "the stack had too many frames; raise --max-depth" },
	{ .end = KSTROBE_END_MAPPINGS,
	  .cure = "the process had mapped code that was yet to be scanned" },
	{ .end = KSTROBE_END_RANGE_LIMIT,
	  .cure = "too much code was mapped; raise --max-ranges or --max-files" },
	{ .end = KSTROBE_END_32_BIT, .cure = "only code with flat 32-bit or 64-bit addresses can be unwound" },
	{ .end = KSTROBE_END_FRAME_POINTER, .blames_file = true,
	  .cure = "it keeps no frame pointers; leave out --unwind fp" },
	{ .end = KSTROBE_END_DEFER_LIMIT, .blames_file = true,
	  .cure = "samples piled up while its table was compiled; record again once that is cached, or lower -F" },
	{ .end = KSTROBE_END_COPY_LIMIT, .cure = "the stack was deeper than its copy; raise --stack-copy" },
	{ .end = KSTROBE_END_TRANSITION,
	  .cure = "the kernel was switching tasks, or handling a uprobe or a signal" },
	{ .end = KSTROBE_END_KERNEL_CUT,
	  .cure = "the kernel's own unwinder stopped early, or met a kretprobe" },
};

static struct kstrobe_profile_info describe(const struct kstrobe_profile *profile)
{
	struct kstrobe_profile_info info = { .size = sizeof(info) };

	kstrobe_profile_describe(profile, &info);
	return info;
}

static struct kstrobe_event_info event_of(const struct kstrobe_profile *profile, unsigned int index)
{
	struct kstrobe_event_info info = { .size = sizeof(info) };

	kstrobe_profile_event(profile, index, &info);
	return info;
}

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

/* The share is rounded down, so that only all of the stacks make 100%. */
static double percent(uint64_t part, uint64_t whole)
{
	uint64_t hundredths = 10000 * part / whole;

	return (double)hundredths / 100;
}

/* Returns a cut with no cure if stacks that end in this way are whole, or if the way is unknown. */
static struct cut find_cut(unsigned int end)
{
	const struct kstrobe_runtime_ending *ending = kstrobe_runtime_ending(end);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(known_cuts); i++) {
		if (known_cuts[i].end == end)
			return known_cuts[i];
	}
	return (struct cut) { .end = end, .cure = ending ? ending->cause : NULL };
}

static void print_cuts(const struct kstrobe_profile *profile)
{
	struct cut cuts[KSTROBE_END_KERNEL_CUT + 1];
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(cuts); i++) {
		cuts[i] = find_cut(i);
		if (cuts[i].cure)
			cuts[i].ending = ending_of(profile, i);
	}
	qsort(cuts, ARRAY_SIZE(cuts), sizeof(*cuts), compare_cuts);
	for (i = 0; i < MAX_REASONS && cuts[i].ending.samples; i++) {
		const char *file = cuts[i].blames_file ? cuts[i].ending.file : NULL;

		say("  %" PRIu64 " cut (%s)%s%s: %s", cuts[i].ending.samples, cuts[i].ending.reason,
		    file ? ", most in " : "", file ? file : "", cuts[i].cure);
	}
}

static void print_loss(uint64_t count, const char *cause)
{
	if (count)
		say("  %" PRIu64 " lost: %s", count, cause);
}

/* Returns the event with the most unfinished calls, apart from the @nr that are @named, or -1. */
static int most_unfinished(const struct kstrobe_profile *profile, const int *named, size_t nr)
{
	int event, nr_events = (int)describe(profile).nr_events, best = -1;
	uint64_t most = 0;

	for (event = 0; event < nr_events; event++) {
		uint64_t unfinished = event_of(profile, event).unfinished;
		size_t i = 0;

		while (i < nr && named[i] != event)
			i++;
		if (i == nr && unfinished > most) {
			most = unfinished;
			best = event;
		}
	}
	return best;
}

static void print_unfinished(const struct kstrobe_profile *profile, uint64_t count)
{
	int named[MAX_EVENTS];
	size_t nr;

	if (!count)
		return;
	say("  %" PRIu64 " unfinished calls: %s", count,
	    "they were left by an exception, a jump or an exit, or were still open");
	for (nr = 0; nr < MAX_EVENTS; nr++) {
		struct kstrobe_event_info event;

		named[nr] = most_unfinished(profile, named, nr);
		if (named[nr] < 0)
			return;
		event = event_of(profile, named[nr]);
		say("    %" PRIu64 " of %s", event.unfinished, event.name);
		count -= event.unfinished;
	}
	if (count)
		say("    %" PRIu64 " of other functions", count);
}

/* These views of the heap have no samples if everything has been freed. */
static bool is_what_is_left(const char *event)
{
	return !strcmp(event, KSTROBE_HEAP_LIVE_NAME) || !strcmp(event, KSTROBE_HEAP_RESIDENT_NAME);
}

static bool has_filter(const struct run *run)
{
	size_t i = 0;

	while (i < run->options.events.nr && !run->options.events.at[i].filter)
		i++;
	return i < run->options.events.nr;
}

/* Neighbouring events of one name, such as the sleeps and the waits of off-cpu, count as one. */
static void print_silent_events(const struct run *run, const struct kstrobe_profile *profile, bool has_losses)
{
	unsigned int i, nr_events = describe(profile).nr_events;
	bool has_fired = false;
	size_t nr = 0;

	for (i = 0; i < nr_events; i++) {
		struct kstrobe_event_info event = event_of(profile, i);

		has_fired |= event.samples || event.unfinished;
		if (i + 1 < nr_events && !strcmp(event.name, event_of(profile, i + 1).name))
			continue;
		if (!has_fired && !is_what_is_left(event.name) && nr++ < MAX_SILENT)
			say("  %s never fired%s%s", event.name, has_filter(run) ? ", or never passed a filter" : "",
			    has_losses ? ", or all its samples were lost" : "");
		has_fired = false;
	}
	if (nr > MAX_SILENT)
		say("  %zu more events never fired", nr - MAX_SILENT);
}

static bool has_only_clocks(const struct kstrobe_profile *profile)
{
	size_t i;

	for (i = 0; i < profile->events.nr; i++) {
		if (!kstrobe_event_is(&profile->events.at[i], KSTROBE_EVENT_CLOCK))
			return false;
	}
	return true;
}

static const char *why_no_samples(const struct run *run, const struct kstrobe_profile *profile,
				  const struct kstrobe_recorder_stats *stats)
{
	if (stats->unfinished)
		return "no probed call returned";
	if (run->descendants.nr)
		return "the target gave none itself, and its earlier child processes were not recorded";
	if (profile->events.nr == 1 && is_what_is_left(event_of(profile, 0).name))
		return "none of the memory that the target took meanwhile is left";
	if (!has_only_clocks(profile))
		return has_filter(run) ? "no event fired in the target and passed its filter" : "no event fired in the target";
	if (run->options.targets.all && stats->idle)
		return "the CPUs were idle";
	return "the target used too little CPU time; --off-cpu shows where it waits";
}

void print_summary(const struct run *run, const struct kstrobe_profile *profile,
		   const struct kstrobe_recorder_stats *stats, uint64_t nanoseconds)
{
	uint64_t samples = describe(profile).samples;
	uint64_t with_user = samples - ending_of(profile, KSTROBE_END_NO_USER_STACK).samples;
	uint64_t nr_whole = ending_of(profile, KSTROBE_END_ROOT).samples;
	double seconds = (double)nanoseconds / NSEC_PER_SEC;
	char whole[64] = "";

	if (!samples && stats->taken == stats->delivered) {
		say("no samples in %.2f s: %s", seconds, why_no_samples(run, profile, stats));
		if (!has_only_clocks(profile))
			print_silent_events(run, profile, false);
		print_unfinished(profile, stats->unfinished);
		return;
	}
	if (with_user)
		snprintf(whole, sizeof(whole), ", %.2f%% of user stacks whole",
			 percent(nr_whole, with_user));
	say("%" PRIu64 " samples in %.2f s%s, %" PRIu64 " lost", samples, seconds, whole,
	    stats->taken - stats->delivered);

	print_silent_events(run, profile, stats->taken > stats->delivered);
	print_cuts(profile);
	print_loss(stats->lost_ring, "the ring was full; raise --ring-size, lower -F or raise -c");
	print_loss(stats->lost_budget,
		   "sampling reached its share of the CPU; raise --cpu-share, or lower -F");
	print_loss(stats->lost_nested, "they came while another sample was being taken");
	print_unfinished(profile, stats->unfinished);
	if (stats->unpaired && stats->taken > stats->delivered)
		say("  %" PRIu64 " times off the CPU are left out, since a record of each was lost",
		    stats->unpaired);
	if (stats->unnamed_jits)
		say("  some generated code has no names: have its JIT write a perf map or a jitdump file");
	if (stats->state & KSTROBE_STATE_NO_MAP_HOOKS)
		say("  kprobes are off or missing, or the kernel has no perf events, so mappings were rescanned: %s",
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
		say("  %s has no unwind info, so its frames were inferred from its code", path);
	if (i)
		say("  for exact frames, run 'kstrobe table --sysroot DIR -o TABLES' %s",
		    "on unstripped copies, and record with --tables TABLES");
}
