// SPDX-License-Identifier: GPL-2.0-only
/* Builds a profile: its frames, stacks and events, and the counts of its samples. */
#include "base/log.h"
#include "profile/fields.h"

int kstrobe_stack_table_init(struct kstrobe_pairs *stacks)
{
	*stacks = (struct kstrobe_pairs) { 0 };
	return kstrobe_pairs_add(stacks, UINT64_MAX, UINT64_MAX) < 0 ? -ENOMEM : 0;
}

int kstrobe_stack_table_push_all(struct kstrobe_pairs *stacks, const struct kstrobe_numbers *frames)
{
	int stack = KSTROBE_EMPTY_STACK;
	size_t i;

	for (i = frames->nr; i && stack >= 0; i--)
		stack = kstrobe_stack_table_push(stacks, stack, frames->at[i - 1]);
	return stack;
}

struct kstrobe_profile *kstrobe_profile_create(void)
{
	struct kstrobe_profile *profile = calloc(1, sizeof(*profile));

	if (!profile)
		return NULL;
	profile->max_stacks = KSTROBE_EPOCH_STACKS;
	kstrobe_stack_store_init(&profile->past.stacks, 0);
	kstrobe_spill_init(&profile->past.buckets, 0);
	kstrobe_sample_log_init(&profile->samples);
	if (kstrobe_profile_string(profile, "") < 0 || kstrobe_stack_table_init(&profile->stacks)) {
		kstrobe_profile_destroy(profile);
		return NULL;
	}
	return profile;
}

void kstrobe_profile_destroy(struct kstrobe_profile *profile)
{
	size_t i;

	if (!profile)
		return;
	for (i = 0; i < profile->events.nr; i++)
		kstrobe_event_deinit(&profile->events.at[i]);
	free(profile->events.at);
	kstrobe_strings_deinit(&profile->strings);
	kstrobe_strings_deinit(&profile->frames);
	kstrobe_strings_deinit(&profile->tasks);
	free(profile->renamed.at);
	kstrobe_pairs_deinit(&profile->stacks);
	kstrobe_buckets_deinit(&profile->buckets);
	kstrobe_stack_store_deinit(&profile->past.stacks);
	kstrobe_spill_deinit(&profile->past.buckets);
	kstrobe_tally_deinit(&profile->past.cuts);
	kstrobe_sample_log_deinit(&profile->samples);
	free(profile);
}

int kstrobe_profile_frame(struct kstrobe_profile *profile, const struct kstrobe_frame_texts *texts)
{
	int name = kstrobe_profile_string(profile, texts->name);
	int file = kstrobe_profile_string(profile, texts->file);
	int build = kstrobe_profile_string(profile, texts->build);
	int source = kstrobe_profile_string(profile, texts->source);
	struct kstrobe_named_frame frame = {
		.name = name,
		.file = file,
		.build = build,
		.source = source,
		.line = texts->line,
		.kind = texts->is_inlined ? KSTROBE_CODE_INLINED :
					    kstrobe_languages[texts->language].kind,
		.address = texts->address,
		.offset = texts->offset,
		.language = texts->language,
	};

	if (name < 0 || file < 0 || build < 0 || source < 0)
		return -ENOMEM;
	return kstrobe_profile_intern_frame(profile, &frame);
}

/* Replaces the number of a string in @from by its number in @profile. Returns 0 or -ENOMEM. */
static int copy_string(struct kstrobe_profile *profile, const struct kstrobe_profile *from,
		       uint32_t *string)
{
	int copy = kstrobe_profile_string(profile, kstrobe_profile_text(from, *string));

	if (copy < 0)
		return copy;
	*string = copy;
	return 0;
}

int kstrobe_profile_copy_frame(struct kstrobe_profile *profile, const struct kstrobe_profile *from,
			       uint32_t frame)
{
	struct kstrobe_named_frame copy = *kstrobe_profile_get_frame(from, frame);

	if (copy_string(profile, from, &copy.name) || copy_string(profile, from, &copy.file) ||
	    copy_string(profile, from, &copy.source) || copy_string(profile, from, &copy.build))
		return -ENOMEM;
	return kstrobe_profile_intern_frame(profile, &copy);
}

int kstrobe_profile_copy_task(struct kstrobe_profile *profile, const struct kstrobe_profile *from,
			      uint32_t task)
{
	struct kstrobe_task copy = *kstrobe_profile_get_task(from, task);

	if (copy_string(profile, from, &copy.name) || copy_string(profile, from, &copy.process) ||
	    copy_string(profile, from, &copy.cgroup))
		return -ENOMEM;
	return kstrobe_profile_task(profile, &copy);
}

/* The frame can no longer be found by its contents, so an equal one may be added beside it. */
int kstrobe_profile_rename(struct kstrobe_profile *profile, uint32_t frame,
			   const struct kstrobe_named_frame *naming)
{
	struct kstrobe_named_frame *stored = (void *)profile->frames.copies.at[frame];

	stored->language = naming->language;
	stored->kind = kstrobe_languages[naming->language].kind;
	stored->name = naming->name;
	stored->file = naming->file;
	stored->source = naming->source;
	stored->line = naming->line;
	return kstrobe_array_push(&profile->renamed, frame);
}

int kstrobe_profile_add_event(struct kstrobe_profile *profile, const char *name,
			      const struct kstrobe_event_type *type, uint64_t period)
{
	int string = kstrobe_profile_string(profile, name);
	struct kstrobe_event *event;

	if (!kstrobe_event_type_is_valid(type))
		return kstrobe_fail(-EINVAL, "the unit or a field of %s is not valid", name);
	if (string < 0 || kstrobe_array_reserve(&profile->events, profile->events.nr + 1))
		return -ENOMEM;
	event = &profile->events.at[profile->events.nr];
	if (kstrobe_event_init(event, type, &profile->strings))
		return -ENOMEM;
	event->name = string;
	kstrobe_event_find_fields(event, &profile->fields);
	if (!kstrobe_event_is(event, KSTROBE_EVENT_PERIODIC))
		event->period = MAX(period, 1);
	/* Folded stacks are counted for event 0 even while there is none. */
	if (!profile->events.nr)
		event->nr_samples = profile->nr_samples;
	return (int)profile->events.nr++;
}

int kstrobe_profile_add_sum(struct kstrobe_profile *profile, const struct kstrobe_bucket *bucket,
			    struct kstrobe_amount amount)
{
	if (kstrobe_buckets_add(&profile->buckets, bucket, amount))
		return -ENOMEM;
	profile->nr_samples += amount.count;
	profile->nr_by_end[(uint8_t)bucket->end] += amount.count;
	if (bucket->event < profile->events.nr)
		profile->events.at[bucket->event].nr_samples += amount.count;
	return 0;
}

static noinline int keep_sample(struct kstrobe_profile *profile,
				const struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	struct kstrobe_logged_sample logged = {
		.sample = *sample,
		.stack_id = kstrobe_profile_stack_id(profile, sample->bucket.stack),
		.bucket_id = profile->past.nr_buckets +
			     kstrobe_buckets_find(&profile->buckets, &sample->bucket),
		.first_bucket_id = profile->past.nr_buckets,
		.values = values,
	};
	struct kstrobe_spill *spill = &profile->samples.spill;

	if (kstrobe_sample_log_add(&profile->samples, &logged))
		return -ENOMEM;
	if (spill->tail.nr > kstrobe_profile_buffer_limit(profile))
		return kstrobe_spill_flush(spill);
	return kstrobe_spill_flush_if_full(spill);
}

static inline bool keeps(const struct kstrobe_profile *profile, const struct kstrobe_event *event)
{
	return profile->keeps_samples || (profile->keeps_fields && event->has_named_fields);
}

static inline void add_to_totals(struct kstrobe_profile *profile, struct kstrobe_event *event, uint8_t end, uint64_t count)
{
	profile->nr_samples += count;
	profile->nr_by_end[end] += count;
	event->nr_samples += count;
}

static inline int count_sample(struct kstrobe_profile *profile, struct kstrobe_event *event,
			       const struct kstrobe_profile_sample *sample, const uint64_t *values, struct kstrobe_amount amount)
{
	if (kstrobe_event_observe(event, sample, values) || kstrobe_buckets_add(&profile->buckets, &sample->bucket, amount))
		return -ENOMEM;
	add_to_totals(profile, event, sample->bucket.end, sample->count);
	return keeps(profile, event) ? keep_sample(profile, sample, values) : 0;
}

static noinline int count_by_fields(struct kstrobe_profile *profile, struct kstrobe_event *event,
				    struct kstrobe_profile_sample sample, const uint64_t *values)
{
	if (kstrobe_sample_mark_fields(profile, &sample, values))
		return -ENOMEM;
	return count_sample(profile, event, &sample, values, kstrobe_sample_weight(event, &sample, values));
}

int kstrobe_profile_count(struct kstrobe_profile *profile,
			  const struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	struct kstrobe_event *event = &profile->events.at[sample->bucket.event];

	if (event->nr_by || event->weight)
		return count_by_fields(profile, event, *sample, values);
	return count_sample(profile, event, sample, values, kstrobe_sample_amount(sample));
}

/* This is for single samples of a periodic event, which are only added up. */
static int count_periods(struct kstrobe_profile *profile, struct kstrobe_event *event, const struct kstrobe_sample_run *run)
{
	const struct kstrobe_run_item *item = run->items, *end = item + run->nr;
	const struct kstrobe_pair shared = kstrobe_bucket_key(&run->shared.bucket);
	struct kstrobe_buckets *buckets = &profile->buckets;
	const uint64_t period = event->period;

	for (; item < end; item++) {
		struct kstrobe_amount amount = { .count = 1, .sum = item->amount };

		if (unlikely(amount.sum != period)) {
			event->has_mixed_periods = true;
			amount.sum = amount.sum == KSTROBE_NO_AMOUNT ? 0 : amount.sum;
		}
		if (kstrobe_buckets_add_to_stack(buckets, shared, item->stack, amount))
			break;
	}
	add_to_totals(profile, event, run->shared.bucket.end, item - run->items);
	return item < end ? -ENOMEM : 0;
}

int kstrobe_profile_count_run(struct kstrobe_profile *profile, const struct kstrobe_sample_run *run)
{
	struct kstrobe_event *event = &profile->events.at[run->shared.bucket.event];
	int first_error = 0;
	size_t i;

	if (kstrobe_event_is(event, KSTROBE_EVENT_PERIODIC) && event->period && event->period != KSTROBE_NO_AMOUNT &&
	    run->shared.count == 1 && !event->nr_by && !event->weight && !keeps(profile, event))
		return count_periods(profile, event, run);
	for (i = 0; i < run->nr; i++) {
		struct kstrobe_profile_sample sample = kstrobe_run_sample(run, i);
		int error = kstrobe_profile_count(profile, &sample, kstrobe_run_values(run, i));

		if (!first_error)
			first_error = error;
	}
	return first_error;
}

int kstrobe_profile_unroll(const struct kstrobe_profile *profile, uint32_t stack,
			   struct kstrobe_numbers *frames)
{
	frames->nr = 0;
	for (; stack != KSTROBE_EMPTY_STACK; stack = kstrobe_profile_callers(profile, stack)) {
		if (kstrobe_array_push(frames, kstrobe_profile_leaf(profile, stack)))
			return -ENOMEM;
	}
	return 0;
}
