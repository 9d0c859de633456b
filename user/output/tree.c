// SPDX-License-Identifier: GPL-2.0-only
/*
 * Builds the tree of labels, and walks it.
 *
 * A node's total is known only after its descendants have been seen, but a walk needs it before
 * them. So the paths are sorted in descending order, in which the nodes are finished in exactly the
 * reverse of the walk's order. Each block of finished nodes is stored reversed, and a walk reads
 * the blocks from the last to the first.
 *
 * A node is stored as LEB128 numbers: its label, its depth plus one, and its four weights. Most
 * nodes only lengthen a chain, and have their label and a zero.
 */
#include "base/log.h"
#include "output/tree.h"

#define BLOCK_NODES	8192UL
#define NODE_NUMBERS	6

/* A sorted path's payload */
enum { WEIGHT, WEIGHT_BEFORE, NR_WEIGHTS };

struct builder {
	struct kstrobe_tree *tree;
	DECLARE_ARRAY(struct kstrobe_tree_node, open);	/* The nodes on the current path. */
	DECLARE_ARRAY(struct kstrobe_tree_node, finished);
};

/* Sorting the paths */

static int add_paths(struct kstrobe_sorter *paths, struct kstrobe_sum_reader *sums,
		     struct kstrobe_labeler *labeler, unsigned int which, const char **common_unit)
{
	const struct kstrobe_sum *sum = &sums->current;
	const struct kstrobe_view *view = labeler->view;
	int result;

	while ((result = kstrobe_sum_reader_next(sums)) > 0) {
		const char *unit = kstrobe_view_unit(view, sum->bucket.event);
		uint64_t weights[NR_WEIGHTS] = { 0 };

		result = kstrobe_labeler_make_path(labeler, sum);
		if (result < 0)
			return result;
		if (!result)
			continue;
		*common_unit = !*common_unit || !strcmp(*common_unit, unit) ? unit : "";
		weights[which] = kstrobe_view_weight(view, sum->bucket.event, sum->amount);
		result = kstrobe_sorter_add(paths, labeler->path.at, labeler->path.nr, weights,
					    NR_WEIGHTS);
		if (result)
			return result;
	}
	return result;
}

/*
 * A weight in time is rounded, so the parts of a sum that lie in several epochs are joined first.
 */
static bool rounds_weights(const struct kstrobe_view *view, const bool *events)
{
	size_t i;

	for (i = 0; i < view->profile->events.nr; i++) {
		if (events[i] && kstrobe_view_is_timed(view, i))
			return true;
	}
	return false;
}

static int add_profile(struct kstrobe_tree *tree, struct kstrobe_sorter *paths,
		       const struct kstrobe_view *view, unsigned int which, const char **unit)
{
	bool *events = kstrobe_view_shown_events(view);
	struct kstrobe_labeler labeler;
	struct kstrobe_sum_reader sums;
	int error;

	if (!events)
		return -ENOMEM;
	kstrobe_sum_reader_init(&sums, view->profile, events);
	error = kstrobe_labeler_init(&labeler, &tree->labels, view);
	if (!error && rounds_weights(view, events))
		error = kstrobe_sum_reader_merge(&sums);
	if (!error)
		error = add_paths(paths, &sums, &labeler, which, unit);
	kstrobe_labeler_deinit(&labeler);
	kstrobe_sum_reader_deinit(&sums);
	free(events);
	return error;
}

static int sort_paths(struct kstrobe_tree *tree, struct kstrobe_sorter *paths,
		      const struct kstrobe_view *view)
{
	int error;

	if (view->baseline) {
		struct kstrobe_view baseline = kstrobe_view_of_baseline(view);

		error = add_profile(tree, paths, &baseline, WEIGHT_BEFORE, &tree->unit_before);
		if (error)
			return error;
	}
	error = add_profile(tree, paths, view, WEIGHT, &tree->unit);
	if (error)
		return error;
	return kstrobe_sorter_rewind(paths);
}

/* Storing the nodes */

static bool lengthens_chain(const struct kstrobe_tree_node *node,
			    const struct kstrobe_tree_node *before)
{
	return node->depth == before->depth + 1 && !node->self && !node->self_before &&
	       node->total == before->total && node->total_before == before->total_before;
}

static int store_block(struct builder *builder)
{
	struct kstrobe_tree *tree = builder->tree;
	size_t i, nr = builder->finished.nr;
	uint8_t *to = kstrobe_spill_reserve(&tree->nodes, nr * NODE_NUMBERS);

	if (!to)
		return -ENOMEM;
	for (i = nr; i--;) {
		const struct kstrobe_tree_node *node = &builder->finished.at[i];

		to = kstrobe_put_leb(to, node->label - tree->labels.at);
		if (i + 1 < nr && lengthens_chain(node, node + 1)) {
			*to++ = 0;
			continue;
		}
		to = kstrobe_put_leb(to, node->depth + 1ULL);
		to = kstrobe_put_leb(to, node->self);
		to = kstrobe_put_leb(to, node->total);
		to = kstrobe_put_leb(to, node->self_before);
		to = kstrobe_put_leb(to, node->total_before);
	}
	kstrobe_spill_commit(&tree->nodes, to);
	builder->finished.nr = 0;
	if (kstrobe_array_push(&tree->block_ends, kstrobe_spill_size(&tree->nodes)))
		return -ENOMEM;
	return kstrobe_spill_flush_if_full(&tree->nodes);
}

/* Finishes the deepest open nodes, until @depth of them are left. */
static int finish_nodes(struct builder *builder, size_t depth)
{
	struct kstrobe_tree *tree = builder->tree;

	while (builder->open.nr > depth) {
		struct kstrobe_tree_node *node = &builder->open.at[--builder->open.nr];

		if (node->depth) {
			node[-1].total += node->total;
			node[-1].total_before += node->total_before;
		}
		tree->nr_nodes++;
		if (kstrobe_array_push(&builder->finished, *node))
			return -ENOMEM;
		if (builder->finished.nr == BLOCK_NODES) {
			int error = store_block(builder);

			if (error)
				return error;
		}
	}
	return 0;
}

static int add_path(struct builder *builder, const struct kstrobe_sorter *paths)
{
	const struct kstrobe_numbers *path = &paths->item.key;
	const uint64_t *weights = paths->item.payload.at;
	struct kstrobe_tree *tree = builder->tree;
	struct kstrobe_tree_node *leaf;
	int error = finish_nodes(builder, paths->nr_shared);

	if (error)
		return error;
	if (kstrobe_array_reserve(&builder->open, path->nr) || !builder->open.at)
		return -ENOMEM;
	for (; builder->open.nr < path->nr; builder->open.nr++)
		builder->open.at[builder->open.nr] = (struct kstrobe_tree_node) {
			.label = &tree->labels.at[path->at[builder->open.nr]],
			.depth = builder->open.nr,
		};
	leaf = &builder->open.at[path->nr - 1];
	leaf->self += weights[WEIGHT];
	leaf->total += weights[WEIGHT];
	leaf->self_before += weights[WEIGHT_BEFORE];
	leaf->total_before += weights[WEIGHT_BEFORE];
	tree->total += weights[WEIGHT];
	tree->total_before += weights[WEIGHT_BEFORE];
	tree->height = MAX(tree->height, path->nr);
	return 0;
}

static int store_nodes(struct kstrobe_tree *tree, struct kstrobe_sorter *paths)
{
	struct builder builder = { .tree = tree };
	int result;

	while ((result = kstrobe_sorter_next(paths)) > 0) {
		result = add_path(&builder, paths);
		if (result)
			break;
	}
	if (!result)
		result = finish_nodes(&builder, 0);
	if (!result && builder.finished.nr)
		result = store_block(&builder);
	free(builder.open.at);
	free(builder.finished.at);
	return result;
}

int kstrobe_tree_init(struct kstrobe_tree *tree, const struct kstrobe_view *view)
{
	struct kstrobe_sort_order order = kstrobe_labels_order(&tree->labels, true);
	size_t limit = kstrobe_view_spill_limit(view);
	struct kstrobe_sorter paths;
	int error;

	*tree = (struct kstrobe_tree) { 0 };
	kstrobe_spill_init(&tree->nodes, limit / 4);
	kstrobe_sorter_init(&paths, &order, limit);
	error = sort_paths(tree, &paths, view);
	if (!error)
		error = store_nodes(tree, &paths);
	kstrobe_sorter_deinit(&paths);

	if (!tree->unit)
		tree->unit = kstrobe_view_unit(view, 0);
	if (!tree->unit_before)
		tree->unit_before = tree->unit;
	return error;
}

void kstrobe_tree_deinit(struct kstrobe_tree *tree)
{
	kstrobe_labels_deinit(&tree->labels);
	kstrobe_spill_deinit(&tree->nodes);
	free(tree->block_ends.at);
}

/* Walking */

struct walk {
	const struct kstrobe_tree *tree;
	struct kstrobe_tree_node *path;
	uint64_t nr_read;
	uint32_t depth;		/* That of the node which was read last. */
};

static const struct kstrobe_tree_node *read_node(struct walk *walk,
						 struct kstrobe_spill_reader *reader)
{
	struct kstrobe_tree_node node = {
		.label = &walk->tree->labels.at[kstrobe_spill_reader_get(reader)],
		.index = walk->nr_read,
	};
	const struct kstrobe_tree_node *last = &walk->path[walk->depth];
	uint64_t depth_plus_one = kstrobe_spill_reader_get(reader);

	if (depth_plus_one) {
		node.depth = depth_plus_one - 1;
		node.self = kstrobe_spill_reader_get(reader);
		node.total = kstrobe_spill_reader_get(reader);
		node.self_before = kstrobe_spill_reader_get(reader);
		node.total_before = kstrobe_spill_reader_get(reader);
	} else {
		node.depth = walk->depth + 1;
		node.total = last->total;
		node.total_before = last->total_before;
	}
	if (reader->error)
		return NULL;

	/* A first child starts where its parent does, and any other node after its last sibling. */
	if (node.depth > walk->depth)
		node.left = last->left;
	else
		node.left = walk->path[node.depth].left + walk->path[node.depth].total;
	walk->nr_read++;
	walk->depth = node.depth;
	walk->path[node.depth] = node;
	return &walk->path[node.depth];
}

int kstrobe_tree_walk(const struct kstrobe_tree *tree, kstrobe_visit_fn visit, void *context)
{
	struct walk walk = { .tree = tree, .path = calloc(tree->height + 1UL, sizeof(*walk.path)) };
	size_t block = tree->block_ends.nr;
	int result = 0;

	if (!walk.path)
		return kstrobe_no_memory();
	while (!result && block--) {
		struct kstrobe_spill_reader reader;

		kstrobe_spill_reader_init(&reader, &tree->nodes,
					  block ? tree->block_ends.at[block - 1] : 0,
					  tree->block_ends.at[block]);
		while (!result && kstrobe_spill_reader_has_more(&reader)) {
			const struct kstrobe_tree_node *node = read_node(&walk, &reader);

			result = node ? visit(node, walk.path, context) : reader.error;
		}
	}
	free(walk.path);
	return result < 0 ? result : 0;
}
