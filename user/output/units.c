// SPDX-License-Identifier: GPL-2.0-only
/* Which of a profile's events may be added up, and which profiles may be compared. */
#include "base/log.h"
#include "output/units.h"

/* Stores the events that have samples, or all of them if none has any. */
static int list_events(const struct kstrobe_view *view, struct kstrobe_numbers *events)
{
	const struct kstrobe_profile *profile = view->profile;
	size_t event;

	for (event = 0; event < profile->events.nr; event++) {
		if ((profile->events.at[event].nr_samples || !profile->nr_samples) &&
		    kstrobe_array_push(events, event))
			return -ENOMEM;
	}
	return events->nr ? 0 : kstrobe_array_push(events, 0);
}

int kstrobe_units_list(const struct kstrobe_view *view, struct kstrobe_numbers *events)
{
	int error = list_events(view, events);
	size_t i, unit, kept = 0;

	for (i = 0; i < events->nr; i++) {
		unit = 0;
		while (unit < kept &&
		       !kstrobe_view_units_alike(view, events->at[unit], events->at[i]))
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
			kstrobe_view_unit(view, units.at[0]),
			kstrobe_view_heading(view, units.at[1]),
			kstrobe_view_unit(view, units.at[1]),
			"take one event from a capture with 'kstrobe report -e', choose another format");
	free(units.at);
	return error;
}

static const char *subject_of_probe(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	if (kstrobe_view_is_timed(view, number))
		return "time in calls";
	if (event->weight)
		return event->weight->name;
	return kstrobe_event_is(event, KSTROBE_EVENT_WEIGHED) ? event->type.unit : "hits";
}

/* Returns what an event's shares are shares of, or NULL for folded stacks, which do not say. */
static const char *subject_of(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	if (kstrobe_event_is_unknown(event))
		return NULL;
	if (kstrobe_event_is(event, KSTROBE_EVENT_PROBE))
		return subject_of_probe(view, number);
	if (view->has_off_cpu && view->clock &&
	    (event == view->clock || kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL)))
		return "wall-clock time";
	if (kstrobe_event_is(event, KSTROBE_EVENT_CLOCK))
		return "CPU time";
	return kstrobe_view_heading(view, number);
}

static bool same_subject(const char *subject, const char *other)
{
	return !subject || !other || kstrobe_same_counter(subject, other);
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
		if (!*subject)
			*subject = next;
	}
	free(events.at);
	return error;
}

int kstrobe_units_check_comparable(const struct kstrobe_view *view)
{
	struct kstrobe_view baseline = kstrobe_view_of_baseline(view);
	const char *before, *after;
	int error;

	error = find_subject(&baseline, "first", &before);
	if (!error)
		error = find_subject(view, "second", &after);
	if (!error && !same_subject(before, after))
		error = kstrobe_fail(-EDOM, "the first profile has %s and the second has %s, %s",
				     before, after, "so their shares cannot be compared; choose an event that both have with -e");
	return error;
}
