/* SPDX-License-Identifier: GPL-2.0-only */
/* What the terminal view shows of a profile, and where in that the user is. */
#ifndef KSTROBE_LIVE_TOP_SCENE_H
#define KSTROBE_LIVE_TOP_SCENE_H

#include "capture/search.h"
#include "output/excerpt.h"
#include "output/functions.h"

/* This stands for the parent of the tree's roots. */
#define SCENE_ALL SIZE_MAX

/* Names a node by the texts that lead to it, which outlast its tree. */
struct label_path {
	char **at;
	size_t nr, room;
};

/* A zeroed scene shows all of the first event that has samples. */
struct scene {
	char *heading;
	char *callers_of;
	bool inverted, by_total;
	struct label_path zoom, cursor;
	char query[128];

	/* scene_build() makes these. */
	struct kstrobe_view view;
	bool has_tree;
	struct kstrobe_tree tree;
	/* A node's number is its index here. A large tree's narrow nodes are left out. */
	struct kstrobe_excerpt nodes;
	uint64_t least;			/* The least weight that is shown, or 0 for any. */
	struct kstrobe_numbers ends;	/* For each node, the next that is not below it. */
	/* These two count the narrow nodes too. The flame graph has no need of them. */
	struct kstrobe_functions functions;	/* Those within the node that is zoomed to. */
	DECLARE_ARRAY(uint64_t, in_kernel);	/* By a root's label, its weight in the kernel. */

	struct kstrobe_search search;
};

/* These return 0 or a negative errno. */

/* Only a flame graph is built in the direction that is asked for. Tables start from the roots. */
int scene_build(struct scene *scene, const struct kstrobe_profile *profile, bool is_flame);
int scene_next_event(struct scene *scene);
/* Stores the weight of the stacks that have a frame which matches the query. */
int scene_weigh_matches(const struct scene *scene, uint64_t *weight);
/* Sets @path to lead to @node. */
int scene_mark(const struct scene *scene, struct label_path *path, size_t node);

void scene_set_query(struct scene *scene);
void scene_clear_path(struct label_path *path);
void scene_deinit(struct scene *scene);

/* Returns the node at the end of @path, or as far as the path still leads. */
size_t scene_follow(const struct scene *scene, const struct label_path *path);
size_t scene_parent(const struct scene *scene, size_t node);
bool scene_matches(const struct scene *scene, const struct kstrobe_label *label);

static inline size_t scene_end(const struct scene *scene, size_t node)
{
	return node == SCENE_ALL ? scene->nodes.nr : scene->ends.at[node];
}

static inline uint64_t scene_total(const struct scene *scene, size_t node)
{
	return node == SCENE_ALL ? scene->tree.total : scene->nodes.at[node].total;
}

#define scene_for_each_child(scene, parent, child) \
	for ((child) = (parent) + 1; (child) < scene_end(scene, parent); \
	     (child) = scene_end(scene, child))

#endif
