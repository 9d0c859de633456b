/* SPDX-License-Identifier: GPL-2.0-only */
/* A run of records on its way from the drain to the resolver. */
#ifndef KSTROBE_DRAIN_BATCH_H
#define KSTROBE_DRAIN_BATCH_H

#include "runtime/code.h"

/* The module does not use these types of record. */
enum {
	KSTROBE_RECORD_RENAME = 0x8000,	/* a struct kstrobe_rename */
	/* The kernel frames of a deferred sample, sent ahead so that they are named before their module can go. */
	KSTROBE_RECORD_KERNEL_FRAMES,
};

/* A frame's name has come late. Both words are of KSTROBE_FRAME_NAMED. */
struct kstrobe_rename {
	struct kstrobe_record header;
	uint64_t old_word, new_word;
};

/* The records are the module's, except that no walk is deferred and generated frames have been named. */
struct kstrobe_batch {
	struct kstrobe_batch *next;
	struct kstrobe_buffer records;
	struct kstrobe_code_table *code;	/* that the named frames point into, or NULL */
};

/* These two go through the records of a buffer, and return NULL at its end. */

static inline const struct kstrobe_record *kstrobe_records_first(const struct kstrobe_buffer *buffer)
{
	return buffer->nr ? (const void *)buffer->at : NULL;
}

static inline const struct kstrobe_record *kstrobe_records_next(const struct kstrobe_buffer *buffer,
								const struct kstrobe_record *record)
{
	const uint8_t *next = (const uint8_t *)record + record->size;

	return next < buffer->at + buffer->nr ? (const void *)next : NULL;
}

#define kstrobe_for_each_record(record, buffer) \
	for ((record) = kstrobe_records_first(buffer); (record); (record) = kstrobe_records_next(buffer, record))

/* Returns the copy, which holds until the buffer next grows, or NULL without memory or a header. */
static inline void *kstrobe_records_append(struct kstrobe_buffer *buffer, const void *record, size_t size)
{
	struct kstrobe_record *copy;

	if (size < sizeof(*copy) || kstrobe_array_append(buffer, (const uint8_t *)record, size))
		return NULL;
	copy = (void *)(buffer->at + buffer->nr - size);
	copy->size = size;
	return copy;
}

static inline void kstrobe_batch_destroy(struct kstrobe_batch *batch)
{
	if (!batch)
		return;
	kstrobe_code_table_put(batch->code);
	free(batch->records.at);
	free(batch);
}

#endif
