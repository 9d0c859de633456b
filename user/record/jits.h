/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the processes that generate code, and tells the module of those that are JVMs. */
#ifndef KSTROBE_RECORD_JITS_H
#define KSTROBE_RECORD_JITS_H

#include "record/generated.h"

struct kstrobe_jit_slot {
	uint64_t space;
	struct kstrobe_jit *jit;
};

struct kstrobe_jits {
	struct kstrobe_places *places;
	DECLARE_ARRAY(struct kstrobe_jit_slot, all);	/* by their spaces */
	DECLARE_ARRAY(__u64, frames);
	struct kstrobe_tally files;	/* by id: 1 for a libjvm.so */
	struct kstrobe_strings warned;
	uint64_t unnamed;		/* processes whose code had no names at all */

	/* The owner adds one for each read of the rings. */
	uint64_t round;
};

/* Set the first field, and zero the rest. */
void kstrobe_jits_deinit(struct kstrobe_jits *jits);

/* These return 0 or -ENOMEM. */

/* Looks into up to @limit address spaces that are news, and has a JVM's libraries read. */
int kstrobe_jits_discover(struct kstrobe_jits *jits, size_t limit);
/* For a flagged sample: puts a place in for each generated frame, until the next call. */
int kstrobe_jits_name(struct kstrobe_jits *jits, const struct kstrobe_sample *sample,
		      struct kstrobe_user_stack *stack);
/* Lets go of every place. */
int kstrobe_jits_forget(struct kstrobe_jits *jits);
/* Lets go of the processes that were found gone before a time. UINT64_MAX lets go of all. */
int kstrobe_jits_reap(struct kstrobe_jits *jits, uint64_t before);

#endif
