/* SPDX-License-Identifier: GPL-2.0-only */
/* How a profile's events are shown: under which heading, and in which unit. */
#ifndef KSTROBE_OUTPUT_VIEW_H
#define KSTROBE_OUTPUT_VIEW_H

#include "profile/profile.h"

struct kstrobe_view {
	const struct kstrobe_profile *profile;
	uint64_t flags;			/* KSTROBE_WRITE_* */
	bool has_off_cpu;
	bool has_mixed_rates;		/* the clocks' samples differ in their periods */
	bool wall_clock;		/* the first clock and off-CPU time make one whole */
	const struct kstrobe_event *clock;
	bool several;			/* there is more than one heading */
	const struct kstrobe_profile *baseline;	/* to compare with, or NULL */
	const char *only;		/* if set, the one heading to show */
	const uint32_t *only_like;	/* if set, an event whose unit is the one to show */
	const char *callers_of;		/* as in struct kstrobe_write_opts */
	uint64_t interval, rows;
	bool by_weight;			/* siblings in a tree go by that, and not by name */
};

void kstrobe_view_init(struct kstrobe_view *view, const struct kstrobe_profile *profile,
		       const struct kstrobe_write_opts *opts);

/* A profile of folded stacks may have no events, and still has an event 0 here. */
const struct kstrobe_event *kstrobe_view_event(const struct kstrobe_view *view, uint32_t event);
/* Equal headings are the same pointer. */
const char *kstrobe_view_heading(const struct kstrobe_view *view, uint32_t event);
/* "samples", "hits", "us" and so on. */
const char *kstrobe_view_unit(const struct kstrobe_view *view, uint32_t event);
/* That of all the events that are shown, or "" if they differ. */
const char *kstrobe_view_common_unit(const struct kstrobe_view *view);
bool kstrobe_view_is_timed(const struct kstrobe_view *view, uint32_t event);
/* In the event's unit, except that a time is in nanoseconds. */
uint64_t kstrobe_view_exact_weight(const struct kstrobe_view *view, uint32_t event,
				   struct kstrobe_amount amount);
uint64_t kstrobe_view_weight(const struct kstrobe_view *view, uint32_t event,
			     struct kstrobe_amount amount);
/* What follows the leaf of the event's stacks, or NULL. */
const char *kstrobe_view_state(const struct kstrobe_view *view, uint32_t event);

#define KSTROBE_TIME_UNIT	"us"
#define KSTROBE_FACTS_SIZE	512
#define KSTROBE_LOSSES_SIZE	80

/* When and where it was recorded, and what it lacks, in a line; "" if that is unknown. */
const char *kstrobe_view_facts(const struct kstrobe_view *view, char text[KSTROBE_FACTS_SIZE]);
/* Says how many samples were lost, or is "" if none was. */
const char *kstrobe_losses_text(const struct kstrobe_profile *profile,
				char text[KSTROBE_LOSSES_SIZE]);
/* What the roots of its stacks are: "thread", "cgroup" and so on. */
const char *kstrobe_group_name(const struct kstrobe_profile *profile);

#endif
