// SPDX-License-Identifier: GPL-2.0-only
/* Goes through the outermost fields of a pprof file, one at a time. */
#include <zlib.h>

#include "capture/pprof_fields.h"

#define BLOCK_SIZE		16384
#define WITH_GZIP_HEADER	16
#define GZIP_FIRST_BYTE		0x1f
#define MAX_FILE_SIZE		(1ULL << 30)
#define MAX_FIELD_SIZE		(4UL << 20)
/* A tag, and then a length or a value */
#define MAX_HEAD_SIZE		(2 * KSTROBE_MAX_LEB_SIZE)

enum wire_type { WIRE_VARINT = 0, WIRE_64_BITS = 1, WIRE_BYTES = 2, WIRE_32_BITS = 5 };

static int store(struct kstrobe_spill *spill, const uint8_t *bytes, size_t size)
{
	if (kstrobe_spill_size(spill) + size > MAX_FILE_SIZE)
		return kstrobe_fail(-EFBIG, "a pprof profile may have at most 1 GiB before compression");
	if (kstrobe_array_append(&spill->tail, bytes, size))
		return -ENOMEM;
	return kstrobe_spill_flush_if_full(spill);
}

/* @has_ended says whether the input so far ends where a gzip member does. Another member may follow one. */
static int inflate_block(struct kstrobe_spill *spill, z_stream *zlib, bool *has_ended)
{
	uint8_t block[BLOCK_SIZE];
	int error;

	do {
		int result;

		if (*has_ended)
			inflateReset(zlib);
		zlib->next_out = block;
		zlib->avail_out = sizeof(block);
		result = inflate(zlib, Z_NO_FLUSH);
		if (result == Z_MEM_ERROR)
			return kstrobe_no_memory();
		if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
			return kstrobe_fail(-EBADMSG, "its compressed data is damaged: %s", zlib->msg ? zlib->msg : zError(result));
		*has_ended = result == Z_STREAM_END;
		error = store(spill, block, sizeof(block) - zlib->avail_out);
	} while (!error && (zlib->avail_in || (!zlib->avail_out && !*has_ended)));
	return error;
}

int kstrobe_pprof_fields_load(struct kstrobe_spill *spill, struct kstrobe_importer *importer, FILE *from)
{
	bool is_compressed = ungetc(getc(from), from) == GZIP_FIRST_BYTE, has_ended = false;
	uint8_t block[BLOCK_SIZE];
	z_stream zlib = { 0 };
	int error = 0;

	if (inflateInit2(&zlib, MAX_WBITS + WITH_GZIP_HEADER) != Z_OK)
		return kstrobe_no_memory();
	while (!error && (zlib.avail_in = fread(block, 1, sizeof(block), from))) {
		kstrobe_importer_progress(importer, zlib.avail_in);
		zlib.next_in = block;
		error = is_compressed ? inflate_block(spill, &zlib, &has_ended) : store(spill, block, zlib.avail_in);
	}
	inflateEnd(&zlib);
	if (!error && ferror(from))
		return kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	if (!error && is_compressed && !has_ended)
		return kstrobe_fail(-EBADMSG, "its compressed data was cut short");
	return error;
}

/* The part of a spill that is in memory */
struct window {
	const struct kstrobe_spill *spill;
	uint64_t start;
	struct kstrobe_buffer bytes;
};

/* Gives the @size bytes at @offset, or as many of them as there are. */
static int look_at(struct window *window, uint64_t offset, size_t size, struct kstrobe_bytes *bytes)
{
	uint64_t left = kstrobe_spill_size(window->spill) - offset;

	size = MIN(size, left);
	if (offset + size > window->start + window->bytes.nr) {
		size_t wanted = MIN(MAX(size, 4 * BLOCK_SIZE), left);
		int error = kstrobe_array_reserve(&window->bytes, wanted);

		if (!error)
			error = kstrobe_spill_read(window->spill, offset, window->bytes.at, wanted);
		if (error)
			return error;
		window->start = offset;
		window->bytes.nr = wanted;
	}
	*bytes = kstrobe_bytes(window->bytes.at + (offset - window->start), size);
	return 0;
}

/* Reads the field at *@offset, and moves past it. */
static int read_field(struct window *window, uint64_t *offset, struct kstrobe_pprof_field *field)
{
	struct kstrobe_bytes bytes, head;
	int error = look_at(window, *offset, MAX_HEAD_SIZE, &head);
	uint64_t tag, size = 0;

	if (error)
		return error;
	bytes = head;
	tag = kstrobe_read_uleb(&bytes);
	*field = (struct kstrobe_pprof_field) { .number = tag >> 3 };
	switch (tag & 7) {
	case WIRE_VARINT:
		field->value = kstrobe_read_uleb(&bytes);
		break;
	case WIRE_64_BITS:
	case WIRE_32_BITS:
		field->value = kstrobe_read_uint(&bytes, (tag & 7) == WIRE_64_BITS ? 8 : 4);
		break;
	case WIRE_BYTES:
		size = kstrobe_read_uleb(&bytes);
		break;
	default:
		bytes.bad = true;
	}
	*offset += bytes.at - head.at;
	if (bytes.bad || !field->number || size > kstrobe_spill_size(window->spill) - *offset)
		return kstrobe_pprof_refuse("it is no whole protobuf message; captures and folded stacks are read only uncompressed");
	if (size > MAX_FIELD_SIZE)
		return kstrobe_pprof_refuse("one of its entries has more than 4 MiB");
	error = look_at(window, *offset, size, &bytes);
	field->bytes = bytes.at;
	field->size = size;
	*offset += size;
	return error;
}

int kstrobe_pprof_fields_each(const struct kstrobe_spill *spill, kstrobe_pprof_field_fn take, void *context)
{
	struct window window = { .spill = spill };
	struct kstrobe_pprof_field field;
	uint64_t offset = 0;
	int error = 0;

	while (!error && offset < kstrobe_spill_size(spill)) {
		error = read_field(&window, &offset, &field);
		if (!error)
			error = take(context, &field);
	}
	free(window.bytes.at);
	return error;
}
