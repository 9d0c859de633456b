/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the way from a thread's own stack back to the goroutine that has switched to it. */
#ifndef KSTROBE_TABLE_GO_STACKS_H
#define KSTROBE_TABLE_GO_STACKS_H

#include "elf/gotable.h"
#include "table/infer/gaps.h"

/*
 * @known->rule comes in as the rule that @function has on the goroutine's stack. If it is one that
 * switches, this makes @known describe the part that runs on the other stack.
 */
int kstrobe_go_find_switch(const struct kstrobe_builder *builder,
			   const struct kstrobe_go_function *function,
			   struct kstrobe_known_rule *known);

#endif
