/* SPDX-License-Identifier: GPL-2.0-only */
/* Notices when a process rewrites its generated code, by a hash of each block in which samples have been. */
#ifndef KSTROBE_RUNTIME_JIT_CHANGES_H
#define KSTROBE_RUNTIME_JIT_CHANGES_H

#include "base/pairs.h"
#include "runtime/remote.h"

struct kstrobe_code_age {
	uint64_t generation;	/* how often the code has been found to have changed */
	uint64_t since;		/* An earlier sample may be of other code. */
};

struct kstrobe_code_block {
	uint64_t hash;
	uint64_t run;		/* the last in which it was read, plus one */
	uint64_t read_at;	/* when that was */
	uint32_t blank;		/* a bit for each of its 32 parts that had one byte throughout, and so no code */

	/* The last change */
	struct kstrobe_code_age age;
	uint64_t read_before;	/* These two are from the read before it. */
	uint32_t blank_before;
};

/* A zeroed one knows of no block. */
struct kstrobe_code_changes {
	uint64_t run;		/* The owner adds one to this when the blocks are to be read again. */
	struct kstrobe_pairs numbers;
	DECLARE_ARRAY(struct kstrobe_code_block, blocks);	/* one for each of those */
};

void kstrobe_code_changes_deinit(struct kstrobe_code_changes *changes);
/* Finds the age of the code around @address. Returns 0 or -ENOMEM. */
int kstrobe_code_find_age(struct kstrobe_code_changes *changes, struct kstrobe_remote *remote,
			  uint64_t address, struct kstrobe_code_age *age);

#endif
