// SPDX-License-Identifier: GPL-2.0-only
/* Writes parts of a tree as text, the heaviest first. */
#include <inttypes.h>

#include "base/log.h"
#include "output/excerpt.h"
#include "output/outline.h"

#define LEAST_PERCENT	0.5
#define MAX_INDENT	40
#define TOP_STACKS	5

struct level {
	uint64_t total;
	unsigned int indent;
};

static int take_heaviest(struct kstrobe_excerpt *nodes, const struct kstrobe_tree *tree,
			 uint64_t least)
{
	int error = kstrobe_excerpt_take(nodes, tree, least);

	if (error)
		return error;
	return kstrobe_excerpt_sort_by_weight(nodes);
}

/* A frame with nearly all of its parent's samples goes straight below it, so deep stacks fit. */
static int write_nodes(const struct kstrobe_tree *tree, const struct kstrobe_excerpt *nodes,
		       FILE *to)
{
	struct level *levels = calloc(tree->height + 1UL, sizeof(*levels));
	size_t i;

	if (!levels)
		return kstrobe_no_memory();
	fprintf(to, "%8s %8s %12s\n", "Total", "Self", tree->unit);
	for (i = 0; i < nodes->nr; i++) {
		const struct kstrobe_tree_node *node = &nodes->at[i];
		const struct level *parent = &levels[node->depth];
		bool branches = !node->depth || kstrobe_percent(parent->total - node->total,
								tree->total) >= LEAST_PERCENT;
		unsigned int indent = MIN(parent->indent + branches, MAX_INDENT);

		levels[node->depth + 1] = (struct level) { .total = node->total, .indent = indent };
		if (kstrobe_percent(node->total, tree->total) < LEAST_PERCENT)
			continue;
		fprintf(to, "%7.2f%% %7.2f%% %12" PRIu64 "%*s%s%s%s\n",
			kstrobe_percent(node->total, tree->total),
			kstrobe_percent(node->self, tree->total), node->total, 2 * indent, "",
			branches ? "+ " : "  ", node->label->text,
			kstrobe_label_suffix(node->label));
	}
	free(levels);
	return 0;
}

int kstrobe_outline_write(const struct kstrobe_tree *tree, FILE *to)
{
	struct kstrobe_excerpt nodes = { 0 };
	int error = take_heaviest(&nodes, tree, tree->total / (uint64_t)(100 / LEAST_PERCENT));

	if (!error)
		error = write_nodes(tree, &nodes, to);
	free(nodes.at);
	return error;
}

int kstrobe_outline_write_roots(const struct kstrobe_tree *tree, const char *title, size_t rows,
				FILE *to)
{
	struct kstrobe_excerpt roots = { 0 };
	int error = take_heaviest(&roots, tree, UINT64_MAX);
	size_t i;

	if (!error && roots.nr && roots.at[0].total != tree->total) {
		fprintf(to, "\n%8s %12s  By %s\n", "Total", tree->unit, title);
		for (i = 0; i < MIN(roots.nr, rows); i++)
			fprintf(to, "%7.2f%% %12" PRIu64 "  %s\n",
				kstrobe_percent(roots.at[i].total, tree->total), roots.at[i].total,
				roots.at[i].label->text);
	}
	free(roots.at);
	return error;
}

/*
 * Whether the stack that ends in @leaf ranks above @known, which was seen before it. Of two that
 * weigh the same, the winner is the one on the heavier branch where they part.
 */
static bool outranks(const struct kstrobe_tree_node *leaf, const struct kstrobe_tree_node *path,
		     const struct kstrobe_excerpt *known)
{
	size_t depth = 0;

	if (!known->nr)
		return true;
	if (leaf->self != known->at[known->nr - 1].self)
		return leaf->self > known->at[known->nr - 1].self;
	while (depth < known->nr && known->at[depth].index == path[depth].index)
		depth++;
	return depth < known->nr && path[depth].total > known->at[depth].total;
}

/* @context is an array of TOP_STACKS paths, the heaviest first. */
static int rank_stack(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		      void *context)
{
	struct kstrobe_excerpt *best = context, spare = best[TOP_STACKS - 1];
	size_t rank = TOP_STACKS;

	while (node->self && rank && outranks(node, path, &best[rank - 1]))
		rank--;
	if (rank == TOP_STACKS)
		return 0;
	memmove(best + rank + 1, best + rank, (TOP_STACKS - 1 - rank) * sizeof(*best));
	best[rank] = spare;
	best[rank].nr = 0;
	return kstrobe_array_append(&best[rank], path, node->depth + 1UL);
}

static void write_stack(const struct kstrobe_tree *tree, const struct kstrobe_excerpt *path,
			FILE *to)
{
	const struct kstrobe_tree_node *node = &path->at[path->nr - 1];

	fprintf(to, "\n%.2f%%, %" PRIu64 " %s\n", kstrobe_percent(node->self, tree->total),
		node->self, tree->unit);
	for (; node->depth; node--)
		fprintf(to, "    %s%s\n", node->label->text, kstrobe_label_suffix(node->label));
	fprintf(to, "    in %s\n", node->label->text);
}

int kstrobe_outline_write_stacks(const struct kstrobe_tree *tree, FILE *to)
{
	struct kstrobe_excerpt best[TOP_STACKS] = { 0 };
	int error = kstrobe_tree_walk(tree, rank_stack, best);
	size_t i;

	fputs("\nHeaviest stacks, leaf first\n", to);
	for (i = 0; i < TOP_STACKS; i++) {
		if (!error && best[i].nr)
			write_stack(tree, &best[i], to);
		free(best[i].at);
	}
	return error;
}
