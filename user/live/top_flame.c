// SPDX-License-Identifier: GPL-2.0-only
/* The terminal's flame graph, with its root at the top. */
#include <inttypes.h>

#include "live/top_pages.h"
#include "live/top_paint.h"

/* The last row of the body describes the frame at the cursor. */
#define GRAPH_ROWS MAX(BODY_ROWS - 1, 1)

static const struct kstrobe_label all = {
	.text = "all", .full = "all", .file = "", .kind = KSTROBE_LABEL_THREAD,
};

struct layout {
	const struct scene *scene;
	size_t focus, cursor;
};

static size_t depth_of(const struct scene *scene, size_t node)
{
	return node == SCENE_ALL ? 0 : scene->nodes.at[node].depth + 1;
}

static const struct kstrobe_label *label_of(const struct scene *scene, size_t node)
{
	return node == SCENE_ALL ? &all : scene->nodes.at[node].label;
}

static struct layout layout_of(const struct scene *scene)
{
	size_t focus = scene_follow(scene, &scene->zoom);
	size_t cursor = scene_follow(scene, &scene->cursor);

	/* SCENE_ALL comes just before zero. */
	if (cursor + 1 < focus + 1 || cursor + 1 > scene_end(scene, focus))
		cursor = focus;
	return (struct layout) { .scene = scene, .focus = focus, .cursor = cursor };
}

static int column_of(const struct layout *layout, size_t node, bool right_edge)
{
	const struct scene *scene = layout->scene;
	const struct kstrobe_tree_node *nodes = scene->nodes.at;
	uint64_t start = layout->focus == SCENE_ALL ? 0 : nodes[layout->focus].left;
	uint64_t at = (node == SCENE_ALL ? 0 : nodes[node].left) - start;

	at += right_edge ? scene_total(scene, node) : 0;
	return (int)(kstrobe_percent(at, scene_total(scene, layout->focus)) * COLS / 100 + 0.5);
}

/* A box of one column would be only its edge. */
static int width_of(const struct layout *layout, size_t node)
{
	int width = column_of(layout, node, true) - column_of(layout, node, false);

	return width > 1 ? width : 0;
}

static void draw_box(const struct layout *layout, size_t node, int row)
{
	const struct kstrobe_label *label = label_of(layout->scene, node);
	attr_t style =
		paint_box_style(label, node != SCENE_ALL && scene_matches(layout->scene, label));
	int column = column_of(layout, node, false), width = width_of(layout, node), filled;

	if (node == layout->cursor)
		style = A_REVERSE | A_BOLD;
	paint(row, column, width, style, "|%s", label->text);
	/* Without colours, nothing else shows where a box ends. */
	for (filled = 2 + (int)strlen(label->text); COLORS <= 0 && filled < width; filled++)
		paint(row, column + filled, 1, style, "-");
}

static int draw(struct scene *scene, struct position *position)
{
	struct layout layout = layout_of(scene);
	size_t node, top = depth_of(scene, layout.focus);
	size_t row = depth_of(scene, layout.cursor) - top;
	const struct kstrobe_label *label = label_of(scene, layout.cursor);

	position->first_shown = MIN(position->first_shown, row);
	if (row >= position->first_shown + GRAPH_ROWS)
		position->first_shown = row - GRAPH_ROWS + 1;
	top += position->first_shown;

	node = layout.focus;
	do {
		size_t depth = depth_of(scene, node);
		bool is_shown = width_of(&layout, node) && depth < top + GRAPH_ROWS;

		if (is_shown && depth >= top)
			draw_box(&layout, node, BODY_TOP + (int)(depth - top));
		node = is_shown ? node + 1 : scene_end(scene, node);
	} while (node < scene_end(scene, layout.focus));

	paint(BODY_TOP + GRAPH_ROWS, 0, COLS, A_BOLD, "%.1f%%, %" PRIu64 " %s: %s%s%s",
	      kstrobe_percent(scene_total(scene, layout.cursor), scene->tree.total),
	      scene_total(scene, layout.cursor), scene->tree.unit, label->full,
	      *label->file ? " in " : "", kstrobe_basename(label->file));
	return 0;
}

static size_t heaviest_child(const struct scene *scene, size_t parent)
{
	size_t child, best = parent;

	scene_for_each_child(scene, parent, child) {
		if (best == parent || scene_total(scene, child) > scene_total(scene, best))
			best = child;
	}
	return best;
}

/* Returns the nearest box in the cursor's row, to its left or its right. */
static size_t neighbour(const struct layout *layout, bool to_right)
{
	const struct scene *scene = layout->scene;
	size_t node, best = layout->cursor;

	for (node = layout->focus + 1; node < scene_end(scene, layout->focus); node++) {
		if (node == layout->cursor || !width_of(layout, node) ||
		    depth_of(scene, node) != depth_of(scene, layout->cursor))
			continue;
		if (node > layout->cursor)
			return to_right ? node : best;
		best = to_right ? best : node;
	}
	return best;
}

static size_t moved(const struct layout *layout, int key)
{
	const struct scene *scene = layout->scene;
	size_t steps = key == KEY_UP || key == KEY_DOWN ? 1 : GRAPH_ROWS, node = layout->cursor;

	if (key == KEY_LEFT || key == KEY_RIGHT)
		return neighbour(layout, key == KEY_RIGHT);
	if (key == KEY_HOME || key == KEY_END)
		steps = scene->tree.height;
	for (; steps && (key == KEY_DOWN || key == KEY_NPAGE || key == KEY_END); steps--)
		node = heaviest_child(scene, node);
	for (; steps && (key == KEY_UP || key == KEY_PPAGE || key == KEY_HOME); steps--)
		node = node == layout->focus ? node : scene_parent(scene, node);
	return node;
}

static int press(struct scene *scene, struct position *position, int key, unsigned int *page)
{
	struct layout layout = layout_of(scene);

	if (key == 'i') {
		scene->inverted = !scene->inverted && !scene->callers_of;
		free(scene->callers_of);
		scene->callers_of = NULL;
		scene_clear_path(&scene->zoom);
		scene_clear_path(&scene->cursor);
		return 0;
	}
	return scene_mark(scene, key == KEY_ENTER ? &scene->zoom : &scene->cursor,
			  moved(&layout, key));
}

const struct top_page flame_page = {
	.title = "Flame graph",
	.hint = "Enter zoom  i invert",
	.draw = draw,
	.press = press,
};
