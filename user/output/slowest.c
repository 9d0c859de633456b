// SPDX-License-Identifier: GPL-2.0-only
/* Writes a table of an event's slowest calls, in plain text. */
#include <inttypes.h>

#include "base/text.h"
#include "output/histogram.h"
#include "output/slowest.h"
#include "profile/fields.h"

#define LEAST_BATCH 256

struct call {
	struct kstrobe_profile_sample sample;
	uint64_t values[KSTROBE_MAX_SAMPLE_VALUES];
};

struct calls {
	struct call *at;
	size_t nr, room;
};

static int slowest_first(const void *a, const void *b)
{
	const struct call *left = a, *right = b;

	return COMPARE(right->sample.amount, left->sample.amount) ?: COMPARE(left->sample.time, right->sample.time);
}

static void keep_slowest(struct calls *calls, size_t most)
{
	kstrobe_array_sort(calls, slowest_first);
	calls->nr = MIN(calls->nr, most);
}

static int find_slowest(const struct kstrobe_view *view, uint32_t event, struct calls *calls)
{
	struct kstrobe_sample_reader samples;
	const struct kstrobe_logged_sample *logged = &samples.current;
	int result;

	kstrobe_sample_reader_init(&samples, &view->profile->samples, NULL);
	while ((result = kstrobe_sample_reader_next(&samples)) > 0) {
		if (logged->sample.bucket.event != event || logged->sample.amount == KSTROBE_NO_AMOUNT)
			continue;
		if (calls->nr >= LEAST_BATCH && calls->nr / 2 > view->rows)
			keep_slowest(calls, view->rows);
		result = kstrobe_array_push(calls, (struct call) { .sample = logged->sample });
		if (result)
			break;
		memcpy(calls->at[calls->nr - 1].values, logged->values, logged->sample.nr_values * sizeof(*logged->values));
	}
	kstrobe_sample_reader_deinit(&samples);
	keep_slowest(calls, view->rows);
	return result;
}

static void write_call(const struct kstrobe_profile *profile, const struct call *call, FILE *to)
{
	const struct kstrobe_profile_sample *sample = &call->sample;
	const struct kstrobe_event_type *type = &profile->events.at[sample->bucket.event].type;
	const struct kstrobe_task *task = kstrobe_profile_get_task(profile, sample->task);
	char time[KSTROBE_TIME_SIZE], number[KSTROBE_NUMBER_SIZE];
	uint64_t start = sample->time - MIN(sample->time, sample->amount);
	unsigned int i;

	fprintf(to, "%10s %8.3f s %8" PRIu32 " ", kstrobe_time_text((double)sample->amount, time),
		(double)(int64_t)(start - profile->origin.monotonic) / NSEC_PER_SEC, task->tid);
	for (i = 0; i < MIN(sample->nr_values, type->nr_fields); i++) {
		const char *text = kstrobe_value_text(profile, sample, call->values, i, number);

		fprintf(to, " %s=", type->fields[i].name);
		if (type->fields[i].type == KSTROBE_VALUE_STRING && !(sample->unreadable >> i & 1))
			kstrobe_text_write_quoted(text, to);
		else
			fputs(text, to);
	}
	fputc('\n', to);
}

int kstrobe_slowest_write(const struct kstrobe_view *view, uint32_t event, FILE *to)
{
	struct calls calls = { 0 };
	int error = find_slowest(view, event, &calls);
	size_t i;

	if (!error && calls.nr)
		fprintf(to, "\nSlowest calls\n%10s %10s %8s  %s\n", "Duration", "Start", "TID", "Values");
	for (i = 0; i < calls.nr && !error; i++)
		write_call(view->profile, &calls.at[i], to);
	free(calls.at);
	return error;
}
