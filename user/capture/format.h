/* SPDX-License-Identifier: GPL-2.0-only */
/* The capture file's constants. Documentation/internals/capture.md describes it. */
#ifndef KSTROBE_CAPTURE_FORMAT_H
#define KSTROBE_CAPTURE_FORMAT_H

#include <zlib.h>

#include "base/util.h"

#define KSTROBE_CAPTURE_MAGIC	"\x89KSTROBE"
/* This is the format that is written. Every earlier one is read too. */
#define KSTROBE_CAPTURE_VERSION	2
#define KSTROBE_MAX_CHUNK	(16U << 20)

struct kstrobe_capture_header {
	char magic[8];
	uint32_t version;
	uint32_t crc;		/* This covers the fields above. */
};

struct kstrobe_chunk {
	uint32_t type;
	uint32_t size;		/* The size of the payload that follows. */
	uint32_t crc;
};

/* The items of a type up to KSTROBE_CHUNK_SAMPLES refer only to that type and to earlier ones. */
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
	KSTROBE_CHUNK_FORGET_STACKS,
	KSTROBE_CHUNK_LATE_LINES,
	KSTROBE_NR_CHUNK_TYPES
};

/* A sample's flags. NEW means that a field differs from that of the sample before. */
#define KSTROBE_NEW_TASK	(1U << 0)
#define KSTROBE_NEW_CPU		(1U << 1)
#define KSTROBE_NEW_EVENT	(1U << 2)
#define KSTROBE_NEW_END		(1U << 3)
#define KSTROBE_NEW_AMOUNT	(1U << 4)
#define KSTROBE_NEW_SYSCALL	(1U << 5)
#define KSTROBE_HAS_VALUES	(1U << 6)
#define KSTROBE_IS_IDLE		(1U << 7)
#define KSTROBE_NEW_COUNT	(1U << 8)
#define KSTROBE_HAS_UNREADABLE	(1U << 9)
#define KSTROBE_NEW_VALUES	(1U << 10)
#define KSTROBE_SAMPLE_FLAGS	(2 * KSTROBE_NEW_VALUES - 1)

static inline bool kstrobe_capture_version_is_known(uint32_t version)
{
	return version >= 1 && version <= KSTROBE_CAPTURE_VERSION;
}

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
