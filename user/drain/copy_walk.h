/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the unwinder on the copy of a stack that a deferred sample carries. */
#ifndef KSTROBE_DRAIN_COPY_WALK_H
#define KSTROBE_DRAIN_COPY_WALK_H

#include "base/util.h"
#include "unwind/state.h"

/* Returns NULL if the file's table is not ready. @pid is a process that maps the file. */
typedef const struct kstrobe_table_header *(*kstrobe_find_table_fn)(void *context, uint32_t file_id,
								    uint32_t pid);

struct kstrobe_copy_walker {
	const struct kstrobe_machine *machine;
	uint32_t max_depth;
	kstrobe_find_table_fn find_table;
	void *context;

	uint64_t last_tag;
	struct kstrobe_rule_cache *cache;
	__u64 *frames;
};

/* A sample's user frames, leaf first. */
struct kstrobe_user_stack {
	const __u64 *frames;
	size_t nr;
	unsigned int end;	/* enum kstrobe_end */
	bool has_jit;		/* as for KSTROBE_SAMPLE_JIT */
};

void kstrobe_copy_walker_init(struct kstrobe_copy_walker *walker, const struct kstrobe_machine *machine,
			      uint32_t max_depth, kstrobe_find_table_fn find_table, void *context);
void kstrobe_copy_walker_deinit(struct kstrobe_copy_walker *walker);

/*
 * Stores the frames that the module found and those that follow, which hold until the next call.
 * The sites for any generated code follow the copy of the stack, up to the record's end.
 * A walk that needs a table that is not ready ends with KSTROBE_END_NO_TABLE. Returns 0 or -ENOMEM.
 */
int kstrobe_copy_walk(struct kstrobe_copy_walker *walker, const struct kstrobe_sample *sample,
		      struct kstrobe_user_stack *stack);

#endif
