/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses where to explore a region of AArch32 code from: known functions first, then guesses. */
#ifndef KSTROBE_TABLE_ARM_SEARCH_H
#define KSTROBE_TABLE_ARM_SEARCH_H

#include "table/arm/code.h"

/* Says that a function starts at @place, which may lie outside the region. */
int kstrobe_arm_list_function(struct kstrobe_arm_code *code, uint32_t place);
/* Fills in the cells. @entry_point is the place of the program's, and may lie outside the region too. */
int kstrobe_arm_search(struct kstrobe_arm_code *code, uint32_t entry_point);

#endif
