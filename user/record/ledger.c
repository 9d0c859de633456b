// SPDX-License-Identifier: GPL-2.0-only
/* Enters each finished sample under its event, with the time that it stands for. */
#include <errno.h>

#include "device/records.h"
#include "record/ledger.h"

static int add_timed(struct kstrobe_ledger *ledger, const struct kstrobe_bucket *bucket,
		     uint64_t duration)
{
	struct kstrobe_amount amount = { 1, duration };

	return kstrobe_event_add_duration(&ledger->profile->events.at[bucket->event], duration) ?:
	       kstrobe_buckets_add(&ledger->buckets, bucket, amount);
}

/* The event for waits follows that for sleeps. */
static int take_interval(void *context, const struct kstrobe_interval *interval)
{
	uint64_t whole = interval->asleep + interval->waiting;
	struct kstrobe_bucket bucket = interval->out->bucket;
	struct kstrobe_ledger *ledger = context;

	if (whole < ledger->min_block || (ledger->max_block && whole > ledger->max_block))
		return 0;
	if (interval->asleep && add_timed(ledger, &bucket, interval->asleep))
		return -ENOMEM;
	bucket.event++;
	return interval->waiting ? add_timed(ledger, &bucket, interval->waiting) : 0;
}

void kstrobe_ledger_init(struct kstrobe_ledger *ledger, struct kstrobe_profile *profile,
			 struct kstrobe_stacks *stacks, struct kstrobe_jits *jits)
{
	*ledger = (struct kstrobe_ledger) {
		profile, stacks, jits, .intervals = { take_interval, ledger },
	};
}

void kstrobe_ledger_deinit(struct kstrobe_ledger *ledger)
{
	free(ledger->events.at);
	kstrobe_buckets_deinit(&ledger->buckets);
	kstrobe_intervals_deinit(&ledger->intervals);
}

static int add_call(struct kstrobe_ledger *ledger, const struct kstrobe_bucket *bucket,
		    const struct kstrobe_return *call)
{
	if (kstrobe_event_add_value(&ledger->profile->events.at[bucket->event], call->value))
		return -ENOMEM;
	if (call->duration != KSTROBE_DURATION_UNKNOWN)
		return add_timed(ledger, bucket, call->duration);
	return kstrobe_buckets_add(&ledger->buckets, bucket, (struct kstrobe_amount) { 1 });
}

static int add_switch_out(struct kstrobe_ledger *ledger, const struct kstrobe_sample *sample,
			  const struct kstrobe_bucket *bucket)
{
	const struct kstrobe_switch_out *out = kstrobe_record_part(sample, sample->detail_offset);

	return kstrobe_intervals_add(&ledger->intervals, &(struct kstrobe_edge) {
		out->number, sample->header.time, sample->tid, KSTROBE_RECORD_SAMPLE,
		out->flags & KSTROBE_SWITCH_PREEMPTED, *bucket });
}

int kstrobe_ledger_add(struct kstrobe_ledger *ledger, const struct kstrobe_sample *sample,
		       struct kstrobe_user_stack *user)
{
	struct kstrobe_bucket bucket;
	bool is_clock;

	if ((user->has_jit || sample->header.flags & KSTROBE_SAMPLE_JVM) &&
	    kstrobe_jits_name(ledger->jits, sample, user))
		return -ENOMEM;
	if (kstrobe_stacks_add(ledger->stacks, sample, user, &bucket))
		return -ENOMEM;
	bucket.event = ledger->events.at[sample->source - 1];
	if (sample->header.flags & KSTROBE_SAMPLE_RETURN)
		return add_call(ledger, &bucket,
				kstrobe_record_part(sample, sample->detail_offset));
	if (sample->header.flags & KSTROBE_SAMPLE_SWITCH_OUT)
		return add_switch_out(ledger, sample, &bucket);

	is_clock = ledger->profile->events.at[bucket.event].measure == KSTROBE_MEASURE_CLOCK;
	return kstrobe_buckets_add(&ledger->buckets, &bucket,
				   (struct kstrobe_amount) { 1, is_clock ? sample->period : 0 });
}

int kstrobe_ledger_add_switch(struct kstrobe_ledger *ledger, const struct kstrobe_switch *record)
{
	return kstrobe_intervals_add(&ledger->intervals, &(struct kstrobe_edge) {
		record->number, record->header.time, record->tid, record->header.type });
}
