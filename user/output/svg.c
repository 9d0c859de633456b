// SPDX-License-Identifier: GPL-2.0-only
/* A flame graph in one SVG file, or one for each unit. flame.js adds zoom and search. */
#include <inttypes.h>

#include "base/log.h"
#include "base/text.h"
#include "output/embed.h"
#include "output/format.h"
#include "output/tree.h"
#include "output/units.h"

/* In pixels. Across, the graph is in percent, and labels are first fitted to WIDTH. */
#define WIDTH		1200
#define ROW		18
#define HEADER		78
#define FOOTER		34
#define GAP		24
#define GLYPH_WIDTH	7.3
#define TEXT_INSET	4
#define MARGIN_PERCENT	1.0

/* In percent of the whole: a change that gets any colour, and one that gets half the deepest */
#define LEAST_CHANGE	0.05
#define HALF_CHANGE	5

#define MAX_HEADINGS	3

/* Narrower frames are left out: they would make a large profile too slow to open. */
#define MIN_SHARE	0.0001

EMBED(flame_script, "output/flame.js");
EMBED(flame_style, "output/flame.css");

/* The events of one unit. */
struct graph {
	struct kstrobe_view view;
	struct kstrobe_tree tree;
	size_t number;
	uint32_t bottom;	/* where its root's row is */
};

struct page {
	const struct kstrobe_view *view;
	struct graph *graphs;
	size_t nr_graphs;
	uint32_t height;
	bool omits;		/* some frame is too narrow to draw */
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

static unsigned int spread(const char *text, unsigned int range)
{
	uint64_t hash = 0;

	while (*text)
		hash = kstrobe_hash(hash, (unsigned char)*text++);
	return hash % range;
}

/* User code takes its hue from its file, so that a library stands out as one band. */
static void write_colour(FILE *to, const struct kstrobe_label *label)
{
	unsigned int shade = spread(label->text, 9);
	unsigned int hue = 10 + spread(kstrobe_basename(label->file), 40);

	if (label->kind == KSTROBE_CODE_JIT || !strcmp(label->file, KSTROBE_JAVA_CODE))
		hue = 105 + spread(label->text, 30);
	if (label->kind == KSTROBE_CODE_NATIVE)
		fprintf(to, "hsl(%u,88%%,%u%%)", hue, 64 + shade);
	else if (label->kind == KSTROBE_CODE_JIT)
		fprintf(to, "hsl(%u,52%%,%u%%)", hue, 60 + shade);
	else if (label->kind == KSTROBE_CODE_INLINED)
		fprintf(to, "hsl(%u,75%%,%u%%)", hue, 82 + shade / 2);
	else if (label->kind == KSTROBE_CODE_KERNEL)
		fprintf(to, "hsl(205,62%%,%u%%)", 68 + shade);
	else if (label->kind == KSTROBE_LABEL_STATE)
		fputs(strstr(label->text, "sleeping") ? "#b7dfc2" : "#f3e08a", to);
	else
		fputs(label->kind == KSTROBE_LABEL_CUT ? "#d5a6e8" : "#d4d8dd", to);
}

/* @change is in percent of the whole. */
static void write_change_colour(FILE *to, double change)
{
	double size = MAX(change, -change);

	if (size < LEAST_CHANGE)
		fputs("#e6e8eb", to);
	else
		fprintf(to, "hsl(%d,85%%,%.0f%%)", change > 0 ? 4 : 214,
			93 - 33 * size / (size + HALF_CHANGE));
}

static void write_amount(FILE *to, const char *unit, uint64_t amount)
{
	bool singular = amount == 1 && *unit && strcmp(unit, KSTROBE_TIME_UNIT) != 0;

	fprintf(to, "%" PRIu64 "%s%.*s", amount, *unit ? " " : "", (int)strlen(unit) - singular, unit);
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
	if (tree->total_before)
		write_change_colour(to, change);
	else
		write_colour(to, label);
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
	static const struct kstrobe_label keys[] = {
		{ "user", "", KSTROBE_CODE_NATIVE },
		{ "JIT", "", KSTROBE_CODE_JIT },
		{ "inlined", "", KSTROBE_CODE_INLINED },
		{ "kernel", "", KSTROBE_CODE_KERNEL },
		{ "cut", "", KSTROBE_LABEL_CUT },
	};
	static const char *const changes[] = { "shrunk", "same", "grown" };
	size_t i, count = compares ? ARRAY_SIZE(changes) : ARRAY_SIZE(keys);

	fputs("<svg x=\"99%\" y=\"50\" overflow=\"visible\" class=\"note\">", to);
	for (i = 0; i < count; i++) {
		int x = 68 * (int)(i - count) + (compares ? 6 : 22);

		fprintf(to, "<rect x=\"%d\" width=\"11\" height=\"11\" rx=\"2\" fill=\"", x);
		if (compares)
			write_change_colour(to, HALF_CHANGE * ((double)i - 1));
		else
			write_colour(to, &keys[i]);
		fprintf(to, "\"/><text x=\"%d\" y=\"10\">%s</text>", x + 15,
			compares ? changes[i] : keys[i].text);
	}
	fputs("</svg>\n", to);
}

static void write_headings(FILE *to, const struct kstrobe_view *view)
{
	const char *shown[MAX_HEADINGS];
	size_t i, j, count = 0;

	for (i = 0; i < view->profile->events.nr; i++) {
		const char *heading = kstrobe_view_heading(view, i);

		if (view->only_like && !kstrobe_units_alike(view, *view->only_like, i))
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

/* What only the baseline has gets no width. */
static double gone(const struct kstrobe_tree *tree)
{
	uint64_t sum = 0;
	size_t i;

	for (i = 0; i < tree->nodes.nr; i++)
		sum += tree->nodes.at[i].total ? 0 : tree->nodes.at[i].self_before;
	return kstrobe_percent(sum, tree->total_before);
}

static void write_total(FILE *to, const struct graph *graph)
{
	const struct kstrobe_tree *tree = &graph->tree;

	write_amount(to, tree->unit, tree->total);
	write_headings(to, &graph->view);
	if (graph->view.baseline) {
		fputs(", against ", to);
		write_amount(to, tree->unit_before, tree->total_before);
		fprintf(to, ", of which %.1f%% are in stacks that are gone", gone(tree));
	}
}

/* What the picture lacks. */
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
	fprintf(to, "</title>\n<style>\n%s</style>\n", flame_style);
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

static void write_graph(FILE *to, const struct graph *graph)
{
	static const struct kstrobe_label all = { "all", "", KSTROBE_LABEL_THREAD };
	const struct kstrobe_tree *tree = &graph->tree;
	size_t i;

	if (tree->total)
		write_frame(to, graph, &(struct kstrobe_tree_node) {
			&all, .total = tree->total, .total_before = tree->total_before }, 0);
	for (i = 0; i < tree->nodes.nr; i++) {
		if (is_drawn(tree, &tree->nodes.at[i]))
			write_frame(to, graph, &tree->nodes.at[i], tree->nodes.at[i].depth + 1);
	}
}

static void write_page(FILE *to, const struct page *page)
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
	for (i = 0; i < page->nr_graphs; i++)
		write_graph(to, &page->graphs[i]);
	fprintf(to, "</g>\n<text id=\"details\" class=\"note\" x=\"1%%\" y=\"%" PRIu32 "\"/>\n",
		page->height - 12);
	fprintf(to, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
}

/* Each graph goes below the last. Where there are several, each has a caption under it. */
static void lay_out(struct page *page)
{
	uint32_t top = HEADER;
	struct graph *graph;
	size_t i;

	for (graph = page->graphs; graph < page->graphs + page->nr_graphs; graph++) {
		const struct kstrobe_tree *tree = &graph->tree;
		uint32_t rows = 0;

		for (i = 0; i < tree->nodes.nr; i++) {
			if (is_drawn(tree, &tree->nodes.at[i]))
				rows = MAX(rows, tree->nodes.at[i].depth + 1);
			else
				page->omits |= tree->nodes.at[i].total != 0;
		}
		graph->bottom = top + rows * ROW;
		page->height = graph->bottom + ROW + (page->nr_graphs > 1 ? ROW : 0) + FOOTER;
		top = graph->bottom + 2 * ROW + GAP;
	}
}

static int grow_graphs(struct page *page, const struct kstrobe_numbers *units)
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
	if (view->baseline || !view->profile->buckets.keys.nr)
		units.nr = MIN(units.nr, 1);
	if (!error)
		error = grow_graphs(&page, &units);
	if (!error) {
		lay_out(&page);
		write_page(to, &page);
	}
	for (i = 0; i < page.nr_graphs; i++)
		kstrobe_tree_deinit(&page.graphs[i].tree);
	free(page.graphs);
	free(units.at);
	return error;
}

const struct kstrobe_format kstrobe_svg_format = {
	"svg", { ".svg" }, write_svg, KSTROBE_FORMAT_COMPARES | KSTROBE_FORMAT_INVERTS,
};
