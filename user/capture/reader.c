// SPDX-License-Identifier: GPL-2.0-only
/* Reads a capture, as far as its chunks are whole. */
#include <inttypes.h>

#include "base/log.h"
#include "capture/format.h"
#include "capture/decoder.h"
#include "capture/reader.h"

/* These errors cost only the rest of the file. */
#define CUT_SHORT	(-ENODATA)
#define DAMAGED		(-EBADMSG)

struct reader {
	struct kstrobe_decoder decoder;
	FILE *from;
	struct kstrobe_buffer payload;
	uint32_t crc;
	uint64_t good_bytes;
	bool has_started;
};

bool kstrobe_is_capture(FILE *from)
{
	return ungetc(getc(from), from) == (unsigned char)KSTROBE_CAPTURE_MAGIC[0];
}

static int read_exactly(struct reader *reader, void *to, size_t size)
{
	if (!size || fread(to, 1, size, reader->from) == size)
		return 0;
	return ferror(reader->from) ? kstrobe_fail(-EIO, "%s", strerror(errno)) : CUT_SHORT;
}

static int read_header(struct reader *reader)
{
	struct kstrobe_capture_header header;
	int error = read_exactly(reader, &header, sizeof(header));

	if (error)
		return error;
	if (memcmp(header.magic, KSTROBE_CAPTURE_MAGIC, sizeof(header.magic)) != 0)
		return reader->has_started ? DAMAGED :
		       kstrobe_fail(-ENOEXEC, "it is neither a capture nor folded stacks");
	if (header.crc != kstrobe_capture_header_crc(&header))
		return DAMAGED;
	if (!kstrobe_capture_version_is_known(header.version))
		return kstrobe_fail(-EPROTO,
				    "its format is %" PRIu32 ", and this kstrobe reads %s %d; %s",
				    header.version, "only formats 1 to", KSTROBE_CAPTURE_VERSION,
				    "use a newer one");
	reader->decoder.version = header.version;
	reader->crc = header.crc;
	reader->good_bytes += sizeof(header);
	return 0;
}

static int read_chunk(struct reader *reader, struct kstrobe_chunk *chunk)
{
	int error = read_exactly(reader, chunk, sizeof(*chunk));

	if (error)
		return error;
	if (chunk->size > KSTROBE_MAX_CHUNK)
		return DAMAGED;
	if (kstrobe_array_reserve(&reader->payload, chunk->size))
		return -ENOMEM;
	error = read_exactly(reader, reader->payload.at, chunk->size);
	if (error)
		return error;
	reader->crc = kstrobe_chunk_crc(reader->crc, chunk, reader->payload.at);
	return reader->crc == chunk->crc ? 0 : DAMAGED;
}

static int read_capture(struct reader *reader)
{
	struct kstrobe_chunk chunk = { 0 };
	int error = read_header(reader);
	bool is_first = true;

	for (; !error && chunk.type != KSTROBE_CHUNK_END; is_first = false) {
		error = read_chunk(reader, &chunk);
		if (!error && is_first != (chunk.type == KSTROBE_CHUNK_START))
			error = DAMAGED;
		if (!error)
			error = kstrobe_decoder_take(&reader->decoder, chunk.type,
						     kstrobe_bytes(reader->payload.at, chunk.size));
		if (error)
			break;
		reader->has_started = true;
		reader->good_bytes += sizeof(chunk) + chunk.size;
		kstrobe_importer_progress(reader->decoder.importer, sizeof(chunk) + chunk.size);
	}
	return error;
}

bool kstrobe_capture_origin(FILE *from, struct kstrobe_origin *origin)
{
	struct reader reader = { .from = from };
	struct kstrobe_bytes bytes;
	struct kstrobe_chunk chunk;
	bool is_known = kstrobe_is_capture(from) && !read_header(&reader) &&
			!read_chunk(&reader, &chunk) && chunk.type == KSTROBE_CHUNK_START;

	if (is_known) {
		bytes = kstrobe_bytes(reader.payload.at, chunk.size);
		kstrobe_decode_start(&bytes, origin);
	}
	free(reader.payload.at);
	return is_known;
}

int kstrobe_capture_read(struct kstrobe_importer *importer, FILE *from, const char *name)
{
	struct reader reader = { .from = from };
	const char *fault;
	int error;

	kstrobe_decoder_init(&reader.decoder, importer);
	do {
		error = read_capture(&reader);
	} while (!error && ungetc(getc(from), from) != EOF);
	kstrobe_decoder_deinit(&reader.decoder);
	free(reader.payload.at);
	if (error != CUT_SHORT && error != DAMAGED)
		return error;

	fault = error == DAMAGED ? "is damaged" : "was cut short";
	if (!reader.has_started)
		return kstrobe_fail(-EBADMSG, "the capture %s at its very start", fault);
	importer->profile->incomplete = true;
	kstrobe_warn("%s %s after byte %" PRIu64 "%s; only what comes before that is shown", name,
		     fault, reader.good_bytes,
		     error == DAMAGED ? "" : ", or is still being written");
	return 0;
}
