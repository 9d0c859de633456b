// SPDX-License-Identifier: GPL-2.0-only
/* Decides how a profile's events are shown: under which heading, and in which unit. */
#include <inttypes.h>
#include <strings.h>

#include "output/view.h"
#include "uapi/kstrobe_record.h"

#define NSEC_PER_USEC	1000

static const char wall_clock[] = KSTROBE_WALL_CLOCK_NAME;

static bool is_off_cpu(const struct kstrobe_event *event)
{
	return kstrobe_event_is(event, KSTROBE_EVENT_INTERVAL);
}

void kstrobe_view_init(struct kstrobe_view *view, const struct kstrobe_profile *profile,
		       const struct kstrobe_write_opts *opts)
{
	uint64_t period = 0;
	size_t i;

	*view = (struct kstrobe_view) {
		.profile = profile,
		.flags = opts->flags,
		.baseline = opts->baseline,
		.callers_of = opts->callers_of,
		.interval = opts->interval,
		.labels = opts->labels,
		.rows = opts->rows ? opts->rows : KSTROBE_DEFAULT_ROWS,
		.compare = opts->compare,
		.fail_above = opts->fail_above,
		.name = opts->name,
		.baseline_name = opts->baseline_name,
	};
	for (i = 0; i < profile->events.nr; i++) {
		const struct kstrobe_event *event = &profile->events.at[i];

		view->has_off_cpu |= is_off_cpu(event);
		if (!kstrobe_event_is(event, KSTROBE_EVENT_CLOCK))
			continue;
		if (!view->clock)
			view->clock = event;
		if (!period)
			period = event->period;
		view->has_mixed_rates |= event->has_mixed_periods ||
					 (event->period && event->period != period);
	}
	view->wall_clock = view->has_off_cpu && view->clock &&
		!(opts->flags & KSTROBE_WRITE_BY_COUNT);
	for (i = 1; i < profile->events.nr; i++)
		view->several |= kstrobe_view_heading(view, i) != kstrobe_view_heading(view, 0);
}

struct kstrobe_view kstrobe_view_of_baseline(const struct kstrobe_view *view)
{
	const struct kstrobe_write_opts opts = {
		.flags = view->flags, .callers_of = view->callers_of, .name = view->baseline_name,
	};
	struct kstrobe_view baseline;

	kstrobe_view_init(&baseline, view->baseline, &opts);
	baseline.shortens_names = view->shortens_names;
	baseline.keeps_locations = view->keeps_locations;
	return baseline;
}

struct kstrobe_view kstrobe_view_for_people(const struct kstrobe_view *view)
{
	struct kstrobe_view copy = *view;

	copy.shortens_names = !(view->flags & KSTROBE_WRITE_FULL_NAMES);
	return copy;
}

const struct kstrobe_event *kstrobe_view_event(const struct kstrobe_view *view, uint32_t event)
{
	static const struct kstrobe_event unknown = {
		.type = { .unit = "", .noun = "samples", .state = "", .histogram = "" },
	};

	return event < view->profile->events.nr ? &view->profile->events.at[event] : &unknown;
}

static bool is_wall_clock(const struct kstrobe_view *view, const struct kstrobe_event *event)
{
	return view->wall_clock && (event == view->clock || is_off_cpu(event));
}

const char *kstrobe_view_heading(const struct kstrobe_view *view, uint32_t event)
{
	if (is_wall_clock(view, kstrobe_view_event(view, event)))
		return wall_clock;
	return kstrobe_profile_text(view->profile, kstrobe_view_event(view, event)->name);
}

/* Whether an event's stacks are weighed by their samples' amounts, and not by their number. */
static bool goes_by_amount(const struct kstrobe_view *view, const struct kstrobe_event *event)
{
	if (view->flags & KSTROBE_WRITE_BY_COUNT)
		return false;
	if (event->weight || kstrobe_event_is(event, KSTROBE_EVENT_WEIGHED))
		return true;
	if (view->flags & KSTROBE_WRITE_BY_TIME)
		return kstrobe_event_is_in_time(event);
	return kstrobe_event_is(event, KSTROBE_EVENT_CLOCK) &&
	       (view->has_mixed_rates || is_wall_clock(view, event));
}

bool kstrobe_view_is_timed(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	return goes_by_amount(view, event) && !event->weight && kstrobe_event_is_in_time(event);
}

static const char *unit_of_amounts(const struct kstrobe_event *event)
{
	return event->weight ? event->weight->name : event->type.unit;
}

const char *kstrobe_view_unit(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	if (goes_by_amount(view, event))
		return kstrobe_view_is_timed(view, number) ? KSTROBE_TIME_UNIT : unit_of_amounts(event);
	/* A count of a probe's samples is not one of its hits, unless it has taken every hit. */
	if (view->flags & KSTROBE_WRITE_BY_COUNT && kstrobe_event_is(event, KSTROBE_EVENT_PROBE) &&
	    (event->period > 1 || event->has_mixed_periods))
		return "samples";
	return event->type.noun;
}

const char *kstrobe_view_common_unit(const struct kstrobe_view *view)
{
	const char *unit = NULL;
	size_t i;

	for (i = 0; i < view->profile->events.nr; i++) {
		if (view->only && kstrobe_view_heading(view, i) != view->only)
			continue;
		if (unit && strcmp(unit, kstrobe_view_unit(view, i)) != 0)
			return "";
		unit = kstrobe_view_unit(view, i);
	}
	return unit ? unit : kstrobe_view_unit(view, 0);
}

bool kstrobe_same_counter(const char *name, const char *other)
{
	size_t length = strcspn(name, ":/");

	return length == strcspn(other, ":/") && !strncasecmp(name, other, length);
}

/*
 * Names what an event's weights count. Calls count as hits, and each counter counts its own thing.
 */
static const char *quantity_of(const struct kstrobe_view *view, uint32_t number)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);

	if (kstrobe_event_is(event, KSTROBE_EVENT_COUNTER))
		return kstrobe_view_heading(view, number);
	if (goes_by_amount(view, event))
		return unit_of_amounts(event);
	return kstrobe_event_is(event, KSTROBE_EVENT_PROBE) ? kstrobe_hit_event.unit : "samples";
}

bool kstrobe_view_units_alike(const struct kstrobe_view *view, uint32_t event, uint32_t other)
{
	return event == other || view->flags & KSTROBE_WRITE_BY_COUNT ||
	       kstrobe_same_counter(quantity_of(view, event), quantity_of(view, other));
}

uint64_t kstrobe_view_exact_weight(const struct kstrobe_view *view, uint32_t number,
				   struct kstrobe_amount amount)
{
	const struct kstrobe_event *event = kstrobe_view_event(view, number);
	bool is_periodic = kstrobe_event_is(event, KSTROBE_EVENT_PERIODIC);
	uint64_t occurrences = is_periodic ? 1 : MAX(event->period, 1);

	if (view->flags & KSTROBE_WRITE_BY_COUNT)
		return amount.count;
	if (!goes_by_amount(view, event))
		return amount.count * occurrences;
	if (is_periodic && !event->weight && !kstrobe_event_is_in_time(event))
		return MAX(amount.sum, amount.count);
	return amount.sum * occurrences;
}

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
	const char *state = kstrobe_view_event(view, event)->type.state;

	return *state ? state : NULL;
}

bool *kstrobe_view_shown_events(const struct kstrobe_view *view)
{
	size_t i, nr = MAX(view->profile->events.nr, 1);
	bool *shown = calloc(nr, sizeof(*shown));

	if (!shown) {
		kstrobe_no_memory();
		return NULL;
	}
	for (i = 0; i < nr; i++)
		shown[i] = (!view->only || kstrobe_view_heading(view, i) == view->only) &&
			   (!view->only_like ||
			    kstrobe_view_units_alike(view, *view->only_like, i));
	return shown;
}

size_t kstrobe_view_spill_limit(const struct kstrobe_view *view)
{
	size_t limit = kstrobe_profile_spill_limit(view->profile);

	return view->baseline ? MIN(limit, kstrobe_profile_spill_limit(view->baseline)) : limit;
}

const char *kstrobe_view_name(const struct kstrobe_view *view)
{
	return view->name ?: kstrobe_profile_text(view->profile, view->profile->title);
}

const char *kstrobe_view_baseline_name(const struct kstrobe_view *view)
{
	return view->baseline_name ?: kstrobe_profile_text(view->baseline, view->baseline->title);
}

static void write_quality(const struct kstrobe_profile *profile, FILE *to)
{
	uint64_t user = profile->nr_samples - profile->nr_by_end[KSTROBE_END_NO_USER_STACK];
	uint64_t whole = profile->nr_by_end[KSTROBE_END_ROOT], hundredths;

	/* The share is rounded down, so that only all of the stacks make 100%. */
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
		snprintf(text, KSTROBE_LOSSES_SIZE,
			 "%" PRIu64 " samples were lost before the filters",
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
