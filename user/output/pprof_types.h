/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the sample types of a pprof profile, and the values that a sum has for them. */
#ifndef KSTROBE_OUTPUT_PPROF_TYPES_H
#define KSTROBE_OUTPUT_PPROF_TYPES_H

#include "output/measure.h"
#include "profile/readers.h"

struct kstrobe_pprof_type {
	const char *name, *unit;
};

struct kstrobe_pprof_types {
	struct kstrobe_pprof_type *at;
	size_t nr, room;
	struct kstrobe_pprof_type period_type;	/* This is the default type too. */
	uint64_t period;

	const struct kstrobe_view *view;
	bool is_cpu;			/* The types are a count of samples and their CPU time. */
	struct kstrobe_numbers type_of;	/* For each event, its type. It is empty for one measure. */
};

/*
 * Gives each event a type, or else describes @measure alone, which has to outlive the types. Returns 0 or a negative
 * errno. Call kstrobe_pprof_types_deinit() even after an error.
 */
int kstrobe_pprof_types_init(struct kstrobe_pprof_types *types, const struct kstrobe_view *view,
			     const struct kstrobe_measure *measure);
void kstrobe_pprof_types_deinit(struct kstrobe_pprof_types *types);

/* Stores a value for each type. */
void kstrobe_pprof_types_weigh(const struct kstrobe_pprof_types *types, const struct kstrobe_sum *sum, int64_t *values);

#endif
