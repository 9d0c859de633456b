/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the objects on V8's heap, none of which is trusted. Pointers there are not compressed. */
#ifndef KSTROBE_UNWIND_V8_HEAP_H
#define KSTROBE_UNWIND_V8_HEAP_H

#include "../../../uapi/kstrobe_v8.h"
#include "../memory.h"
#include "constants.h"

struct kstrobe_v8_heap {
	struct kstrobe_memory *memory;
	const struct kstrobe_v8_layout *layout;
};

static inline __u64 kstrobe_v8_field(const struct kstrobe_v8_heap *heap, __u64 object, __u64 offset)
{
	return kstrobe_memory_read(heap->memory, object - KSTROBE_V8_TAG + offset, 8);
}

/*
 * The collector overwrites only the first word of an object that it has moved, with the new address.
 * This follows that, and updates @object.
 */
static inline __u32 kstrobe_v8_type(const struct kstrobe_v8_heap *heap, __u64 *object)
{
	__u64 map = *object & KSTROBE_V8_TAG ? kstrobe_v8_field(heap, *object, 0) : 0;

	if (map && !(map & KSTROBE_V8_TAG)) {
		*object = map + KSTROBE_V8_TAG;
		map = kstrobe_v8_field(heap, *object, 0);
	}
	if (!(map & KSTROBE_V8_TAG))
		return KSTROBE_V8_NO_TYPE;
	return (__u32)kstrobe_memory_read(heap->memory, map - KSTROBE_V8_TAG + KSTROBE_V8_MAP_TYPE, 2);
}

static inline __u32 kstrobe_v8_length(const struct kstrobe_v8_heap *heap, __u64 string)
{
	return (__u32)kstrobe_memory_read(heap->memory, string - KSTROBE_V8_TAG + KSTROBE_V8_STRING_LENGTH, 4);
}

/* Returns the string that a field refers to, or zero if it is empty or is something else. */
static inline __u64 kstrobe_v8_string_in(const struct kstrobe_v8_heap *heap, __u64 object, __u64 offset)
{
	__u64 string = kstrobe_v8_field(heap, object, offset);

	return kstrobe_v8_type(heap, &string) < KSTROBE_V8_FIRST_NONSTRING && kstrobe_v8_length(heap, string) ?
		       string : 0;
}

/* Returns the name of a SharedFunctionInfo, or else the one that the parser has inferred, or else zero. */
static inline __u64 kstrobe_v8_name(const struct kstrobe_v8_heap *heap, __u64 shared)
{
	const struct kstrobe_v8_layout *layout = heap->layout;
	__u64 offset, nr_locals, scope = kstrobe_v8_field(heap, shared, layout->shared_name);

	if (kstrobe_v8_type(heap, &scope) != layout->scope_type)
		return kstrobe_v8_string_in(heap, shared, layout->shared_name);
	/* After the names and the details of the locals come the function's name, its slot, and the inferred name. */
	nr_locals = kstrobe_v8_field(heap, scope, layout->scope_count) >> 32;
	offset = layout->scope_locals + 8 * (nr_locals + (nr_locals < KSTROBE_V8_MANY_LOCALS ? nr_locals : 1));
	return kstrobe_v8_string_in(heap, scope, offset) ?: kstrobe_v8_string_in(heap, scope, offset + 16);
}

/* Returns the name of its script, or zero for a builtin and for code that has been evaluated. */
static inline __u64 kstrobe_v8_source(const struct kstrobe_v8_heap *heap, __u64 shared)
{
	__u64 script = kstrobe_v8_field(heap, shared, heap->layout->shared_script);

	if (kstrobe_v8_type(heap, &script) != heap->layout->script_type)
		return 0;
	return kstrobe_v8_string_in(heap, script, heap->layout->script_name);
}

#endif
