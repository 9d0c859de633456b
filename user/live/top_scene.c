// SPDX-License-Identifier: GPL-2.0-only
/* What the terminal view shows of a profile, and where in that the user is. */
#include "base/log.h"
#include "live/top_scene.h"

void scene_clear_trail(struct trail *trail)
{
	while (trail->nr)
		free(trail->at[--trail->nr]);
}

void scene_deinit(struct scene *scene)
{
	scene_clear_trail(&scene->zoom);
	scene_clear_trail(&scene->cursor);
	kstrobe_tree_deinit(&scene->tree);
	if (scene->has_regex)
		regfree(&scene->regex);
	free(scene->zoom.at);
	free(scene->cursor.at);
	free(scene->ends.at);
	free(scene->heading);
	free(scene->callers_of);
}

static const char *choose_heading(const struct scene *scene)
{
	const struct kstrobe_profile *profile = scene->view.profile;
	uint32_t event = UINT32_MAX;
	struct kstrobe_bucket bucket;
	size_t i;

	for (i = 0; scene->heading && i < profile->events.nr; i++) {
		if (!strcmp(kstrobe_view_heading(&scene->view, i), scene->heading))
			return kstrobe_view_heading(&scene->view, i);
	}
	for (i = 0; i < profile->buckets.keys.nr; i++) {
		kstrobe_buckets_get(&profile->buckets, i, &bucket);
		event = MIN(event, bucket.event);
	}
	return kstrobe_view_heading(&scene->view, i ? event : 0);
}

static int find_ends(struct scene *scene)
{
	const struct kstrobe_tree_node *nodes = scene->tree.nodes.at;
	size_t node, end, nr = scene->tree.nodes.nr;

	if (kstrobe_array_extend(&scene->ends, nr))
		return -ENOMEM;
	for (node = nr; node--; scene->ends.at[node] = end) {
		for (end = node + 1; end < nr && nodes[end].depth > nodes[node].depth;)
			end = scene->ends.at[end];
	}
	return 0;
}

int scene_build(struct scene *scene, const struct kstrobe_profile *profile, bool is_flame)
{
	kstrobe_view_init(&scene->view, profile, &(struct kstrobe_write_opts) {
		.flags = is_flame && scene->inverted ? KSTROBE_WRITE_INVERTED : 0,
		.callers_of = is_flame ? scene->callers_of : NULL });
	scene->view.only = choose_heading(scene);
	scene->view.by_weight = !is_flame || scene->inverted || scene->callers_of;
	kstrobe_tree_deinit(&scene->tree);
	return kstrobe_tree_init(&scene->tree, &scene->view) ?: find_ends(scene);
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

size_t scene_follow(const struct scene *scene, const struct trail *trail)
{
	size_t step, child, node = SCENE_ALL;

	for (step = 0; step < trail->nr; step++, node = child) {
		scene_for_each_child(scene, node, child) {
			if (!strcmp(scene->tree.nodes.at[child].label->text, trail->at[step]))
				break;
		}
		if (child == scene_end(scene, node))
			break;
	}
	return node;
}

size_t scene_parent(const struct scene *scene, size_t node)
{
	uint32_t depth = node == SCENE_ALL ? 0 : scene->tree.nodes.at[node].depth;

	if (!depth)
		return SCENE_ALL;
	while (scene->tree.nodes.at[node].depth >= depth)
		node--;
	return node;
}

int scene_mark(const struct scene *scene, struct trail *trail, size_t node)
{
	scene_clear_trail(trail);
	if (node != SCENE_ALL &&
	    kstrobe_array_extend(trail, scene->tree.nodes.at[node].depth + 1UL))
		return -ENOMEM;
	for (; node != SCENE_ALL; node = scene_parent(scene, node)) {
		char *text = strdup(scene->tree.nodes.at[node].label->text);

		if (!text) {
			scene_clear_trail(trail);
			return kstrobe_no_memory();
		}
		trail->at[scene->tree.nodes.at[node].depth] = text;
	}
	return 0;
}

void scene_set_query(struct scene *scene)
{
	if (scene->has_regex)
		regfree(&scene->regex);
	scene->has_regex =
		!regcomp(&scene->regex, scene->query, REG_EXTENDED | REG_ICASE | REG_NOSUB);
}

/* A C++ name is often no valid pattern, or not one that matches itself. */
bool scene_matches(const struct scene *scene, const struct kstrobe_label *label)
{
	return *scene->query &&
	       (strstr(label->text, scene->query) ||
		(scene->has_regex && !regexec(&scene->regex, label->text, 0, NULL, 0)));
}
