/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts samples by their raw words, in a tree from the root to the leaf. A sample
 * mostly shares its outer frames with the one before, so those cost one compare each.
 */
#ifndef KSTROBE_RECORD_STACKS_H
#define KSTROBE_RECORD_STACKS_H

#include "record/places.h"
#include "uapi/kstrobe_record.h"

#define KSTROBE_NO_NODE UINT32_MAX
/* In a node's first word: it is no frame, but arm64's x30 beside the kernel's leaf. */
#define KSTROBE_NODE_LINK (1ULL << 32)

struct kstrobe_step {
	uint64_t word;
	uint32_t node;
};

struct kstrobe_stacks {
	struct kstrobe_places *places;
	struct kstrobe_pairs nodes;		/* the caller's node, and a word */
	struct kstrobe_pairs comms;
	struct kstrobe_tally samples;
	DECLARE_ARRAY(struct kstrobe_step, last);	/* the user frames of the sample before */
};

/* What samples are counted by. */
struct kstrobe_raw_bucket {
	uint32_t node, comm;
	uint32_t source, end;
};

void kstrobe_stacks_deinit(struct kstrobe_stacks *stacks);

/* @user and @end stand in for the sample's own, which a deferred walk has added to. */
int kstrobe_stacks_add(struct kstrobe_stacks *stacks, const struct kstrobe_sample *sample,
		       const __u64 *user, size_t nr_user, unsigned int end);

/* @index is below stacks->samples.keys.nr. Returns the count. */
uint64_t kstrobe_stacks_bucket(const struct kstrobe_stacks *stacks, size_t index,
			       struct kstrobe_raw_bucket *bucket);

#endif
