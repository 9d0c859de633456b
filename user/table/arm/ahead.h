/* SPDX-License-Identifier: GPL-2.0-only */
/* Glances at AArch32 code in the order of its addresses, without following its frame. */
#ifndef KSTROBE_TABLE_ARM_AHEAD_H
#define KSTROBE_TABLE_ARM_AHEAD_H

#include "table/arm/code.h"

enum kstrobe_arm_outlook {
	KSTROBE_ARM_UNCLEAR,
	KSTROBE_ARM_SAVES_LINK,
	KSTROBE_ARM_CALLS,
};

/* Says which of those two things the code at @place does first, if it does either before it branches. */
enum kstrobe_arm_outlook kstrobe_arm_look_ahead(const struct kstrobe_arm_code *code, uint32_t place);
/* Looks for an instruction that sets sp from another register, from @place to the first prologue after @known. */
bool kstrobe_arm_loses_sp_somewhere(struct kstrobe_arm_code *code, uint32_t place, uint32_t known);
/* Returns the place of the first instruction from @place on that is no padding. */
uint32_t kstrobe_arm_skip_nops(const struct kstrobe_arm_code *code, uint32_t place);

#endif
