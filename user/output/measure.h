/* SPDX-License-Identifier: GPL-2.0-only */
/* What an event measures, in the words that profiling backends know. Their queries allow only plain names. */
#ifndef KSTROBE_OUTPUT_MEASURE_H
#define KSTROBE_OUTPUT_MEASURE_H

#include "output/view.h"

#define KSTROBE_MEASURE_NAME_SIZE 128

struct kstrobe_measure {
	char name[KSTROBE_MEASURE_NAME_SIZE];	/* the name of a series, such as "process_cpu" */
	char type[KSTROBE_MEASURE_NAME_SIZE];	/* the sample type, such as "samples" or "off_cpu" */
	const char *unit;			/* "count", "nanoseconds" or "bytes" */
	bool is_cpu, is_off_cpu;
	uint64_t period;			/* the nanoseconds of a sample, if @is_cpu */
};

/* Backends have no wall-clock time. This makes a view that keeps CPU time and off-CPU time apart. */
void kstrobe_measure_view(struct kstrobe_view *apart, const struct kstrobe_view *view);

/* @view comes from kstrobe_measure_view(). The values are those of kstrobe_view_exact_weight(). */
void kstrobe_measure_init(struct kstrobe_measure *measure, const struct kstrobe_view *view, uint32_t event);

#endif
