// SPDX-License-Identifier: GPL-2.0-only
/* Once a recording has stopped, says what its probes and counters have missed. */
#include <inttypes.h>

#include "base/log.h"
#include "device/device.h"
#include "record/recorder.h"

/* Of the probes that missed hits, this many are named. */
#define MAX_NAMED 5

/* What one event's sources did not record. */
struct misses {
	uint64_t nested, overflowed, unwatched, unfinished;
	uint64_t scaled, refusing_cpus, silent_cpus;
};

static void add_misses(const struct kstrobe_recorder *recorder, uint32_t source,
		       struct misses *misses)
{
	struct kstrobe_ioc_source_stats stats = { .id = source };
	struct kstrobe_ioc_call_stats calls = { .id = source };

	kstrobe_device_call(recorder->device, KSTROBE_IOC_SOURCE_STATS, &stats);
	misses->nested += stats.missed;
	misses->overflowed += stats.unfollowed;
	misses->scaled += stats.scaled;
	misses->refusing_cpus += stats.nr_refused;
	misses->silent_cpus += stats.nr_silent;
	if (kstrobe_device_call(recorder->device, KSTROBE_IOC_CALL_STATS, &calls))
		return;
	misses->unwatched += calls.unwatched;
	misses->unfinished += calls.unfinished;
}

static void warn_of_event(const char *name, const struct misses *misses)
{
	if (misses->nested)
		kstrobe_warn("%s missed %" PRIu64 " hits: they came inside a probe's handler", name,
			     misses->nested);
	if (misses->overflowed)
		kstrobe_warn("%s missed %" PRIu64 " hits: more calls were open than max-active",
			     name, misses->overflowed);
	if (misses->unwatched)
		kstrobe_warn("%s lost track of %" PRIu64 " calls: %s", name, misses->unwatched,
			     "they jumped to code that has no probe; probe the functions there too");
}

static void warn_of_counter(const char *name, const struct misses *misses)
{
	if (misses->silent_cpus)
		kstrobe_warn("%s was counted on %" PRIu64 " CPUs that gave no interrupt for it, %s", name,
			     misses->silent_cpus, "so they have no samples; use cpu-clock");
	if (misses->refusing_cpus)
		kstrobe_warn("%s has no samples from %" PRIu64 " CPUs that came online and %s", name,
			     misses->refusing_cpus, "cannot count it");
	if (misses->scaled)
		kstrobe_warn("%s was multiplexed or throttled, so %" PRIu64 " of its samples %s", name,
			     misses->scaled, "also stand for a gap; count fewer events, or lower the rate");
}

void kstrobe_recorder_count_misses(struct kstrobe_recorder *recorder)
{
	struct kstrobe_profile *profile = recorder->profile;
	struct misses *misses = calloc(profile->events.nr + 1, sizeof(*misses));
	size_t i, count = 0;

	if (!misses)
		return;
	for (i = 0; i < recorder->resolver.sources.nr; i++)
		add_misses(recorder, i + 1, &misses[recorder->resolver.sources.at[i].event]);
	for (i = 0; i < profile->events.nr; i++) {
		struct kstrobe_event *event = &profile->events.at[i];

		warn_of_counter(kstrobe_profile_text(profile, event->name), &misses[i]);
		event->unfinished = misses[i].unfinished;
		recorder->nr_unfinished_calls += misses[i].unfinished;
		if ((misses[i].nested || misses[i].overflowed || misses[i].unwatched) &&
		    count++ < MAX_NAMED)
			warn_of_event(kstrobe_profile_text(profile, event->name), &misses[i]);
	}
	if (recorder->resolver.heap.holds_blocks && recorder->resolver.off_cpu.has_lost_records)
		kstrobe_warn("records were lost, so the heap profile may lack some blocks, and show others that were freed; %s",
			     "raise --ring-size");
	if (count > MAX_NAMED)
		kstrobe_warn("%zu more probes missed hits", count - MAX_NAMED);
	free(misses);
}
