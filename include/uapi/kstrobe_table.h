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

/**
 * struct kstrobe_table_header - the start of an unwind table
 * @magic: %KSTROBE_TABLE_MAGIC
 * @version: %KSTROBE_TABLE_VERSION
 * @machine: EM_X86_64, EM_AARCH64, EM_386 or EM_ARM
 * @flags: zero
 * @first_page: the page of the file at which the index starts
 * @nr_pages: the number of pages that the index covers
 * @nr_rules: the number of rules
 * @nr_rows: the number of rows
 * @build_id_size: the bytes of @build_id that are used
 * @build_id: the ELF file's build id, which the module ignores
 */
struct kstrobe_table_header {
	__u32 magic;
	__u16 version;
	__u16 machine;
	__u32 flags;
	__u32 first_page;
	__u32 nr_pages;
	__u32 nr_rules;
	__u32 nr_rows;
	__u32 build_id_size;
	__u8 build_id[32];
};

/**
 * enum kstrobe_rule_kind - how a rule finds the caller's stack pointer, the CFA
 * @KSTROBE_RULE_NONE: nothing is known of this code
 * @KSTROBE_RULE_UNSUPPORTED: the code's CFI has a form that no rule expresses
 * @KSTROBE_RULE_ROOT: there is no caller
 * @KSTROBE_RULE_SIGNAL: the kernel's signal frame lies at sp. For a 32-bit handler that takes no siginfo,
 *     cfa_offset says where a frame with one would start
 * @KSTROBE_RULE_OFFSET: the CFA is cfa_reg + cfa_offset
 * @KSTROBE_RULE_LOAD: the CFA is the word at cfa_reg + cfa_offset, plus cfa_addend
 * @KSTROBE_RULE_LOAD_INDEXED: the CFA is the word that lies cfa_index words above cfa_reg +
 *     cfa_offset, plus cfa_addend
 * @KSTROBE_RULE_LOAD_TWICE: the word at cfa_reg + cfa_offset is a pointer. The CFA is the word that
 *     lies cfa_index bytes above where that points, plus cfa_addend
 * @KSTROBE_RULE_GO_DEPTH: the word at cfa_reg + cfa_offset points to a goroutine. The CFA is the top
 *     of its stack, less the word at cfa_reg + cfa_index, plus cfa_addend
 * @KSTROBE_RULE_GO_THREAD: the word at cfa_reg + cfa_offset points to Go's record of a thread, which
 *     points to a goroutine at the offset cfa_index. The CFA is that one's saved sp, plus cfa_addend
 * @KSTROBE_RULE_GO_TLS: the word at the thread pointer + cfa_offset points to a goroutine, and that
 *     to the record of its thread. The rest is as for %KSTROBE_RULE_GO_THREAD
 * @KSTROBE_RULE_CONTEXT: a ucontext_t at cfa_reg + cfa_offset has all of the caller's registers
 * @KSTROBE_RULE_LOCKSTEP: the register cfa_index steps through a table as the stack grows. The CFA is
 *     cfa_reg plus the bits %KSTROBE_LOCKSTEP_MASK of the sum of that register and cfa_offset
 */
enum kstrobe_rule_kind {
	KSTROBE_RULE_NONE,
	KSTROBE_RULE_UNSUPPORTED,
	KSTROBE_RULE_ROOT,
	KSTROBE_RULE_SIGNAL,
	KSTROBE_RULE_OFFSET,
	KSTROBE_RULE_LOAD,
	KSTROBE_RULE_LOAD_INDEXED,
	KSTROBE_RULE_LOAD_TWICE,
	KSTROBE_RULE_GO_DEPTH,
	KSTROBE_RULE_GO_THREAD,
	KSTROBE_RULE_GO_TLS,
	KSTROBE_RULE_CONTEXT,
	KSTROBE_RULE_LOCKSTEP,
};

/* These bits of the address of a word do not depend on where its file is mapped. */
#define KSTROBE_LOCKSTEP_MASK		0xffcU

/* These count words from the start of a goroutine. */
#define KSTROBE_GOROUTINE_STACK_TOP	1
#define KSTROBE_GOROUTINE_THREAD	6
#define KSTROBE_GOROUTINE_SAVED_SP	7

/**
 * enum kstrobe_saved - the caller's values that a rule recovers
 * @KSTROBE_SAVED_RA: the return address
 * @KSTROBE_SAVED_FP: rbp, x29, ebp or r7
 * @KSTROBE_SAVED_BX: rbx, ebx or r11; arm64 does not use this
 * @KSTROBE_NR_SAVED: the number of such values
 */
enum kstrobe_saved {
	KSTROBE_SAVED_RA,
	KSTROBE_SAVED_FP,
	KSTROBE_SAVED_BX,
	KSTROBE_NR_SAVED,
};

/**
 * enum kstrobe_where - where one of the caller's values is
 * @KSTROBE_WHERE_SAME: still in its register, which is the link register for a return address
 * @KSTROBE_WHERE_CFA: in memory at the CFA plus the offset
 * @KSTROBE_WHERE_SP: in memory at sp plus the offset
 * @KSTROBE_WHERE_FP: in memory at the frame pointer plus the offset
 * @KSTROBE_WHERE_REGISTER: in the register whose number is the offset
 * @KSTROBE_WHERE_LOST: nowhere
 * @KSTROBE_WHERE_BASED: this plus a register's number means in memory at that register plus the offset
 */
enum kstrobe_where {
	KSTROBE_WHERE_SAME,
	KSTROBE_WHERE_CFA,
	KSTROBE_WHERE_SP,
	KSTROBE_WHERE_FP,
	KSTROBE_WHERE_REGISTER,
	KSTROBE_WHERE_LOST,
	KSTROBE_WHERE_BASED = 128,
};

/* The function saves further registers, so their values do not hold for its caller. */
#define KSTROBE_RULE_SAVES_OTHERS	(1U << 0)
/* The caller was interrupted: its address is exact, and its stack may be anywhere. */
#define KSTROBE_RULE_INTERRUPTS		(1U << 1)
/* This byte of a root is looked up for a return address that no call left. The frame is the next byte. */
#define KSTROBE_RULE_PLANTED		(1U << 2)
/* clone() has just returned. If register 0 is zero, this is the new thread, which has no caller. */
#define KSTROBE_RULE_CLONED		(1U << 3)
/* The interrupted caller's link register is saved 16 bytes below the CFA. */
#define KSTROBE_RULE_SAVES_LINK		(1U << 4)
#define KSTROBE_SAVED_LINK_OFFSET	(-16)

/**
 * struct kstrobe_rule - how to step from a frame to its caller's
 * @kind: an &enum kstrobe_rule_kind
 * @flags: %KSTROBE_RULE_PLANTED for a root, and any of the other flags for a rule that has a CFA
 * @cfa_reg: the register on which the CFA is based
 * @cfa_index: the register that holds an index, or the offset of a second load
 * @cfa_addend: what is added to a CFA that was loaded from memory
 * @where: an &enum kstrobe_where for each &enum kstrobe_saved
 * @cfa_offset: what is added to @cfa_reg
 * @offset: the offset that goes with each entry of @where
 *
 * Registers have DWARF's numbers. A field that @kind or @where does not use is zero.
 */
struct kstrobe_rule {
	__u8 kind;
	__u8 flags;
	__u8 cfa_reg;
	__u8 cfa_index;
	__u8 cfa_addend;
	__u8 where[KSTROBE_NR_SAVED];
	__s32 cfa_offset;
	__s32 offset[KSTROBE_NR_SAVED];
};

/**
 * enum kstrobe_table_fault - why a table was refused
 * @KSTROBE_TABLE_OK: the table is valid
 * @KSTROBE_TABLE_BAD_SIZE: it is too short, or not the size that its header adds up to
 * @KSTROBE_TABLE_BAD_MAGIC: it is no table
 * @KSTROBE_TABLE_BAD_VERSION: its version is not known
 * @KSTROBE_TABLE_BAD_MACHINE: it is for another machine
 * @KSTROBE_TABLE_BAD_HEADER: it has a flag, or a count that is out of range
 * @KSTROBE_TABLE_BAD_RULE: a rule is not valid
 * @KSTROBE_TABLE_BAD_INDEX: the index is out of order, or does not cover the rows
 * @KSTROBE_TABLE_BAD_ROW: a row is out of order, or its rule does not exist
 */
enum kstrobe_table_fault {
	KSTROBE_TABLE_OK,
	KSTROBE_TABLE_BAD_SIZE,
	KSTROBE_TABLE_BAD_MAGIC,
	KSTROBE_TABLE_BAD_VERSION,
	KSTROBE_TABLE_BAD_MACHINE,
	KSTROBE_TABLE_BAD_HEADER,
	KSTROBE_TABLE_BAD_RULE,
	KSTROBE_TABLE_BAD_INDEX,
	KSTROBE_TABLE_BAD_ROW,
};

#endif /* _UAPI_KSTROBE_TABLE_H */
