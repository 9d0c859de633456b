/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks the CFI of small hand-written functions against their code, and replaces it if it is wrong. */
#ifndef KSTROBE_TABLE_INFER_AUDIT_H
#define KSTROBE_TABLE_INFER_AUDIT_H

#include "table/builder.h"

/* The builder's functions must be in order, and need sorting again afterwards. */
int kstrobe_audit_cfi(struct kstrobe_builder *builder);

#endif
