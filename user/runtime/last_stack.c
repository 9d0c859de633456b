// SPDX-License-Identifier: GPL-2.0-only
/* The stack that a process had last, before and after its frames were named. */
#include "base/log.h"
#include "base/words.h"
#include "runtime/last_stack.h"

void kstrobe_last_stack_deinit(struct kstrobe_last_stack *stack)
{
	free(stack->words);
	free(stack->named);
	free(stack->nr_named);
	*stack = (struct kstrobe_last_stack) { 0 };
}

/* This leaves the stack empty. */
static noinline int grow(struct kstrobe_last_stack *stack, size_t room)
{
	kstrobe_last_stack_deinit(stack);
	stack->words = calloc(room, sizeof(*stack->words));
	stack->named = calloc(room, sizeof(*stack->named));
	stack->nr_named = calloc(room + 1, sizeof(*stack->nr_named));
	if (!stack->words || !stack->named || !stack->nr_named)
		return kstrobe_no_memory();
	stack->room = room;
	return 0;
}

int kstrobe_last_stack_keep_shared(struct kstrobe_last_stack *stack, const __u64 *words, size_t nr)
{
	const __u64 *old, *new = words + nr, *limit = new - MIN(nr, stack->nr_words);

	if (nr >= stack->room)
		return grow(stack, 2 * nr + 1);
	old = stack->words + stack->room;
	for (; new - limit >= KSTROBE_BLOCK_WORDS; new -= KSTROBE_BLOCK_WORDS, old -= KSTROBE_BLOCK_WORDS) {
		const struct kstrobe_unaligned_block *a = (const void *)old, *b = (const void *)new;
		__auto_type changes = KSTROBE_CHANGES(a - 1, b - 1);

		if (changes[0] | changes[1])
			break;
	}
	while (new > limit && new[-1] == old[-1]) {
		new--;
		old--;
	}
	/* A detail belongs to the word before it. */
	while (new < words + nr && KSTROBE_FRAME_KIND(*new) == KSTROBE_FRAME_DETAIL)
		new++;
	stack->nr_words = words + nr - new;
	return 0;
}
