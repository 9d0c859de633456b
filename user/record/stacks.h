/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Numbers stacks by their raw words, in a tree from the root to the leaf. A sample
 * mostly shares its outer frames with the one before, so those cost one compare each.
 */
#ifndef KSTROBE_RECORD_STACKS_H
#define KSTROBE_RECORD_STACKS_H

#include "drain/copy_walk.h"
#include "record/places.h"
#include "uapi/kstrobe_record.h"

#define KSTROBE_NO_NODE UINT32_MAX
/* In a node's first word: it is no frame, but arm64's x30 beside an interrupted kernel frame. */
#define KSTROBE_NODE_LINK (1ULL << 32)

struct kstrobe_step {
	uint64_t word;
	uint32_t node;
};

struct kstrobe_stacks {
	struct kstrobe_places *places;
	struct kstrobe_pairs nodes;		/* the caller's node, and a word */
	struct kstrobe_numbers node_places;	/* beside them */
	struct kstrobe_pairs comms;
	DECLARE_ARRAY(struct kstrobe_step, last);	/* the user frames of the sample before */
	int last_comm;
};

void kstrobe_stacks_deinit(struct kstrobe_stacks *stacks);

/* Sets all of @bucket but the event. Its stack is a node, and its comm one of ours. */
int kstrobe_stacks_add(struct kstrobe_stacks *stacks, const struct kstrobe_sample *sample,
		       const struct kstrobe_user_stack *user, struct kstrobe_bucket *bucket);
/* A stack of one word. */
int kstrobe_stacks_add_root(struct kstrobe_stacks *stacks, uint64_t word, uint32_t *node);

#endif
