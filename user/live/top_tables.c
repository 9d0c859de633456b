// SPDX-License-Identifier: GPL-2.0-only
/* The terminal's tables: of functions, and of processes. */
#include <inttypes.h>

#include "base/log.h"
#include "live/top_pages.h"
#include "live/top_paint.h"

#define NUMBERS_WIDTH	28
#define BAR_WIDTH	20

/* Appends a row, unless it is empty or the search leaves it out. */
static int add_row(const struct scene *scene, struct kstrobe_functions *rows,
		   const struct kstrobe_function *row)
{
	if (!row->total || (*scene->query && !scene_matches(scene, row->label)))
		return 0;
	if (!kstrobe_array_push(rows, *row))
		return 0;
	free(rows->at);
	return -ENOMEM;
}

static int list_functions(const struct scene *scene, struct kstrobe_functions *rows)
{
	size_t i;

	for (i = 0; i < scene->functions.nr; i++) {
		if (add_row(scene, rows, &scene->functions.at[i]))
			return -ENOMEM;
	}
	return 0;
}

/* A row's own weight is what the process spent in the kernel. */
static int list_processes(const struct scene *scene, struct kstrobe_functions *rows)
{
	size_t root;

	scene_for_each_child(scene, SCENE_ALL, root) {
		const struct kstrobe_tree_node *node = &scene->nodes.at[root];
		struct kstrobe_function row = {
			.label = node->label,
			.self = scene->in_kernel.at[node->label - scene->tree.labels.at],
			.total = node->total,
		};

		if (add_row(scene, rows, &row))
			return -ENOMEM;
	}
	return 0;
}

/* Keeps the chosen row among the @nr rows, and scrolls to it. */
static void scroll_to_row(struct position *position, size_t nr)
{
	size_t shown = MAX(BODY_ROWS - 1, 1);

	position->row = MIN(position->row, nr - !!nr);
	position->first_shown = MIN(position->first_shown, position->row);
	if (position->row >= position->first_shown + shown)
		position->first_shown = position->row - shown + 1;
}

static int draw_rows(struct scene *scene, struct position *position,
		     int (*list)(const struct scene *scene, struct kstrobe_functions *rows),
		     void (*draw_row)(const struct scene *scene, const struct kstrobe_function *row,
				      int line, attr_t style))
{
	struct kstrobe_functions rows = { 0 };
	size_t i;

	if (list(scene, &rows))
		return -ENOMEM;
	scroll_to_row(position, rows.nr);
	for (i = position->first_shown;
	     i < rows.nr && (int)(i - position->first_shown) < BODY_ROWS - 1; i++)
		draw_row(scene, &rows.at[i], BODY_TOP + 1 + (int)(i - position->first_shown),
			 i == position->row ? A_REVERSE : A_NORMAL);
	free(rows.at);
	return 0;
}

/* Sets @chosen to the row's label if the key is Enter and there is a row, and otherwise to NULL. */
static int press_rows(struct scene *scene, struct position *position, int key,
		      int (*list)(const struct scene *scene, struct kstrobe_functions *rows),
		      const struct kstrobe_label **chosen)
{
	size_t step = key == KEY_NPAGE || key == KEY_PPAGE ? (size_t)BODY_ROWS - 1 : 1;
	struct kstrobe_functions rows = { 0 };

	if (list(scene, &rows))
		return -ENOMEM;
	if (key == KEY_DOWN || key == KEY_NPAGE)
		position->row += step;
	else if (key == KEY_UP || key == KEY_PPAGE)
		position->row -= MIN(step, position->row);
	else if (key == KEY_HOME || key == KEY_END)
		position->row = key == KEY_END ? rows.nr : 0;
	scroll_to_row(position, rows.nr);
	*chosen = key == KEY_ENTER && rows.nr ? rows.at[position->row].label : NULL;
	free(rows.at);
	return 0;
}

static void draw_function(const struct scene *scene, const struct kstrobe_function *row, int line,
			  attr_t style)
{
	uint64_t whole = scene_total(scene, scene_follow(scene, &scene->zoom));
	int file_width = MIN(COLS / 5, 30), name_width = COLS - NUMBERS_WIDTH - file_width;

	paint(line, 0, NUMBERS_WIDTH, style, "%6.1f%% %6.1f%% %10" PRIu64,
	      kstrobe_percent(row->self, whole), kstrobe_percent(row->total, whole), row->total);
	paint(line, NUMBERS_WIDTH, name_width, style ? style : paint_name_style(row->label), "%s",
	      row->label->text);
	paint(line, COLS - file_width, file_width, style ? style : A_DIM, " %s",
	      kstrobe_basename(row->label->file));
}

static int draw_functions(struct scene *scene, struct position *position)
{
	paint(BODY_TOP, 0, COLS, A_BOLD, "%7s %7s %10s  %-*s File",
	      scene->by_total ? "Self" : "*Self", scene->by_total ? "*Total" : "Total",
	      scene->tree.unit, COLS - NUMBERS_WIDTH - MIN(COLS / 5, 30), "Function");
	return draw_rows(scene, position, list_functions, draw_function);
}

static int press_function(struct scene *scene, struct position *position, int key,
			  unsigned int *page)
{
	const struct kstrobe_label *chosen;

	scene->by_total ^= key == 's';
	if (press_rows(scene, position, key, list_functions, &chosen))
		return -ENOMEM;
	if (!chosen || !chosen->raw)
		return 0;
	free(scene->callers_of);
	scene->callers_of = strdup(chosen->raw);
	scene_clear_path(&scene->zoom);
	scene_clear_path(&scene->cursor);
	*page = PAGE_FLAME;
	return scene->callers_of ? 0 : kstrobe_no_memory();
}

static void draw_process(const struct scene *scene, const struct kstrobe_function *row, int line,
			 attr_t style)
{
	double share = kstrobe_percent(row->total, scene->tree.total);

	paint(line, 0, COLS, style, "%6.1f%% %6.1f%% %10" PRIu64 "  %-*.*s  %s", share,
	      kstrobe_percent(row->self, row->total), row->total, BAR_WIDTH,
	      (int)(share * BAR_WIDTH / 100 + 0.5), "||||||||||||||||||||", row->label->text);
}

static int draw_processes(struct scene *scene, struct position *position)
{
	paint(BODY_TOP, 0, COLS, A_BOLD, "%7s %7s %10s  %*s  By %s", "Share", "Kernel",
	      scene->tree.unit, BAR_WIDTH, "", kstrobe_group_name(scene->view.profile));
	return draw_rows(scene, position, list_processes, draw_process);
}

static int press_process(struct scene *scene, struct position *position, int key,
			 unsigned int *page)
{
	const struct kstrobe_label *chosen;
	size_t root;

	if (press_rows(scene, position, key, list_processes, &chosen))
		return -ENOMEM;
	scene_for_each_child(scene, SCENE_ALL, root) {
		if (scene->nodes.at[root].label != chosen)
			continue;
		*page = PAGE_FUNCTIONS;
		*scene->query = '\0';
		scene->inverted = false;
		return scene_mark(scene, &scene->zoom, root);
	}
	return 0;
}

const struct top_page functions_page = {
	.title = "Functions",
	.hint = "Enter callers  s sort",
	.draw = draw_functions,
	.press = press_function,
};

const struct top_page processes_page = {
	.title = "Processes",
	.hint = "Enter zoom",
	.draw = draw_processes,
	.press = press_process,
};
