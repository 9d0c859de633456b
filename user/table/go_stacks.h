/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the way from a thread's own stack back to the goroutine that has switched to it. */
#ifndef KSTROBE_TABLE_GO_STACKS_H
#define KSTROBE_TABLE_GO_STACKS_H

#include "elf/gotable.h"
#include "table/infer/gaps.h"

/*
 * @rule is the one that @function has on the goroutine's stack. If the function is one that switches,
 * this makes @known describe the parts that run on another stack. Otherwise it leaves @known alone.
 */
int kstrobe_go_find_switch(const struct kstrobe_builder *builder, const struct kstrobe_gotable *table,
			   const struct kstrobe_go_function *function, const struct kstrobe_rule *rule,
			   struct kstrobe_known_rule known[KSTROBE_NR_KNOWN_RULES]);

/* Sets @offset to where @function has left its goroutine for the thread's own stack, or else to the function's end. */
int kstrobe_go_find_departure(const struct kstrobe_builder *builder, const struct kstrobe_go_function *function,
			      uint32_t *offset);

#endif
