// SPDX-License-Identifier: GPL-2.0-only
/* Embeds the files that assets.mk has compressed, and writes them out. */
#define ZLIB_CONST
#include <zlib.h>

#include "base/log.h"
#include "output/assets.h"
#include "output/embed.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

EMBED(flame_script, "flame.js.gz");
EMBED(flame_style, "flame.css.gz");
EMBED(page_script, "page.js.gz");
EMBED(page_style, "page.css.gz");
EMBED(page_body, "page.html.gz");
EMBED(svg_script, "svg.js.gz");
EMBED(svg_style, "svg.css.gz");
EMBED(svg_body, "svg.html.gz");

static const struct kstrobe_embedded *const assets[] = {
	[KSTROBE_FLAME_SCRIPT] = &flame_script,
	[KSTROBE_FLAME_STYLE] = &flame_style,
	[KSTROBE_PAGE_SCRIPT] = &page_script,
	[KSTROBE_PAGE_STYLE] = &page_style,
	[KSTROBE_PAGE_BODY] = &page_body,
	[KSTROBE_SVG_SCRIPT] = &svg_script,
	[KSTROBE_SVG_STYLE] = &svg_style,
	[KSTROBE_SVG_BODY] = &svg_body,
};

int kstrobe_asset_write(enum kstrobe_asset asset, const char *after, FILE *to)
{
	z_stream stream = { .next_in = assets[asset]->bytes, .avail_in = assets[asset]->size };
	int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
	uint8_t text[4096];

	while (status == Z_OK) {
		stream.next_out = text;
		stream.avail_out = sizeof(text);
		status = inflate(&stream, Z_NO_FLUSH);
		fwrite(text, 1, sizeof(text) - stream.avail_out, to);
	}
	inflateEnd(&stream);
	fputs(after, to);
	return status == Z_STREAM_END ? 0 : kstrobe_no_memory();
}
