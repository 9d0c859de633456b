// SPDX-License-Identifier: GPL-2.0-only
/* How a profile's events are shown: under which heading, and in which unit. */
#include <inttypes.h>

#include "output/view.h"
#include "uapi/kstrobe_record.h"

#define NSEC_PER_USEC	1000
#define DEFAULT_ROWS	20

static const char wall_clock[] = "wall-clock";

void kstrobe_view_init(struct kstrobe_view *view, const struct kstrobe_profile *profile,
		       const struct kstrobe_write_opts *opts)
{
	uint64_t period = 0;
	size_t i;

	*view = (struct kstrobe_view) {
		profile, opts->flags, .baseline = opts->baseline, .callers_of = opts->callers_of,
		.interval = opts->interval, .rows = opts->rows ?: DEFAULT_ROWS,
	};
	for (i = 0; i < profile->events.nr; i++) {
		const struct kstrobe_event *event = &profile->events.at[i];

		view->has_off_cpu |= kstrobe_event_is_off_cpu(event);
		if (event->measure != KSTROBE_MEASURE_CLOCK)
			continue;
		view->clock = view->clock ?: event;
		period = period ?: event->period;
		view->has_mixed_rates |= event->has_mixed_periods ||
					 (event->period && event->period != period);
	}
	view->wall_clock = view->has_off_cpu && view->clock && !(opts->flags & KSTROBE_WRITE_BY_COUNT);
	for (i = 1; i < profile->events.nr; i++)
		view->several |= kstrobe_view_heading(view, i) != kstrobe_view_heading(view, 0);
}

const struct kstrobe_event *kstrobe_view_event(const struct kstrobe_view *view, uint32_t event)
{
	static const struct kstrobe_event none = { .measure = KSTROBE_MEASURE_FOLDED };

	return event < view->profile->events.nr ? &view->profile->events.at[event] : &none;
}

static bool is_wall_clock(const struct kstrobe_view *view, const struct kstrobe_event *event)
{
	return view->wall_clock && (event == view->clock || kstrobe_event_is_off_cpu(event));
}

const char *kstrobe_view_heading(const struct kstrobe_view *view, uint32_t event)
{
	if (is_wall_clock(view, kstrobe_view_event(view, event)))
		return wall_clock;
	return kstrobe_profile_text(view->profile, kstrobe_view_event(view, event)->name);
}

bool kstrobe_view_is_timed(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	if (view->flags & KSTROBE_WRITE_BY_COUNT)
		return false;
	if (event->measure == KSTROBE_MEASURE_CLOCK)
		return view->flags & KSTROBE_WRITE_BY_TIME || view->has_mixed_rates ||
		       is_wall_clock(view, event);
	if (event->measure == KSTROBE_MEASURE_CALLS)
		return view->flags & KSTROBE_WRITE_BY_TIME;
	return kstrobe_event_is_off_cpu(event);
}

static bool goes_by_period(const struct kstrobe_view *view, const struct kstrobe_event *event)
{
	return !(view->flags & KSTROBE_WRITE_BY_COUNT) &&
	       (event->measure == KSTROBE_MEASURE_COUNTER || event->measure == KSTROBE_MEASURE_HITS);
}

const char *kstrobe_view_unit(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	if (kstrobe_view_is_timed(view, number))
		return KSTROBE_TIME_UNIT;
	switch (event->measure) {
	case KSTROBE_MEASURE_COUNTER:
		return goes_by_period(view, event) ? "events" : "samples";
	case KSTROBE_MEASURE_HITS:
		if (goes_by_period(view, event) || (event->period <= 1 && !event->has_mixed_periods))
			return "hits";
		return "samples";
	case KSTROBE_MEASURE_CALLS:
		return event->period > 1 && view->flags & KSTROBE_WRITE_BY_COUNT ? "samples" : "calls";
	default:
		return kstrobe_event_is_off_cpu(event) ? "intervals" : "samples";
	}
}

const char *kstrobe_view_common_unit(const struct kstrobe_view *view)
{
	const char *unit = NULL;
	size_t i;

	for (i = 0; i < view->profile->events.nr; i++) {
		if (!view->only || kstrobe_view_heading(view, i) == view->only)
			unit = !unit || !strcmp(unit, kstrobe_view_unit(view, i)) ?
			       kstrobe_view_unit(view, i) : "";
	}
	return unit ?: kstrobe_view_unit(view, 0);
}

uint64_t kstrobe_view_exact_weight(const struct kstrobe_view *view, uint32_t number,
				   struct kstrobe_amount amount)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);
	uint64_t calls = event->measure == KSTROBE_MEASURE_CALLS ? MAX(event->period, 1) : 1;

	if (view->flags & KSTROBE_WRITE_BY_COUNT)
		return amount.count;
	if (kstrobe_view_is_timed(view, number))
		return amount.sum * calls;
	return goes_by_period(view, event) ? MAX(amount.sum, amount.count) : amount.count * calls;
}

/* No stack is rounded away. */
uint64_t kstrobe_view_weight(const struct kstrobe_view *view, uint32_t event,
			     struct kstrobe_amount amount)
{
	uint64_t weight = kstrobe_view_exact_weight(view, event, amount);

	if (!kstrobe_view_is_timed(view, event))
		return weight;
	return MAX((weight + NSEC_PER_USEC / 2) / NSEC_PER_USEC, 1);
}

const char *kstrobe_view_state(const struct kstrobe_view *view, uint32_t event)
{
	enum kstrobe_measure measure = kstrobe_view_event(view, event)->measure;

	if (measure == KSTROBE_MEASURE_SLEEPS)
		return "[sleeping]";
	return measure == KSTROBE_MEASURE_WAITS ? "[waiting for CPU]" : NULL;
}

static void write_quality(const struct kstrobe_profile *profile, FILE *to)
{
	uint64_t whole = 0, user = 0, hundredths;
	size_t i;

	for (i = 0; i < profile->buckets.keys.nr; i++) {
		struct kstrobe_bucket bucket;
		uint64_t count = kstrobe_buckets_get(&profile->buckets, i, &bucket).count;

		whole += bucket.end == KSTROBE_END_ROOT ? count : 0;
		user += bucket.end != KSTROBE_END_NO_USER_STACK ? count : 0;
	}
	/* Rounded down, so that only all of them make 100%. */
	hundredths = 10000 * whole / MAX(user, 1);
	if (user)
		fprintf(to, "%g%% of user stacks whole, ", (double)hundredths / 100);
	fprintf(to, "%" PRIu64 " lost", kstrobe_losses_total(&profile->losses));
	if (profile->losses.idle)
		fprintf(to, ", %" PRIu64 " idle left out", profile->losses.idle);
	if (profile->incomplete)
		fputs("; INCOMPLETE: a capture was cut short or damaged", to);
}

const char *kstrobe_view_facts(const struct kstrobe_view *view, char text[KSTROBE_FACTS_SIZE])
{
	const struct kstrobe_profile *profile = view->profile;
	const struct kstrobe_origin *origin = &profile->origin;
	char date[KSTROBE_DATE_SIZE];
	FILE *to;

	memset(text, 0, KSTROBE_FACTS_SIZE);
	to = origin->wall ? fmemopen(text, KSTROBE_FACTS_SIZE - 1, "w") : NULL;
	if (!to)
		return text;
	fprintf(to, "%.2f s from %s", (double)(profile->end - profile->start) / NSEC_PER_SEC,
		kstrobe_origin_date(origin, profile->start, true, date));
	if (*origin->host && strcmp(origin->host, "(none)") != 0)
		fprintf(to, " on %s", origin->host);
	if (*origin->host)
		fprintf(to, " (Linux %s, %s)", origin->kernel, origin->machine);
	fputs("; ", to);
	write_quality(profile, to);
	fclose(to);
	return text;
}

const char *kstrobe_losses_text(const struct kstrobe_profile *profile,
				char text[KSTROBE_LOSSES_SIZE])
{
	uint64_t lost = kstrobe_losses_total(&profile->losses);

	*text = '\0';
	if (lost && profile->is_filtered)
		snprintf(text, KSTROBE_LOSSES_SIZE, "%" PRIu64 " samples were lost before the filters",
			 lost);
	else if (lost)
		snprintf(text, KSTROBE_LOSSES_SIZE, "%" PRIu64 " of %" PRIu64 " samples were lost",
			 lost, lost + kstrobe_profile_samples(profile));
	return text;
}

const char *kstrobe_group_name(const struct kstrobe_profile *profile)
{
	static const char *const names[] = {
		[KSTROBE_GROUP_COMM] = "thread",
		[KSTROBE_GROUP_PROCESS] = "process",
		[KSTROBE_GROUP_THREAD] = "thread",
		[KSTROBE_GROUP_CGROUP] = "cgroup",
		[KSTROBE_GROUP_CPU] = "CPU",
		[KSTROBE_GROUP_NONE] = "group",
	};

	return names[profile->group];
}
