// SPDX-License-Identifier: GPL-2.0-only
/* Adds up a tree by function, and writes tables of the functions in plain text. */
#include <inttypes.h>

#include "base/log.h"
#include "output/functions.h"

/* A smaller change, in percent, would be printed as none. */
#define LEAST_CHANGE	0.005
/* Weights are not compared if more than one sample in this many is missing. */
#define SAMPLES_PER_LOSS 100

/* The outermost call of a function that was seen last. It may no longer be on the path. */
struct last_call {
	uint64_t index_plus_one;
	uint32_t depth;
};

struct adding {
	const struct kstrobe_tree *tree;
	const struct kstrobe_tree_node *focus;
	/* These two have an entry for each label. */
	struct kstrobe_function *functions;
	struct last_call *calls;
};

/* Under recursion, a stack counts once towards a function's total. */
static int add_node(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		    void *context)
{
	const struct adding *adding = context;
	const struct kstrobe_tree_node *focus = adding->focus;
	size_t label = node->label - adding->tree->labels.at;
	struct kstrobe_function *function = &adding->functions[label];
	struct last_call *call = &adding->calls[label];

	if (focus && node->index < focus->index)
		return 0;
	if (focus && node->index > focus->index && node->depth <= focus->depth)
		return 1;
	function->self += node->self;
	function->self_before += node->self_before;
	if (call->depth < node->depth && call->index_plus_one == path[call->depth].index + 1)
		return 0;
	function->total += node->total;
	function->total_before += node->total_before;
	*call = (struct last_call) { .index_plus_one = node->index + 1, .depth = node->depth };
	return 0;
}

/* Another tool's stacks may start with a function, where ours have a thread's name. */
static bool is_listed(const struct kstrobe_function *function)
{
	return function->label->kind != KSTROBE_LABEL_THREAD || function->self ||
	       function->self_before;
}

static int add_up(struct kstrobe_functions *functions, const struct kstrobe_tree *tree,
		  const struct kstrobe_tree_node *focus)
{
	struct adding adding = { .tree = tree, .focus = focus };
	size_t i, kept = 0;
	int error;

	functions->nr = 0;
	if (kstrobe_array_extend(functions, tree->labels.nr))
		return -ENOMEM;
	adding.functions = functions->at;
	adding.calls = calloc(tree->labels.nr + 1, sizeof(*adding.calls));
	error = adding.calls ? kstrobe_tree_walk(tree, add_node, &adding) : kstrobe_no_memory();
	free(adding.calls);

	for (i = 0; i < functions->nr; i++) {
		struct kstrobe_function *function = &functions->at[i];

		function->label = &tree->labels.at[i];
		if (is_listed(function))
			functions->at[kept++] = *function;
	}
	functions->nr = kept;
	return error;
}

static const char *subject_of(const struct kstrobe_view *view)
{
	return view->flags & KSTROBE_WRITE_BY_LIBRARY ? "Library" : "Function";
}

static void write_name(const struct kstrobe_function *function, FILE *to)
{
	fprintf(to, "  %s%s\n", function->label->text, kstrobe_label_suffix(function->label));
}

/* Labels that differ only in their kind stay in the order in which they were first seen. */
static int by_name(const struct kstrobe_function *left, const struct kstrobe_function *right)
{
	if (left->label->full == right->label->full)
		return COMPARE(left->label, right->label);
	return strcmp(left->label->full, right->label->full);
}

static int by_self_weight(const void *a, const void *b)
{
	const struct kstrobe_function *left = a, *right = b;

	if (left->self != right->self)
		return COMPARE(right->self, left->self);
	if (left->total != right->total)
		return COMPARE(right->total, left->total);
	return by_name(left, right);
}

static int by_total_weight(const void *a, const void *b)
{
	const struct kstrobe_function *left = a, *right = b;

	if (left->total != right->total)
		return COMPARE(right->total, left->total);
	return by_self_weight(a, b);
}

int kstrobe_functions_list(struct kstrobe_functions *functions, const struct kstrobe_tree *tree,
			   const struct kstrobe_tree_node *focus, bool by_total)
{
	int error = add_up(functions, tree, focus);

	if (error)
		return error;
	kstrobe_array_sort(functions, by_total ? by_total_weight : by_self_weight);
	return 0;
}

int kstrobe_functions_write_top(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				FILE *to)
{
	struct kstrobe_functions functions = { 0 };
	int error = kstrobe_functions_list(&functions, tree, NULL,
					   view->flags & KSTROBE_WRITE_BY_TOTAL);
	size_t i;

	fprintf(to, "\n%8s %8s %12s  %s\n", "Self", "Total", tree->unit, subject_of(view));
	for (i = 0; !error && i < MIN(functions.nr, view->rows); i++) {
		const struct kstrobe_function *function = &functions.at[i];

		fprintf(to, "%7.2f%% %7.2f%% %12" PRIu64,
			kstrobe_percent(function->self, tree->total),
			kstrobe_percent(function->total, tree->total), function->total);
		write_name(function, to);
	}
	free(functions.at);
	return error;
}

static double size_of(double change)
{
	return MAX(change, -change);
}

static int by_change(const void *a, const void *b)
{
	const struct kstrobe_function *left = a, *right = b;
	int order = COMPARE(size_of(right->self_change), size_of(left->self_change));

	if (!order)
		order = COMPARE(size_of(right->total_change), size_of(left->total_change));
	return order ? order : by_name(left, right);
}

static int by_total_change(const void *a, const void *b)
{
	const struct kstrobe_function *left = a, *right = b;
	int order = COMPARE(size_of(right->total_change), size_of(left->total_change));

	return order ? order : by_change(a, b);
}

/* Lost samples leave shares much as they were, but would pass for time that was saved. */
static int check_nothing_missing(const struct kstrobe_profile *profile, const char *which)
{
	uint64_t lost = kstrobe_losses_total(&profile->losses);

	if (profile->incomplete)
		return kstrobe_fail(-ENODATA, "the %s capture was cut short or damaged, so only its shares can be compared",
				    which);
	if (lost > kstrobe_profile_samples(profile) / SAMPLES_PER_LOSS)
		return kstrobe_fail(-ENODATA, "the %s recording lost %" PRIu64 " samples, so only its shares can be compared",
				    which, lost);
	return 0;
}

int kstrobe_functions_check_changes(const struct kstrobe_view *view)
{
	struct kstrobe_view baseline;
	const char *before, *after;
	int error;

	if (view->compare & ~(uint64_t)(KSTROBE_COMPARE_ABSOLUTE | KSTROBE_COMPARE_GATE))
		return kstrobe_fail(-EINVAL, "a way of comparing needs a newer libkstrobe");
	if (!(view->compare & KSTROBE_COMPARE_ABSOLUTE))
		return 0;
	if (!(view->flags & KSTROBE_WRITE_BY_TIME))
		return kstrobe_fail(-EINVAL, "a count of samples depends on their rate, so it cannot be compared absolutely");

	kstrobe_view_init(&baseline, view->baseline, &(struct kstrobe_write_opts) { .flags = view->flags });
	before = kstrobe_view_common_unit(&baseline);
	after = kstrobe_view_common_unit(view);
	if (strcmp(before, after) != 0)
		return kstrobe_fail(-EDOM, "the first profile is in '%s' and the second is in '%s', so only their shares can be compared",
				    before, after);
	error = check_nothing_missing(view->baseline, "first");
	return error ? error : check_nothing_missing(view->profile, "second");
}

int kstrobe_functions_list_changes(struct kstrobe_functions *functions, const struct kstrobe_tree *tree,
				   const struct kstrobe_view *view)
{
	bool is_absolute = view->compare & KSTROBE_COMPARE_ABSOLUTE;
	int error = kstrobe_functions_check_changes(view);
	size_t i;

	if (!error)
		error = add_up(functions, tree, NULL);
	if (error)
		return error;
	for (i = 0; i < functions->nr; i++) {
		struct kstrobe_function *function = &functions->at[i];

		function->self_change = kstrobe_change_in_points(tree, is_absolute, function->self_before, function->self);
		function->total_change = kstrobe_change_in_points(tree, is_absolute, function->total_before, function->total);
	}
	kstrobe_array_sort(functions, view->flags & KSTROBE_WRITE_BY_TOTAL ? by_total_change : by_change);
	return 0;
}

static void write_change(const struct kstrobe_tree *tree, bool is_absolute, uint64_t before, uint64_t after, FILE *to)
{
	if (is_absolute)
		fprintf(to, "%11" PRIu64 " %11" PRIu64, before, after);
	else
		fprintf(to, "%7.2f%% %7.2f%%", kstrobe_percent(before, tree->total_before), kstrobe_percent(after, tree->total));
	fprintf(to, " %+7.2f", kstrobe_change_in_points(tree, is_absolute, before, after));
}

int kstrobe_functions_write_changes(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				    FILE *to)
{
	static const char of_shares[] = "\n  Self                       Total\n"
		"  before    after  change    before    after  change";
	static const char of_weights[] = "\n     Self                             Total\n"
		"     before       after  change       before       after  change";
	bool is_absolute = view->compare & KSTROBE_COMPARE_ABSOLUTE;
	struct kstrobe_functions functions = { 0 };
	int error = kstrobe_functions_list_changes(&functions, tree, view);
	size_t i, shown = 0;

	if (error) {
		free(functions.at);
		return error;
	}
	if (is_absolute)
		fprintf(to, "Change: %+.2f%%\n", kstrobe_change_in_points(tree, true, tree->total_before, tree->total));
	for (i = 0; i < functions.nr && shown < view->rows; i++) {
		const struct kstrobe_function *function = &functions.at[i];

		if (size_of(function->self_change) < LEAST_CHANGE &&
		    size_of(function->total_change) < LEAST_CHANGE)
			continue;
		if (!shown++)
			fprintf(to, "%s  %s\n", is_absolute ? of_weights : of_shares, subject_of(view));
		write_change(tree, is_absolute, function->self_before, function->self, to);
		fputs("  ", to);
		write_change(tree, is_absolute, function->total_before, function->total, to);
		write_name(function, to);
	}
	if (!shown)
		fprintf(to, "\nNo function's %s has changed.\n", is_absolute ? "weight" : "share");
	free(functions.at);
	return 0;
}
