/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the part of a sleep's stack that says who ended it. */
#ifndef KSTROBE_RESOLVE_WAKERS_H
#define KSTROBE_RESOLVE_WAKERS_H

#include "resolve/intervals.h"
#include "resolve/stack_tree.h"

/* Adds a waker's stack to @tree, below a mark that names it, and its edges to @intervals. Returns 0 or a negative errno. */
int kstrobe_waker_add(struct kstrobe_stack_tree *tree, struct kstrobe_intervals *intervals, struct kstrobe_sample *record);

#endif
