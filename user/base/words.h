/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares blocks of words with the CPU's vector unit, for finding where two stacks part. */
#ifndef KSTROBE_BASE_WORDS_H
#define KSTROBE_BASE_WORDS_H

#include <linux/types.h>

#define KSTROBE_BLOCK_WORDS	8
/* A vector unit takes two words in one instruction. */
#define KSTROBE_VECTOR_SIZE	16
#define __pair	__attribute__((vector_size(KSTROBE_VECTOR_SIZE)))

struct kstrobe_word_block {
	__u64 __pair part[4];
} __attribute__((may_alias));

struct kstrobe_unaligned_block {
	__u64 __pair part[4];
} __attribute__((may_alias, packed, aligned(8)));

/* Gives a vector that is zero only if two blocks, of either type, are the same. */
#define KSTROBE_CHANGES(a, b) (((a)->part[0] ^ (b)->part[0]) | ((a)->part[1] ^ (b)->part[1]) | \
			       ((a)->part[2] ^ (b)->part[2]) | ((a)->part[3] ^ (b)->part[3]))

#endif
