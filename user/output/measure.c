// SPDX-License-Identifier: GPL-2.0-only
/* What an event measures, in the words that profiling backends know. */
#include "event/spec.h"
#include "output/measure.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"

void kstrobe_measure_view(struct kstrobe_view *apart, const struct kstrobe_view *view)
{
	*apart = *view;
	apart->several |= view->wall_clock;
	apart->wall_clock = false;
}

static void set_plain_name(char to[KSTROBE_MEASURE_NAME_SIZE], const char *name)
{
	snprintf(to, KSTROBE_MEASURE_NAME_SIZE, "%s%s", strspn(name, LETTERS) ? "" : "_", name);
	while (*(to += strspn(to, LETTERS "0123456789")))
		*to = '_';
}

static void set_names(struct kstrobe_measure *measure, const char *name, const char *type)
{
	set_plain_name(measure->name, name);
	set_plain_name(measure->type, type);
}

void kstrobe_measure_init(struct kstrobe_measure *measure, const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);
	const char *heading = kstrobe_view_heading(view, number);
	bool is_timed = kstrobe_view_is_timed(view, number);
	bool is_in_bytes = !strcmp(kstrobe_view_unit(view, number), KSTROBE_BYTES);

	*measure = (struct kstrobe_measure) {
		.unit = is_timed ? "nanoseconds" : is_in_bytes ? "bytes" : "count",
		/* A backend would add a second clock's time to that of the first. */
		.is_cpu = view->clock && event->name == view->clock->name,
		.is_off_cpu = is_timed && kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL),
		.period = event->period,
	};
	if (measure->is_cpu)
		set_names(measure, "process_cpu", is_timed ? "cpu" : "samples");
	else if (is_in_bytes && kstrobe_starts_with(heading, KSTROBE_HEAP_NAME))
		set_names(measure, "memory", strcmp(heading, KSTROBE_HEAP_NAME) == 0 ? "alloc_space" : "inuse_space");
	else if (*heading)
		set_names(measure, heading, heading);
	else
		set_names(measure, "samples", "samples");
}
