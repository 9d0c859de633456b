/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A spill is a string of bytes that only grows at its end. It stays in memory up to a limit, and
 * moves to an unlinked temporary file beyond that. Bytes that could not be written to the file
 * remain in memory and can still be read, so a full disk loses nothing.
 */
#ifndef KSTROBE_OS_SPILL_H
#define KSTROBE_OS_SPILL_H

#include "base/array.h"

/* The memory limit of a spill that must never make a file. */
#define KSTROBE_SPILL_NEVER	SIZE_MAX
/* The longest unsigned LEB128 encoding of 64 bits. */
#define KSTROBE_MAX_LEB_SIZE	10

struct kstrobe_spill {
	struct kstrobe_buffer tail;	/* The bytes that follow those in the file. */
	size_t tail_limit;
	uint64_t file_size;
	int fd;				/* This is -1 until the first flush. */
};

/* Makes an unlinked file in $TMPDIR, or else in /var/tmp or /tmp. Returns it, or an error. */
int kstrobe_temporary_file(void);
/* Sets the last error for a temporary file that could not be written, and returns @error. */
int kstrobe_temporary_file_failed(int error);

void kstrobe_spill_init(struct kstrobe_spill *spill, size_t memory_limit);
void kstrobe_spill_deinit(struct kstrobe_spill *spill);

static inline uint64_t kstrobe_spill_size(const struct kstrobe_spill *spill)
{
	return spill->file_size + spill->tail.nr;
}

static inline bool kstrobe_spill_has_file(const struct kstrobe_spill *spill)
{
	return spill->fd >= 0;
}

/*
 * Makes room for @nr LEB128 numbers at the end. Returns where they go, or NULL without memory.
 * kstrobe_spill_commit() then takes the end of what was stored.
 */
static inline uint8_t *kstrobe_spill_reserve(struct kstrobe_spill *spill, size_t nr)
{
	if (kstrobe_array_reserve(&spill->tail, spill->tail.nr + nr * KSTROBE_MAX_LEB_SIZE + 1))
		return NULL;
	return spill->tail.at + spill->tail.nr;
}

static inline void kstrobe_spill_commit(struct kstrobe_spill *spill, const uint8_t *end)
{
	spill->tail.nr = end - spill->tail.at;
}

/* Moves every byte to the file. Returns 0 or a negative errno. */
int kstrobe_spill_flush(struct kstrobe_spill *spill);

static inline int kstrobe_spill_flush_if_full(struct kstrobe_spill *spill)
{
	return spill->tail.nr > spill->tail_limit ? kstrobe_spill_flush(spill) : 0;
}

/* Returns 0 or a negative errno. */
int kstrobe_spill_read(const struct kstrobe_spill *spill, uint64_t offset, void *to, size_t size);

/* Stores @number in unsigned LEB128, and returns the end of it. */
static inline uint8_t *kstrobe_put_leb(uint8_t *to, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*to++ = number | 0x80;
	*to++ = number;
	return to;
}

/* Zigzag coding makes small unsigned numbers of small differences of either sign. */
static inline uint64_t kstrobe_zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t kstrobe_unzigzag(uint64_t number)
{
	return number >> 1 ^ -(number & 1);
}

/* Reads the LEB128 numbers in a part of a spill. After an error, every number is zero. */
struct kstrobe_spill_reader {
	const struct kstrobe_spill *spill;
	uint64_t offset, end;		/* The part that has yet to come into @buffer. */
	size_t at, filled;
	int error;
	uint8_t buffer[8192];
};

void kstrobe_spill_reader_init(struct kstrobe_spill_reader *reader,
			       const struct kstrobe_spill *spill, uint64_t start, uint64_t end);
void kstrobe_spill_reader_refill(struct kstrobe_spill_reader *reader);

static inline bool kstrobe_spill_reader_has_more(const struct kstrobe_spill_reader *reader)
{
	return !reader->error && (reader->at < reader->filled || reader->offset < reader->end);
}

static inline uint64_t kstrobe_spill_reader_get(struct kstrobe_spill_reader *reader)
{
	unsigned int shift = 0;
	uint64_t number = 0;
	uint8_t byte;

	do {
		if (reader->at == reader->filled)
			kstrobe_spill_reader_refill(reader);
		byte = reader->buffer[reader->at++];
		number |= (uint64_t)(byte & 0x7f) << (shift & 63);
		shift += 7;
	} while (byte & 0x80);
	return number;
}

#endif
