/* SPDX-License-Identifier: GPL-2.0-only */
/* A made-up process for the unwinder, with two files, a JIT's code, a stack, and perhaps a JVM. */
#ifndef KSTROBE_TEST_MODEL_H
#define KSTROBE_TEST_MODEL_H

#include "base/util.h"
#include "lib/jvm.h"
#include "unwind/runtime/jit/site.h"
#include "unwind/runtime/layouts.h"
#include "unwind/state.h"

/*
 * Three ranges of code follow each other: a file, a file whose table comes late, and anonymous
 * code.
 */
#define MODEL_CODE	0x400000ULL
#define MODEL_CODE_SIZE	0x100000ULL
#define MODEL_LATE	(MODEL_CODE + MODEL_CODE_SIZE)
#define MODEL_ANONYMOUS	(MODEL_LATE + MODEL_CODE_SIZE)
#define MODEL_STACK	0x7000000000ULL
#define MODEL_WORDS	8192
#define MODEL_FRAMES	256
/* A deferred sample of the model can hold this many hijacks, and as many anchored frames. */
#define MODEL_MAX_LISTED 8

enum { MODEL_FILE = 2, MODEL_LATE_FILE };

struct model {
	struct kstrobe_walk walk;
	const struct kstrobe_machine *machine;
	const struct kstrobe_table_header *table, *late_table;
	uint64_t stack[MODEL_WORDS];
	uint8_t code[1024];			/* the start of the first file's, if @has_code */
	bool has_code;
	uint8_t generated[256];			/* the start of the anonymous code */
	bool has_jit;				/* the walk is told that there is anonymous code */
	const struct kstrobe_code_site *sites;	/* these are for model_walk_with_proof() */
	size_t nr_sites;
	struct fake_jvm jvm;
	struct kstrobe_jvm_layout jvm_layout;
	struct kstrobe_runtime_layouts layouts;

	__u64 frames[2 * MODEL_FRAMES];
	unsigned int reads, lookups, deferrals;
	bool is_open;
	struct kstrobe_rule_cache cache;
};

/* Interrupts the model at @pc, with sp at the stack's start and all else zero. The cache stays. */
void model_interrupt(struct model *model, uint64_t pc);
/* Gives the model a JVM, on whose stack lie the frames of fake_jvm_call(). */
void model_add_jvm(struct model *model, uint64_t native_caller);

/* Each of these runs the whole walk from where it stands, and returns an enum kstrobe_end. */

int model_walk(struct model *model);
/* This one is for a thread that is in the kernel. */
int model_walk_from_kernel(struct model *model, enum kstrobe_signal_state state);
/* This one starts without the warm loop, and must give the same as model_walk(). */
int model_walk_with_proof(struct model *model);
int model_walk_by_steps(struct model *model);
int model_walk_frame_pointers(struct model *model);
/*
 * This one lacks the late table at first. If it needs that, the recorder's code finishes the walk.
 */
int model_walk_deferred(struct model *model);

#endif
