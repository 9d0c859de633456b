// SPDX-License-Identifier: GPL-2.0-only
/* Decides when a flight recorder saves its window. */
#include "cli/flight.h"
#include "record/recorder.h"

/* What follows a trigger is of interest too. */
#define AFTERMATH NSEC_PER_SEC

int flight_begin(struct flight *flight, struct kstrobe_recorder *recorder)
{
	static const struct kstrobe_event_opts every_hit = { sizeof(every_hit), .period = 1 };
	const struct kstrobe_profile *profile = recorder->profile;
	struct kstrobe_meter *meter = &recorder->ledger.meter;
	size_t i;

	for (i = profile->events.nr; flight->percent && i; i--) {
		if (kstrobe_event_is(&profile->events.at[i - 1], KSTROBE_EVENT_CLOCK))
			meter->clock = i;
	}
	if (flight->percent && !meter->clock) {
		say("--save-on-cpu needs the samples of a clock; add -e cpu-clock");
		return EXIT_USAGE;
	}
	meter->first_alarm = flight->probes.nr ? profile->events.nr : 0;
	for (i = 0; i < flight->probes.nr; i++) {
		if (kstrobe_recorder_add_event(recorder, flight->probes.at[i], &every_hit))
			return fail(NULL);
	}
	return 0;
}

static void raise_alarm(struct flight *flight, const char *reason, uint64_t now)
{
	if (!flight->reason)
		flight->raised = now;
	flight->reason = flight->reason ?: reason;
}

/*
 * A burst is saved once: when it has ended, or before its start leaves the window. Saves are
 * half a window apart at the least, so a trigger that keeps firing still misses nothing.
 */
const char *flight_check(struct flight *flight, struct run *run, uint64_t now)
{
	struct kstrobe_meter *meter = &run->recorder->ledger.meter;
	const char *reason;

	if (flight->percent && kstrobe_meter_read(meter) >= flight->percent) {
		if (!flight->last_busy || now - flight->last_busy > AFTERMATH)
			raise_alarm(flight, "the CPU threshold was crossed", now);
		flight->last_busy = now;
	}
	if (meter->alarms != flight->alarms)
		raise_alarm(flight, "a probe was hit", now);
	flight->alarms = meter->alarms;

	if (run->wants_save && flight->length) {
		run->wants_save = false;
		return "SIGUSR2 came";
	}
	if (!flight->reason || now < flight->earliest ||
	    (now - MAX(flight->raised, flight->last_busy) < AFTERMATH &&
	     now - flight->raised < flight->length / 2))
		return NULL;
	reason = flight->reason;
	flight->reason = NULL;
	flight->earliest = now + flight->length / 2;
	return reason;
}
