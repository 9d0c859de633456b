// SPDX-License-Identifier: GPL-2.0-only
/* Writes a pprof profile a piece at a time, through gzip. */
#include "base/log.h"
#include "base/text.h"
#include "output/pprof_stream.h"

#define BLOCK_SIZE	65536
#define WITH_GZIP_HEADER 16
#define MEMORY_LEVEL	8

static void compress_packed(struct kstrobe_pprof *pprof, int flush)
{
	uint8_t block[BLOCK_SIZE / 4];

	pprof->gzip.next_in = pprof->packed.at;
	pprof->gzip.avail_in = pprof->packed.nr;
	do {
		pprof->gzip.next_out = block;
		pprof->gzip.avail_out = sizeof(block);
		deflate(&pprof->gzip, flush);
		fwrite(block, 1, sizeof(block) - pprof->gzip.avail_out, pprof->to);
	} while (!pprof->gzip.avail_out);
	pprof->packed.nr = 0;
}

void kstrobe_pprof_put(struct kstrobe_pprof *pprof, const KstrobePprof__Profile *piece)
{
	size_t size = kstrobe_pprof__profile__get_packed_size(piece);
	struct kstrobe_buffer *packed = &pprof->packed;

	if (!pprof->error)
		pprof->error = kstrobe_array_reserve(packed, packed->nr + size + 1);
	if (pprof->error)
		return;
	packed->nr += kstrobe_pprof__profile__pack(piece, packed->at + packed->nr);
	if (packed->nr >= BLOCK_SIZE)
		compress_packed(pprof, Z_NO_FLUSH);
}

int64_t kstrobe_pprof_string(struct kstrobe_pprof *pprof, const char *text)
{
	size_t known = pprof->strings.copies.nr;
	int index = kstrobe_strings_add(&pprof->strings, text);
	char *clean = index == (int)known ? kstrobe_text_copy(text) : NULL;

	if (index < 0 || (index == (int)known && !clean))
		pprof->error = -ENOMEM;
	if (clean)
		kstrobe_pprof_append(pprof, string_table, clean);
	free(clean);
	return MAX(index, 0);
}

void kstrobe_pprof_init(struct kstrobe_pprof *pprof, FILE *to)
{
	*pprof = (struct kstrobe_pprof) { .to = to };
	if (deflateInit2(&pprof->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
			 MAX_WBITS + WITH_GZIP_HEADER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		pprof->error = kstrobe_no_memory();
	kstrobe_pprof_string(pprof, "");
}

int kstrobe_pprof_finish(struct kstrobe_pprof *pprof)
{
	if (!pprof->error)
		compress_packed(pprof, Z_FINISH);
	deflateEnd(&pprof->gzip);
	kstrobe_strings_deinit(&pprof->strings);
	free(pprof->packed.at);
	return pprof->error;
}
