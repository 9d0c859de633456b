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

/* This is the budget of slow reads for one sample. */
#define KSTROBE_PYTHON_SLOW_READS 8192

struct kstrobe_python_reader {
	struct kstrobe_walk *walk;
	const struct kstrobe_python_layout *layout;
	bool is_open;
	bool has_failed;	/* Each later read then fails too, and gives zero. */
};

/* Reads a field of 4 or 8 bytes. */
static __always_inline __u64 kstrobe_python_read(struct kstrobe_python_reader *reader, __u64 address,
						 __u32 size)
{
	struct kstrobe_walk *walk = reader->walk;
	__u64 value;

	if (reader->has_failed)
		return 0;
	if (reader->is_open) {
		if (likely(kstrobe_stack_read(walk, address, size, &value)))
			return value;
	} else if (walk->memory.budget) {
		walk->memory.budget--;
		if (!kstrobe_stack_retry(walk, address, size, &value))
			return value;
	}
	reader->has_failed = true;
	return 0;
}

/* Reads a pointer, without any tag that malloc() has given it. */
static __always_inline __u64 kstrobe_python_pointer(struct kstrobe_python_reader *reader, __u64 address)
{
	return kstrobe_python_read(reader, address, 8) & reader->walk->regs.address_mask;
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
