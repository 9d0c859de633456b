// SPDX-License-Identifier: GPL-2.0-only
/* The types of event that kstrobe records, and the durations and results that an event has seen. */
#include "base/log.h"
#include "profile/event.h"

#define MAX_WORD_LENGTH KSTROBE_FIELD_NAME_MAX
#define WORD_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789 _.-[]"

static const struct kstrobe_field argument_fields[] = {
	{ .name = "arg1", .type = KSTROBE_VALUE_HEX },
	{ .name = "arg2", .type = KSTROBE_VALUE_HEX },
	{ .name = "arg3", .type = KSTROBE_VALUE_HEX },
	{ .name = "arg4", .type = KSTROBE_VALUE_HEX },
	{ .name = "arg5", .type = KSTROBE_VALUE_HEX },
	{ .name = "arg6", .type = KSTROBE_VALUE_HEX },
	{ .name = "arg7", .type = KSTROBE_VALUE_HEX },
	{ .name = "arg8", .type = KSTROBE_VALUE_HEX },
};

static const struct kstrobe_field return_field = { .name = "retval", .type = KSTROBE_VALUE_HEX };

const struct kstrobe_event_type kstrobe_counter_event = {
	.flags = KSTROBE_EVENT_COUNTER | KSTROBE_EVENT_PERIODIC | KSTROBE_EVENT_WEIGHED,
	.unit = "events",
	.noun = "samples",
};

const struct kstrobe_event_type kstrobe_clock_event = {
	.flags = KSTROBE_EVENT_CLOCK | KSTROBE_EVENT_PERIODIC,
	.unit = KSTROBE_NANOSECONDS,
	.noun = "samples",
};

const struct kstrobe_event_type kstrobe_hit_event = {
	.flags = KSTROBE_EVENT_PROBE | KSTROBE_EVENT_PERIODIC | KSTROBE_EVENT_WEIGHED,
	.unit = "hits",
	.noun = "hits",
	.fields = argument_fields,
	.nr_fields = ARRAY_SIZE(argument_fields),
};

const struct kstrobe_event_type kstrobe_call_event = {
	.flags = KSTROBE_EVENT_PROBE | KSTROBE_EVENT_RETURNS,
	.unit = KSTROBE_NANOSECONDS,
	.noun = "calls",
	.histogram = "Latency",
	.fields = &return_field,
	.nr_fields = 1,
};

const struct kstrobe_event_type kstrobe_sleep_event = {
	.flags = KSTROBE_EVENT_INTERVAL | KSTROBE_EVENT_WEIGHED,
	.unit = KSTROBE_NANOSECONDS,
	.noun = "intervals",
	.state = "[sleeping]",
	.histogram = "Sleeping",
};

const struct kstrobe_event_type kstrobe_wait_event = {
	.flags = KSTROBE_EVENT_INTERVAL | KSTROBE_EVENT_WEIGHED,
	.unit = KSTROBE_NANOSECONDS,
	.noun = "intervals",
	.state = "[waiting for CPU]",
	.histogram = "Waiting for a CPU",
};

static const struct kstrobe_field heap_fields[] = {
	{ .name = "address", .type = KSTROBE_VALUE_HEX },
	{ .name = "size", .type = KSTROBE_VALUE_UNSIGNED },
};

const struct kstrobe_event_type kstrobe_heap_event = {
	.flags = KSTROBE_EVENT_PERIODIC | KSTROBE_EVENT_WEIGHED,
	.unit = KSTROBE_BYTES,
	.noun = "samples",
	.fields = heap_fields,
	.nr_fields = ARRAY_SIZE(heap_fields),
};

const struct kstrobe_event_type kstrobe_unknown_event = {
	.unit = "",
	.noun = "samples",
	.state = "",
	.histogram = "",
};

static int copy_text(struct kstrobe_strings *strings, const char **text)
{
	int number = kstrobe_strings_add(strings, *text ? *text : "");

	if (number < 0)
		return number;
	*text = kstrobe_strings_get(strings, number);
	return 0;
}

/* A register or an address says little by itself, and nearly every sample has another. */
static bool is_unnamed(const struct kstrobe_field *field, size_t index)
{
	return field->type == KSTROBE_VALUE_HEX &&
	       (!strcmp(field->name, return_field.name) ||
		(index < ARRAY_SIZE(argument_fields) && !strcmp(field->name, argument_fields[index].name)));
}

int kstrobe_event_init(struct kstrobe_event *event, const struct kstrobe_event_type *type,
		       struct kstrobe_strings *strings)
{
	struct kstrobe_event_type *copy = &event->type;
	struct kstrobe_field *fields;
	size_t i;

	*event = (struct kstrobe_event) { .type = *type, .has_only_unsigned_fields = true };
	if (copy_text(strings, &copy->unit) || copy_text(strings, &copy->noun) ||
	    copy_text(strings, &copy->state) || copy_text(strings, &copy->histogram))
		return -ENOMEM;

	fields = calloc(type->nr_fields + 1, sizeof(*fields));
	if (!fields)
		return kstrobe_no_memory();
	for (i = 0; i < type->nr_fields; i++) {
		fields[i] = type->fields[i];
		if (fields[i].type == KSTROBE_VALUE_STRING || fields[i].type == KSTROBE_VALUE_SIGNED)
			event->has_only_unsigned_fields = false;
		event->has_named_fields |= !is_unnamed(&fields[i], i) && strcmp(copy->unit, KSTROBE_BYTES) != 0;
		if (copy_text(strings, &fields[i].name)) {
			free(fields);
			return -ENOMEM;
		}
	}
	copy->fields = fields;
	return 0;
}

void kstrobe_event_deinit(struct kstrobe_event *event)
{
	if (event->latencies) {
		kstrobe_tally_deinit(&event->latencies->durations);
		kstrobe_tally_deinit(&event->latencies->results);
	}
	free(event->latencies);
	free((void *)event->type.fields);
}

static bool is_empty(const char *text)
{
	return !text || !*text;
}

static bool is_plain(const char *text)
{
	return !text || (strlen(text) <= MAX_WORD_LENGTH && !text[strspn(text, WORD_CHARACTERS)]);
}

bool kstrobe_event_type_is_valid(const struct kstrobe_event_type *type)
{
	bool needs_time = type->flags & (KSTROBE_EVENT_CLOCK | KSTROBE_EVENT_INTERVAL) ||
			  !is_empty(type->histogram);
	size_t i;

	if (!is_plain(type->unit) || !is_plain(type->noun) || !is_plain(type->state) ||
	    !is_plain(type->histogram) || is_empty(type->noun))
		return false;
	if (needs_time && (!type->unit || strcmp(type->unit, KSTROBE_NANOSECONDS) != 0))
		return false;
	if (type->nr_fields > KSTROBE_MAX_SAMPLE_VALUES)
		return false;
	for (i = 0; i < type->nr_fields; i++) {
		if (is_empty(type->fields[i].name) || !is_plain(type->fields[i].name))
			return false;
	}
	return true;
}

static void add_duration(struct kstrobe_latencies *latencies, uint64_t nanoseconds, uint64_t count)
{
	latencies->least = latencies->count ? MIN(latencies->least, nanoseconds) : nanoseconds;
	latencies->most = MAX(latencies->most, nanoseconds);
	latencies->count += count;
	latencies->sum += count * nanoseconds;
	latencies->bin[nanoseconds ? 64 - __builtin_clzll(nanoseconds) : 0] += count;
}

/* Counts a duration as the middle of those that have the same highest bits. */
static int add_rounded(struct kstrobe_tally *durations, uint64_t nanoseconds, uint64_t count)
{
	int dropped = MAX(64 - __builtin_clzll(nanoseconds | 1) - KSTROBE_PERCENTILE_BITS, 0);

	return kstrobe_tally_add(durations, (nanoseconds >> dropped << dropped) + (1ULL << dropped) / 2, 0, count) < 0 ? -ENOMEM : 0;
}

static int add_result(struct kstrobe_tally *results, uint64_t value, uint64_t count)
{
	if (results->keys.nr == KSTROBE_MAX_RESULTS &&
	    kstrobe_pairs_find(&results->keys, value, 0) < 0)
		return 0;
	return kstrobe_tally_add(results, value, 0, count) < 0 ? -ENOMEM : 0;
}

int kstrobe_event_add_latency(struct kstrobe_event *event,
			      const struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	bool has_duration = *event->type.histogram && sample->amount != KSTROBE_NO_AMOUNT;
	bool has_result = kstrobe_event_is(event, KSTROBE_EVENT_RETURNS) && sample->nr_values &&
			  !(sample->unreadable & 1);

	if (!has_duration && !has_result)
		return 0;
	if (!event->latencies) {
		event->latencies = calloc(1, sizeof(*event->latencies));
		if (!event->latencies)
			return kstrobe_no_memory();
	}
	if (has_duration)
		add_duration(event->latencies, sample->amount, sample->count);
	if (has_duration && kstrobe_event_is(event, KSTROBE_EVENT_RETURNS) &&
	    add_rounded(&event->latencies->durations, sample->amount, sample->count))
		return -ENOMEM;
	return has_result ? add_result(&event->latencies->results, values[0], sample->count) : 0;
}
