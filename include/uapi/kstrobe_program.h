/* SPDX-License-Identifier: GPL-2.0-only WITH Linux-syscall-note */
/*
 * A source's program says which values its samples carry, and which of its events are sampled.
 *
 * A program is a list of fetches and a list of tests. It has no loops, and it only reads.
 */
#ifndef _UAPI_KSTROBE_PROGRAM_H
#define _UAPI_KSTROBE_PROGRAM_H

#include <linux/types.h>

#define KSTROBE_MAX_FETCHES	32
#define KSTROBE_MAX_LOADS	8
#define KSTROBE_MAX_TESTS	32
#define KSTROBE_MAX_FACTORS	2
/* These are in bytes. The first two count the NULs. */
#define KSTROBE_MAX_STRING	1024
#define KSTROBE_MAX_PATTERNS	256
#define KSTROBE_MAX_VALUES	4064	/* of a struct kstrobe_values, and all that follows it */

/**
 * enum kstrobe_base - what a fetch starts from
 * @KSTROBE_BASE_NONE: nothing, so the value is always unreadable
 * @KSTROBE_BASE_CONSTANT: zero
 * @KSTROBE_BASE_COMM: the thread's name, which is a string and takes no loads
 * @KSTROBE_BASE_CPU: the CPU's number
 * @KSTROBE_BASE_TID: the thread's id, in the opener's namespace
 * @KSTROBE_BASE_SPACE: the id of the thread's address space
 * @KSTROBE_BASE_REGISTER: for a probe, a general register
 * @KSTROBE_BASE_SITE: for a probe, its address; for a return probe, the address of its function
 * @KSTROBE_BASE_RESULT: for a return probe, what the call returned
 * @KSTROBE_BASE_DURATION: for a return probe, the nanoseconds that the call took
 * @KSTROBE_BASE_FIELD: for a tracepoint, a number in its record, or with no loads, an array of
 *     characters
 * @KSTROBE_BASE_DATA_LOC: for a tracepoint, the string of a __data_loc field, which takes no loads
 * @KSTROBE_BASE_REL_LOC: likewise, that of a __rel_loc field
 * @KSTROBE_BASE_ADDRESS: for a software counter, the address that faulted
 * @KSTROBE_BASE_MAPPING: for a return probe in user code, the PROT_* bits of the mapping into which the
 *     result points, with MAP_ANONYMOUS if it has no file; unreadable if there is no such mapping
 * @KSTROBE_BASE_HOLE: for a software counter, the size of a huge page if the aligned span of that size around
 *     the address has no page table, and so no pages; or else zero
 */
enum kstrobe_base {
	KSTROBE_BASE_NONE = 1,
	KSTROBE_BASE_CONSTANT,
	KSTROBE_BASE_COMM,
	KSTROBE_BASE_CPU,
	KSTROBE_BASE_TID,
	KSTROBE_BASE_SPACE,
	KSTROBE_BASE_REGISTER,
	KSTROBE_BASE_SITE,
	KSTROBE_BASE_RESULT,
	KSTROBE_BASE_DURATION,
	KSTROBE_BASE_FIELD,
	KSTROBE_BASE_DATA_LOC,
	KSTROBE_BASE_REL_LOC,
	KSTROBE_BASE_ADDRESS,
	KSTROBE_BASE_MAPPING,
	KSTROBE_BASE_HOLE,
};

/**
 * enum kstrobe_fetch_type - what a fetch gives
 * @KSTROBE_FETCH_UNSIGNED: an unsigned number
 * @KSTROBE_FETCH_SIGNED: a signed number
 * @KSTROBE_FETCH_UNTYPED: a signed number that may be an int; 2^32 - 4095 to 2^32 - 1 become negative
 * @KSTROBE_FETCH_STRING: bytes up to a NUL
 */
enum kstrobe_fetch_type {
	KSTROBE_FETCH_UNSIGNED = 1,
	KSTROBE_FETCH_SIGNED,
	KSTROBE_FETCH_UNTYPED,
	KSTROBE_FETCH_STRING,
};

/* A return probe makes this fetch as the call begins, and keeps its value. */
#define KSTROBE_FETCH_AT_ENTRY	(1U << 0)
/* The base is a register, to which the index register is added. */
#define KSTROBE_FETCH_INDEXED	(1U << 1)
/* With KSTROBE_FETCH_AT_ENTRY, for a number: only the base is kept, and the loads are made at the return. */
#define KSTROBE_FETCH_LATE_LOADS (1U << 2)

/**
 * struct kstrobe_fetch - how to get one value
 * @base: an &enum kstrobe_base
 * @type: an &enum kstrobe_fetch_type
 * @size: the bytes of a number, which are 1, 2, 4 or 8; or the most bytes of a string, with its NUL
 * @flags: KSTROBE_FETCH_AT_ENTRY, _INDEXED and _LATE_LOADS
 * @reg: the base register, by the DWARF number that the kernel's own machine gives it
 * @index: the index register
 * @shift: the bits by which the index is shifted left, up to 3
 * @field_offset: where a tracepoint's field is in its record
 * @field_size: the bytes of that field
 * @nr_loads: the number of loads
 * @user_loads: bit N says that load N may read only user memory, as all those of a uprobe do
 * @reserved: zero
 * @addend: what is added to the base
 * @offsets: what each load adds to the value so far, to get its address
 *
 * The last load reads the number or the string, and each earlier one reads a pointer.
 */
struct kstrobe_fetch {
	__u8 base;
	__u8 type;
	__u16 size;
	__u8 flags;
	__u8 reg;
	__u8 index;
	__u8 shift;
	__u16 field_offset;
	__u16 field_size;
	__u8 nr_loads;
	__u8 user_loads;
	__u16 reserved;
	__u64 addend;
	__s32 offsets[KSTROBE_MAX_LOADS];
};

/**
 * enum kstrobe_comparison - how a test compares a value with its operand
 * @KSTROBE_TEST_EQ: they are equal
 * @KSTROBE_TEST_NE: they differ
 * @KSTROBE_TEST_LT: the number is less
 * @KSTROBE_TEST_LE: the number is less or equal
 * @KSTROBE_TEST_GT: the number is greater
 * @KSTROBE_TEST_GE: the number is greater or equal
 * @KSTROBE_TEST_AND: the two numbers have a bit in common
 * @KSTROBE_TEST_GLOB: the string matches a pattern, which may have *, ?, [...] and backslashes
 */
enum kstrobe_comparison {
	KSTROBE_TEST_EQ = 1,
	KSTROBE_TEST_NE,
	KSTROBE_TEST_LT,
	KSTROBE_TEST_LE,
	KSTROBE_TEST_GT,
	KSTROBE_TEST_GE,
	KSTROBE_TEST_AND,
	KSTROBE_TEST_GLOB,
};

/* These stand in place of the next test. */
#define KSTROBE_ACCEPT		0xfe
#define KSTROBE_REJECT		0xff

/**
 * struct kstrobe_test - one step of a filter
 * @comparison: an &enum kstrobe_comparison; none holds for a value that cannot be read
 * @fetch: the index of the value's fetch
 * @if_true: the index of a later test, %KSTROBE_ACCEPT or %KSTROBE_REJECT
 * @if_false: likewise
 * @reserved: zero
 * @operand: a number, or for a string, where its pattern starts among the program's patterns
 */
struct kstrobe_test {
	__u8 comparison;
	__u8 fetch;
	__u8 if_true;
	__u8 if_false;
	__u32 reserved;
	__u64 operand;
};

/**
 * struct kstrobe_program - the fetches and the filter of a source
 * @nr_fetches: the number of fetches
 * @nr_values: a sample carries the values of the first so many
 * @nr_tests: the number of tests; the filter starts at the first, and with none it accepts all
 * @nr_factors: the number of factors
 * @factors: the fetches whose product is an event's weight, such as the bytes that it allocates
 * @reserved: zero
 * @fetches: the fetches
 * @tests: the tests
 * @patterns: strings that end in NULs; all the tests together may use no more bytes than there are
 *
 * With factors, the source's period is a weight. An event that is lighter than the period is sampled
 * at random, in proportion to its weight, and its sample has that period. A heavier event is always
 * sampled, and has its own weight for a period.
 */
struct kstrobe_program {
	__u8 nr_fetches;
	__u8 nr_values;
	__u8 nr_tests;
	__u8 nr_factors;
	__u8 factors[KSTROBE_MAX_FACTORS];
	__u16 reserved;
	struct kstrobe_fetch fetches[KSTROBE_MAX_FETCHES];
	struct kstrobe_test tests[KSTROBE_MAX_TESTS];
	char patterns[KSTROBE_MAX_PATTERNS];
};

/**
 * struct kstrobe_values - the detail of a sample whose source has a program
 * @size: the size of this structure and of all that follows it, in bytes
 * @nr: the number of values, each a __u64, that follow this structure
 * @unreadable: bit N says that value N could not be read; it is then zero
 * @truncated: bit N says that string N was longer than its fetch allows
 *
 * The value of a string is its offset from the start of this structure. It ends in a NUL.
 */
struct kstrobe_values {
	__u32 size;
	__u32 nr;
	__u32 unreadable;
	__u32 truncated;
};

#endif /* _UAPI_KSTROBE_PROGRAM_H */
