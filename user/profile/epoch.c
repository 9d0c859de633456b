// SPDX-License-Identifier: GPL-2.0-only
/* Ends a profile's epochs, either by moving them to temporary files or by dropping them. */
#include "base/log.h"
#include "profile/readers.h"

/* Encodes the current epoch at the end of the past ones, in memory. Returns 0 or -ENOMEM. */
static int store_epoch(struct kstrobe_profile *profile)
{
	struct kstrobe_past_epochs *past = &profile->past;
	uint64_t base = past->stacks.nr;
	size_t i;

	if (kstrobe_profile_tally_cuts(profile, &past->cuts))
		return -ENOMEM;
	for (i = 0; i < profile->buckets.keys.nr; i++) {
		struct kstrobe_sum sum = { 0 };

		sum.amount = kstrobe_buckets_get(&profile->buckets, i, &sum.bucket);
		sum.stack_id = kstrobe_profile_stack_id(profile, sum.bucket.stack);
		if (kstrobe_sum_store(&past->buckets, &sum))
			return -ENOMEM;
		past->nr_buckets++;
	}
	for (i = KSTROBE_EMPTY_STACK + 1; i < profile->stacks.nr; i++) {
		uint32_t callers = kstrobe_profile_callers(profile, i);

		if (kstrobe_stack_store_add(&past->stacks, callers ? base + callers : 0,
					    kstrobe_profile_leaf(profile, i)))
			return -ENOMEM;
	}
	return 0;
}

static int empty_epoch(struct kstrobe_profile *profile)
{
	kstrobe_buckets_deinit(&profile->buckets);
	profile->buckets = (struct kstrobe_buckets) { 0 };
	kstrobe_pairs_deinit(&profile->stacks);
	return kstrobe_stack_table_init(&profile->stacks);
}

int kstrobe_profile_end_epoch(struct kstrobe_profile *profile)
{
	struct kstrobe_past_epochs *past = &profile->past;
	int error = store_epoch(profile);

	past->nr++;
	if (empty_epoch(profile) || error) {
		past->is_broken = true;
		return -ENOMEM;
	}
	error = kstrobe_spill_flush(&past->buckets);
	if (error)
		return error;
	error = kstrobe_stack_store_flush_if_full(&past->stacks);
	if (error)
		return error;
	return kstrobe_spill_flush(&profile->samples.spill);
}

static int copy_cuts(struct kstrobe_profile *to, const struct kstrobe_profile *from,
		     const struct kstrobe_tally *cuts)
{
	size_t i;

	for (i = 0; i < cuts->keys.nr; i++) {
		const struct kstrobe_pair *key = &cuts->keys.at[i];
		int file = kstrobe_profile_string(to, kstrobe_profile_text(from, key->b));

		if (file < 0 ||
		    kstrobe_tally_add(&to->past.cuts, key->a, file, cuts->counts.at[i]) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int copy_events(struct kstrobe_profile *to, const struct kstrobe_profile *from)
{
	size_t i;

	for (i = 0; i < from->events.nr; i++) {
		const struct kstrobe_event *event = &from->events.at[i];
		struct kstrobe_event *copy;

		if (kstrobe_profile_add_event(to, kstrobe_profile_text(from, event->name),
					      &event->type, event->period) < 0)
			return -ENOMEM;
		copy = &to->events.at[i];
		copy->period = event->period;
		copy->has_mixed_periods = event->has_mixed_periods;
		copy->nr_samples = event->nr_samples;
		copy->unfinished = event->unfinished;
	}
	return 0;
}

static int copy_summary(struct kstrobe_profile *to, const struct kstrobe_profile *from)
{
	int title = kstrobe_profile_string(to, kstrobe_profile_text(from, from->title));
	struct kstrobe_tally cuts = { 0 };
	int error = 0;

	to->fields = from->fields;
	if (title < 0 || copy_events(to, from) || copy_cuts(to, from, &from->past.cuts) ||
	    kstrobe_profile_tally_cuts(from, &cuts) || copy_cuts(to, from, &cuts))
		error = -ENOMEM;
	kstrobe_tally_deinit(&cuts);

	to->title = title;
	to->max_stacks = from->max_stacks;
	to->keeps_samples = from->keeps_samples;
	to->keeps_fields = from->keeps_fields;
	to->nr_samples = from->nr_samples;
	memcpy(to->nr_by_end, from->nr_by_end, sizeof(to->nr_by_end));
	to->origin = from->origin;
	to->start = from->start;
	to->end = from->end;
	to->losses = from->losses;
	return error;
}

int kstrobe_profile_forget(struct kstrobe_profile *profile, struct kstrobe_profile **old)
{
	struct kstrobe_profile *other = kstrobe_profile_create();
	struct kstrobe_profile summary;

	if (!other || copy_summary(other, profile)) {
		kstrobe_profile_destroy(other);
		return kstrobe_no_memory();
	}
	summary = *other;
	*other = *profile;
	*profile = summary;
	if (old)
		*old = other;
	else
		kstrobe_profile_destroy(other);
	return 0;
}

/* Multiplies the count of one sum, and adds what it gains to the profile's totals. */
static int scale_sum(struct kstrobe_profile *profile, struct kstrobe_sum *sum, uint64_t factor)
{
	uint64_t gain = sum->amount.count * (factor - 1);
	const struct kstrobe_bucket *bucket = &sum->bucket;

	sum->amount.count += gain;
	profile->nr_samples += gain;
	profile->nr_by_end[bucket->end] += gain;
	if (bucket->event < profile->events.nr)
		profile->events.at[bucket->event].nr_samples += gain;
	if (sum->bucket_id >= profile->past.nr_buckets)
		profile->buckets.amounts.at[sum->bucket_id - profile->past.nr_buckets] =
			sum->amount;
	else if (kstrobe_cut_reason(bucket->end) &&
		 kstrobe_tally_add(&profile->past.cuts, bucket->end, KSTROBE_NO_STRING, gain) < 0)
		return -ENOMEM;
	return 0;
}

/* Scales the sums of @event, and writes the buckets of the past epochs anew into @past. */
static int scale_sums(struct kstrobe_profile *profile, struct kstrobe_sum_reader *reader,
		      uint32_t event, uint64_t factor, struct kstrobe_spill *past)
{
	struct kstrobe_sum *sum = &reader->current;
	int result;

	while ((result = kstrobe_sum_reader_next(reader)) > 0) {
		if (sum->bucket.event == event && scale_sum(profile, sum, factor))
			return -ENOMEM;
		if (sum->bucket_id >= profile->past.nr_buckets)
			continue;
		if (kstrobe_sum_store(past, sum))
			return -ENOMEM;
		result = kstrobe_spill_flush_if_full(past);
		if (result)
			return result;
	}
	return result;
}

int kstrobe_profile_scale_counts(struct kstrobe_profile *profile, uint32_t event, uint64_t factor)
{
	struct kstrobe_sum_reader reader;
	struct kstrobe_spill past;
	int error;

	kstrobe_spill_init(&past, kstrobe_profile_buffer_limit(profile));
	kstrobe_sum_reader_init(&reader, profile, NULL);
	error = scale_sums(profile, &reader, event, factor, &past);
	kstrobe_sum_reader_deinit(&reader);
	kstrobe_spill_deinit(&profile->past.buckets);
	profile->past.buckets = past;
	if (error)
		profile->past.is_broken = true;
	return error;
}
