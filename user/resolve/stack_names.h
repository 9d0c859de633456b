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

/* Names the nodes that are new, as far as their locations have frames. Returns 0 or -ENOMEM. */
int kstrobe_stack_names_update(struct kstrobe_stack_names *names);
/* Names a node that the last update has seen, and its callers. Returns -EAGAIN while one of their locations has no frames. */
int kstrobe_stack_names_add(struct kstrobe_stack_names *names, uint32_t node);

#endif
