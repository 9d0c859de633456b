/* SPDX-License-Identifier: GPL-2.0-only */
/* Completes CFI that describes only a function's body. */
#ifndef KSTROBE_TABLE_INFER_BODY_H
#define KSTROBE_TABLE_INFER_BODY_H

#include "table/builder.h"

/* Gives the code that runs without the whole frame its own rules. The builder's functions must be in order. */
int kstrobe_complete_cfi(struct kstrobe_builder *builder);

#endif
