/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the nodes of a stack tree into the profile's stacks, and repairs the kernel's part of each. */
#ifndef KSTROBE_RESOLVE_STACK_NAMES_H
#define KSTROBE_RESOLVE_STACK_NAMES_H

#include "resolve/stack_tree.h"

struct kstrobe_named_node {
	uint32_t stack;
	bool is_named;
	bool is_hidden;		/* It lies in one of our own hooks, so @stack ends at their caller. */
	bool lacks_frame;	/* A kretprobe has replaced one of its return addresses. */
};

struct kstrobe_stack_names {
	const struct kstrobe_stack_tree *tree;
	struct kstrobe_symbolizer *symbolizer;
	struct kstrobe_profile *profile;
	DECLARE_ARRAY(struct kstrobe_named_node, nodes);	/* for those of the tree, as far as they have been seen */
	struct kstrobe_numbers path;
};

void kstrobe_stack_names_init(struct kstrobe_stack_names *names, const struct kstrobe_stack_tree *tree);
void kstrobe_stack_names_deinit(struct kstrobe_stack_names *names);

/* Names a node and its callers. Returns -EAGAIN while one of their locations has no frames. */
int kstrobe_stack_names_add(struct kstrobe_stack_names *names, uint32_t node);

static inline bool kstrobe_node_is_named(const struct kstrobe_stack_names *names, uint32_t node)
{
	return node < names->nodes.nr ? names->nodes.at[node].is_named : node == KSTROBE_NO_NODE;
}

/* Replaces a named node in @bucket by the profile's stack, and corrects the bucket's end. */
static inline void kstrobe_stack_names_apply(const struct kstrobe_stack_names *names, struct kstrobe_bucket *bucket)
{
	uint32_t node = bucket->stack;

	if (node == KSTROBE_NO_NODE) {
		bucket->stack = KSTROBE_EMPTY_STACK;
		return;
	}
	bucket->stack = names->nodes.at[node].stack;
	if (names->nodes.at[node].lacks_frame && !kstrobe_cut_reason(bucket->end))
		bucket->end = KSTROBE_END_KERNEL_CUT;
}

#endif
