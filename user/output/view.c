// SPDX-License-Identifier: GPL-2.0-only
/* How a profile's events are shown: under which heading, and in which unit. */
#include "output/view.h"

#define NSEC_PER_USEC 1000

static const char wall_clock[] = "wall-clock";

void kstrobe_view_init(struct kstrobe_view *view, const struct kstrobe_profile *profile,
		       const struct kstrobe_write_opts *opts)
{
	bool off_cpu = false;
	size_t i;

	*view = (struct kstrobe_view) { profile, opts->flags, .baseline = opts->baseline };
	for (i = 0; i < profile->events.nr; i++) {
		const struct kstrobe_event *event = &profile->events.at[i];

		off_cpu |= kstrobe_event_is_off_cpu(event);
		if (event->measure == KSTROBE_MEASURE_CLOCK && !view->clock)
			view->clock = event;
	}
	view->wall_clock = off_cpu && view->clock && !(opts->flags & KSTROBE_WRITE_BY_COUNT);
	for (i = 1; i < profile->events.nr; i++)
		view->several |= kstrobe_view_heading(view, i) != kstrobe_view_heading(view, 0);
}

/* A profile that was not recorded may have no events. */
static const struct kstrobe_event *event_of(const struct kstrobe_view *view, uint32_t event)
{
	static const struct kstrobe_event none;

	return event < view->profile->events.nr ? &view->profile->events.at[event] : &none;
}

static bool is_wall_clock(const struct kstrobe_view *view, const struct kstrobe_event *event)
{
	return view->wall_clock && (event == view->clock || kstrobe_event_is_off_cpu(event));
}

const char *kstrobe_view_heading(const struct kstrobe_view *view, uint32_t event)
{
	if (is_wall_clock(view, event_of(view, event)))
		return wall_clock;
	return kstrobe_profile_text(view->profile, event_of(view, event)->name);
}

static bool is_timed(const struct kstrobe_view *view, const struct kstrobe_event *event)
{
	if (view->flags & KSTROBE_WRITE_BY_COUNT || event->measure == KSTROBE_MEASURE_SAMPLES ||
	    event->measure == KSTROBE_MEASURE_HITS)
		return false;
	return view->flags & KSTROBE_WRITE_BY_TIME || kstrobe_event_is_off_cpu(event) ||
	       is_wall_clock(view, event);
}

const char *kstrobe_view_unit(const struct kstrobe_view *view, uint32_t event)
{
	static const char *const units[] = {
		[KSTROBE_MEASURE_SAMPLES] = "samples",
		[KSTROBE_MEASURE_CLOCK] = "samples",
		[KSTROBE_MEASURE_HITS] = "hits",
		[KSTROBE_MEASURE_CALLS] = "calls",
		[KSTROBE_MEASURE_SLEEPS] = "intervals",
		[KSTROBE_MEASURE_WAITS] = "intervals",
	};

	return is_timed(view, event_of(view, event)) ? KSTROBE_TIME_UNIT :
						       units[event_of(view, event)->measure];
}

/* No stack is rounded away. */
uint64_t kstrobe_view_weight(const struct kstrobe_view *view, uint32_t event,
			     struct kstrobe_amount amount)
{
	if (!is_timed(view, event_of(view, event)))
		return amount.count;
	return MAX((amount.time + NSEC_PER_USEC / 2) / NSEC_PER_USEC, 1);
}

const char *kstrobe_view_state(const struct kstrobe_view *view, uint32_t event)
{
	if (!kstrobe_event_is_off_cpu(event_of(view, event)))
		return NULL;
	return event_of(view, event)->measure == KSTROBE_MEASURE_SLEEPS ? "[sleeping]" :
									  "[waiting for CPU]";
}
