/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies the name and the source file of a JavaScript function into a description, in UTF-16. */
#ifndef KSTROBE_UNWIND_V8_DESCRIBE_H
#define KSTROBE_UNWIND_V8_DESCRIBE_H

#include "heap.h"

/* A text of more characters is cut. */
#define KSTROBE_V8_MAX_TEXT	1024
#define KSTROBE_V8_MAX_SIZE	(sizeof(struct kstrobe_description) + 2 * KSTROBE_V8_MAX_TEXT * sizeof(__u16))
/* Concatenations may nest so deep. */
#define KSTROBE_V8_MAX_PARTS	16

struct kstrobe_v8_text {
	__u16 *at;
	__u32 nr;
};

static inline bool kstrobe_v8_copy_characters(const struct kstrobe_v8_heap *heap, __u64 address, __u32 width,
					      __u32 length, struct kstrobe_v8_text *text)
{
	__u64 word = 0;
	__u32 i;

	for (i = 0; i < length && text->nr < KSTROBE_V8_MAX_TEXT; i++, address += width) {
		if ((!i || address % 8 < width) && !kstrobe_memory_fetch(heap->memory, address & ~7ULL, &word))
			return false;
		text->at[text->nr++] = (__u16)(word >> 8 * (address % 8)) & (width == 1 ? 0xff : 0xffff);
	}
	return true;
}

/* Appends a string of @type that is no concatenation. Returns false if it cannot be read. */
static inline bool kstrobe_v8_copy_part(const struct kstrobe_v8_heap *heap, __u64 string, __u32 type,
					struct kstrobe_v8_text *text)
{
	__u32 width, length = kstrobe_v8_length(heap, string);
	__u64 address, start = 0;

	if ((type & KSTROBE_V8_REPRESENTATION) == KSTROBE_V8_SLICED) {
		start = kstrobe_v8_field(heap, string, KSTROBE_V8_STRING_SECOND) >> 32;
		string = kstrobe_v8_field(heap, string, KSTROBE_V8_STRING_FIRST);
		type = kstrobe_v8_type(heap, &string);
	}
	if ((type & KSTROBE_V8_REPRESENTATION) == KSTROBE_V8_THIN) {
		string = kstrobe_v8_field(heap, string, KSTROBE_V8_STRING_FIRST);
		type = kstrobe_v8_type(heap, &string);
	}
	if (type >= KSTROBE_V8_FIRST_NONSTRING)
		return false;

	if ((type & KSTROBE_V8_REPRESENTATION) == KSTROBE_V8_SEQUENTIAL)
		address = string - KSTROBE_V8_TAG + KSTROBE_V8_STRING_FIRST;
	else if ((type & (KSTROBE_V8_REPRESENTATION | KSTROBE_V8_UNCACHED)) == KSTROBE_V8_EXTERNAL)
		address = kstrobe_v8_field(heap, string, KSTROBE_V8_STRING_SECOND);
	else
		return false;
	width = type & KSTROBE_V8_ONE_BYTE ? 1 : 2;
	return kstrobe_v8_copy_characters(heap, address + start * width, width, length, text);
}

/* The budget of reads ends a string that contains itself. */
static inline bool kstrobe_v8_copy_string(const struct kstrobe_v8_heap *heap, __u64 whole,
					  struct kstrobe_v8_text *text)
{
	__u64 parts[KSTROBE_V8_MAX_PARTS] = { whole };
	__u32 nr = 1;

	while (nr) {
		__u64 string = parts[--nr];
		__u32 type = kstrobe_v8_type(heap, &string);

		if (type >= KSTROBE_V8_FIRST_NONSTRING || nr + 2 > KSTROBE_V8_MAX_PARTS)
			return false;
		if ((type & KSTROBE_V8_REPRESENTATION) == KSTROBE_V8_CONS) {
			parts[nr++] = kstrobe_v8_field(heap, string, KSTROBE_V8_STRING_SECOND);
			parts[nr++] = kstrobe_v8_field(heap, string, KSTROBE_V8_STRING_FIRST);
		} else if (!kstrobe_v8_copy_part(heap, string, type, text)) {
			return false;
		}
	}
	return true;
}

static inline void kstrobe_v8_add_text(const struct kstrobe_v8_heap *heap, __u64 string,
				       struct kstrobe_description *description, struct kstrobe_text *added)
{
	struct kstrobe_v8_text text = { .at = (void *)((char *)description + description->size) };

	if (string && !kstrobe_v8_copy_string(heap, string, &text)) {
		description->flags |= KSTROBE_DESCRIPTION_PARTIAL;
		return;
	}
	*added = (struct kstrobe_text) { .size = text.nr * sizeof(*text.at), .width = sizeof(*text.at) };
	description->size += KSTROBE_TEXT_ROOM(added->size);
	while (text.nr % 4)
		text.at[text.nr++] = 0;
}

/* Describes the function of @frame in up to @room bytes. Returns false if it lacks the room or the reads. */
static inline bool kstrobe_v8_describe(const struct kstrobe_v8_heap *heap, __u32 file_id, __u64 frame, __u64 stamp,
				       struct kstrobe_description *description, __u32 room)
{
	__u64 shared = KSTROBE_FRAME_VALUE(frame);

	if (room < KSTROBE_V8_MAX_SIZE)
		return false;
	*description = (struct kstrobe_description) {
		.size = sizeof(*description), .file_id = file_id, .frame = frame, .stamp = stamp,
	};
	kstrobe_v8_add_text(heap, kstrobe_v8_name(heap, shared), description, &description->texts[0]);
	kstrobe_v8_add_text(heap, kstrobe_v8_source(heap, shared), description, &description->texts[1]);
	return heap->memory->budget;
}

#endif
