/* SPDX-License-Identifier: GPL-2.0-only */
/* Notices when a process rewrites its generated code, by a hash of each block in which samples have been. */
#ifndef KSTROBE_RUNTIME_JIT_CHANGES_H
#define KSTROBE_RUNTIME_JIT_CHANGES_H

#include "base/pairs.h"
#include "runtime/remote.h"

struct kstrobe_code_age {
	uint64_t generation;	/* how many kinds of content it has been seen with */
	uint64_t since;		/* when it was first seen as it is; an earlier sample may be of other code */
};

struct kstrobe_code_block {
	uint64_t hash;
	uint64_t run;		/* the last in which it was read, plus one */
	struct kstrobe_code_age age;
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
