// SPDX-License-Identifier: GPL-2.0-only
/* Splits and weighs a profile's stacks by the values of their samples' fields. */
#include <inttypes.h>

#include "profile/fields.h"

#define MAX_ERRNO 4095U

/* Copies the first name of a list, and returns the rest; or returns NULL if the list has ended. */
static const char *take_name(const char *list, char name[KSTROBE_FIELD_NAME_MAX + 1])
{
	size_t length = strcspn(list, ",");

	snprintf(name, KSTROBE_FIELD_NAME_MAX + 1, "%.*s", (int)length, list);
	return *list ? list + length + !!list[length] : NULL;
}

int kstrobe_profile_choose_fields(struct kstrobe_profile *profile, const char *by, const char *weight)
{
	struct kstrobe_field_choice *choice = &profile->fields;
	char name[KSTROBE_FIELD_NAME_MAX + 1];
	const char *rest = by ?: "";
	size_t nr = 0;

	while ((rest = take_name(rest, name)))
		nr++;
	if (nr > KSTROBE_MAX_BY)
		return kstrobe_fail(-E2BIG, "stacks can be split by at most %d fields", KSTROBE_MAX_BY);
	if (snprintf(choice->by, sizeof(choice->by), "%s", by ?: "") >= (int)sizeof(choice->by) ||
	    snprintf(choice->weight, sizeof(choice->weight), "%s", weight ?: "") >= (int)sizeof(choice->weight))
		return kstrobe_fail(-EINVAL, "a field's name has at most %d characters", KSTROBE_FIELD_NAME_MAX);
	return 0;
}

static int find_field(const struct kstrobe_event *event, const char *name)
{
	int index = (int)event->type.nr_fields - 1;

	while (index >= 0 && strcmp(event->type.fields[index].name, name) != 0)
		index--;
	return index;
}

void kstrobe_event_find_fields(struct kstrobe_event *event, const struct kstrobe_field_choice *choice)
{
	int index = find_field(event, choice->weight);
	char name[KSTROBE_FIELD_NAME_MAX + 1];
	const char *rest = choice->by;

	if (index >= 0 && event->type.fields[index].type != KSTROBE_VALUE_STRING)
		event->weight = &event->type.fields[index];
	while ((rest = take_name(rest, name))) {
		index = find_field(event, name);
		if (index >= 0)
			event->by[event->nr_by++] = index;
	}
}

static int refuse_field(const struct kstrobe_profile *profile, const char *name)
{
	struct kstrobe_strings names = { 0 };
	size_t i, field;

	for (i = 0; i < profile->events.nr; i++) {
		for (field = 0; field < profile->events.at[i].type.nr_fields && names.copies.nr < KSTROBE_MAX_SAMPLE_VALUES; field++)
			kstrobe_strings_add(&names, profile->events.at[i].type.fields[field].name);
	}
	kstrobe_set_error("no event has a field named '%s'; %s", name,
			  names.copies.nr ? "the fields are" : "only probes, tracepoints and the heap have fields");
	for (i = 0; i < names.copies.nr; i++)
		kstrobe_set_error("%s%s %s", kstrobe_last_error(), i ? "," : "", kstrobe_strings_get(&names, i));
	kstrobe_strings_deinit(&names);
	return -ENOENT;
}

static int check_field(const struct kstrobe_profile *profile, const char *name, bool is_weight)
{
	bool exists = false;
	size_t i;

	for (i = 0; i < profile->events.nr; i++) {
		exists |= find_field(&profile->events.at[i], name) >= 0;
		if (exists && (!is_weight || profile->events.at[i].weight))
			return 0;
	}
	return exists ? kstrobe_fail(-EINVAL, "%s is a string, and cannot weigh a stack", name) : refuse_field(profile, name);
}

int kstrobe_profile_check_fields(const struct kstrobe_profile *profile)
{
	const struct kstrobe_field_choice *choice = &profile->fields;
	int error = *choice->weight ? check_field(profile, choice->weight, true) : 0;
	char name[KSTROBE_FIELD_NAME_MAX + 1];
	const char *rest = choice->by;

	while (!error && (rest = take_name(rest, name)))
		error = check_field(profile, name, false);
	return error;
}

static bool has_value(const struct kstrobe_profile_sample *sample, size_t index)
{
	return index < sample->nr_values && !(sample->unreadable >> index & 1);
}

const char *kstrobe_value_text(const struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample,
			       const uint64_t *values, unsigned int index, char number[KSTROBE_NUMBER_SIZE])
{
	enum kstrobe_value_type type = profile->events.at[sample->bucket.event].type.fields[index].type;

	if (!has_value(sample, index))
		return KSTROBE_UNREADABLE_TEXT;
	if (type == KSTROBE_VALUE_STRING)
		return kstrobe_profile_text(profile, values[index]);
	if (type == KSTROBE_VALUE_SIGNED)
		snprintf(number, KSTROBE_NUMBER_SIZE, "%" PRId64, (int64_t)values[index]);
	else
		snprintf(number, KSTROBE_NUMBER_SIZE, type == KSTROBE_VALUE_HEX ? "0x%" PRIx64 : "%" PRIu64, values[index]);
	return number;
}

int kstrobe_sample_mark_fields(struct kstrobe_profile *profile, struct kstrobe_profile_sample *sample, const uint64_t *values)
{
	const struct kstrobe_event *event = &profile->events.at[sample->bucket.event];
	char number[KSTROBE_NUMBER_SIZE], *name;
	size_t i;

	for (i = 0; i < event->nr_by; i++) {
		int result;

		if (asprintf(&name, "[%s=%s]", event->type.fields[event->by[i]].name,
			     kstrobe_value_text(profile, sample, values, event->by[i], number)) < 0)
			return kstrobe_no_memory();
		result = kstrobe_profile_frame(profile, &(struct kstrobe_frame_texts) { .language = KSTROBE_LANGUAGE_MARK, .name = name });
		free(name);
		if (result >= 0)
			result = kstrobe_profile_push(profile, sample->bucket.stack, result);
		if (result < 0)
			return result;
		sample->bucket.stack = result;
	}
	return 0;
}

/* A negative value, such as an error's number in place of a count of bytes, weighs nothing. */
struct kstrobe_amount kstrobe_sample_weight(const struct kstrobe_event *event, const struct kstrobe_profile_sample *sample,
					    const uint64_t *values)
{
	size_t index = event->weight ? event->weight - event->type.fields : 0;
	uint64_t weight;

	if (!event->weight)
		return kstrobe_sample_amount(sample);
	weight = has_value(sample, index) && values[index] <= INT64_MAX ? values[index] : 0;
	if (event->weight->type == KSTROBE_VALUE_HEX && weight <= UINT32_MAX && weight >= -MAX_ERRNO)
		weight = 0;
	if (kstrobe_event_is(event, KSTROBE_EVENT_PROBE) && kstrobe_event_is(event, KSTROBE_EVENT_PERIODIC))
		weight *= sample->amount;
	return (struct kstrobe_amount) { .count = sample->count, .sum = weight * sample->count };
}
