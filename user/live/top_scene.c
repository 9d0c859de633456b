// SPDX-License-Identifier: GPL-2.0-only
/* What the terminal view shows of a profile, and where in that the user is. */
#include "base/log.h"
#include "live/top_scene.h"

/* At most this many nodes are kept in memory, besides the roots. They take about 10 MB. */
#define MAX_NODES 150000

void scene_clear_path(struct label_path *path)
{
	while (path->nr)
		free(path->at[--path->nr]);
}

void scene_deinit(struct scene *scene)
{
	scene_clear_path(&scene->zoom);
	scene_clear_path(&scene->cursor);
	if (scene->has_tree)
		kstrobe_tree_deinit(&scene->tree);
	kstrobe_search_deinit(&scene->search);
	free(scene->zoom.at);
	free(scene->cursor.at);
	free(scene->nodes.at);
	free(scene->ends.at);
	free(scene->functions.at);
	free(scene->in_kernel.at);
	free(scene->heading);
	free(scene->callers_of);
}

static const char *choose_heading(const struct scene *scene)
{
	const struct kstrobe_profile *profile = scene->view.profile;
	size_t i;

	for (i = 0; scene->heading && i < profile->events.nr; i++) {
		if (!strcmp(kstrobe_view_heading(&scene->view, i), scene->heading))
			return kstrobe_view_heading(&scene->view, i);
	}
	for (i = 0; i < profile->events.nr; i++) {
		if (profile->events.at[i].nr_samples)
			return kstrobe_view_heading(&scene->view, i);
	}
	return kstrobe_view_heading(&scene->view, 0);
}

static int find_ends(struct scene *scene)
{
	const struct kstrobe_tree_node *nodes = scene->nodes.at;
	size_t node, end, nr = scene->nodes.nr;

	if (kstrobe_array_extend(&scene->ends, nr))
		return -ENOMEM;
	for (node = nr; node--; scene->ends.at[node] = end) {
		for (end = node + 1; end < nr && nodes[end].depth > nodes[node].depth;)
			end = scene->ends.at[end];
	}
	return 0;
}

static int take_nodes(struct scene *scene, bool by_weight)
{
	int error = kstrobe_excerpt_choose_least(&scene->tree, MAX_NODES, &scene->least);

	if (error)
		return error;
	error = kstrobe_excerpt_take(&scene->nodes, &scene->tree, scene->least);
	if (error)
		return error;
	if (by_weight && kstrobe_excerpt_sort_by_weight(&scene->nodes))
		return -ENOMEM;
	return find_ends(scene);
}

static int add_kernel_weight(const struct kstrobe_tree_node *node,
			     const struct kstrobe_tree_node *path, void *context)
{
	struct scene *scene = context;

	if (node->label->kind == KSTROBE_CODE_KERNEL)
		scene->in_kernel.at[path[0].label - scene->tree.labels.at] += node->self;
	return 0;
}

static int fill_tables(struct scene *scene)
{
	size_t focus = scene_follow(scene, &scene->zoom);
	int error = kstrobe_functions_list(&scene->functions, &scene->tree,
					   focus == SCENE_ALL ? NULL : &scene->nodes.at[focus],
					   scene->by_total);

	if (error)
		return error;
	scene->in_kernel.nr = 0;
	if (kstrobe_array_extend(&scene->in_kernel, scene->tree.labels.nr))
		return -ENOMEM;
	return kstrobe_tree_walk(&scene->tree, add_kernel_weight, scene);
}

int scene_build(struct scene *scene, const struct kstrobe_profile *profile, bool is_flame)
{
	const struct kstrobe_write_opts opts = {
		.flags = is_flame && scene->inverted ? KSTROBE_WRITE_INVERTED : 0,
		.callers_of = is_flame ? scene->callers_of : NULL,
	};
	int error;

	kstrobe_view_init(&scene->view, profile, &opts);
	scene->view = kstrobe_view_for_people(&scene->view);
	scene->view.only = choose_heading(scene);
	if (scene->has_tree)
		kstrobe_tree_deinit(&scene->tree);
	scene->has_tree = true;
	error = kstrobe_tree_init(&scene->tree, &scene->view);
	if (error)
		return error;
	error = take_nodes(scene, !is_flame || scene->inverted || scene->callers_of);
	if (error || is_flame)
		return error;
	return fill_tables(scene);
}

struct search {
	const struct scene *scene;
	bool *matches;		/* For each label, whether it matches. */
	uint32_t match_depth;	/* The depth of the outermost match on the path, or UINT32_MAX. */
	uint64_t weight;
};

static int add_match(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		     void *context)
{
	struct search *search = context;

	if (node->depth > search->match_depth)
		return 0;
	search->match_depth = UINT32_MAX;
	if (search->matches[node->label - search->scene->tree.labels.at]) {
		search->match_depth = node->depth;
		search->weight += node->total;
	}
	return 0;
}

int scene_weigh_matches(const struct scene *scene, uint64_t *weight)
{
	const struct kstrobe_labels *labels = &scene->tree.labels;
	struct search search = { .scene = scene, .match_depth = UINT32_MAX };
	size_t i;
	int error;

	search.matches = calloc(labels->nr + 1, sizeof(*search.matches));
	if (!search.matches)
		return kstrobe_no_memory();
	for (i = 0; i < labels->nr; i++)
		search.matches[i] = scene_matches(scene, &labels->at[i]);
	error = kstrobe_tree_walk(&scene->tree, add_match, &search);
	free(search.matches);
	*weight = search.weight;
	return error;
}

int scene_next_event(struct scene *scene)
{
	size_t i, nr = scene->view.profile->events.nr, last = 0;

	for (i = 0; i < nr; i++) {
		if (kstrobe_view_heading(&scene->view, i) == scene->view.only)
			last = i;
	}
	for (i = 1;
	     i < nr && kstrobe_view_heading(&scene->view, (last + i) % nr) == scene->view.only;)
		i++;
	free(scene->heading);
	scene->heading = strdup(kstrobe_view_heading(&scene->view, nr ? (last + i) % nr : 0));
	return scene->heading ? 0 : kstrobe_no_memory();
}

size_t scene_follow(const struct scene *scene, const struct label_path *path)
{
	size_t step, child, node = SCENE_ALL;

	for (step = 0; step < path->nr; step++, node = child) {
		scene_for_each_child(scene, node, child) {
			if (!strcmp(scene->nodes.at[child].label->full, path->at[step]))
				break;
		}
		if (child == scene_end(scene, node))
			break;
	}
	return node;
}

size_t scene_parent(const struct scene *scene, size_t node)
{
	uint32_t depth = node == SCENE_ALL ? 0 : scene->nodes.at[node].depth;

	if (!depth)
		return SCENE_ALL;
	while (scene->nodes.at[node].depth >= depth)
		node--;
	return node;
}

int scene_mark(const struct scene *scene, struct label_path *path, size_t node)
{
	scene_clear_path(path);
	if (node != SCENE_ALL &&
	    kstrobe_array_extend(path, scene->nodes.at[node].depth + 1UL))
		return -ENOMEM;
	for (; node != SCENE_ALL; node = scene_parent(scene, node)) {
		char *text = strdup(scene->nodes.at[node].label->full);

		if (!text) {
			scene_clear_path(path);
			return kstrobe_no_memory();
		}
		path->at[scene->nodes.at[node].depth] = text;
	}
	return 0;
}

void scene_set_query(struct scene *scene)
{
	kstrobe_search_deinit(&scene->search);
	kstrobe_search_init(&scene->search, scene->query);
}

/* What is no valid pattern is looked for in all that is shown, and so finds "[sleeping" too. */
bool scene_matches(const struct scene *scene, const struct kstrobe_label *label)
{
	const char *name = scene->search.is_valid ? kstrobe_label_search_name(label) : label->full;

	return *scene->query && name && kstrobe_search_finds(&scene->search, name);
}
