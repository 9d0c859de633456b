/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a CPython interpreter's memory, none of which is trusted.
 *
 * A Python frame takes many reads, so each job is compiled twice. It is first tried with user access
 * held open. If a read fails then, the job is done again with the slow reads of kstrobe_stack_retry(),
 * which use up the walk's budget.
 */
#ifndef KSTROBE_UNWIND_PYTHON_READER_H
#define KSTROBE_UNWIND_PYTHON_READER_H

#include "../../step.h"
#include "interpreter.h"

/* No user address has a higher bit, so this strips the tag of an arm64 pointer. */
#define KSTROBE_PYTHON_ADDRESS_MASK ((1ULL << 56) - 1)

struct kstrobe_python_reader {
	struct kstrobe_walk *walk;
	const struct kstrobe_python_layout *layout;
	bool is_open;
	bool has_failed;	/* Each later read then fails too, and gives zero. */
};

/* An object's address is confined to user space once, for all of its fields. That strips any tag. */
struct kstrobe_python_object {
	__u64 address;
};

static __always_inline struct kstrobe_python_object kstrobe_python_object(__u64 address)
{
	return (struct kstrobe_python_object) { kstrobe_stack_confine(address) };
}

/* Reads a field of 4 or 8 bytes. @offset is a constant, or one that kstrobe_python_is_valid() has checked. */
static __always_inline __u64 kstrobe_python_field(struct kstrobe_python_reader *reader,
						  struct kstrobe_python_object object, __u64 offset, __u32 size)
{
	struct kstrobe_walk *walk = reader->walk;
	__u64 value;

	if (reader->has_failed)
		return 0;
	if (reader->is_open) {
		if (likely(kstrobe_stack_read_confined(walk, object.address + offset, size, &value)))
			return value;
	} else if (walk->memory.budget) {
		walk->memory.budget--;
		if (!kstrobe_stack_retry(walk, object.address + offset, size, &value))
			return value;
	}
	reader->has_failed = true;
	return 0;
}

static __always_inline __u64 kstrobe_python_read(struct kstrobe_python_reader *reader, __u64 address,
						 __u32 size)
{
	return kstrobe_python_field(reader, kstrobe_python_object(address), 0, size);
}

/* Reads a pointer, without any tag that malloc() has given it. */
static __always_inline __u64 kstrobe_python_pointer(struct kstrobe_python_reader *reader, __u64 address)
{
	return kstrobe_python_read(reader, address, 8) & KSTROBE_PYTHON_ADDRESS_MASK;
}

/* Calls job(reader, ...) in one or both of the two ways, and gives true if its reads succeeded. */
#define KSTROBE_PYTHON_DO(own_walk, own_layout, job, ...) ({					\
	struct kstrobe_python_reader quick = {							\
		.walk = own_walk, .layout = own_layout, .is_open = true, .has_failed = true,	\
	};											\
	struct kstrobe_python_reader slow = { .walk = quick.walk, .layout = quick.layout };	\
												\
	if (likely(kstrobe_stack_open(quick.walk))) {						\
		quick.has_failed = false;							\
		job(&quick, __VA_ARGS__);							\
		kstrobe_stack_close(quick.walk);						\
	}											\
	if (unlikely(quick.has_failed))								\
		job(&slow, __VA_ARGS__);							\
	!slow.has_failed;									\
})

#endif
