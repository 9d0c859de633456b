// SPDX-License-Identifier: GPL-2.0-only
/* Numbers stacks by their raw words, in a tree from the root to the leaf. */
#include <errno.h>

#include "device/records.h"
#include "record/stacks.h"

void kstrobe_stacks_deinit(struct kstrobe_stacks *stacks)
{
	kstrobe_pairs_deinit(&stacks->nodes);
	kstrobe_pairs_deinit(&stacks->comms);
	free(stacks->last.at);
}

/* Moves @node to its child for @word. */
static inline int descend(struct kstrobe_stacks *stacks, uint32_t *node, uint64_t flags,
			  uint64_t word, uint32_t pid)
{
	int child = kstrobe_pairs_find(&stacks->nodes, *node | flags, word);

	if (child < 0 && kstrobe_places_add(stacks->places, word, pid) >= 0)
		child = kstrobe_pairs_add(&stacks->nodes, *node | flags, word);
	if (child < 0)
		return -ENOMEM;
	*node = child;
	return 0;
}

static int add_user(struct kstrobe_stacks *stacks, uint32_t *node, const __u64 *words, size_t nr,
		    uint32_t pid)
{
	const __u64 *word = words + nr;
	struct kstrobe_step *step, *known;

	if (!nr)
		return 0;
	if (kstrobe_array_reserve(&stacks->last, nr))
		return -ENOMEM;
	step = stacks->last.at;
	known = step + MIN(stacks->last.nr, nr);
	while (step < known && step->word == word[-1]) {
		step++;
		word--;
	}
	if (step > stacks->last.at)
		*node = step[-1].node;

	for (stacks->last.nr = step - stacks->last.at; word > words; stacks->last.nr++) {
		if (descend(stacks, node, 0, *--word, pid))
			return -ENOMEM;
		*step++ = (struct kstrobe_step) { *word, *node };
	}
	return 0;
}

/* All but the leaf are return addresses, and are moved back into their calls. */
static int add_kernel(struct kstrobe_stacks *stacks, uint32_t *node,
		      const struct kstrobe_sample *sample)
{
	const __u64 *words = kstrobe_sample_frames(sample);
	uint64_t link = sample->kernel_link;
	size_t i = sample->nr_kernel;

	while (i--) {
		if (descend(stacks, node, 0, words[i] - !!i, 0))
			return -ENOMEM;
	}
	if (KSTROBE_FRAME_KIND(link) != KSTROBE_FRAME_KERNEL ||
	    (sample->nr_kernel > 1 && link == words[1]))
		return 0;
	return descend(stacks, node, KSTROBE_NODE_LINK, link - 1, 0);
}

int kstrobe_stacks_add(struct kstrobe_stacks *stacks, const struct kstrobe_sample *sample,
		       const struct kstrobe_user_stack *user, struct kstrobe_bucket *bucket)
{
	struct kstrobe_pair name;
	int comm;

	memcpy(&name, sample->comm, sizeof(name));
	comm = kstrobe_pairs_intern(&stacks->comms, name.a, name.b);
	*bucket = (struct kstrobe_bucket) { KSTROBE_NO_NODE, comm, 0, user->end };
	if (comm < 0 || add_user(stacks, &bucket->stack, user->frames, user->nr, sample->pid) ||
	    (sample->nr_kernel && add_kernel(stacks, &bucket->stack, sample)))
		return -ENOMEM;
	if (sample->header.flags & KSTROBE_SAMPLE_KERNEL_CUT && !kstrobe_cut_reason(user->end))
		bucket->end = KSTROBE_END_KERNEL_CUT;
	return 0;
}

int kstrobe_stacks_add_root(struct kstrobe_stacks *stacks, uint64_t word, uint32_t *node)
{
	*node = KSTROBE_NO_NODE;
	return descend(stacks, node, 0, word, 0);
}
