/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads .ARM.exidx, by which exceptions pass through AArch32 code. It describes only the body of a
 * function, so its rules hold at calls, and need not hold anywhere else.
 */
#ifndef KSTROBE_TABLE_ARM_EXIDX_H
#define KSTROBE_TABLE_ARM_EXIDX_H

#include "elf/image.h"
#include "uapi/kstrobe_table.h"

struct kstrobe_exidx {
	struct kstrobe_image *image;
	struct kstrobe_bytes entries;	/* empty if the file has none */
	uint32_t address;
};

struct kstrobe_exidx_entry {
	uint32_t start, end;		/* the addresses that it claims */
	struct kstrobe_rule rule;	/* KSTROBE_RULE_NONE if it gives none */
};

void kstrobe_exidx_init(struct kstrobe_exidx *exidx, struct kstrobe_image *image);
/* Returns the entry that claims @address. Where there is none, it has no rule. */
struct kstrobe_exidx_entry kstrobe_exidx_find(const struct kstrobe_exidx *exidx, uint32_t address);

#endif
