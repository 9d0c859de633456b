// SPDX-License-Identifier: GPL-2.0-only
/* Compares a profile with its baseline by function, and tells each change from the noise of sampling. */
#include <math.h>

#include "output/comparison.h"

/* The chance that anything at all stands out from its noise when two identical runs are compared. */
#define FALSE_ALARMS	0.01
#define MAX_DEVIATIONS	16
#define BISECTIONS	32

/* Returns the number of standard deviations that a normal variable exceeds with this chance. */
static double normal_quantile(double chance)
{
	double low = 0, high = MAX_DEVIATIONS;
	int i;

	for (i = 0; i < BISECTIONS; i++) {
		double middle = (low + high) / 2;

		if (erfc(middle / M_SQRT2) / 2 > chance)
			low = middle;
		else
			high = middle;
	}
	return high;
}

/*
 * Every share is a chance for a false alarm, so each gets its part of FALSE_ALARMS, by Bonferroni's
 * rule. An observed variance is itself uncertain, and takes the wider bound of Student's t.
 */
static void choose_bounds(struct kstrobe_comparison *comparison)
{
	unsigned int freedom = MIN(comparison->before.freedom, comparison->after.freedom);
	size_t i, nr_tests = 1;
	double bound;

	for (i = 0; i < comparison->after.nr; i++)
		nr_tests += comparison->after.at[i].samples >= KSTROBE_FEW_SAMPLES;
	bound = normal_quantile(FALSE_ALARMS / (double)nr_tests);
	comparison->normal_bound = bound;
	comparison->observed_bound = bound + (bound * bound * bound + bound) / (4.0 * freedom);
}

/* An absolute weight is a share times the whole, and has the variances of both. */
static struct kstrobe_variance with_whole(struct kstrobe_variance variance, const struct kstrobe_variance *whole)
{
	variance.independent += variance.share * variance.share * whole->independent;
	variance.observed += variance.share * variance.share * whole->observed;
	return variance;
}

/* Returns the noise in points, given the variances of one share in the two profiles. */
static double noise_of(const struct kstrobe_comparison *comparison, struct kstrobe_variance before,
		       struct kstrobe_variance after)
{
	double grain_before = comparison->before.granularity, grain_after = comparison->after.granularity;
	/* A function that one profile happens to lack has no variance there, so the two are also pooled. */
	double pooled = (before.share * grain_after + after.share * grain_before) / (grain_before + grain_after);
	double scale = 1, independent, observed;

	if (comparison->is_absolute) {
		scale = (double)comparison->tree.total / (double)comparison->tree.total_before;
		scale *= scale;
		before = with_whole(before, &comparison->before.whole);
		after = with_whole(after, &comparison->after.whole);
	}
	independent = fmax(before.independent + scale * after.independent,
			   pooled * (1 - pooled) * (grain_before + scale * grain_after));
	observed = before.observed + scale * after.observed;
	return 100 * fmax(comparison->normal_bound * sqrt(fmax(independent, 0)),
			  comparison->observed_bound * sqrt(observed));
}

struct kstrobe_change kstrobe_comparison_change(const struct kstrobe_comparison *comparison,
						const struct kstrobe_function *function, bool of_total)
{
	size_t index = kstrobe_variance_index(function->label - comparison->tree.labels.at, of_total);

	return (struct kstrobe_change) {
		.label = function->label,
		.of_total = of_total,
		.before = of_total ? function->total_before : function->self_before,
		.after = of_total ? function->total : function->self,
		.points = of_total ? function->total_change : function->self_change,
		.noise = noise_of(comparison, comparison->before.at[index], comparison->after.at[index]),
	};
}

struct kstrobe_change kstrobe_comparison_whole(const struct kstrobe_comparison *comparison)
{
	const struct kstrobe_tree *tree = &comparison->tree;
	const struct kstrobe_variance all = { .share = 1 };

	return (struct kstrobe_change) {
		.of_total = true,
		.before = tree->total_before,
		.after = tree->total,
		.points = kstrobe_change_in_points(tree, comparison->is_absolute, tree->total_before, tree->total),
		.noise = noise_of(comparison, all, all),
	};
}

/* Shares that are equal on paper may differ in their last bits. */
static int judge(struct kstrobe_comparison *comparison, struct kstrobe_change change, double fail_above)
{
	static const double rounding = 1e-9;

	if (change.points <= fail_above + rounding)
		return 0;
	return kstrobe_array_push(change.points > change.noise ? &comparison->regressions : &comparison->doubtful,
				  change);
}

/* A function's own growth says more than the equal growth of all its callers, so it comes before those. */
static int by_growth(const void *a, const void *b)
{
	const struct kstrobe_change *left = a, *right = b;

	if (!left->label || !right->label)
		return COMPARE(!!left->label, !!right->label);
	if (left->of_total != right->of_total)
		return COMPARE(left->of_total, right->of_total);
	if (left->points != right->points)
		return COMPARE(right->points, left->points);
	return strcmp(left->label->full, right->label->full);
}

static int judge_all(struct kstrobe_comparison *comparison, double fail_above)
{
	size_t i;

	if (judge(comparison, kstrobe_comparison_whole(comparison), fail_above))
		return -ENOMEM;
	for (i = 0; i < comparison->functions.nr; i++) {
		const struct kstrobe_function *function = &comparison->functions.at[i];

		/* These say how the samples were taken, and not what the program did. */
		if (function->label->kind == KSTROBE_LABEL_CUT || function->label->kind == KSTROBE_LABEL_EVENT)
			continue;
		if (judge(comparison, kstrobe_comparison_change(comparison, function, false), fail_above) ||
		    judge(comparison, kstrobe_comparison_change(comparison, function, true), fail_above))
			return -ENOMEM;
	}
	kstrobe_array_sort(&comparison->regressions, by_growth);
	kstrobe_array_sort(&comparison->doubtful, by_growth);
	return 0;
}

int kstrobe_comparison_init(struct kstrobe_comparison *comparison, const struct kstrobe_view *view)
{
	struct kstrobe_tree *tree = &comparison->tree;
	struct kstrobe_view baseline;
	int error;

	*comparison = (struct kstrobe_comparison) { .is_absolute = view->compare & KSTROBE_COMPARE_ABSOLUTE };
	kstrobe_view_init(&baseline, view->baseline, &(struct kstrobe_write_opts) { .flags = view->flags });
	error = kstrobe_tree_init(tree, view);
	if (!error)
		error = kstrobe_variances_init(&comparison->before, &tree->labels, &baseline);
	if (!error)
		error = kstrobe_variances_init(&comparison->after, &tree->labels, view);
	/* The functions point at the labels, which the estimates may have moved. */
	if (!error)
		error = kstrobe_functions_list_changes(&comparison->functions, tree, view);
	if (error)
		return error;
	choose_bounds(comparison);
	return judge_all(comparison, view->fail_above);
}

void kstrobe_comparison_deinit(struct kstrobe_comparison *comparison)
{
	kstrobe_tree_deinit(&comparison->tree);
	free(comparison->functions.at);
	free(comparison->regressions.at);
	free(comparison->doubtful.at);
	free(comparison->before.at);
	free(comparison->after.at);
}
