/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The stack that a process had last, before and after its frames were named. A sample mostly shares its
 * outer frames with that, and those then cost one comparison for each word.
 */
#ifndef KSTROBE_RUNTIME_LAST_STACK_H
#define KSTROBE_RUNTIME_LAST_STACK_H

#include "base/array.h"
#include "uapi/kstrobe_record.h"

/* A zeroed stack is empty, and so is one whose @nr_words has been set to zero. */
struct kstrobe_last_stack {
	/* Each of these two has @room words, and its outermost frame at its end. */
	__u64 *words, *named;
	uint32_t *nr_named;	/* for each number of words from the root that ends with a whole frame */
	size_t room, nr_words;
};

void kstrobe_last_stack_deinit(struct kstrobe_last_stack *stack);

/* Keeps only the outer frames that the @nr @words have too, and makes room for the rest. Returns 0 or -ENOMEM. */
int kstrobe_last_stack_keep_shared(struct kstrobe_last_stack *stack, const __u64 *words, size_t nr);

/* Adds a frame of @size @words at the inner end. Unless it @lasts, no later stack shares it. */
static inline void kstrobe_last_stack_push(struct kstrobe_last_stack *stack, const __u64 *words, size_t size,
					   __u64 named, bool lasts)
{
	size_t nr_named = stack->nr_named[stack->nr_words] + 1, nr_words = stack->nr_words + size;
	__u64 *to = stack->words + stack->room - nr_words;

	to[size - 1] = words[size - 1];
	to[0] = lasts ? words[0] : (__u64)KSTROBE_FRAME_KERNEL << 60;
	stack->named[stack->room - nr_named] = named;
	stack->nr_named[nr_words] = nr_named;
	stack->nr_words = nr_words;
}

/* Copies the named frames to @to, innermost first, and returns their end. */
static inline __u64 *kstrobe_last_stack_copy_named(const struct kstrobe_last_stack *stack, __u64 *to)
{
	size_t nr = stack->nr_named[stack->nr_words];

	return mempcpy(to, stack->named + stack->room - nr, nr * sizeof(*to));
}

#endif
