/* SPDX-License-Identifier: GPL-2.0-only */
/* What the terminal view shows of a profile, and where in that the user is. */
#ifndef KSTROBE_LIVE_TOP_SCENE_H
#define KSTROBE_LIVE_TOP_SCENE_H

#include <regex.h>

#include "output/functions.h"

/* The parent of the tree's roots */
#define SCENE_ALL SIZE_MAX

/* A node by the texts that lead to it, which outlast its tree. */
struct trail {
	char **at;
	size_t nr, room;
};

/* A zeroed one shows all of the first event that has samples. */
struct scene {
	char *heading;
	char *callers_of;
	bool inverted, by_total;
	struct trail zoom, cursor;
	char query[128];

	/* scene_build() makes these. */
	struct kstrobe_view view;
	struct kstrobe_tree tree;
	struct kstrobe_numbers ends;	/* by node: the next that is not below it */
	regex_t regex;
	bool has_regex;
};

/* These return 0 or -ENOMEM. */

/* @is_flame: in the direction that is asked for, and not always from the roots. */
int scene_build(struct scene *scene, const struct kstrobe_profile *profile, bool is_flame);
int scene_next_event(struct scene *scene);
int scene_mark(const struct scene *scene, struct trail *trail, size_t node);

void scene_set_query(struct scene *scene);
void scene_clear_trail(struct trail *trail);
void scene_deinit(struct scene *scene);

/* As far as the trail still leads. */
size_t scene_follow(const struct scene *scene, const struct trail *trail);
size_t scene_parent(const struct scene *scene, size_t node);
bool scene_matches(const struct scene *scene, const struct kstrobe_label *label);

static inline size_t scene_end(const struct scene *scene, size_t node)
{
	return node == SCENE_ALL ? scene->tree.nodes.nr : scene->ends.at[node];
}

static inline uint64_t scene_total(const struct scene *scene, size_t node)
{
	return node == SCENE_ALL ? scene->tree.total : scene->tree.nodes.at[node].total;
}

#define scene_for_each_child(scene, parent, child) \
	for ((child) = (parent) + 1; (child) < scene_end(scene, parent); \
	     (child) = scene_end(scene, child))

#endif
