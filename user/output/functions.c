// SPDX-License-Identifier: GPL-2.0-only
/* Tables of a tree's functions, in plain text. */
#include <inttypes.h>

#include "base/log.h"
#include "output/functions.h"

/* In percent: less would be printed as no change. */
#define LEAST_CHANGE	0.005

/* Under recursion, a stack counts once towards a function's total. */
static void add_up(const struct kstrobe_tree *tree, struct kstrobe_function *functions,
		   struct kstrobe_function **opened)
{
	size_t i, height = 0;

	for (i = 0; i < tree->nodes.nr; i++) {
		const struct kstrobe_tree_node *node = &tree->nodes.at[i];
		struct kstrobe_function *function = &functions[node->label - tree->labels.at];

		while (height > node->depth - tree->nodes.at[0].depth) {
			if (opened[--height])
				opened[height]->is_open = false;
		}
		opened[height++] = function->is_open ? NULL : function;
		function->self += node->self;
		function->self_before += node->self_before;
		function->total += function->is_open ? 0 : node->total;
		function->total_before += function->is_open ? 0 : node->total_before;
		function->is_open = true;
	}
}

/* Another tool's stacks may start with a function, where ours have a thread's name. */
static bool is_listed(const struct kstrobe_function *function)
{
	return function->label->kind != KSTROBE_LABEL_THREAD || function->self ||
	       function->self_before;
}

static struct kstrobe_function *list_functions(const struct kstrobe_tree *tree,
				       int (*compare)(const void *, const void *))
{
	struct kstrobe_function *functions = calloc(tree->labels.nr + 1, sizeof(*functions));
	struct kstrobe_function **opened = calloc(tree->height + 1, sizeof(void *)), *function;
	size_t nr = 0;

	if (!functions || !opened) {
		free(functions);
		free(opened);
		return NULL;
	}
	add_up(tree, functions, opened);
	free(opened);
	for (function = functions; function < functions + tree->labels.nr; function++) {
		function->label = &tree->labels.at[function - functions];
		function->self_change =
			kstrobe_tree_change(tree, function->self_before, function->self);
		function->total_change =
			kstrobe_tree_change(tree, function->total_before, function->total);
		if (is_listed(function))
			functions[nr++] = *function;
	}
	functions[nr].label = NULL;
	qsort(functions, nr, sizeof(*functions), compare);
	return functions;
}

static void write_name(const struct kstrobe_function *function, FILE *to)
{
	fprintf(to, "  %s%s\n", function->label->text, kstrobe_label_suffix(function->label));
}

static int by_weight(const void *a, const void *b)
{
	const struct kstrobe_function *left = a, *right = b;

	return COMPARE(right->self, left->self) ?: COMPARE(right->total, left->total) ?:
	       strcmp(left->label->text, right->label->text);
}

static int by_total_weight(const void *a, const void *b)
{
	const struct kstrobe_function *left = a, *right = b;

	return COMPARE(right->total, left->total) ?: by_weight(a, b);
}

struct kstrobe_function *kstrobe_functions_list(const struct kstrobe_tree *tree, bool by_total)
{
	return list_functions(tree, by_total ? by_total_weight : by_weight);
}

int kstrobe_functions_write_top(const struct kstrobe_tree *tree, const struct kstrobe_view *view,
				FILE *to)
{
	struct kstrobe_function *functions =
		kstrobe_functions_list(tree, view->flags & KSTROBE_WRITE_BY_TOTAL);
	size_t i;

	if (!functions)
		return kstrobe_no_memory();
	fprintf(to, "\n%8s %8s %12s  %s\n", "Self", "Total", tree->unit, "Function");
	for (i = 0; functions[i].label && i < view->rows; i++) {
		fprintf(to, "%7.2f%% %7.2f%% %12" PRIu64,
			kstrobe_percent(functions[i].self, tree->total),
			kstrobe_percent(functions[i].total, tree->total), functions[i].total);
		write_name(&functions[i], to);
	}
	free(functions);
	return 0;
}

static double size_of(double change)
{
	return MAX(change, -change);
}

static int by_change(const void *a, const void *b)
{
	const struct kstrobe_function *left = a, *right = b;

	return COMPARE(size_of(right->self_change), size_of(left->self_change)) ?:
	       COMPARE(size_of(right->total_change), size_of(left->total_change)) ?:
	       strcmp(left->label->text, right->label->text);
}

static void write_shares(const struct kstrobe_tree *tree, uint64_t before, uint64_t after, FILE *to)
{
	fprintf(to, "%7.2f%% %7.2f%% %+7.2f", kstrobe_percent(before, tree->total_before),
		kstrobe_percent(after, tree->total), kstrobe_tree_change(tree, before, after));
}

int kstrobe_functions_write_changes(const struct kstrobe_tree *tree, size_t rows, FILE *to)
{
	struct kstrobe_function *functions = list_functions(tree, by_change);
	size_t i, shown = 0;

	if (!functions)
		return kstrobe_no_memory();
	for (i = 0; functions[i].label && shown < rows; i++) {
		const struct kstrobe_function *function = &functions[i];

		if (size_of(function->self_change) < LEAST_CHANGE &&
		    size_of(function->total_change) < LEAST_CHANGE)
			continue;
		if (!shown++)
			fputs("\n  Self                       Total\n"
			      "  before    after  change    before    after  change  Function\n", to);
		write_shares(tree, function->self_before, function->self, to);
		fputs("  ", to);
		write_shares(tree, function->total_before, function->total, to);
		write_name(function, to);
	}
	if (!shown)
		fputs("\nNo function's share has changed.\n", to);
	free(functions);
	return 0;
}
