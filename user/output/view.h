/* SPDX-License-Identifier: GPL-2.0-only */
/* How a profile's events are shown: under which heading, and in which unit. */
#ifndef KSTROBE_OUTPUT_VIEW_H
#define KSTROBE_OUTPUT_VIEW_H

#include "profile/profile.h"

/* Whether a server keeps the view up to date with a recording. */
enum kstrobe_liveness { KSTROBE_NOT_LIVE, KSTROBE_LIVE_RUNNING, KSTROBE_LIVE_ENDED };

struct kstrobe_view {
	const struct kstrobe_profile *profile;
	/* These are as in struct kstrobe_write_opts. */
	uint64_t flags;
	const struct kstrobe_profile *baseline;
	const char *callers_of;
	uint64_t interval, rows;
	const char *const *labels;
	uint64_t compare;
	double fail_above;
	const char *name, *baseline_name;

	const struct kstrobe_event *clock;	/* The first clock among the events, or NULL. */
	bool has_off_cpu;
	bool has_mixed_rates;	/* The clocks' samples differ in their periods. */
	bool wall_clock;	/* The first clock and off-CPU time are shown as one whole. */
	bool several;		/* There is more than one heading. */

	/* An output may set one of these, to show only some events. */
	const char *only;		/* Show the events that have this heading. */
	const uint32_t *only_like;	/* Show the events that have the unit of this one. */

	bool shortens_names;	/* An output for people sets this, by kstrobe_view_for_people(). */
	bool keeps_locations;	/* Frames that differ in their file or line get different labels. */
	enum kstrobe_liveness liveness;
};

#define KSTROBE_WRITE_ALL_FLAGS	(2 * KSTROBE_WRITE_FULL_NAMES - 1)

#define KSTROBE_TIME_UNIT	"us"
#define KSTROBE_DEFAULT_ROWS	20
#define KSTROBE_FACTS_SIZE	512
#define KSTROBE_LOSSES_SIZE	80

void kstrobe_view_init(struct kstrobe_view *view, const struct kstrobe_profile *profile,
		       const struct kstrobe_write_opts *opts);
/* Returns the like view of the baseline alone. */
struct kstrobe_view kstrobe_view_of_baseline(const struct kstrobe_view *view);
/* Returns a copy that shortens C++ names, unless the options ask for them in full. */
struct kstrobe_view kstrobe_view_for_people(const struct kstrobe_view *view);

/* A profile of folded stacks may have no events, but it still has an event 0 here. */
const struct kstrobe_event *kstrobe_view_event(const struct kstrobe_view *view, uint32_t event);
/* Returns the name under which an event is shown. Equal headings are the same pointer. */
const char *kstrobe_view_heading(const struct kstrobe_view *view, uint32_t event);
/* Returns the unit of an event's weights: "samples", "hits", "us" and so on. */
const char *kstrobe_view_unit(const struct kstrobe_view *view, uint32_t event);
/* Returns the unit of all the events under the view's heading, or "" if they differ. */
const char *kstrobe_view_common_unit(const struct kstrobe_view *view);
/* Whether an event's stacks are weighed by their time. */
bool kstrobe_view_is_timed(const struct kstrobe_view *view, uint32_t event);
/* Whether the weights of two events are in the same unit, and may be added up. */
bool kstrobe_view_units_alike(const struct kstrobe_view *view, uint32_t event, uint32_t other);
/* Whether two names are of the same counter. Its modes and rate do not change what it counts. */
bool kstrobe_same_counter(const char *name, const char *other);

/* Returns a weight in the event's unit, except that a time is in nanoseconds. */
uint64_t kstrobe_view_exact_weight(const struct kstrobe_view *view, uint32_t event,
				   struct kstrobe_amount amount);
/* Returns a weight in the event's unit. A time is rounded, but never to zero. */
uint64_t kstrobe_view_weight(const struct kstrobe_view *view, uint32_t event,
			     struct kstrobe_amount amount);
/* Returns what follows the leaf of the event's stacks, or NULL. */
const char *kstrobe_view_state(const struct kstrobe_view *view, uint32_t event);

/* Returns for each event whether the view shows it, or NULL without memory. The caller frees it. */
bool *kstrobe_view_shown_events(const struct kstrobe_view *view);
/* Returns the limit for an output's spills and sorters, as kstrobe_profile_spill_limit() does. */
size_t kstrobe_view_spill_limit(const struct kstrobe_view *view);

/* These return what a difference calls its two profiles. */
const char *kstrobe_view_name(const struct kstrobe_view *view);
const char *kstrobe_view_baseline_name(const struct kstrobe_view *view);

/* Says in a line when and where the profile was recorded and what it lacks, or gives "". */
const char *kstrobe_view_facts(const struct kstrobe_view *view, char text[KSTROBE_FACTS_SIZE]);
/* Says how many samples were lost, or gives "" if none was. */
const char *kstrobe_losses_text(const struct kstrobe_profile *profile,
				char text[KSTROBE_LOSSES_SIZE]);
/* Returns what the roots of the profile's stacks are: "thread", "cgroup" and so on. */
const char *kstrobe_group_name(const struct kstrobe_profile *profile);

#endif
