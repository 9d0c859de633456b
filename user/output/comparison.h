/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares a profile with its baseline by function, and tells each change from the noise of sampling. */
#ifndef KSTROBE_OUTPUT_COMPARISON_H
#define KSTROBE_OUTPUT_COMPARISON_H

#include "output/functions.h"
#include "output/variance.h"

/* How one weight has changed. */
struct kstrobe_change {
	const struct kstrobe_label *label;	/* This is NULL for the weight of the whole profile. */
	bool of_total;				/* It is the function's total, and not its own weight. */
	uint64_t before, after;
	double points;
	double noise;				/* Chance explains a growth of up to this many points. */
};

struct kstrobe_changes {
	struct kstrobe_change *at;
	size_t nr, room;
};

struct kstrobe_comparison {
	struct kstrobe_tree tree;
	struct kstrobe_functions functions;	/* The one that has changed most comes first. */
	/*
	 * These have grown by more than the view's fail_above. The regressions have also grown by
	 * more than their noise, and the doubtful ones have not.
	 */
	struct kstrobe_changes regressions, doubtful;

	bool is_absolute;
	struct kstrobe_variances before, after;
	/* Noise is this many standard deviations, of the independent kind and of the observed kind. */
	double normal_bound, observed_bound;
};

/* Returns 0 or a negative errno. Call kstrobe_comparison_deinit() even after an error. */
int kstrobe_comparison_init(struct kstrobe_comparison *comparison, const struct kstrobe_view *view);
void kstrobe_comparison_deinit(struct kstrobe_comparison *comparison);

struct kstrobe_change kstrobe_comparison_change(const struct kstrobe_comparison *comparison,
						const struct kstrobe_function *function, bool of_total);
/* The whole has a share of 100% in both profiles, so it changes only in an absolute comparison. */
struct kstrobe_change kstrobe_comparison_whole(const struct kstrobe_comparison *comparison);

#endif
