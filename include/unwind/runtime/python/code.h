/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads CPython's code objects, and gives each a stamp.
 *
 * A program that compiles code as it runs gets the same addresses again and again, for the code object
 * and for its strings. From 3.12 on, each code object has a number of its own. Before that, the stamp is a
 * hash of what the strings hold.
 */
#ifndef KSTROBE_UNWIND_PYTHON_CODE_H
#define KSTROBE_UNWIND_PYTHON_CODE_H

#include "../mix.h"
#include "reader.h"

/* A stamp has 32 bits, and above those one of these. The stamp of an object that cannot be read is zero. */
#define KSTROBE_STAMP_VERSION		(1ULL << 32)
#define KSTROBE_STAMP_CONTENTS		(2ULL << 32)
#define KSTROBE_STAMP_POINTERS		(3ULL << 32)	/* some of its strings were not in memory */
#define KSTROBE_STAMP_HIDDEN		(4ULL << 32)	/* it is the interpreter's own, and no script's */

/* Of a string that has no hash of its own yet, this many of the last words are hashed. */
#define KSTROBE_PYTHON_HASHED_WORDS	32
#define KSTROBE_PYTHON_MAX_TEXT		(1U << 28)

/* These fields follow the size or the length of an object, at these distances. */
#define KSTROBE_PYTHON_HASH		8ULL
#define KSTROBE_PYTHON_STATE		16	/* of a string */
#define KSTROBE_PYTHON_BYTES		16	/* of an object of bytes */

/* These are the bits of a string's state, from its kind on. */
#define KSTROBE_PYTHON_KIND		7	/* the size of a character */
#define KSTROBE_PYTHON_COMPACT		8	/* the characters follow the object */
#define KSTROBE_PYTHON_ASCII		16

struct kstrobe_python_text {
	__u64 address;
	__u32 size;		/* in bytes; it is zero if the object makes no sense */
	__u32 width;		/* of a character */
};

static __always_inline struct kstrobe_python_text kstrobe_python_string(struct kstrobe_python_reader *reader,
									__u64 object)
{
	const struct kstrobe_python_layout *layout = reader->layout;
	struct kstrobe_python_object string = kstrobe_python_object(object);
	__u64 length = kstrobe_python_field(reader, string, layout->object_size, 8);
	__u64 state = kstrobe_python_field(reader, string, layout->object_size + KSTROBE_PYTHON_STATE, 4);
	struct kstrobe_python_text text = { .address = object + layout->compact_size };

	state >>= layout->kind_shift % 32;
	text.width = state & KSTROBE_PYTHON_KIND;
	if (length > KSTROBE_PYTHON_MAX_TEXT || (text.width != 1 && text.width != 2 && text.width != 4))
		return text;
	text.size = (__u32)length * text.width;
	if (!(state & KSTROBE_PYTHON_COMPACT))
		text.address = kstrobe_python_pointer(reader, text.address);
	else if (state & KSTROBE_PYTHON_ASCII)
		text.address = object + layout->ascii_size;
	return text;
}

static __always_inline struct kstrobe_python_text kstrobe_python_bytes(struct kstrobe_python_reader *reader,
								       __u64 object)
{
	__u64 size = kstrobe_python_read(reader, object + reader->layout->object_size, 8);

	return (struct kstrobe_python_text) {
		.address = object + reader->layout->object_size + KSTROBE_PYTHON_BYTES,
		.size = size <= KSTROBE_PYTHON_MAX_TEXT ? (__u32)size : 0,
		.width = 1,
	};
}

static __always_inline __u64 kstrobe_python_hash_string(struct kstrobe_python_reader *reader, __u64 object)
{
	__u64 hash = kstrobe_python_field(reader, kstrobe_python_object(object),
					  reader->layout->object_size + KSTROBE_PYTHON_HASH, 8);
	struct kstrobe_python_text text;
	__u32 at = 0;

	if (likely(hash != ~0ULL))
		return hash;
	text = kstrobe_python_string(reader, object);
	if (text.size > 8 * KSTROBE_PYTHON_HASHED_WORDS)
		at = (text.size & ~7U) - 8 * KSTROBE_PYTHON_HASHED_WORDS;
	for (hash = text.size; at < text.size; at += 8)
		hash = kstrobe_mix(hash, kstrobe_python_read(reader, text.address + at, 8));
	return hash;
}

/* A function mostly has the source file of its callee. Within a sample, one address is one string. */
struct kstrobe_python_last_source {
	__u64 object, hash;
};

/* The pointers may have tags. */
struct kstrobe_python_code {
	__u64 name, source, lines;
	__u32 first_line;
};

static __always_inline void kstrobe_python_read_code(struct kstrobe_python_reader *reader, __u64 address,
						     struct kstrobe_python_code *code)
{
	struct kstrobe_python_object object = kstrobe_python_object(address);
	const struct kstrobe_python_layout *layout = reader->layout;

	code->name = kstrobe_python_field(reader, object, layout->code_name, 8);
	code->source = kstrobe_python_field(reader, object, layout->code_source, 8);
	code->lines = kstrobe_python_field(reader, object, layout->code_lines, 8);
	code->first_line = (__u32)kstrobe_python_field(reader, object, layout->code_first_line, 4);
}

/* Returns zero if the object cannot be read. */
static inline __u64 kstrobe_python_stamp_of_pointers(struct kstrobe_walk *walk,
						     const struct kstrobe_python_layout *layout, __u64 object)
{
	struct kstrobe_python_code code = { 0 };
	__u64 hash;

	if (!KSTROBE_PYTHON_DO(walk, layout, kstrobe_python_read_code, object, &code))
		return 0;
	hash = kstrobe_mix(kstrobe_mix(code.first_line, code.name), code.source);
	return KSTROBE_STAMP_POINTERS | kstrobe_mix(hash, code.lines) >> 32;
}

/* Adds a table of lines to @hash. Only its size and its two ends count. */
static __always_inline __u64 kstrobe_python_hash_lines(struct kstrobe_python_reader *reader, __u64 address, __u64 hash)
{
	struct kstrobe_python_object lines = kstrobe_python_object(address);
	__u64 offset = reader->layout->object_size, size = kstrobe_python_field(reader, lines, offset, 8);

	hash = kstrobe_stir(hash + size, kstrobe_python_field(reader, lines, offset + KSTROBE_PYTHON_BYTES, 8));
	return kstrobe_stir(hash, kstrobe_python_read(reader, lines.address + offset + KSTROBE_PYTHON_BYTES + (size & ~7ULL), 8));
}

/* The result means nothing if a read fails. @has_version says that the layout has one. */
static __always_inline __u64 kstrobe_python_stamp(struct kstrobe_python_reader *reader, struct kstrobe_python_object code,
						  bool has_version, struct kstrobe_python_last_source *last)
{
	const struct kstrobe_python_layout *layout = reader->layout;
	__u64 source, hash = has_version ? kstrobe_python_field(reader, code, layout->code_version, 4) : 0;

	if (hash)
		return KSTROBE_STAMP_VERSION | hash;
	source = kstrobe_python_field(reader, code, layout->code_source, 8);
	/* The code by which the interpreter checks the result of __init__() has that name for its file too. */
	if (has_version && kstrobe_python_field(reader, code, layout->code_name, 8) == source)
		return KSTROBE_STAMP_HIDDEN;
	if (unlikely(source != last->object)) {
		last->hash = 3 * kstrobe_python_hash_string(reader, source);
		last->object = reader->has_failed ? 0 : source;
	}
	hash = kstrobe_python_hash_string(reader, kstrobe_python_field(reader, code, layout->code_name, 8));
	hash = kstrobe_python_hash_lines(reader, kstrobe_python_field(reader, code, layout->code_lines, 8), hash + last->hash);
	hash = kstrobe_mix(hash, kstrobe_python_field(reader, code, layout->code_first_line, 4));
	return KSTROBE_STAMP_CONTENTS | hash >> 32;
}

#endif
