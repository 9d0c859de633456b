// SPDX-License-Identifier: GPL-2.0-only
/* Writes an SVG file with a flame graph for each unit. flame.js and svg.js add zoom and search. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/colours.h"
#include "output/embed.h"
#include "output/format.h"
#include "output/tree.h"
#include "output/units.h"

/* These are in pixels. The graph's widths are in percent, and labels are first fitted to WIDTH. */
#define WIDTH		1200
#define ROW		18
#define HEADER		78
#define FOOTER		34
#define GAP		24
#define GLYPH_WIDTH	7.3
#define TEXT_INSET	4
#define MARGIN_PERCENT	1.0

#define MAX_HEADINGS	3

/* Narrower frames are left out: they would make a large profile too slow to open. */
#define MIN_SHARE	0.0001

EMBED(flame_script, "output/flame.js");
EMBED(svg_script, "output/svg.js");
EMBED(svg_style, "output/svg.css");

/* A graph shows the events of one unit. */
struct graph {
	struct kstrobe_view view;
	struct kstrobe_tree tree;
	size_t number;
	uint32_t rows;		/* The rows above its root's. */
	uint32_t bottom;	/* The position of its root's row. */
	uint64_t gone;		/* The baseline's weight in stacks that the profile lacks. */
	bool omits;		/* Some frame is too narrow to draw. */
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

static void write_fitted(FILE *to, const char *text, double share)
{
	double room =
		(share * WIDTH * (100 - 2 * MARGIN_PERCENT) / 100 - 2 * TEXT_INSET) / GLYPH_WIDTH;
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
	bool singular = amount == 1 && *unit && strcmp(unit, KSTROBE_TIME_UNIT) != 0;

	fprintf(to, "%" PRIu64 "%s%.*s", amount, *unit ? " " : "", (int)strlen(unit) - singular,
		unit);
}

static void write_frame(FILE *to, const struct graph *graph, const struct kstrobe_tree_node *node,
			uint32_t row)
{
	const struct kstrobe_tree *tree = &graph->tree;
	const struct kstrobe_label *label = node->label;
	double scale = (100 - 2 * MARGIN_PERCENT) / (double)tree->total;
	double x = MARGIN_PERCENT + (double)node->left * scale;
	double share = (double)node->total / (double)tree->total;
	double change = kstrobe_tree_change(tree, node->total_before, node->total);
	uint32_t y = graph->bottom - row * ROW;
	char colour[KSTROBE_COLOUR_SIZE];

	fprintf(to,
		"<g data-row=\"%" PRIu32 "\" data-left=\"%" PRIu64 "\" data-count=\"%" PRIu64 "\"",
		row, node->left, node->total);
	if (graph->number)
		fprintf(to, " data-graph=\"%zu\"", graph->number);
	if (*label->file) {
		fputs(" data-file=\"", to);
		write_raw_text(to, kstrobe_basename(label->file), SIZE_MAX);
		fputc('"', to);
	}
	fputs("><title>", to);
	write_text(to, label->text, SIZE_MAX);
	fprintf(to, "%s (", kstrobe_label_suffix(label));
	write_amount(to, tree->unit, node->total);
	fprintf(to, ", %.2f%%", 100 * share);
	if (tree->total_before)
		fprintf(to, ", from %.2f%%",
			kstrobe_percent(node->total_before, tree->total_before));
	fputs(")</title>", to);
	fprintf(to, "<rect x=\"%.4f%%\" y=\"%" PRIu32 "\" width=\"%.4f%%\"", x, y,
		(double)node->total * scale);
	fprintf(to, " height=\"%d\" rx=\"2\" fill=\"", ROW - 1);
	fputs(tree->total_before ? kstrobe_change_colour(change, colour) :
				   kstrobe_label_colour(label, colour), to);
	fprintf(to, "\"/><text x=\"%.4f%%\" dx=\"%d\" y=\"%" PRIu32 "\">", x, TEXT_INSET,
		y + ROW - 5);
	write_fitted(to, label->text, share);
	fputs("</text></g>\n", to);
}

static bool is_drawn(const struct kstrobe_tree *tree, const struct kstrobe_tree_node *node)
{
	return node->total && (double)node->total >= MIN_SHARE * (double)tree->total;
}

static void write_legend(FILE *to, bool compares)
{
	static const char *const changes[] = { "shrunk", "same", "grown" };
	size_t i, count = compares ? ARRAY_SIZE(changes) : KSTROBE_LEGEND_SIZE;
	char colour[KSTROBE_COLOUR_SIZE];

	fputs("<svg x=\"99%\" y=\"50\" overflow=\"visible\" class=\"note\">", to);
	for (i = 0; i < count; i++) {
		int x = 68 * (int)(i - count) + (compares ? 6 : 22);

		fprintf(to, "<rect x=\"%d\" width=\"11\" height=\"11\" rx=\"2\" fill=\"", x);
		if (compares)
			fputs(kstrobe_change_colour(KSTROBE_HALF_CHANGE * ((double)i - 1), colour),
			      to);
		else
			fputs(kstrobe_label_colour(&kstrobe_legend[i], colour), to);
		fprintf(to, "\"/><text x=\"%d\" y=\"10\">%s</text>", x + 15,
			compares ? changes[i] : kstrobe_legend[i].text);
	}
	fputs("</svg>\n", to);
}

static void write_headings(FILE *to, const struct kstrobe_view *view)
{
	const char *shown[MAX_HEADINGS];
	size_t i, j, count = 0;

	for (i = 0; i < view->profile->events.nr; i++) {
		const char *heading = kstrobe_view_heading(view, i);

		if (view->only_like && !kstrobe_view_units_alike(view, *view->only_like, i))
			continue;
		for (j = 0; j < count && shown[j] != heading; j++)
			;
		if (j < count)
			continue;
		if (count == MAX_HEADINGS) {
			fputs(" and more", to);
			break;
		}
		fputs(count ? ", " : " of ", to);
		write_raw_text(to, heading, 40);
		shown[count++] = heading;
	}
}

static void write_total(FILE *to, const struct graph *graph)
{
	const struct kstrobe_tree *tree = &graph->tree;

	write_amount(to, tree->unit, tree->total);
	write_headings(to, &graph->view);
	if (graph->view.baseline) {
		fputs(", against ", to);
		write_amount(to, tree->unit_before, tree->total_before);
		fprintf(to, ", of which %.1f%% are in stacks that are gone",
			kstrobe_percent(graph->gone, tree->total_before));
	}
}

/* Says what the picture lacks. */
static void write_gaps(FILE *to, const struct page *page)
{
	const struct kstrobe_view *view = page->view;
	char losses[KSTROBE_LOSSES_SIZE];

	if (*kstrobe_losses_text(view->profile, losses))
		fprintf(to, "; <tspan class=\"loss\">%s</tspan>", losses);
	if (view->baseline && *kstrobe_losses_text(view->baseline, losses))
		fprintf(to, "; <tspan class=\"loss\">before, %s</tspan>", losses);
	if (view->profile->incomplete || (view->baseline && view->baseline->incomplete))
		fputs("; a capture was cut short or damaged", to);
	if (page->omits)
		fprintf(to, "; frames under %g%% are not drawn", 100 * MIN_SHARE);
}

static void write_header(FILE *to, const struct page *page)
{
	const struct kstrobe_profile *profile = page->view->profile;
	const char *title = profile->title ? kstrobe_profile_text(profile, profile->title) :
					     "Flame graph";

	fputs("<title>", to);
	write_raw_text(to, title, SIZE_MAX);
	fprintf(to, "</title>\n<style>\n%s</style>\n", svg_style);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", to);
	fputs("<text id=\"heading\" x=\"1%\" y=\"32\">", to);
	write_raw_text(to, title, 80);

	fputs("</text>\n<text class=\"note\" x=\"1%\" y=\"60\">", to);
	if (page->nr_graphs == 1)
		write_total(to, page->graphs);
	else
		fprintf(to, "%zu graphs, since the events have different units", page->nr_graphs);
	write_gaps(to, page);
	fputs("<tspan id=\"matched\" dx=\"16\"/></text>\n", to);
	write_legend(to, page->view->baseline);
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

static int write_graph(FILE *to, const struct graph *graph)
{
	static const struct kstrobe_label all = {
		.text = "all", .file = "", .kind = KSTROBE_LABEL_THREAD,
	};
	const struct kstrobe_tree *tree = &graph->tree;
	const struct kstrobe_tree_node root = {
		.label = &all, .total = tree->total, .total_before = tree->total_before,
	};

	if (tree->total)
		write_frame(to, graph, &root, 0);
	return kstrobe_tree_walk(tree, draw_node, &(struct drawing) { .graph = graph, .to = to });
}

static int write_page(FILE *to, const struct page *page)
{
	size_t i;

	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", to);
	fprintf(to,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%" PRIu32 "\">\n",
		WIDTH, page->height);
	write_header(to, page);
	for (i = 0; page->nr_graphs > 1 && i < page->nr_graphs; i++) {
		fprintf(to, "<text class=\"caption\" x=\"1%%\" y=\"%" PRIu32 "\">",
			page->graphs[i].bottom + 2 * ROW - 2);
		write_total(to, &page->graphs[i]);
		fputs("</text>\n", to);
	}

	fputs("<g id=\"frames\">\n", to);
	for (i = 0; i < page->nr_graphs; i++) {
		int error = write_graph(to, &page->graphs[i]);

		if (error)
			return error;
	}
	fprintf(to, "</g>\n<text id=\"details\" class=\"note\" x=\"1%%\" y=\"%" PRIu32 "\"/>\n",
		page->height - 12);
	fprintf(to, "<script><![CDATA[\n%s%s]]></script>\n</svg>\n", flame_script, svg_script);
	return 0;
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
	else
		graph->gone += node->self_before;
	return 0;
}

static int build_graphs(struct page *page, const struct kstrobe_numbers *units)
{
	int error = 0;

	page->graphs = calloc(units->nr + 1, sizeof(*page->graphs));
	if (!page->graphs)
		return kstrobe_no_memory();
	while (page->nr_graphs < units->nr && !error) {
		struct graph *graph = &page->graphs[page->nr_graphs];

		graph->number = page->nr_graphs++;
		graph->view = *page->view;
		graph->view.only_like = units->nr > 1 ? &units->at[graph->number] : NULL;
		error = kstrobe_tree_init(&graph->tree, &graph->view);
		if (!error)
			error = kstrobe_tree_walk(&graph->tree, measure_node, graph);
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
