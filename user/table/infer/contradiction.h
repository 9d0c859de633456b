/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds hand-written CFI that its own code contradicts. */
#ifndef KSTROBE_TABLE_INFER_CONTRADICTION_H
#define KSTROBE_TABLE_INFER_CONTRADICTION_H

#include "table/builder.h"

/*
 * Returns true if an instruction leads from one rule of @span to another that it does not explain. @code is
 * the function's. The search ends at the first call, so that it passes quickly over a compiler's functions.
 */
bool kstrobe_code_contradicts_cfi(const struct kstrobe_builder *builder, const struct kstrobe_span *span,
				  const uint8_t *code);

#endif
