/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads untrusted little-endian bytes. A read past the end gives zero and sets
 * @bad for good, so a parser checks once, after a run of reads.
 */
#ifndef KSTROBE_BASE_BYTES_H
#define KSTROBE_BASE_BYTES_H

#include "base/util.h"

struct kstrobe_bytes {
	const uint8_t *at, *end;
	bool bad;
};

static inline struct kstrobe_bytes kstrobe_bytes(const void *data, size_t size)
{
	static const uint8_t nothing;
	const uint8_t *start = data ? data : &nothing;

	return (struct kstrobe_bytes) { .at = start, .end = start + (data ? size : 0) };
}

static inline size_t kstrobe_bytes_left(const struct kstrobe_bytes *bytes)
{
	return bytes->end - bytes->at;
}

/* Moves past @size bytes, and returns a reader of just those. */
static inline struct kstrobe_bytes kstrobe_bytes_take(struct kstrobe_bytes *bytes, uint64_t size)
{
	struct kstrobe_bytes part = { .at = bytes->at, .end = bytes->at, .bad = true };

	if (size > kstrobe_bytes_left(bytes)) {
		bytes->at = bytes->end;
		bytes->bad = true;
		return part;
	}
	bytes->at += size;
	part.end = bytes->at;
	part.bad = bytes->bad;
	return part;
}

/* Returns a reader of the bytes from @offset on. */
static inline struct kstrobe_bytes kstrobe_bytes_from(struct kstrobe_bytes bytes, uint64_t offset)
{
	kstrobe_bytes_take(&bytes, offset);
	return bytes;
}

/* Reads an unsigned number of @size bytes, which is at most 8. */
static inline uint64_t kstrobe_read_uint(struct kstrobe_bytes *bytes, size_t size)
{
	uint64_t value = 0;

	if (size <= kstrobe_bytes_left(bytes))
		memcpy(&value, bytes->at, size);
	kstrobe_bytes_take(bytes, size);
	return value;
}

static inline int64_t kstrobe_sign_extend(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* Reads a signed number of @size bytes, which is from 1 to 8. */
static inline int64_t kstrobe_read_int(struct kstrobe_bytes *bytes, size_t size)
{
	return kstrobe_sign_extend(kstrobe_read_uint(bytes, size), 8 * size);
}

static inline uint8_t kstrobe_read_u8(struct kstrobe_bytes *bytes)
{
	if (bytes->at < bytes->end)
		return *bytes->at++;
	bytes->bad = true;
	return 0;
}

static inline uint32_t kstrobe_read_u32(struct kstrobe_bytes *bytes)
{
	return kstrobe_read_uint(bytes, 4);
}

/* Reads a LEB128 number, and sets @bits to how many bits it had, up to 64. */
static inline uint64_t kstrobe_read_leb(struct kstrobe_bytes *bytes, unsigned int *bits)
{
	const uint8_t *at = bytes->at;
	unsigned int shift = 0;
	uint64_t value = 0;

	for (; at < bytes->end && shift < 64; shift += 7) {
		value |= (uint64_t)(*at & 0x7f) << shift;
		if (*at++ < 0x80) {
			bytes->at = at;
			*bits = MIN(shift + 7, 64U);
			return value;
		}
	}
	/* A longer number loses its high bits. */
	bytes->at = at;
	while (kstrobe_read_u8(bytes) & 0x80)
		;
	*bits = MIN(shift + 7, 64U);
	return value;
}

static inline uint64_t kstrobe_read_uleb(struct kstrobe_bytes *bytes)
{
	unsigned int bits;

	if (bytes->at < bytes->end && *bytes->at < 0x80)
		return *bytes->at++;
	return kstrobe_read_leb(bytes, &bits);
}

static inline int64_t kstrobe_read_sleb(struct kstrobe_bytes *bytes)
{
	unsigned int bits;
	uint64_t value = kstrobe_read_leb(bytes, &bits);

	return kstrobe_sign_extend(value, bits);
}

/* Reads a string and its NUL. Returns "" if the bytes end before the string does. */
static inline const char *kstrobe_read_string(struct kstrobe_bytes *bytes)
{
	const char *text = (const char *)bytes->at;

	kstrobe_bytes_take(bytes, strnlen(text, kstrobe_bytes_left(bytes)) + 1);
	return bytes->bad ? "" : text;
}

#endif
