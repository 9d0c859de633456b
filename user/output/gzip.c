// SPDX-License-Identifier: GPL-2.0-only
/* A stream that compresses all that is written to it with gzip. */
#include <stdlib.h>
#include <zlib.h>

#include "base/log.h"
#include "output/gzip.h"

#define BLOCK_SIZE		16384
#define WITH_GZIP_HEADER	16
#define MEMORY_LEVEL		8

struct compressor {
	z_stream zlib;
	FILE *to;
};

static void deflate_input(struct compressor *compressor, int flush)
{
	uint8_t block[BLOCK_SIZE];

	do {
		compressor->zlib.next_out = block;
		compressor->zlib.avail_out = sizeof(block);
		deflate(&compressor->zlib, flush);
		fwrite(block, 1, sizeof(block) - compressor->zlib.avail_out, compressor->to);
	} while (!compressor->zlib.avail_out);
}

static ssize_t take(void *context, const char *data, size_t size)
{
	struct compressor *compressor = context;

	compressor->zlib.next_in = (Bytef *)data;
	compressor->zlib.avail_in = size;
	if (size)
		deflate_input(compressor, Z_NO_FLUSH);
	return (ssize_t)size;
}

static int finish(void *context)
{
	struct compressor *compressor = context;

	deflate_input(compressor, Z_FINISH);
	deflateEnd(&compressor->zlib);
	free(compressor);
	return 0;
}

FILE *kstrobe_gzip_open(FILE *to)
{
	struct compressor *compressor = calloc(1, sizeof(*compressor));

	if (compressor && deflateInit2(&compressor->zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + WITH_GZIP_HEADER,
				       MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK) {
		FILE *stream = fopencookie(compressor, "w", (cookie_io_functions_t) { .write = take, .close = finish });

		compressor->to = to;
		if (stream)
			return stream;
		deflateEnd(&compressor->zlib);
	}
	free(compressor);
	kstrobe_no_memory();
	return NULL;
}
