/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Copies a code object's name, source file and table of lines into a description. The module does this as
 * it takes a sample, since the object may be freed a moment later. The recorder does it for what is left.
 */
#ifndef KSTROBE_UNWIND_PYTHON_DESCRIBE_H
#define KSTROBE_UNWIND_PYTHON_DESCRIBE_H

#include "code.h"

/* A longer text is cut. */
#define KSTROBE_PYTHON_MAX_NAME		1024
#define KSTROBE_PYTHON_MAX_SOURCE	4096

static __always_inline void kstrobe_python_find_text(struct kstrobe_python_reader *reader, __u64 object,
						     int which, struct kstrobe_python_text *text)
{
	*text = which == KSTROBE_TEXT_LINES ? kstrobe_python_bytes(reader, object) :
						kstrobe_python_string(reader, object);
}

static __always_inline void kstrobe_python_copy_text(struct kstrobe_python_reader *reader,
						     const struct kstrobe_python_text *text, __u64 *to)
{
	__u32 at;

	for (at = 0; at < text->size && !reader->has_failed; at += 8)
		*to++ = kstrobe_python_read(reader, text->address + at, 8);
}

/* Adds one text to @description, which may grow to @room bytes. Returns false if it does not fit. */
static inline bool kstrobe_python_add_text(const struct kstrobe_python *python, struct kstrobe_walk *walk,
					   __u64 object, int which, __u32 max_size,
					   struct kstrobe_description *description, __u32 room)
{
	struct kstrobe_text *added = &description->texts[which];
	__u64 *to = (void *)((char *)description + description->size);
	struct kstrobe_python_text text = { 0 };
	bool is_read = KSTROBE_PYTHON_DO(walk, python->layout, kstrobe_python_find_text, object, which, &text);

	if (text.size > max_size) {
		text.size = max_size;
		if (which == KSTROBE_TEXT_LINES)
			description->flags |= KSTROBE_DESCRIPTION_PARTIAL;
	}
	if (KSTROBE_TEXT_ROOM(text.size) > room - description->size)
		return false;
	if (!is_read || !KSTROBE_PYTHON_DO(walk, python->layout, kstrobe_python_copy_text, &text, to)) {
		description->flags |= KSTROBE_DESCRIPTION_PARTIAL;
		return true;
	}
	*added = (struct kstrobe_text) { .size = text.size, .width = text.width };
	description->size += KSTROBE_TEXT_ROOM(text.size);
	return true;
}

/*
 * Describes the code of @frame in up to @room bytes, with up to @max_lines bytes of its table of lines.
 * Returns false if that is too little room.
 */
static inline bool kstrobe_python_describe(const struct kstrobe_python *python, struct kstrobe_walk *walk,
					   __u64 frame, __u64 stamp, __u32 max_lines,
					   struct kstrobe_description *description, __u32 room)
{
	struct kstrobe_python_code code;

	if (room < sizeof(*description))
		return false;
	*description = (struct kstrobe_description) {
		.size = sizeof(*description), .file_id = python->file_id, .frame = frame, .stamp = stamp,
	};
	if (!stamp || !KSTROBE_PYTHON_DO(walk, python->layout, kstrobe_python_read_code, KSTROBE_FRAME_VALUE(frame),
					 &code)) {
		description->flags = KSTROBE_DESCRIPTION_PARTIAL;
		return true;
	}
	description->first_line = code.first_line;
	return kstrobe_python_add_text(python, walk, code.name, KSTROBE_TEXT_NAME, KSTROBE_PYTHON_MAX_NAME,
				       description, room) &&
	       kstrobe_python_add_text(python, walk, code.source, KSTROBE_TEXT_SOURCE, KSTROBE_PYTHON_MAX_SOURCE,
				       description, room) &&
	       kstrobe_python_add_text(python, walk, code.lines, KSTROBE_TEXT_LINES, max_lines, description, room);
}

#endif
