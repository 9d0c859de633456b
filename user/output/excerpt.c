// SPDX-License-Identifier: GPL-2.0-only
/* Brings the wide nodes of a tree into memory, and orders them by weight. */
#include "base/log.h"
#include "output/excerpt.h"

#define NR_WIDTHS 65

struct taking {
	struct kstrobe_excerpt *excerpt;
	uint64_t least;
};

static int take_node(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		     void *context)
{
	const struct taking *taking = context;

	if (node->depth && node->total < taking->least)
		return 0;
	return kstrobe_array_push(taking->excerpt, *node);
}

int kstrobe_excerpt_take(struct kstrobe_excerpt *excerpt, const struct kstrobe_tree *tree,
			 uint64_t least)
{
	excerpt->nr = 0;
	return kstrobe_tree_walk(tree, take_node,
				 &(struct taking) { .excerpt = excerpt, .least = least });
}

/* Counts the nodes by the number of bits in their totals. */
static int count_width(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		       void *context)
{
	uint64_t *counts = context;

	counts[node->total ? 64 - __builtin_clzll(node->total) : 0]++;
	return 0;
}

int kstrobe_excerpt_choose_least(const struct kstrobe_tree *tree, size_t max_nodes, uint64_t *least)
{
	uint64_t counts[NR_WIDTHS] = { 0 }, left = tree->nr_nodes;
	unsigned int bits;
	int error;

	*least = 0;
	if (left <= max_nodes)
		return 0;
	error = kstrobe_tree_walk(tree, count_width, counts);
	for (bits = 0; bits < NR_WIDTHS - 1 && left > max_nodes; bits++) {
		left -= counts[bits];
		*least = 1ULL << bits;
	}
	return error;
}

/* In the following, a node's number is its index plus one, and 0 is the parent of the roots. */

struct sibling {
	uint32_t parent, node;
	uint64_t total;
};

/* How many nodes a subtree has, and where the next child of its root goes. */
struct placement {
	uint32_t nr_nodes, next_index;
	uint64_t next_left;
};

static int compare_siblings(const void *a, const void *b)
{
	const struct sibling *left = a, *right = b;

	if (left->parent != right->parent)
		return COMPARE(left->parent, right->parent);
	if (left->total != right->total)
		return COMPARE(right->total, left->total);
	return COMPARE(left->node, right->node);
}

static void list_siblings(const struct kstrobe_excerpt *excerpt, struct sibling *siblings,
			  struct placement *placements)
{
	uint32_t node, parent;

	for (node = 1; node <= excerpt->nr; node++) {
		const struct kstrobe_tree_node *own = &excerpt->at[node - 1];

		for (parent = node - 1; parent && excerpt->at[parent - 1].depth >= own->depth;)
			parent = siblings[parent - 1].parent;
		siblings[node - 1] = (struct sibling) {
			.parent = parent, .node = node, .total = own->total,
		};
	}
	for (node = excerpt->nr; node; node--) {
		placements[node].nr_nodes++;
		placements[siblings[node - 1].parent].nr_nodes += placements[node].nr_nodes;
	}
	qsort(siblings, excerpt->nr, sizeof(*siblings), compare_siblings);
}

/* A parent's number is below its children's, so it has its place before they need theirs. */
static void place_nodes(const struct kstrobe_excerpt *excerpt, const struct sibling *siblings,
			struct placement *placements, struct kstrobe_tree_node *sorted)
{
	size_t i;

	for (i = 0; i < excerpt->nr; i++) {
		struct placement *parent = &placements[siblings[i].parent];
		struct placement *own = &placements[siblings[i].node];

		sorted[parent->next_index] = excerpt->at[siblings[i].node - 1];
		sorted[parent->next_index].left = parent->next_left;
		own->next_index = parent->next_index + 1;
		own->next_left = parent->next_left;
		parent->next_index += own->nr_nodes;
		parent->next_left += siblings[i].total;
	}
}

int kstrobe_excerpt_sort_by_weight(struct kstrobe_excerpt *excerpt)
{
	struct sibling *siblings = calloc(excerpt->nr + 1, sizeof(*siblings));
	struct placement *placements = calloc(excerpt->nr + 1, sizeof(*placements));
	struct kstrobe_tree_node *sorted = calloc(excerpt->nr + 1, sizeof(*sorted));
	int error = 0;

	if (siblings && placements && sorted) {
		list_siblings(excerpt, siblings, placements);
		place_nodes(excerpt, siblings, placements, sorted);
		free(excerpt->at);
		excerpt->at = sorted;
		excerpt->room = excerpt->nr + 1;
	} else {
		free(sorted);
		error = kstrobe_no_memory();
	}
	free(siblings);
	free(placements);
	return error;
}
