/* SPDX-License-Identifier: GPL-2.0-only */
/* The capture file's constants. Documentation/capture.md describes it. */
#ifndef KSTROBE_CAPTURE_FORMAT_H
#define KSTROBE_CAPTURE_FORMAT_H

#include <zlib.h>

#include "base/util.h"

#define KSTROBE_CAPTURE_MAGIC	"\x89KSTROBE"
#define KSTROBE_CAPTURE_VERSION	1
#define KSTROBE_MAX_CHUNK	(16U << 20)

struct kstrobe_capture_header {
	char magic[8];
	uint32_t version;
	uint32_t crc;		/* of what precedes it */
};

struct kstrobe_chunk {
	uint32_t type;
	uint32_t size;		/* of the payload */
	uint32_t crc;
};

/* Those up to KSTROBE_CHUNK_SAMPLES refer only to themselves and to earlier ones. */
enum kstrobe_chunk_type {
	KSTROBE_CHUNK_START = 1,
	KSTROBE_CHUNK_EVENTS,
	KSTROBE_CHUNK_STRINGS,
	KSTROBE_CHUNK_FRAMES,
	KSTROBE_CHUNK_RENAMES,
	KSTROBE_CHUNK_STACKS,
	KSTROBE_CHUNK_TASKS,
	KSTROBE_CHUNK_SAMPLES,
	KSTROBE_CHUNK_LOSSES,
	KSTROBE_CHUNK_FORGET,
	KSTROBE_CHUNK_END,
	KSTROBE_NR_CHUNK_TYPES
};

/* A sample's first byte: which fields differ from those of the one before. */
#define KSTROBE_NEW_TASK	(1U << 0)
#define KSTROBE_NEW_CPU		(1U << 1)
#define KSTROBE_NEW_EVENT	(1U << 2)
#define KSTROBE_NEW_END		(1U << 3)
#define KSTROBE_NEW_AMOUNT	(1U << 4)
#define KSTROBE_NEW_SYSCALL	(1U << 5)
#define KSTROBE_HAS_VALUES	(1U << 6)
#define KSTROBE_IS_IDLE		(1U << 7)

static inline uint32_t kstrobe_capture_header_crc(const struct kstrobe_capture_header *header)
{
	return crc32(0, (const void *)header, offsetof(struct kstrobe_capture_header, crc));
}

/* Each checksum goes on from the one before, so a chunk that is missing or moved shows too. */
static inline uint32_t kstrobe_chunk_crc(uint32_t before, const struct kstrobe_chunk *chunk,
					 const void *payload)
{
	uint32_t crc = crc32(before, (const void *)chunk, offsetof(struct kstrobe_chunk, crc));

	return chunk->size ? crc32(crc, payload, chunk->size) : crc;
}

#endif
