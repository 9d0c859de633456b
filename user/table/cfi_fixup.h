/* SPDX-License-Identifier: GPL-2.0-only */
/* Corrects CFI that is wrong in a known way. */
#ifndef KSTROBE_TABLE_CFI_FIXUP_H
#define KSTROBE_TABLE_CFI_FIXUP_H

#include "table/builder.h"

/* Changes the rows of the functions that the builder has so far. They are in order before and after. */
int kstrobe_cfi_fix_up(struct kstrobe_builder *builder);

#endif
