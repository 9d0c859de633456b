/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the raw stacks into the profile's named ones. */
#ifndef KSTROBE_RECORD_NAMING_H
#define KSTROBE_RECORD_NAMING_H

#include "record/stacks.h"

struct kstrobe_named_node {
	uint32_t stack;
	bool is_named;
	bool hidden;
	bool lacks_frame;	/* a kretprobe has replaced one of its return addresses */
};

/* Set the first field, and zero the rest. */
struct kstrobe_namer {
	const struct kstrobe_stacks *raw;
	DECLARE_ARRAY(struct kstrobe_named_node, nodes);	/* beside the raw ones */
	struct kstrobe_numbers path;
};

void kstrobe_namer_deinit(struct kstrobe_namer *namer);

/* Names a node and its callers. Returns -EAGAIN while one of their files has not been named. */
int kstrobe_namer_name_path(struct kstrobe_namer *namer, uint32_t node);

/* Replaces a raw bucket's stack, and corrects its end. Its comm stays raw. Fails as above. */
static inline int kstrobe_namer_name(struct kstrobe_namer *namer, struct kstrobe_bucket *bucket)
{
	uint32_t node = bucket->stack;

	if (node == KSTROBE_NO_NODE) {
		bucket->stack = KSTROBE_EMPTY_STACK;
		return 0;
	}
	if (node >= namer->nodes.nr || !namer->nodes.at[node].is_named) {
		int error = kstrobe_namer_name_path(namer, node);

		if (error)
			return error;
	}
	bucket->stack = namer->nodes.at[node].stack;
	if (namer->nodes.at[node].lacks_frame && !kstrobe_cut_reason(bucket->end))
		bucket->end = KSTROBE_END_KERNEL_CUT;
	return 0;
}

/* Adds raw buckets to the profile's. Every file has been named. */
int kstrobe_namer_count(struct kstrobe_namer *namer, const struct kstrobe_buckets *buckets);

#endif
