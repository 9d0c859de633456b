/* SPDX-License-Identifier: GPL-2.0-only */
/* Corrects CFI that contradicts itself in a known way. */
#ifndef KSTROBE_TABLE_MEND_H
#define KSTROBE_TABLE_MEND_H

#include "table/builder.h"

void kstrobe_cfi_mend(struct kstrobe_builder *builder);

#endif
