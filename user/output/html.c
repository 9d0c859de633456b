// SPDX-License-Identifier: GPL-2.0-only
/* Writes one HTML page that needs nothing else, put together from the files in flame/ and page/. */
#include "output/assets.h"
#include "output/format.h"
#include "output/page_data.h"

/* The page of a live view keeps fetching KSTROBE_LIVE_DATA from its own server. */
static int write_html(const struct kstrobe_view *view, FILE *to)
{
	bool is_live = view->liveness != KSTROBE_NOT_LIVE;
	int error;

	fprintf(to, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		"<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
		"script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:%s\">\n"
		"<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
		"<link rel=\"icon\" href=\"data:,\">\n<title>kstrobe</title>\n<style>\n",
		is_live ? "; connect-src 'self'" : "");
	if (kstrobe_asset_write(KSTROBE_FLAME_STYLE, "", to) ||
	    kstrobe_asset_write(KSTROBE_PAGE_STYLE, "</style>\n", to) ||
	    kstrobe_asset_write(KSTROBE_PAGE_BODY, "", to))
		return -ENOMEM;

	fprintf(to, "<script type=\"application/json\" id=\"data\"%s>",
		is_live ? " data-live=\"" KSTROBE_LIVE_DATA "\"" : "");
	error = kstrobe_page_write_data(view, to);
	if (error)
		return error;
	fputs("</script>\n<script>\n", to);
	if (kstrobe_asset_write(KSTROBE_FLAME_SCRIPT, "", to))
		return -ENOMEM;
	return kstrobe_asset_write(KSTROBE_PAGE_SCRIPT, "start();\n</script>\n</html>\n", to);
}

const struct kstrobe_format kstrobe_html_format = {
	.name = "html",
	.extensions = { ".html", ".htm" },
	.write = write_html,
	.traits = KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_COMPARES,
};
