/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What can be known of an AArch32 function's frame by reading its instructions. As in isa/frame.h, a
 * position is a depth below the CFA.
 */
#ifndef KSTROBE_TABLE_ARM_FRAME_H
#define KSTROBE_TABLE_ARM_FRAME_H

#include "isa/arm.h"
#include "isa/frame.h"

#define KSTROBE_ARM_ROOT	(1U << 0)	/* the function is the outermost one of its thread */
#define KSTROBE_ARM_CLONED	(1U << 1)	/* it is so if r0 is zero */
#define KSTROBE_ARM_AMBIGUOUS	(1U << 2)	/* the frame depends on the condition flags */

#define KSTROBE_ARM_NR_BASES 2

/* What is kept from one straight run of instructions to the next. This has no padding. */
struct kstrobe_arm_frame {
	int32_t sp;
	int32_t base[KSTROBE_ARM_NR_BASES];	/* where r7 and r11 point */
	/*
	 * lr may step through a table as sp goes down, as in OpenSSL's SHA-512. This is then the depth of sp
	 * less the file offset that lr points at, within KSTROBE_LOCKSTEP_MASK.
	 */
	int32_t lockstep;
	/* While sp is not known, another register may point into the frame. sp stands for the word at @spare_offset. */
	int32_t spare_depth, spare_offset;
	uint8_t spare;
	uint8_t flags;
	/* These say where each of the caller's values is. */
	uint16_t holders[KSTROBE_NR_SAVED];	/* has a bit for each register */
	int32_t slot[KSTROBE_NR_SAVED];		/* a depth, or zero */
};

enum kstrobe_arm_kind {
	KSTROBE_ARM_UNKNOWN,
	KSTROBE_ARM_CONSTANT,
	KSTROBE_ARM_DEPTH,
	KSTROBE_ARM_CALLERS,	/* the number is an enum kstrobe_saved */
	KSTROBE_ARM_ADDRESS,	/* it is an offset in the code */
	KSTROBE_ARM_ENTRY,	/* some word of the table at that offset */
	KSTROBE_ARM_OFFSET_ENTRY,	/* such a word, plus the table's own address */
	KSTROBE_ARM_IN_TABLE,	/* the address of such a word */
};

struct kstrobe_arm_value {
	enum kstrobe_arm_kind kind;
	int32_t number;
};

/* What is known within a straight run. The caller sets the pc before each instruction. */
struct kstrobe_arm_state {
	struct kstrobe_arm_frame frame;
	struct kstrobe_arm_value reg[KSTROBE_ARM_NR_REGS];
	/* sp may have been lowered by the register @size_reg. Their sum then has the depth @sum_depth. */
	uint8_t size_reg;
	int32_t sum_depth;
	struct kstrobe_bytes code;	/* from which literals are read */
	uint32_t code_offset;		/* in its file */
};

extern const struct kstrobe_arm_frame kstrobe_arm_entry_frame;

void kstrobe_arm_state_init(struct kstrobe_arm_state *state, const struct kstrobe_arm_frame *frame,
			    struct kstrobe_bytes code, uint32_t code_offset);
/* Applies an instruction as if its condition held. An indirect jump leaves its target in the pc. */
void kstrobe_arm_apply(struct kstrobe_arm_state *state, const struct kstrobe_arm_insn *insn);
/* Forgets the registers that a callee may change. */
void kstrobe_arm_apply_call(struct kstrobe_arm_state *state);

/* These keep only what @other says too. */
void kstrobe_arm_meet_frames(struct kstrobe_arm_frame *frame, const struct kstrobe_arm_frame *other);
void kstrobe_arm_meet_states(struct kstrobe_arm_state *state, const struct kstrobe_arm_state *other);

/* Returns true if two paths that meet can be describing one function's frame. */
bool kstrobe_arm_frames_agree(const struct kstrobe_arm_frame *a, const struct kstrobe_arm_frame *b);

static inline bool kstrobe_arm_has_return_address(const struct kstrobe_arm_frame *frame)
{
	return frame->slot[KSTROBE_SAVED_RA] || frame->holders[KSTROBE_SAVED_RA];
}

/* Returns true if sp and lr are as at a function's entry. */
static inline bool kstrobe_arm_is_bare(const struct kstrobe_arm_frame *frame)
{
	return !frame->sp && frame->holders[KSTROBE_SAVED_RA] >> KSTROBE_ARM_LR & 1 && !frame->flags;
}

/* With @prefers_base, the rule rests on r7 or r11 even if sp is known. */
struct kstrobe_rule kstrobe_arm_frame_rule(const struct kstrobe_arm_frame *frame, bool prefers_base);
/* Does the reverse. Returns false unless @rule has the return address in the frame. */
bool kstrobe_arm_frame_from_rule(const struct kstrobe_rule *rule, struct kstrobe_arm_frame *frame);
/* Returns true if two rules for one instruction cannot both be right. */
bool kstrobe_arm_rules_conflict(const struct kstrobe_rule *a, const struct kstrobe_rule *b);

#endif
