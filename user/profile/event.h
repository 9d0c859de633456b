/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile's events. An event's type is data, which a capture stores whole. A new kind of event
 * therefore needs a new struct kstrobe_event_type, and no change to the readers or the outputs.
 */
#ifndef KSTROBE_PROFILE_EVENT_H
#define KSTROBE_PROFILE_EVENT_H

#include "base/intern.h"
#include "profile/sample.h"

#define KSTROBE_EVENT_FLAGS	(2 * KSTROBE_EVENT_RETURNS - 1)
#define KSTROBE_NANOSECONDS	"ns"
#define KSTROBE_BYTES		"bytes"
/* The name under which a clock and off-CPU time are shown, and chosen, together. */
#define KSTROBE_WALL_CLOCK_NAME	"wall-clock"

#define KSTROBE_FIELD_NAME_MAX	63
#define KSTROBE_MAX_BY		4

/* The fields by which a profile's stacks are split, with commas, and the one that weighs them. Each may be "". */
struct kstrobe_field_choice {
	char by[KSTROBE_MAX_BY * (KSTROBE_FIELD_NAME_MAX + 1)];
	char weight[KSTROBE_FIELD_NAME_MAX + 1];
};

/* Describes one of the values that an event's samples carry. */
struct kstrobe_field {
	const char *name;
	enum kstrobe_value_type type;
};

/* The texts are plain words, as kstrobe_event_type_is_valid() checks. NULL stands for "". */
struct kstrobe_event_type {
	uint32_t flags;		/* KSTROBE_EVENT_* */
	const char *unit;	/* The unit of a sample's amount, such as "ns" or "bytes". */
	const char *noun;	/* What its samples are called when they are counted. */
	const char *state;	/* If set, this is shown as a last frame after each stack's leaf. */
	const char *histogram;	/* If set, the amounts make a histogram with this title. */
	const struct kstrobe_field *fields;
	size_t nr_fields;
};

/* The amount is a period, in the counter's events. */
extern const struct kstrobe_event_type kstrobe_counter_event;
/* The amount is a period, in nanoseconds of CPU time. */
extern const struct kstrobe_event_type kstrobe_clock_event;
/* The amount is a period, in a probe's hits. The values are the argument registers, if any. */
extern const struct kstrobe_event_type kstrobe_hit_event;
/* The amount is a call's duration, or KSTROBE_NO_AMOUNT. The value is what the call returned. */
extern const struct kstrobe_event_type kstrobe_call_event;
/* The amount is how long a thread slept, or waited for a CPU. The two events share a name. */
extern const struct kstrobe_event_type kstrobe_sleep_event, kstrobe_wait_event;
/* The amount is the bytes that a sample stands for. The values are the address and the size of its own block. */
extern const struct kstrobe_event_type kstrobe_heap_event;
/* Folded stacks do not say what they count, and have no amount. */
extern const struct kstrobe_event_type kstrobe_unknown_event;

/* Bin N holds the durations of N bits: from 2^(N-1) up to 2^N nanoseconds. */
#define KSTROBE_NR_BINS		65
#define KSTROBE_MAX_RESULTS	256
/* A percentile has this many of its highest bits right, and so is within 0.4%. */
#define KSTROBE_PERCENTILE_BITS	8

struct kstrobe_latencies {
	uint64_t count, sum, least, most;
	uint64_t bin[KSTROBE_NR_BINS];
	/* For calls, this counts the durations by their highest bits. */
	struct kstrobe_tally durations;
	/* How often each of the first KSTROBE_MAX_RESULTS distinct return values was seen. */
	struct kstrobe_tally results;
};

struct kstrobe_event {
	uint32_t name;
	/* Its texts lie in the profile's strings, and none of them is NULL. */
	struct kstrobe_event_type type;
	/*
	 * With KSTROBE_EVENT_PERIODIC, this is the amount of the first sample. Otherwise each
	 * sample stands for this many occurrences, such as calls. It is zero until it is known.
	 */
	uint64_t period;
	bool has_mixed_periods;
	bool has_only_unsigned_fields;
	bool has_named_fields;	/* It has some besides a probe's plain arguments and its result. */
	/* These are the profile's chosen fields, as far as the event has them. */
	uint8_t by[KSTROBE_MAX_BY], nr_by;
	const struct kstrobe_field *weight;
	uint64_t nr_samples;
	struct kstrobe_latencies *latencies;	/* This is NULL until there are any. */
	uint64_t unfinished;	/* The calls that never returned, which only a recorder knows. */
};

/* Copies @type, with its texts in @strings. Returns 0 or -ENOMEM. */
int kstrobe_event_init(struct kstrobe_event *event, const struct kstrobe_event_type *type,
		       struct kstrobe_strings *strings);
void kstrobe_event_deinit(struct kstrobe_event *event);

/* Whether its flags fit its unit, and its texts are safe to print as they are. */
bool kstrobe_event_type_is_valid(const struct kstrobe_event_type *type);

/* Whether the event has any of @flags. */
static inline bool kstrobe_event_is(const struct kstrobe_event *event, uint32_t flags)
{
	return event->type.flags & flags;
}

static inline bool kstrobe_event_is_in_time(const struct kstrobe_event *event)
{
	return !strcmp(event->type.unit, KSTROBE_NANOSECONDS);
}

/* Whether the event is one of folded stacks, which do not say what they count. */
static inline bool kstrobe_event_is_unknown(const struct kstrobe_event *event)
{
	return !event->type.flags && !*event->type.unit;
}

/* These return 0 or -ENOMEM. */

int kstrobe_event_add_latency(struct kstrobe_event *event,
			      const struct kstrobe_profile_sample *sample, const uint64_t *values);

/* Notes a sample's period, its duration and its return value, as far as it has them. */
static inline int kstrobe_event_observe(struct kstrobe_event *event,
					const struct kstrobe_profile_sample *sample,
					const uint64_t *values)
{
	if (!kstrobe_event_is(event, KSTROBE_EVENT_PERIODIC))
		return kstrobe_event_add_latency(event, sample, values);
	if (sample->amount != event->period) {
		if (event->period)
			event->has_mixed_periods = true;
		else
			event->period = sample->amount;
	}
	return 0;
}

#endif
