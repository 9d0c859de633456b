// SPDX-License-Identifier: GPL-2.0-only
/* Which of a profile's events may be added up, and which profiles may be compared. */
#include "base/log.h"
#include "output/units.h"

static bool is_probe(const struct kstrobe_event *event)
{
	return event->measure == KSTROBE_MEASURE_HITS || event->measure == KSTROBE_MEASURE_CALLS;
}

/* A counter's modes and rate do not change what it counts. */
static bool same_counter(const char *name, const char *other)
{
	size_t length = strcspn(name, ":/");

	return length == strcspn(other, ":/") && !strncasecmp(name, other, length);
}

bool kstrobe_units_alike(const struct kstrobe_view *view, uint32_t event, uint32_t other)
{
	const struct kstrobe_event *left = kstrobe_view_event(view, event);
	const struct kstrobe_event *right = kstrobe_view_event(view, other);
	bool is_timed = kstrobe_view_is_timed(view, event);

	if (event == other || view->flags & KSTROBE_WRITE_BY_COUNT)
		return true;
	if (is_timed || kstrobe_view_is_timed(view, other))
		return is_timed && kstrobe_view_is_timed(view, other);
	if (left->measure == KSTROBE_MEASURE_COUNTER || right->measure == KSTROBE_MEASURE_COUNTER)
		return left->measure == right->measure &&
		       same_counter(kstrobe_view_heading(view, event), kstrobe_view_heading(view, other));
	return is_probe(left) == is_probe(right);
}

/* Stores the events that have samples, or else all of them. */
static int list_events(const struct kstrobe_view *view, struct kstrobe_numbers *events)
{
	size_t event, nr = MAX(view->profile->events.nr, 1);
	uint64_t *counts = kstrobe_profile_count_by_event(view->profile);
	bool is_empty = !view->profile->buckets.keys.nr;
	int error = counts ? 0 : -ENOMEM;

	for (event = 0; event < nr && !error; event++) {
		if (counts[event] || is_empty)
			error = kstrobe_array_push(events, event);
	}
	free(counts);
	return error;
}

int kstrobe_units_list(const struct kstrobe_view *view, struct kstrobe_numbers *events)
{
	int error = list_events(view, events);
	size_t i, unit, kept = 0;

	for (i = 0; i < events->nr; i++) {
		unit = 0;
		while (unit < kept && !kstrobe_units_alike(view, events->at[unit], events->at[i]))
			unit++;
		if (unit == kept)
			events->at[kept++] = events->at[i];
	}
	events->nr = kept;
	return error;
}

int kstrobe_units_check_single(const struct kstrobe_view *view, const char *format)
{
	struct kstrobe_numbers units = { 0 };
	int error = kstrobe_units_list(view, &units);

	if (!error && units.nr > 1)
		error = kstrobe_fail(-EDOM,
			"the %s format would add up %s (%s) and %s (%s); %s, or give --weight count",
			format, kstrobe_view_heading(view, units.at[0]),
			kstrobe_view_unit(view, units.at[0]), kstrobe_view_heading(view, units.at[1]),
			kstrobe_view_unit(view, units.at[1]),
			"take one event from a capture with 'kstrobe report -e', choose another format");
	free(units.at);
	return error;
}

/* What an event's shares are shares of. Folded stacks do not say, and give NULL. */
static const char *subject_of(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	if (event->measure == KSTROBE_MEASURE_FOLDED)
		return NULL;
	if (is_probe(event))
		return kstrobe_view_is_timed(view, number) ? "time in calls" : "hits";
	if (view->has_off_cpu && view->clock &&
	    (event == view->clock || kstrobe_event_is_off_cpu(event)))
		return "wall-clock time";
	if (event->measure == KSTROBE_MEASURE_CLOCK)
		return "CPU time";
	return kstrobe_view_heading(view, number);
}

static bool same_subject(const char *subject, const char *other)
{
	return !subject || !other || same_counter(subject, other);
}

static int find_subject(const struct kstrobe_view *view, const char *which, const char **subject)
{
	struct kstrobe_numbers events = { 0 };
	int error = list_events(view, &events);
	size_t i;

	*subject = NULL;
	for (i = 0; i < events.nr && !error; i++) {
		const char *next = subject_of(view, events.at[i]);

		if (!same_subject(*subject, next))
			error = kstrobe_fail(-EDOM, "the %s profile has both %s and %s; %s", which,
					     *subject, next, "choose one event with -e");
		*subject = *subject ?: next;
	}
	free(events.at);
	return error;
}

int kstrobe_units_check_comparable(const struct kstrobe_view *view)
{
	const char *before, *after;
	struct kstrobe_view baseline;
	int error;

	kstrobe_view_init(&baseline, view->baseline,
			  &(struct kstrobe_write_opts) { .flags = view->flags });
	error = find_subject(&baseline, "first", &before);
	if (!error)
		error = find_subject(view, "second", &after);
	if (!error && !same_subject(before, after))
		error = kstrobe_fail(-EDOM, "the first profile has %s and the second has %s, %s",
				     before, after, "so their shares cannot be compared");
	return error;
}
