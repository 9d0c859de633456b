/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the flow of control through one function of AArch32 code. */
#ifndef KSTROBE_TABLE_ARM_EXPLORE_H
#define KSTROBE_TABLE_ARM_EXPLORE_H

#include "table/arm/code.h"

/* What the caller says of the place from which it asks to explore. */
enum kstrobe_arm_claim {
	KSTROBE_ARM_KNOWN_START,	/* a function does start here */
	KSTROBE_ARM_GUESSED_START,	/* one does, provided that it keeps to the ABI */
	KSTROBE_ARM_STRICT_START,	/* likewise, but a jump through a register is no proof */
	KSTROBE_ARM_GUESSED_PART,	/* a computed jump or an exception may lead here, with this frame */
};

enum kstrobe_arm_verdict {
	KSTROBE_ARM_REFUTED,
	KSTROBE_ARM_UNPROVED,
	KSTROBE_ARM_PROVED,
};

/*
 * Gives a rule to all the code that can be reached from @path, if the code proves the claim. Otherwise it
 * changes no rule. Returns an enum kstrobe_arm_verdict, or -ENOMEM.
 */
int kstrobe_arm_explore(struct kstrobe_arm_code *code, const struct kstrobe_arm_path *path, enum kstrobe_arm_claim claim);

#endif
