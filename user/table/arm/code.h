/* SPDX-License-Identifier: GPL-2.0-only */
/* A region of AArch32 code, and what has been found out about each of its halfwords. */
#ifndef KSTROBE_TABLE_ARM_CODE_H
#define KSTROBE_TABLE_ARM_CODE_H

#include "base/array.h"
#include "base/intern.h"
#include "table/arm/exidx.h"
#include "table/arm/frame.h"

#define KSTROBE_ARM_OPEN	(1U << 0)	/* an instruction of the function that is being explored starts here */
#define KSTROBE_ARM_DONE	(1U << 1)	/* one of another function does */
#define KSTROBE_ARM_THUMB	(1U << 2)	/* that instruction is Thumb */
#define KSTROBE_ARM_IS_CALL	(1U << 3)
#define KSTROBE_ARM_IS_JUMP	(1U << 4)	/* it jumps through a register with its frame in place */
#define KSTROBE_ARM_INSIDE	(1U << 5)	/* this is the second half of an instruction */
#define KSTROBE_ARM_DATA	(1U << 6)	/* a literal, a table, or padding */
#define KSTROBE_ARM_START	(1U << 7)	/* a function has been found to start here */
#define KSTROBE_ARM_LISTED	(1U << 8)	/* a symbol or a call says that one does */
#define KSTROBE_ARM_RESUMED	(1U << 9)	/* this was first reached by returning from the call before it */
#define KSTROBE_ARM_BARRIER	(1U << 10)	/* that call does not return */
#define KSTROBE_ARM_PREPARED	(1U << 11)	/* a prepared table has the rule */

#define KSTROBE_ARM_TAKEN (KSTROBE_ARM_OPEN | KSTROBE_ARM_DONE | KSTROBE_ARM_INSIDE | KSTROBE_ARM_DATA | KSTROBE_ARM_PREPARED)

struct kstrobe_arm_cell {
	uint16_t flags;
	uint16_t number;	/* of its frame while it is open, and of its rule once it is done */
};

/* A place is an offset in the region, plus one if the code there is Thumb. */
struct kstrobe_arm_path {
	uint32_t place;
	struct kstrobe_arm_frame frame;
};

/* An entry in the log by which a wrong guess is undone. */
struct kstrobe_arm_change {
	uint32_t at;
	struct kstrobe_arm_cell old;
};

struct kstrobe_arm_code {
	const uint8_t *bytes;
	uint32_t size;
	uint32_t offset, address;	/* of its start, which is aligned to a word */
	const struct kstrobe_exidx *exidx;

	struct kstrobe_arm_cell *cells;
	struct kstrobe_struct_set frames, rules;
	DECLARE_ARRAY(uint32_t, starts);	/* the places of the functions that are listed, but not explored yet */
	uint64_t steps_left;			/* bounds the work on hostile code */

	/* explore.c uses these for one function at a time, and they keep their memory in between. */
	DECLARE_ARRAY(struct kstrobe_arm_path, branches);
	DECLARE_ARRAY(struct kstrobe_arm_path, returns);
	DECLARE_ARRAY(struct kstrobe_arm_change, changes);
};

/* The caller has set the fields before @cells, and calls kstrobe_arm_code_deinit() even after an error. */
int kstrobe_arm_code_init(struct kstrobe_arm_code *code);
void kstrobe_arm_code_deinit(struct kstrobe_arm_code *code);

/* These two add flags to a cell, and log the change. They return 0 or -ENOMEM. */
int kstrobe_arm_change_cell(struct kstrobe_arm_code *code, uint32_t place, uint16_t flags, uint16_t number);
int kstrobe_arm_flag_cell(struct kstrobe_arm_code *code, uint32_t place, uint16_t flags);
/* Takes back all but the first @nr_kept changes. */
void kstrobe_arm_undo(struct kstrobe_arm_code *code, size_t nr_kept);
/* Gives each open cell its rule. Code that has too many different ones is left with none. */
int kstrobe_arm_commit(struct kstrobe_arm_code *code, bool prefers_base);

static inline struct kstrobe_arm_cell *kstrobe_arm_cell(const struct kstrobe_arm_code *code, uint32_t place)
{
	return &code->cells[place / 2];
}

/* Returns the flag that a cell gets for the instruction set of @place. */
static inline uint16_t kstrobe_arm_mode(uint32_t place)
{
	return place & 1 ? KSTROBE_ARM_THUMB : 0;
}

static inline struct kstrobe_bytes kstrobe_arm_bytes(const struct kstrobe_arm_code *code, uint32_t at)
{
	return kstrobe_bytes_from(kstrobe_bytes(code->bytes, code->size), at);
}

/* Returns the frame of a cell that is open. */
static inline const struct kstrobe_arm_frame *kstrobe_arm_frame_of(const struct kstrobe_arm_code *code,
								   const struct kstrobe_arm_cell *cell)
{
	return kstrobe_struct_set_get(&code->frames, cell->number);
}

/* Returns the rule of a cell that is done. */
static inline const struct kstrobe_rule *kstrobe_arm_rule(const struct kstrobe_arm_code *code,
							  const struct kstrobe_arm_cell *cell)
{
	return kstrobe_struct_set_get(&code->rules, cell->number);
}

static inline struct kstrobe_arm_insn kstrobe_arm_decode(const struct kstrobe_arm_code *code, uint32_t place,
							 uint8_t *it_state)
{
	struct kstrobe_bytes bytes = kstrobe_arm_bytes(code, place & ~1U);

	if (place & 1)
		return kstrobe_thumb_decode(bytes, place - 1, it_state);
	return kstrobe_a32_decode(place % 4 ? 0 : kstrobe_read_u32(&bytes));
}

/* Decodes an instruction that is in no IT block. */
static inline struct kstrobe_arm_insn kstrobe_arm_peek(const struct kstrobe_arm_code *code, uint32_t place)
{
	uint8_t it_state = 0;

	return kstrobe_arm_decode(code, place, &it_state);
}

/* Returns what the instruction at @place reads as the pc. */
static inline uint32_t kstrobe_arm_pc(uint32_t place)
{
	return place & 1 ? place + 3 : place + 8;
}

/* Returns the place that a direct branch or call leads to. */
static inline uint32_t kstrobe_arm_target(uint32_t place, const struct kstrobe_arm_insn *insn)
{
	return kstrobe_arm_pc(place) + insn->immediate + ((place & 1) != insn->exchanges);
}

/* Returns true if the instruction pushes lr, as a prologue does. */
static inline bool kstrobe_arm_pushes_link(const struct kstrobe_arm_insn *insn)
{
	return insn->op == KSTROBE_ARM_STORE && insn->rn == KSTROBE_ARM_SP && insn->writeback < 0 &&
	       memchr(insn->regs, KSTROBE_ARM_LR, insn->nr_regs);
}

#endif
