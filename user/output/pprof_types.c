// SPDX-License-Identifier: GPL-2.0-only
/* Chooses the sample types of a pprof profile, and the values that a sum has for them. */
#include "output/pprof_types.h"

/* Every sample has a value of each type. Past this many events, those of one unit share a type. */
#define MAX_TYPES 32

static int choose_cpu_types(struct kstrobe_pprof_types *types, uint64_t period)
{
	static const struct kstrobe_pprof_type pair[] = {
		{ .name = "samples", .unit = "count" }, { .name = "cpu", .unit = "nanoseconds" },
	};

	types->is_cpu = true;
	types->period_type = pair[1];
	types->period = period;
	return kstrobe_array_append(types, pair, ARRAY_SIZE(pair));
}

/* A profile of one clock has CPU time, unless folded stacks have joined it. Returns 1 if so, 0 if not, or a negative errno. */
static int find_mean_period(const struct kstrobe_view *view, uint64_t *period)
{
	struct kstrobe_sum_reader sums;
	uint64_t time = 0;
	int result;

	if (!view->clock || view->several || !strcmp(kstrobe_view_common_unit(view), KSTROBE_TIME_UNIT))
		return 0;
	kstrobe_sum_reader_init(&sums, view->profile, NULL);
	while ((result = kstrobe_sum_reader_next(&sums)) > 0 && sums.current.amount.sum)
		time += sums.current.amount.sum;
	kstrobe_sum_reader_deinit(&sums);
	*period = time / MAX(kstrobe_profile_samples(view->profile), 1);
	return result < 0 ? result : !result;
}

static bool share_a_type(const struct kstrobe_view *view, bool by_unit, uint32_t event, uint32_t other)
{
	if (by_unit)
		return kstrobe_view_units_alike(view, event, other);
	return kstrobe_view_heading(view, event) == kstrobe_view_heading(view, other);
}

/* Stores the first event of each type in @firsts. Returns 0, -ENOMEM, or 1 if there are too many events for each to have a type. */
static int assign_types(struct kstrobe_pprof_types *types, bool by_unit, struct kstrobe_numbers *firsts)
{
	uint32_t event, type;

	firsts->nr = 0;
	types->type_of.nr = 0;
	for (event = 0; event < MAX(types->view->profile->events.nr, 1); event++) {
		type = 0;
		while (type < firsts->nr && !share_a_type(types->view, by_unit, firsts->at[type], event))
			type++;
		if (type == MAX_TYPES && !by_unit)
			return 1;
		if ((type == firsts->nr && kstrobe_array_push(firsts, event)) || kstrobe_array_push(&types->type_of, type))
			return -ENOMEM;
	}
	return 0;
}

/* A type that stands for a whole unit is named for that unit, unless that does not say what it counts. */
static struct kstrobe_pprof_type type_of_event(const struct kstrobe_view *view, uint32_t event, bool is_whole_unit)
{
	struct kstrobe_pprof_type type = { .name = kstrobe_view_unit(view, event), .unit = "count" };
	bool is_counter = kstrobe_event_is(kstrobe_view_event(view, event), KSTROBE_EVENT_COUNTER);

	if (kstrobe_view_is_timed(view, event))
		type = (struct kstrobe_pprof_type) { .name = "time", .unit = "microseconds" };
	else if (!strcmp(type.name, KSTROBE_BYTES))
		type.unit = KSTROBE_BYTES;
	if (!is_whole_unit || (is_counter && !(view->flags & KSTROBE_WRITE_BY_COUNT)))
		type.name = kstrobe_view_heading(view, event);
	return type;
}

static int choose_event_types(struct kstrobe_pprof_types *types)
{
	struct kstrobe_numbers firsts = { 0 };
	int error = assign_types(types, false, &firsts);
	bool by_unit = error > 0;
	size_t i;

	if (by_unit)
		error = assign_types(types, true, &firsts);
	for (i = 0; i < firsts.nr && !error; i++)
		error = kstrobe_array_push(types, type_of_event(types->view, firsts.at[i], by_unit || firsts.nr == 1));
	if (types->nr)
		types->period_type = types->at[0];
	free(firsts.at);
	return error;
}

int kstrobe_pprof_types_init(struct kstrobe_pprof_types *types, const struct kstrobe_view *view,
			     const struct kstrobe_measure *measure)
{
	uint64_t period = 0;
	int result;

	*types = (struct kstrobe_pprof_types) { .view = view, .period = 1 };
	if (measure && measure->is_cpu)
		return choose_cpu_types(types, measure->period);
	if (measure) {
		types->period_type = (struct kstrobe_pprof_type) { .name = measure->type, .unit = measure->unit };
		return kstrobe_array_push(types, types->period_type);
	}
	result = find_mean_period(view, &period);
	if (result < 0)
		return result;
	return result ? choose_cpu_types(types, period) : choose_event_types(types);
}

void kstrobe_pprof_types_deinit(struct kstrobe_pprof_types *types)
{
	free(types->type_of.at);
	free(types->at);
}

void kstrobe_pprof_types_weigh(const struct kstrobe_pprof_types *types, const struct kstrobe_sum *sum, int64_t *values)
{
	uint32_t event = sum->bucket.event;

	memset(values, 0, types->nr * sizeof(*values));
	if (types->is_cpu) {
		values[0] = (int64_t)sum->amount.count;
		values[1] = (int64_t)sum->amount.sum;
	} else if (types->type_of.nr) {
		values[types->type_of.at[event]] = (int64_t)kstrobe_view_weight(types->view, event, sum->amount);
	} else {
		values[0] = (int64_t)kstrobe_view_exact_weight(types->view, event, sum->amount);
	}
}
