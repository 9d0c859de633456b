// SPDX-License-Identifier: GPL-2.0-only
/* A report in plain text: for each event, its latencies, top functions and top stacks. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/format.h"
#include "output/histogram.h"
#include "output/tree.h"

#define TOP_FUNCTIONS	20
#define TOP_STACKS	5

struct function {
	const struct kstrobe_label *label;
	uint64_t self, total;
	uint64_t counted_until;		/* its total covers all that lies left of this */
};

static double percent(uint64_t part, const struct kstrobe_tree *tree)
{
	return 100 * (double)part / (double)tree->total;
}

static int compare_functions(const void *a, const void *b)
{
	const struct function *left = a, *right = b;

	return COMPARE(right->self, left->self) ?: COMPARE(right->total, left->total) ?:
	       strcmp(left->label->text, right->label->text);
}

/* Under recursion, a stack counts once towards a function's total. */
static int write_functions(const struct kstrobe_tree *tree, FILE *to)
{
	struct function *functions = calloc(tree->labels.nr + 1, sizeof(*functions));
	size_t i, shown = 0;

	if (!functions)
		return kstrobe_no_memory();
	for (i = 0; i < tree->labels.nr; i++)
		functions[i].label = &tree->labels.at[i];
	for (i = 0; i < tree->nodes.nr; i++) {
		const struct kstrobe_tree_node *node = &tree->nodes.at[i];
		struct function *function = &functions[node->label - tree->labels.at];

		function->self += node->self;
		if (node->left >= function->counted_until) {
			function->total += node->total;
			function->counted_until = node->left + node->total;
		}
	}
	qsort(functions, tree->labels.nr, sizeof(*functions), compare_functions);

	fprintf(to, "\n%8s %8s %12s  %s\n", "Self", "Total", tree->unit, "Function");
	for (i = 0; i < tree->labels.nr && shown < TOP_FUNCTIONS; i++) {
		const struct function *function = &functions[i];

		if (function->label->kind == KSTROBE_LABEL_THREAD)
			continue;
		fprintf(to, "%7.2f%% %7.2f%% %12" PRIu64 "  %s%s\n", percent(function->self, tree),
			percent(function->total, tree), function->total, function->label->text,
			kstrobe_label_suffix(function->label));
		shown++;
	}
	free(functions);
	return 0;
}

/* In depth-first order, a node's parent is the nearest before it that is one level up. */
static void write_stack(const struct kstrobe_tree *tree, const struct kstrobe_tree_node *leaf,
			FILE *to)
{
	const struct kstrobe_tree_node *node = leaf;
	uint32_t depth = leaf->depth;

	fprintf(to, "\n%.2f%%, %" PRIu64 " %s\n", percent(leaf->self, tree), leaf->self,
		tree->unit);
	for (; depth; node--) {
		if (node->depth == depth) {
			fprintf(to, "    %s%s\n", node->label->text,
				kstrobe_label_suffix(node->label));
			depth--;
		}
	}
	while (node->depth)
		node--;
	fprintf(to, "    in %s\n", node->label->text);
}

static bool is_heavier(const struct kstrobe_tree_node *a, const struct kstrobe_tree_node *b)
{
	return a->self > b->self || (a->self == b->self && a < b);
}

static void write_stacks(const struct kstrobe_tree *tree, FILE *to)
{
	const struct kstrobe_tree_node *last = NULL;
	size_t i, turn;

	fputs("\nHeaviest stacks, leaf first\n", to);
	for (turn = 0; turn < TOP_STACKS; turn++) {
		const struct kstrobe_tree_node *best = NULL;

		for (i = 0; i < tree->nodes.nr; i++) {
			const struct kstrobe_tree_node *node = &tree->nodes.at[i];

			if (node->self && (!last || is_heavier(last, node)) &&
			    (!best || is_heavier(node, best)))
				best = node;
		}
		if (!best)
			break;
		write_stack(tree, best, to);
		last = best;
	}
}

static int write_section(const struct kstrobe_view *view, FILE *to)
{
	struct kstrobe_tree tree;
	int error = kstrobe_tree_init(&tree, view);
	size_t i;

	if (!error) {
		fputs("\n== ", to);
		kstrobe_text_write(*view->only ? view->only : "all", to);
		fprintf(to, ": %" PRIu64 " %s\n", tree.total, tree.unit);
		for (i = 0; i < view->profile->events.nr; i++) {
			if (kstrobe_view_heading(view, i) == view->only)
				kstrobe_histogram_write(&view->profile->events.at[i], to);
		}
		error = write_functions(&tree, to);
		write_stacks(&tree, to);
	}
	kstrobe_tree_deinit(&tree);
	return error;
}

/* Events come in the order in which they were given. Those with no samples are only counted. */
static int write_report(const struct kstrobe_view *whole, FILE *to)
{
	const struct kstrobe_profile *profile = whole->profile;
	struct kstrobe_tally headings = { 0 };
	struct kstrobe_view view = *whole;
	struct kstrobe_bucket bucket;
	size_t i, silent = 0;
	int result = 0;

	for (i = 0; i < profile->events.nr && result >= 0; i++)
		result = kstrobe_tally_add(&headings, (uintptr_t)kstrobe_view_heading(whole, i), 0,
					   0);
	for (i = 0; i < profile->buckets.keys.nr && result >= 0; i++) {
		kstrobe_buckets_get(&profile->buckets, i, &bucket);
		result = kstrobe_tally_add(&headings,
					   (uintptr_t)kstrobe_view_heading(whole, bucket.event), 0,
					   1);
	}

	kstrobe_text_write(profile->title ? kstrobe_profile_text(profile, profile->title) :
					    "Profile", to);
	fputc('\n', to);
	for (i = 0; i < headings.keys.nr && result >= 0; i++) {
		view.only = (const char *)(uintptr_t)headings.keys.at[i].a;
		if (headings.counts.at[i])
			result = write_section(&view, to);
		else
			silent++;
	}
	if (silent)
		fprintf(to, "\n%zu of %zu events had no samples.\n", silent, headings.keys.nr);
	kstrobe_tally_deinit(&headings);
	return MIN(result, 0);
}

const struct kstrobe_format kstrobe_text_report = { "text", ".txt", write_report };
