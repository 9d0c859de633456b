/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A profile as the tree of labels that a folded stack or a flame graph shows: the
 * thread's name, a cut marker, the event if there are several, the frames, and the state
 * of a thread that is off its CPU. An inverted one has the event first, and the rest reversed.
 */
#ifndef KSTROBE_OUTPUT_TREE_H
#define KSTROBE_OUTPUT_TREE_H

#include "output/view.h"

/* After enum kstrobe_code_kind */
enum {
	KSTROBE_LABEL_THREAD = KSTROBE_CODE_JIT + 1,
	KSTROBE_LABEL_CUT,
	KSTROBE_LABEL_EVENT,
	KSTROBE_LABEL_STATE,
};

struct kstrobe_label {
	const char *text;	/* safe to show, with no suffix for its kind */
	const char *file;	/* as it was; "" if there is none */
	unsigned int kind;
	const char *raw;	/* a frame's name as it was, or NULL */
};

struct kstrobe_tree_node {
	const struct kstrobe_label *label;
	uint32_t depth;		/* 0 for a thread */
	uint64_t self, total;
	uint64_t left;		/* the samples of all that lies left of it */
	uint64_t self_before, total_before;	/* in the view's baseline */
};

struct kstrobe_tree {
	/* Depth first, and siblings in the view's order */
	DECLARE_ARRAY(struct kstrobe_tree_node, nodes);
	uint64_t total, total_before;
	const char *unit, *unit_before;	/* "" if the events differ in it */
	uint32_t height;
	struct kstrobe_numbers leaves;	/* by bucket: the node that it counts in, if it is shown */

	struct kstrobe_strings texts;
	DECLARE_ARRAY(struct kstrobe_label, labels);
};

static inline double kstrobe_percent(uint64_t part, uint64_t whole)
{
	return 100 * (double)part / (double)MAX(whole, 1);
}

/* Of a share, in percent of the whole. */
static inline double kstrobe_tree_change(const struct kstrobe_tree *tree, uint64_t before,
					 uint64_t after)
{
	return kstrobe_percent(after, tree->total) - kstrobe_percent(before, tree->total_before);
}

/* Call kstrobe_tree_deinit() even after an error. */
int kstrobe_tree_init(struct kstrobe_tree *tree, const struct kstrobe_view *view);
void kstrobe_tree_deinit(struct kstrobe_tree *tree);

/* "_[k]" and so on, or "". */
const char *kstrobe_label_suffix(const struct kstrobe_label *label);

#endif
