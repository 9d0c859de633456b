// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes an SVG file with a flame graph for each unit. The file is a picture, for wherever no script
 * runs. It also has all the stacks as data, and the scripts of flame/ and svg/, which put a viewer in
 * the picture's place.
 */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/assets.h"
#include "output/colours.h"
#include "output/flame_data.h"
#include "output/format.h"
#include "output/gone.h"
#include "output/units.h"

/* These are in pixels. The graph's widths are in percent, and labels are first fitted to WIDTH. */
#define WIDTH		1200
#define ROW		18
#define HEADER		78
#define FOOTER		12
#define GAP		24
#define GLYPH_WIDTH	7.3
#define TEXT_INSET	4
#define MARGIN_PERCENT	1.0
#define SPAN_PERCENT	(100 - 2 * MARGIN_PERCENT)

#define MAX_HEADINGS	3
#define MAX_HEADING	80
#define HEADINGS_SIZE	(MAX_HEADINGS * (MAX_HEADING + sizeof(", ")) + sizeof(" and more"))
#define MAX_TITLE	80

/* The picture leaves out narrower frames: they would make a large profile too slow to open. */
#define MIN_SHARE	0.0001

/* libxml2 refuses a text of over 10 MB, so an empty comment divides the data every so often. */
#define DATA_GAP	"<!---->"

/* A graph shows the events of one unit. */
struct graph {
	struct kstrobe_view view;
	struct kstrobe_tree tree;
	uint32_t rows;		/* The rows above its root's. */
	uint32_t bottom;	/* The position of its root's row. */
	uint64_t gone;		/* The baseline's weight in stacks that the profile lacks. */
	bool omits;		/* Some frame is too narrow to draw. */
};

/* A frame's place is in percent of the picture's width. */
struct box {
	const struct kstrobe_label *label;
	uint32_t row;
	double left, width;
	const char *colour;
};

struct page {
	const struct kstrobe_view *view;
	struct graph *graphs;
	size_t nr_graphs;
	uint32_t height;
	bool omits;		/* Some graph omits frames. */
};

/* Writes at most @limit characters of clean text. */
static void write_text(FILE *to, const char *text, size_t limit)
{
	for (; *text; text++) {
		if ((*text & 0xc0) != 0x80 && !limit--)
			break;
		if (strchr("<>&\"", *text))
			fprintf(to, "&#%d;", *text);
		else
			putc_unlocked(*text, to);
	}
}

static void write_raw_text(FILE *to, const char *raw, size_t limit)
{
	char clean[1024];

	kstrobe_text_clean(clean, sizeof(clean), raw);
	write_text(to, clean, limit);
}

static void write_fitted(FILE *to, const char *text, double percent)
{
	double room = (percent * WIDTH / 100 - 2 * TEXT_INSET) / GLYPH_WIDTH;
	size_t length = 0;
	const char *at;

	for (at = text; *at; at++)
		length += (*at & 0xc0) != 0x80;
	if ((double)length <= room) {
		write_text(to, text, length);
	} else if (room >= 3) {
		write_text(to, text, (size_t)room - 1);
		fputs("…", to);
	}
}

static void write_amount(FILE *to, const char *unit, uint64_t amount)
{
	bool singular = amount == 1 && kstrobe_ends_with(unit, "s") && strcmp(unit, KSTROBE_TIME_UNIT) != 0;

	fprintf(to, "%" PRIu64 "%s%.*s", amount, *unit ? " " : "", (int)strlen(unit) - singular,
		unit);
}

static void open_frame(FILE *to, const struct kstrobe_label *label)
{
	fputs("<g><title>", to);
	write_text(to, label->full, SIZE_MAX);
	fprintf(to, "%s (", kstrobe_label_suffix(label));
}

static void close_frame(FILE *to, const struct graph *graph, const struct box *box)
{
	uint32_t y = graph->bottom - box->row * ROW;

	fprintf(to, ")</title><rect x=\"%.4f%%\" y=\"%" PRIu32 "\" width=\"%.4f%%\"", box->left, y, box->width);
	fprintf(to, " height=\"%d\" rx=\"2\" fill=\"%s\"/>", ROW - 1, box->colour);
	fprintf(to, "<text x=\"%.4f%%\" dx=\"%d\" y=\"%" PRIu32 "\">", box->left, TEXT_INSET, y + ROW - 5);
	write_fitted(to, box->label->text, box->width);
	fputs("</text></g>\n", to);
}

/* Returns the width of a whole profile. What is gone stands to its right, on the same scale of shares. */
static double span_of(const struct graph *graph)
{
	if (!graph->gone)
		return SPAN_PERCENT;
	return (SPAN_PERCENT - MARGIN_PERCENT) / (1 + (double)graph->gone / (double)graph->tree.total_before);
}

static double change_of(const struct graph *graph, const struct kstrobe_tree_node *node)
{
	const struct kstrobe_tree *tree = &graph->tree;

	if (graph->view.compare & KSTROBE_COMPARE_ABSOLUTE)
		return kstrobe_percent(node->total, tree->total_before) -
		       kstrobe_percent(node->total_before, tree->total_before);
	return kstrobe_tree_change(tree, node->total_before, node->total);
}

static void write_frame(FILE *to, const struct graph *graph, const struct kstrobe_tree_node *node,
			uint32_t row)
{
	const struct kstrobe_tree *tree = &graph->tree;
	double scale = span_of(graph) / (double)tree->total;
	char colour[KSTROBE_COLOUR_SIZE];
	const struct box box = {
		.label = node->label,
		.row = row,
		.left = MARGIN_PERCENT + (double)node->left * scale,
		.width = (double)node->total * scale,
		.colour = tree->total_before ? kstrobe_change_colour(change_of(graph, node), colour) :
					       kstrobe_label_colour(node->label, colour),
	};

	open_frame(to, node->label);
	write_amount(to, tree->unit, node->total);
	fprintf(to, ", %.2f%%", kstrobe_percent(node->total, tree->total));
	if (tree->total_before)
		fprintf(to, ", from %.2f%%",
			kstrobe_percent(node->total_before, tree->total_before));
	close_frame(to, graph, &box);
}

/* The callers that remain are grey. */
static void write_gone_frame(FILE *to, const struct graph *graph, const struct kstrobe_tree_node *node,
			     uint32_t row, uint64_t left, uint64_t weight)
{
	const struct kstrobe_tree *tree = &graph->tree;
	double scale = span_of(graph) / (double)tree->total_before;
	char colour[KSTROBE_COLOUR_SIZE];
	const struct box box = {
		.label = node->label,
		.row = row,
		.left = 2 * MARGIN_PERCENT + span_of(graph) + (double)left * scale,
		.width = (double)weight * scale,
		.colour = kstrobe_change_colour(node->total ? 0 : change_of(graph, node), colour),
	};

	open_frame(to, node->label);
	write_amount(to, tree->unit_before, weight);
	fprintf(to, " gone, %.2f%% of before", kstrobe_percent(weight, tree->total_before));
	close_frame(to, graph, &box);
}

static bool is_gone_drawn(const struct kstrobe_tree *tree, uint64_t weight)
{
	return (double)weight >= MIN_SHARE * (double)tree->total_before;
}

static bool is_drawn(const struct kstrobe_tree *tree, const struct kstrobe_tree_node *node)
{
	return node->total && (double)node->total >= MIN_SHARE * (double)tree->total;
}

static void write_legend(FILE *to, const struct kstrobe_view *view)
{
	size_t i, count = kstrobe_legend_size(view);
	char colour[KSTROBE_COLOUR_SIZE];

	fputs("<svg x=\"99%\" y=\"22\" overflow=\"visible\" class=\"note\">", to);
	for (i = 0; i < count; i++) {
		int x = 68 * (int)(i - count) + (view->baseline ? 6 : 22);

		fprintf(to, "<rect x=\"%d\" width=\"11\" height=\"11\" rx=\"2\" fill=\"%s\"/>", x,
			kstrobe_legend_colour(view, i, colour));
		fprintf(to, "<text x=\"%d\" y=\"10\">%s</text>", x + 15, kstrobe_legend_text(view, i));
	}
	fputs("</svg>\n", to);
}

static const char *list_headings(const struct kstrobe_view *view, char text[HEADINGS_SIZE])
{
	const char *shown[MAX_HEADINGS];
	size_t i, j, count = 0;
	char *to = text;

	*to = '\0';
	for (i = 0; i < view->profile->events.nr; i++) {
		const char *heading = kstrobe_view_heading(view, i);

		if (view->only_like && !kstrobe_view_units_alike(view, *view->only_like, i))
			continue;
		for (j = 0; j < count && shown[j] != heading; j++)
			;
		if (j < count)
			continue;
		if (count == MAX_HEADINGS) {
			sprintf(to, " and more");
			break;
		}
		to += sprintf(to, "%s%.*s", count ? ", " : "", MAX_HEADING, heading);
		shown[count++] = heading;
	}
	return text;
}

static void write_total(FILE *to, const struct graph *graph)
{
	const struct kstrobe_tree *tree = &graph->tree;
	char headings[HEADINGS_SIZE];

	write_amount(to, tree->unit, tree->total);
	if (*list_headings(&graph->view, headings))
		fputs(" of ", to);
	write_raw_text(to, headings, SIZE_MAX);
	if (graph->view.baseline) {
		fputs(", against ", to);
		write_amount(to, tree->unit_before, tree->total_before);
		fprintf(to, ", of which %.1f%% are in stacks that are gone",
			kstrobe_percent(graph->gone, tree->total_before));
	}
}

/* Says what the profile lacks, which the viewer repeats, and then what the picture does. */
static void write_gaps(FILE *to, const struct page *page)
{
	const struct kstrobe_view *view = page->view;
	char losses[KSTROBE_LOSSES_SIZE];

	if (*kstrobe_losses_text(view->profile, losses))
		fprintf(to, "; <tspan class=\"loss\">%s</tspan>", losses);
	if (view->baseline && *kstrobe_losses_text(view->baseline, losses))
		fprintf(to, "; <tspan class=\"loss\">before, %s</tspan>", losses);
	if (view->profile->incomplete || (view->baseline && view->baseline->incomplete))
		fputs("; <tspan class=\"loss\">a capture was cut short or damaged</tspan>", to);
	if (page->omits)
		fprintf(to, "; frames under %g%% are not drawn", 100 * MIN_SHARE);
}

static void write_title(FILE *to, const struct kstrobe_view *view, size_t limit)
{
	const struct kstrobe_profile *profile = view->profile;

	if (!view->baseline) {
		write_raw_text(to, profile->title ? kstrobe_profile_text(profile, profile->title) :
						    "Flame graph", limit);
		return;
	}
	fputs("From ", to);
	write_raw_text(to, kstrobe_view_baseline_name(view), limit / 2);
	fputs(" to ", to);
	write_raw_text(to, kstrobe_view_name(view), limit / 2);
}

static void write_header(FILE *to, const struct page *page)
{
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", to);
	fputs("<text id=\"heading\" x=\"1%\" y=\"32\">", to);
	write_title(to, page->view, MAX_TITLE);

	fputs("</text>\n<text class=\"note\" x=\"1%\" y=\"60\">", to);
	if (page->nr_graphs == 1)
		write_total(to, page->graphs);
	else
		fprintf(to, "%zu graphs, since the events have different units", page->nr_graphs);
	write_gaps(to, page);
	fputs("</text>\n", to);
	write_legend(to, page->view);
}

struct drawing {
	const struct graph *graph;
	FILE *to;
};

static int draw_node(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
		     void *context)
{
	const struct drawing *drawing = context;

	if (is_drawn(&drawing->graph->tree, node))
		write_frame(drawing->to, drawing->graph, node, node->depth + 1);
	return 0;
}

static void draw_gone(const struct kstrobe_tree_node *node, uint64_t left, uint64_t weight,
		      void *context)
{
	const struct drawing *drawing = context;

	if (is_gone_drawn(&drawing->graph->tree, weight))
		write_gone_frame(drawing->to, drawing->graph, node, node->depth + 1, left, weight);
}

static int write_graph(FILE *to, const struct graph *graph)
{
	struct kstrobe_label label = {
		.text = "all", .full = "all", .file = "", .kind = KSTROBE_LABEL_THREAD,
	};
	const struct kstrobe_tree *tree = &graph->tree;
	const struct kstrobe_tree_node root = {
		.label = &label, .total = tree->total, .total_before = tree->total_before,
	};
	struct drawing drawing = { .graph = graph, .to = to };
	int error;

	if (tree->total)
		write_frame(to, graph, &root, 0);
	error = kstrobe_tree_walk(tree, draw_node, &drawing);
	if (error || !graph->gone)
		return error;
	label.text = "gone";
	label.full = label.text;
	write_gone_frame(to, graph, &root, 0, 0, graph->gone);
	return kstrobe_gone_walk(tree, draw_gone, &drawing);
}

static int write_picture(FILE *to, const struct page *page)
{
	int error = 0;
	size_t i;

	fputs("<g id=\"picture\">\n", to);
	write_header(to, page);
	for (i = 0; page->nr_graphs > 1 && i < page->nr_graphs; i++) {
		fprintf(to, "<text class=\"caption\" x=\"1%%\" y=\"%" PRIu32 "\">",
			page->graphs[i].bottom + 2 * ROW - 2);
		write_total(to, &page->graphs[i]);
		fputs("</text>\n", to);
	}
	fputs("<g id=\"frames\">\n", to);
	for (i = 0; i < page->nr_graphs && !error; i++)
		error = write_graph(to, &page->graphs[i]);
	fputs("</g>\n</g>\n", to);
	return error;
}

static int write_tree(FILE *to, const struct kstrobe_tree *tree, const struct kstrobe_view *view)
{
	struct kstrobe_flame_data data;
	char name[HEADINGS_SIZE];
	int error;

	fputs("<metadata>", to);
	if (kstrobe_flame_data_init(&data, view, DATA_GAP, to))
		return -ENOMEM;
	error = kstrobe_flame_data_write_tree(&data, tree, view,
					      view->baseline ? kstrobe_view_name(view) : list_headings(view, name));
	error = kstrobe_flame_data_finish(&data, error);
	fputs("</metadata>\n", to);
	return error;
}

static int write_data(FILE *to, const struct graph *graph)
{
	struct kstrobe_view unshaped = graph->view;
	struct kstrobe_tree tree;
	int error;

	if (!kstrobe_flame_data_shape(&graph->view))
		return write_tree(to, &graph->tree, &graph->view);
	unshaped.flags &= ~kstrobe_flame_data_shape(&graph->view);
	unshaped.keeps_locations = true;
	error = kstrobe_tree_init(&tree, &unshaped);
	if (!error)
		error = write_tree(to, &tree, &graph->view);
	kstrobe_tree_deinit(&tree);
	return error;
}

static int write_viewer(FILE *to, const struct page *page)
{
	int error = 0;
	size_t i;

	fputs("<script><![CDATA[\n", to);
	if (kstrobe_asset_write(KSTROBE_FLAME_SCRIPT, "", to) ||
	    kstrobe_asset_write(KSTROBE_SVG_SCRIPT, "]]></script>\n", to) ||
	    kstrobe_asset_write(KSTROBE_SVG_BODY, "<style><![CDATA[\n", to) ||
	    kstrobe_asset_write(KSTROBE_FLAME_STYLE, "]]></style>\n", to))
		return -ENOMEM;
	for (i = 0; i < page->nr_graphs && !error; i++)
		error = write_data(to, &page->graphs[i]);
	fputs("<script>start();</script>\n", to);
	return error;
}

static int write_page(FILE *to, const struct page *page)
{
	int error;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", to);
	fprintf(to,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%" PRIu32 "\">\n<title>",
		WIDTH, page->height);
	write_title(to, page->view, SIZE_MAX);
	fputs("</title>\n<style>\n", to);
	error = kstrobe_asset_write(KSTROBE_SVG_STYLE, "</style>\n", to);
	if (!error)
		error = write_picture(to, page);
	if (!error)
		error = write_viewer(to, page);
	fputs("</svg>\n", to);
	return error;
}

/* Each graph goes below the last. Where there are several, each has a caption under it. */
static void lay_out(struct page *page)
{
	uint32_t top = HEADER;
	struct graph *graph;

	for (graph = page->graphs; graph < page->graphs + page->nr_graphs; graph++) {
		page->omits |= graph->omits;
		graph->bottom = top + graph->rows * ROW;
		page->height = graph->bottom + ROW + (page->nr_graphs > 1 ? ROW : 0) + FOOTER;
		top = graph->bottom + 2 * ROW + GAP;
	}
}

static int measure_node(const struct kstrobe_tree_node *node, const struct kstrobe_tree_node *path,
			void *context)
{
	struct graph *graph = context;

	if (is_drawn(&graph->tree, node))
		graph->rows = MAX(graph->rows, node->depth + 1);
	else if (node->total)
		graph->omits = true;
	return 0;
}

static void measure_gone(const struct kstrobe_tree_node *node, uint64_t left, uint64_t weight,
			 void *context)
{
	struct graph *graph = context;

	graph->gone = MAX(graph->gone, left + weight);
	if (is_gone_drawn(&graph->tree, weight))
		graph->rows = MAX(graph->rows, node->depth + 1);
	else
		graph->omits = true;
}

static int build_graphs(struct page *page, const struct kstrobe_numbers *units)
{
	int error = 0;

	page->graphs = calloc(units->nr + 1, sizeof(*page->graphs));
	if (!page->graphs)
		return kstrobe_no_memory();
	while (page->nr_graphs < units->nr && !error) {
		struct graph *graph = &page->graphs[page->nr_graphs];

		graph->view = kstrobe_view_for_people(page->view);
		graph->view.only_like = units->nr > 1 ? &units->at[page->nr_graphs] : NULL;
		page->nr_graphs++;
		error = kstrobe_tree_init(&graph->tree, &graph->view);
		if (!error)
			error = kstrobe_tree_walk(&graph->tree, measure_node, graph);
		if (!error && page->view->baseline)
			error = kstrobe_gone_walk(&graph->tree, measure_gone, graph);
	}
	return error;
}

static int write_svg(const struct kstrobe_view *view, FILE *to)
{
	struct kstrobe_numbers units = { 0 };
	struct page page = { .view = view };
	int error = kstrobe_units_list(view, &units);
	size_t i;

	/* A difference is of one measure, and an empty profile has nothing to keep apart. */
	if (view->baseline || !view->profile->nr_samples)
		units.nr = MIN(units.nr, 1);
	if (!error)
		error = build_graphs(&page, &units);
	if (!error) {
		lay_out(&page);
		error = write_page(to, &page);
	}
	for (i = 0; i < page.nr_graphs; i++)
		kstrobe_tree_deinit(&page.graphs[i].tree);
	free(page.graphs);
	free(units.at);
	return error;
}

const struct kstrobe_format kstrobe_svg_format = {
	.name = "svg",
	.extensions = { ".svg" },
	.write = write_svg,
	.traits = KSTROBE_FORMAT_COMPARES | KSTROBE_FORMAT_INVERTS,
};
