/* SPDX-License-Identifier: GPL-2.0-only */
/* Names one process's generated frames, at once, since the code may not last. */
#ifndef KSTROBE_RECORD_GENERATED_H
#define KSTROBE_RECORD_GENERATED_H

#include "record/stacks.h"
#include "runtime/hotspot/jvm.h"
#include "runtime/perfmap/map.h"

struct kstrobe_jit {
	uint64_t space;
	uint64_t found_gone;		/* when, or zero */
	uint64_t round;			/* in which it last had a sample, or zero */

	bool has_libjvm;
	uint64_t attempts;		/* to read it */
	struct kstrobe_jvm *jvm;	/* NULL if that cannot be read, as @problem says */
	char *problem;
	struct kstrobe_perfmap map;
	bool map_is_wanted, map_is_current;

	struct kstrobe_tally known;	/* a frame's words, with their place's */
};

/* NULL without memory. */
struct kstrobe_jit *kstrobe_jit_create(uint64_t space);
void kstrobe_jit_destroy(struct kstrobe_jit *jit);

/* What it has read is older than the samples that follow. */
void kstrobe_jit_refresh(struct kstrobe_jit *jit);
/* Finds where the map will be, by a thread. If that has gone, what was found before stands. */
void kstrobe_jit_locate_map(struct kstrobe_jit *jit, uint32_t tid);
/* Makes @jit->map current. Returns 0 or -ENOMEM. */
int kstrobe_jit_read_map(struct kstrobe_jit *jit);
/* Replaces @word by its place's. @detail is zero for an address. Returns 0 or -ENOMEM. */
int kstrobe_jit_name(struct kstrobe_jit *jit, struct kstrobe_places *places, __u64 *word,
		     uint64_t detail);
/* Names what a JIT has listed only since it was sampled. Returns 0 or -ENOMEM. */
int kstrobe_jit_name_late(struct kstrobe_jit *jit, struct kstrobe_places *places);

#endif
