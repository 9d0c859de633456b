/* SPDX-License-Identifier: GPL-2.0-only */
/* The hash from which the stamps of scripts' functions are made. */
#ifndef KSTROBE_UNWIND_RUNTIME_MIX_H
#define KSTROBE_UNWIND_RUNTIME_MIX_H

#include "../state.h"

/* Adds a word to a hash that kstrobe_mix() is yet to finish. */
static __always_inline __u64 kstrobe_stir(__u64 hash, __u64 word)
{
	return (hash << 29 | hash >> 35) + word;
}

/* Each bit of the word reaches the result's upper half. */
static __always_inline __u64 kstrobe_mix(__u64 hash, __u64 word)
{
	return kstrobe_stir(hash, word) * 0x9e3779b97f4a7c15ULL;
}

#endif
