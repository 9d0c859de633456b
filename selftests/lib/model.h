/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up process for the unwinder: one file of code, and a stack in an array. */
#ifndef KSTROBE_TEST_MODEL_H
#define KSTROBE_TEST_MODEL_H

#include "base/util.h"
#include "unwind/state.h"

#define MODEL_CODE	0x400000ULL
#define MODEL_CODE_SIZE	0x100000ULL
/* Code of the same size follows, in a file with no table and then in no file. */
#define MODEL_LATE	(MODEL_CODE + MODEL_CODE_SIZE)
#define MODEL_ANONYMOUS	(MODEL_LATE + MODEL_CODE_SIZE)
#define MODEL_STACK	0x7000000000ULL
#define MODEL_WORDS	8192
#define MODEL_FRAMES	256

struct model {
	struct kstrobe_walk walk;
	const struct kstrobe_machine *machine;
	const struct kstrobe_table_header *table, *late_table;
	uint64_t stack[MODEL_WORDS];
	__u64 frames[MODEL_FRAMES];
	unsigned int reads, lookups;
	bool is_open;
	struct kstrobe_rule_cache cache;
};

/* Interrupts it at @pc, with sp at the stack's start and all else zero. The cache stays. */
void model_interrupt(struct model *model, uint64_t pc);
/* These go on from where the walk stands, and return an enum kstrobe_end. */
int model_walk(struct model *model);
/* It must give the same as model_walk(), whose warm loop it does without. */
int model_walk_by_steps(struct model *model);
int model_walk_frame_pointers(struct model *model);
void model_settle(struct model *model);

#endif
