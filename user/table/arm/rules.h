/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes rules for AArch32 code by reading it. Most such code has no CFI, and what CFI there is may leave
 * out epilogues, so all of the code is read unless a prepared table has it.
 */
#ifndef KSTROBE_TABLE_ARM_RULES_H
#define KSTROBE_TABLE_ARM_RULES_H

#include "table/builder.h"

/*
 * The builder's functions must be in order. @debug is the debug file, whose symbols help, or NULL. This
 * adds to @unknown the number of bytes that are left with no rule.
 */
int kstrobe_arm_add_rules(struct kstrobe_builder *builder, struct kstrobe_image *debug, uint64_t *unknown);

#endif
