// SPDX-License-Identifier: GPL-2.0-only
/* Named stacks and their counts. */
#include "base/log.h"
#include "profile/profile.h"

const char *kstrobe_code_suffix(unsigned int kind)
{
	static const char *const suffixes[] = {
		[KSTROBE_CODE_NATIVE] = "",
		[KSTROBE_CODE_INLINED] = "_[i]",
		[KSTROBE_CODE_KERNEL] = "_[k]",
		[KSTROBE_CODE_JIT] = "_[j]",
	};

	return kind < ARRAY_SIZE(suffixes) ? suffixes[kind] : "";
}

struct kstrobe_profile *kstrobe_profile_create(void)
{
	struct kstrobe_profile *profile = calloc(1, sizeof(*profile));

	if (profile && kstrobe_profile_string(profile, "") == KSTROBE_NO_STRING &&
	    kstrobe_pairs_add(&profile->stacks, UINT64_MAX, UINT64_MAX) == KSTROBE_EMPTY_STACK)
		return profile;
	kstrobe_profile_destroy(profile);
	return NULL;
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
	kstrobe_pairs_deinit(&profile->stacks);
	kstrobe_buckets_deinit(&profile->buckets);
	kstrobe_strings_deinit(&profile->tasks);
	kstrobe_sample_list_deinit(&profile->samples);
	free(profile->renamed.at);
	free(profile);
}

int kstrobe_profile_frame(struct kstrobe_profile *profile, enum kstrobe_code_kind kind,
			  const char *name, const char *file, const char *source, uint32_t line)
{
	int name_string = kstrobe_profile_string(profile, name);
	int file_string = kstrobe_profile_string(profile, file);
	int source_string = kstrobe_profile_string(profile, source);
	struct kstrobe_named_frame frame = { name_string, file_string, source_string, line, kind };

	if (name_string < 0 || file_string < 0 || source_string < 0)
		return -ENOMEM;
	return kstrobe_profile_intern_frame(profile, &frame);
}

int kstrobe_profile_copy_frame(struct kstrobe_profile *profile, const struct kstrobe_profile *from,
			       uint32_t frame)
{
	struct kstrobe_named_frame copy = *kstrobe_profile_get_frame(from, frame);
	uint32_t *strings[] = { &copy.name, &copy.file, &copy.source, &copy.build };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(strings); i++) {
		int string = kstrobe_profile_string(profile,
						    kstrobe_profile_text(from, *strings[i]));

		if (string < 0)
			return string;
		*strings[i] = string;
	}
	return kstrobe_profile_intern_frame(profile, &copy);
}

/* The frame is no longer found by its contents, so an equal one may be added beside it. */
int kstrobe_profile_rename(struct kstrobe_profile *profile, uint32_t frame,
			   enum kstrobe_code_kind kind, uint32_t name, uint32_t file)
{
	struct kstrobe_named_frame *stored = (void *)profile->frames.copies.at[frame];

	stored->kind = kind;
	stored->name = name;
	stored->file = file;
	return kstrobe_array_push(&profile->renamed, frame);
}

int kstrobe_profile_count(struct kstrobe_profile *profile, struct kstrobe_buckets *buckets,
			  const struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	struct kstrobe_event *event = &profile->events.at[sample->bucket.event];
	bool is_call = event->measure == KSTROBE_MEASURE_CALLS;

	if (event->measure == KSTROBE_MEASURE_CLOCK || event->measure == KSTROBE_MEASURE_HITS) {
		event->period = event->period ?: sample->amount;
		event->has_mixed_periods |= sample->amount != event->period;
	}
	if (is_call && sample->nr_values && kstrobe_event_add_value(event, values[0]))
		return -ENOMEM;
	if ((is_call || kstrobe_event_is_off_cpu(event)) && sample->amount != KSTROBE_NO_AMOUNT &&
	    kstrobe_event_add_duration(event, sample->amount))
		return -ENOMEM;
	return kstrobe_buckets_add(buckets, &sample->bucket, kstrobe_sample_amount(sample));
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

bool kstrobe_profile_has_each_sample(const struct kstrobe_profile *profile)
{
	return profile->origin.wall && profile->samples.nr == kstrobe_profile_samples(profile);
}

int kstrobe_profile_add_event(struct kstrobe_profile *profile, const char *name,
			      enum kstrobe_measure measure)
{
	const char *term = strstr(name, KSTROBE_PERIOD_TERM);
	struct kstrobe_event event = { .measure = measure };
	int string;

	if (measure == KSTROBE_MEASURE_CALLS && term)
		event.period = MIN(strtoull(term + strlen(KSTROBE_PERIOD_TERM), NULL, 0), UINT32_MAX);
	string = kstrobe_profile_string(profile, name);
	event.name = string;
	if (string < 0 || kstrobe_array_push(&profile->events, event))
		return -ENOMEM;
	return (int)profile->events.nr - 1;
}

uint64_t kstrobe_profile_samples(const struct kstrobe_profile *profile)
{
	uint64_t count = 0;
	size_t i;

	for (i = 0; i < profile->buckets.amounts.nr; i++)
		count += profile->buckets.amounts.at[i].count;
	return count;
}

uint64_t *kstrobe_profile_count_by_event(const struct kstrobe_profile *profile)
{
	uint64_t *counts = calloc(profile->events.nr + 1, sizeof(*counts));
	size_t i;

	if (!counts) {
		kstrobe_no_memory();
		return NULL;
	}
	for (i = 0; i < profile->buckets.keys.nr; i++) {
		struct kstrobe_bucket bucket;
		uint64_t count = kstrobe_buckets_get(&profile->buckets, i, &bucket).count;

		counts[bucket.event] += count;
	}
	return counts;
}
