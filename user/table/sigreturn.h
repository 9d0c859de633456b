/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognizes signal trampolines by their code, since many have no CFI. */
#ifndef KSTROBE_TABLE_SIGRETURN_H
#define KSTROBE_TABLE_SIGRETURN_H

#include "table/builder.h"

/* Finds the first trampoline in @code, and stores its offsets from the start of @code. */
bool kstrobe_sigreturn_find(const struct kstrobe_machine *machine, const uint8_t *code, size_t size,
			    struct kstrobe_extent *found);
/* Gives the trampoline at these file offsets its rule. */
int kstrobe_sigreturn_add(struct kstrobe_builder *builder, struct kstrobe_extent trampoline,
			  enum kstrobe_rule_origin origin);
/* Adds the trampoline that @function starts with. Returns -ENOENT if it starts with none. */
int kstrobe_sigreturn_add_function(struct kstrobe_builder *builder, struct kstrobe_extent function,
				   enum kstrobe_rule_origin origin);

#endif
