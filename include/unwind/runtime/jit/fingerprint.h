/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A reader looks at generated code some time after a sample. So the sample has fingerprints of
 * the code round its innermost addresses, which tell whether that has been replaced meanwhile.
 */
#ifndef KSTROBE_UNWIND_RUNTIME_JIT_FINGERPRINT_H
#define KSTROBE_UNWIND_RUNTIME_JIT_FINGERPRINT_H

#include "../../machine.h"

#define KSTROBE_FINGERPRINT_WORDS	(KSTROBE_FINGERPRINT_SIZE / sizeof(__u64))
#define KSTROBE_FINGERPRINTS_SIZE	(KSTROBE_NR_FINGERPRINTS * sizeof(struct kstrobe_fingerprint))

static inline __u64 kstrobe_fingerprint_start(__u64 address)
{
	return address - address % KSTROBE_FINGERPRINT_SIZE;
}

static inline __u64 kstrobe_fingerprint_hash(const __u64 words[KSTROBE_FINGERPRINT_WORDS])
{
	__u64 hash = 0;
	size_t i;

	for (i = 0; i < KSTROBE_FINGERPRINT_WORDS; i++) {
		hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32;
	}
	return hash;
}

/* Returns the index of the entry for @address, or else of the first unused one, or else their number. */
static inline size_t kstrobe_fingerprint_find(const struct kstrobe_fingerprint *all, __u64 address)
{
	size_t i = 0;

	while (i < KSTROBE_NR_FINGERPRINTS && all[i].address &&
	       all[i].address != kstrobe_fingerprint_start(address))
		i++;
	return i;
}

#endif
