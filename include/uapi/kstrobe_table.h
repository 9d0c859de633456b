/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * The unwind table of one file, as stored on disk and as uploaded.
 *
 *	struct kstrobe_table_header
 *	struct kstrobe_rule	rules[nr_rules]
 *	__u32			index[nr_pages + 1]
 *	__u32			rows[nr_rows]
 *
 * All is little-endian and keyed by file offset. A row's rule holds from the
 * row's offset up to the next row's. The rows that start in page first_page + i
 * are rows[index[i]] up to rows[index[i + 1]], in ascending order.
 */
#ifndef _UAPI_KSTROBE_TABLE_H
#define _UAPI_KSTROBE_TABLE_H

#include <linux/types.h>

#define KSTROBE_TABLE_MAGIC		0x4254534b	/* "KSTB" */
#define KSTROBE_TABLE_VERSION		1

/* A table's page is 4 KiB whatever the machine's is. */
#define KSTROBE_TABLE_PAGE_SHIFT	12
#define KSTROBE_TABLE_MAX_PAGES		(1U << 20)
#define KSTROBE_TABLE_MAX_RULES		(1U << 20)

/* A row: the offset within its page above the index of its rule. */
#define KSTROBE_ROW(offset, rule)	((__u32)(offset) << 20 | (rule))
#define KSTROBE_ROW_OFFSET(row)		((row) >> 20)
#define KSTROBE_ROW_RULE(row)		((row) & (KSTROBE_TABLE_MAX_RULES - 1))

struct kstrobe_table_header {
	__u32 magic;
	__u16 version;
	__u16 machine;		/* EM_X86_64 or EM_AARCH64 */
	__u32 flags;		/* zero */
	__u32 first_page;
	__u32 nr_pages;
	__u32 nr_rules;
	__u32 nr_rows;
	__u32 build_id_size;
	__u8 build_id[32];	/* of the ELF file; the module ignores it */
};

/* How to find the caller's stack pointer, the CFA. Registers have DWARF's numbers. */
enum kstrobe_rule_kind {
	KSTROBE_RULE_NONE,		/* nothing is known of this code */
	KSTROBE_RULE_UNSUPPORTED,	/* its CFI has a form that no rule expresses */
	KSTROBE_RULE_ROOT,		/* there is no caller */
	KSTROBE_RULE_SIGNAL,		/* the kernel's signal frame lies at sp */
	KSTROBE_RULE_OFFSET,		/* cfa_reg + cfa_offset */
	KSTROBE_RULE_LOAD,		/* *(cfa_reg + cfa_offset) + cfa_addend */
	KSTROBE_RULE_LOAD_INDEXED,	/* *(cfa_reg + cfa_offset + 8 * cfa_index) + cfa_addend */
};

/* The caller's values that a rule recovers. */
enum kstrobe_saved {
	KSTROBE_SAVED_RA,		/* the return address */
	KSTROBE_SAVED_FP,		/* rbp or x29 */
	KSTROBE_SAVED_BX,		/* rbx; unused on arm64 */
	KSTROBE_NR_SAVED,
};

/* Where such a value is. */
enum kstrobe_where {
	KSTROBE_WHERE_SAME,		/* still in its register: x30 for arm64's RA */
	KSTROBE_WHERE_CFA,		/* in memory at CFA + offset */
	KSTROBE_WHERE_SP,		/* in memory at sp + offset */
	KSTROBE_WHERE_FP,		/* in memory at fp + offset */
	KSTROBE_WHERE_REGISTER,		/* in the register numbered offset */
	KSTROBE_WHERE_LOST,
};

/* The function saves further registers, so their values do not hold for its caller. */
#define KSTROBE_RULE_SAVES_OTHERS	(1U << 0)
/* The caller was interrupted: its address is exact, and its stack may be anywhere. */
#define KSTROBE_RULE_INTERRUPTS		(1U << 1)

/* A field that the kind or the place does not use is zero. */
struct kstrobe_rule {
	__u8 kind;			/* enum kstrobe_rule_kind */
	__u8 flags;
	__u8 cfa_reg;
	__u8 cfa_index;
	__u8 cfa_addend;
	__u8 where[KSTROBE_NR_SAVED];	/* enum kstrobe_where */
	__s32 cfa_offset;
	__s32 offset[KSTROBE_NR_SAVED];
};

/* Why a table was refused. */
enum kstrobe_table_fault {
	KSTROBE_TABLE_OK,
	KSTROBE_TABLE_BAD_SIZE,		/* too short, or not what the header adds up to */
	KSTROBE_TABLE_BAD_MAGIC,
	KSTROBE_TABLE_BAD_VERSION,
	KSTROBE_TABLE_BAD_MACHINE,
	KSTROBE_TABLE_BAD_HEADER,	/* a flag, or a count out of range */
	KSTROBE_TABLE_BAD_RULE,
	KSTROBE_TABLE_BAD_INDEX,
	KSTROBE_TABLE_BAD_ROW,		/* out of order, or its rule does not exist */
};

#endif /* _UAPI_KSTROBE_TABLE_H */
