// SPDX-License-Identifier: GPL-2.0-only
/* Decides when a flight recorder saves its window. */
#include "record/recorder.h"
#include "sink/flight.h"

/* What follows a trigger is of interest too. */
#define AFTERMATH	NSEC_PER_SEC
#define NO_EVENT	UINT32_MAX

static void observe(void *context, const struct kstrobe_profile_sample *sample)
{
	struct kstrobe_flight *flight = context;

	if (sample->bucket.event >= flight->first_probe)
		flight->was_hit = true;
	else if (sample->bucket.event == flight->clock && !sample->idle)
		kstrobe_meter_add(&flight->meter, sample->time, sample->amount);
}

static uint32_t find_clock(const struct kstrobe_profile *profile)
{
	size_t i;

	for (i = 0; i < profile->events.nr; i++) {
		if (kstrobe_event_is(&profile->events.at[i], KSTROBE_EVENT_CLOCK))
			return i;
	}
	return NO_EVENT;
}

int kstrobe_flight_init(struct kstrobe_flight *flight, struct kstrobe_recorder *recorder,
			const struct kstrobe_sink_opts *opts)
{
	static const struct kstrobe_event_opts every_hit = { .size = sizeof(every_hit), .period = 1 };
	const char *const *probe;

	*flight = (struct kstrobe_flight) {
		.length = opts->window, .percent = opts->cpu_percent, .clock = find_clock(recorder->profile),
		.first_probe = recorder->profile->events.nr,
	};
	if (flight->percent && flight->clock == NO_EVENT)
		return kstrobe_fail(-ENODATA, "a CPU threshold needs the samples of a clock");
	for (probe = opts->probes; probe && *probe; probe++) {
		int error = kstrobe_recorder_add_event(recorder, *probe, &every_hit);

		if (error)
			return error == -ENODATA || error == -EDOM ? -EINVAL : error;
	}
	if (flight->percent || probe != opts->probes) {
		recorder->resolver.observer = observe;
		recorder->resolver.observer_context = flight;
	}
	return 0;
}

void kstrobe_flight_deinit(struct kstrobe_recorder *recorder)
{
	recorder->resolver.observer = NULL;
}

static void trigger(struct kstrobe_flight *flight, const char *reason, uint64_t now)
{
	if (flight->reason)
		return;
	flight->reason = reason;
	flight->triggered = now;
}

/*
 * A burst is saved once: when it has ended, or before its start leaves the window. Saves are
 * half a window apart at the least, so a trigger that keeps firing still misses nothing.
 */
const char *kstrobe_flight_check(struct kstrobe_flight *flight, uint64_t now)
{
	const char *reason;

	if (flight->percent && kstrobe_meter_read(&flight->meter) >= flight->percent) {
		if (!flight->last_busy || now - flight->last_busy > AFTERMATH)
			trigger(flight, "the CPU threshold was crossed", now);
		flight->last_busy = now;
	}
	if (flight->was_hit)
		trigger(flight, "a probe was hit", now);
	flight->was_hit = false;

	if (!flight->reason || now < flight->earliest)
		return NULL;
	if (now - MAX(flight->triggered, flight->last_busy) < AFTERMATH && now - flight->triggered < flight->length / 2)
		return NULL;
	reason = flight->reason;
	flight->reason = NULL;
	flight->earliest = now + flight->length / 2;
	return reason;
}
