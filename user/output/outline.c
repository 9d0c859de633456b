// SPDX-License-Identifier: GPL-2.0-only
/* A tree as indented text. */
#include <inttypes.h>

#include "base/log.h"
#include "output/outline.h"

#define LEAST_PERCENT	0.5
#define MAX_INDENT	40

struct level {
	uint64_t total;
	unsigned int indent;
};

/* A frame with nearly all of its parent's samples goes straight below it, so deep stacks fit. */
int kstrobe_outline_write(const struct kstrobe_tree *tree, FILE *to)
{
	struct level *levels = calloc(tree->height + 1UL, sizeof(*levels));
	size_t i;

	if (!levels)
		return kstrobe_no_memory();
	fprintf(to, "%8s %8s %12s\n", "Total", "Self", tree->unit);
	for (i = 0; i < tree->nodes.nr; i++) {
		const struct kstrobe_tree_node *node = &tree->nodes.at[i];
		const struct level *parent = &levels[node->depth];
		bool branches = !node->depth || kstrobe_percent(parent->total - node->total,
								tree->total) >= LEAST_PERCENT;
		unsigned int indent = MIN(parent->indent + branches, MAX_INDENT);

		levels[node->depth + 1] = (struct level) { node->total, indent };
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

void kstrobe_outline_write_roots(const struct kstrobe_tree *tree, const char *title, size_t rows,
				 FILE *to)
{
	size_t i;

	if (!tree->nodes.nr || tree->nodes.at[0].total == tree->total)
		return;
	fprintf(to, "\n%8s %12s  By %s\n", "Total", tree->unit, title);
	for (i = 0; i < tree->nodes.nr && rows; i++) {
		const struct kstrobe_tree_node *node = &tree->nodes.at[i];

		if (node->depth)
			continue;
		fprintf(to, "%7.2f%% %12" PRIu64 "  %s\n",
			kstrobe_percent(node->total, tree->total), node->total, node->label->text);
		rows--;
	}
}
