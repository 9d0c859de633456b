// SPDX-License-Identifier: GPL-2.0-only
/* Numbers stacks by their raw words, in a tree from the root to the leaf. */
#include <errno.h>

#include "device/records.h"
#include "record/stacks.h"

void kstrobe_stacks_deinit(struct kstrobe_stacks *stacks)
{
	kstrobe_pairs_deinit(&stacks->nodes);
	kstrobe_pairs_deinit(&stacks->comms);
	free(stacks->node_places.at);
	free(stacks->last.at);
}

static noinline int add_node(struct kstrobe_stacks *stacks, uint64_t caller, uint64_t word,
			     uint32_t pid)
{
	int place = kstrobe_places_add(stacks->places, word, pid), node;

	if (place < 0 || kstrobe_array_reserve(&stacks->node_places, stacks->nodes.nr + 1))
		return -ENOMEM;
	node = kstrobe_pairs_add_child(&stacks->nodes, caller, word);
	if (node >= 0)
		stacks->node_places.at[stacks->node_places.nr++] = place;
	return node;
}

/* Moves @node to its child for @word. */
static inline int descend(struct kstrobe_stacks *stacks, uint32_t *node, uint64_t flags,
			  uint64_t word, uint32_t pid)
{
	int child = kstrobe_pairs_find_child(&stacks->nodes, *node | flags, word);

	if (child < 0)
		child = add_node(stacks, *node | flags, word, pid);
	if (child < 0)
		return -ENOMEM;
	*node = child;
	return 0;
}

/* The steps run from the root, and the words back from @end. */
static size_t count_shared(const struct kstrobe_step *steps, const __u64 *end, size_t most)
{
	const struct kstrobe_step *step = steps, *last_block = steps + most / 4 * 4;

	while (step < last_block && step[0].word == end[-1] && step[1].word == end[-2] &&
	       step[2].word == end[-3] && step[3].word == end[-4]) {
		step += 4;
		end -= 4;
	}
	while (step < steps + most && step->word == *--end)
		step++;
	return step - steps;
}

static int add_user(struct kstrobe_stacks *stacks, uint32_t *leaf, const __u64 *words, size_t nr,
		    uint32_t pid)
{
	struct kstrobe_step *steps;
	uint32_t node;
	size_t depth;

	if (kstrobe_array_reserve(&stacks->last, nr))
		return -ENOMEM;
	steps = stacks->last.at;
	depth = count_shared(steps, words + nr, MIN(stacks->last.nr, nr));
	node = depth ? steps[depth - 1].node : KSTROBE_NO_NODE;

	stacks->last.nr = depth;
	for (; depth < nr; depth++) {
		if (descend(stacks, &node, 0, words[nr - 1 - depth], pid))
			return -ENOMEM;
		steps[depth] = (struct kstrobe_step) { words[nr - 1 - depth], node };
	}
	stacks->last.nr = nr;
	*leaf = node;
	return 0;
}

/* A frame that was not interrupted has a return address, which is moved back into its call. */
static noinline int add_kernel(struct kstrobe_stacks *stacks, uint32_t *node,
			       const struct kstrobe_sample *sample)
{
	const __u64 *words = kstrobe_sample_frames(sample);
	uint64_t link = sample->kernel_link;
	size_t i = sample->nr_kernel;

	while (i--) {
		bool has_link = sample->outer_link && i == sample->outer_frame;

		if (descend(stacks, node, 0, words[i] - (i && !has_link), 0) ||
		    (has_link && descend(stacks, node, KSTROBE_NODE_LINK, sample->outer_link - 1, 0)))
			return -ENOMEM;
	}
	if (KSTROBE_FRAME_KIND(link) != KSTROBE_FRAME_KERNEL ||
	    (sample->nr_kernel > 1 && link == words[1]))
		return 0;
	return descend(stacks, node, KSTROBE_NODE_LINK, link - 1, 0);
}

static int number_comm(struct kstrobe_stacks *stacks, const struct kstrobe_sample *sample)
{
	const struct kstrobe_pairs *comms = &stacks->comms;
	struct kstrobe_pair name;

	memcpy(&name, sample->comm, sizeof(name));
	if ((size_t)stacks->last_comm >= comms->nr || comms->at[stacks->last_comm].a != name.a ||
	    comms->at[stacks->last_comm].b != name.b)
		stacks->last_comm = kstrobe_pairs_intern(&stacks->comms, name.a, name.b);
	return stacks->last_comm;
}

int kstrobe_stacks_add(struct kstrobe_stacks *stacks, const struct kstrobe_sample *sample,
		       const struct kstrobe_user_stack *user, struct kstrobe_bucket *bucket)
{
	int comm = number_comm(stacks, sample);

	*bucket = (struct kstrobe_bucket) { KSTROBE_NO_NODE, comm, 0, user->end };
	if (comm < 0 ||
	    (user->nr && add_user(stacks, &bucket->stack, user->frames, user->nr, sample->pid)) ||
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
