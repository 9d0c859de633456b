// SPDX-License-Identifier: GPL-2.0-only
/* Writes one HTML page that needs nothing else, put together from the files in page/. */
#include "output/embed.h"
#include "output/format.h"
#include "output/html.h"
#include "output/page_data.h"

EMBED(page_style, "output/page/style.css");
EMBED(page_body, "output/page/body.html");
EMBED(page_flame, "output/flame.js");
EMBED(page_model, "output/page/model.js");
EMBED(page_graph, "output/page/graph.js");
EMBED(page_timeline, "output/page/timeline.js");
EMBED(page_table, "output/page/table.js");
EMBED(page_main, "output/page/main.js");

static int write_page(const struct kstrobe_view *view, bool is_live, FILE *to)
{
	int error;

	fprintf(to, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:%s\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<link rel=\"icon\" href=\"data:,\">\n<title>kstrobe</title>\n"
		"<style>\n%s</style>\n%s<script type=\"application/json\" id=\"data\"%s>",
		is_live ? "; connect-src 'self'" : "", page_style, page_body,
		is_live ? " data-live=\"" KSTROBE_LIVE_DATA "\"" : "");
	error = kstrobe_page_write_data(view, to);
	fprintf(to, "</script>\n<script>\n%s%s%s%s%s%s</script>\n</html>\n", page_flame, page_model,
		page_graph, page_timeline, page_table, page_main);
	return error;
}

int kstrobe_html_write_live(const struct kstrobe_view *view, FILE *to)
{
	return write_page(view, true, to);
}

static int write_html(const struct kstrobe_view *view, FILE *to)
{
	return write_page(view, false, to);
}

const struct kstrobe_format kstrobe_html_format = {
	.name = "html",
	.extensions = { ".html", ".htm" },
	.write = write_html,
	.traits = KSTROBE_FORMAT_TIME,
};
