/* SPDX-License-Identifier: GPL-2.0-only */
/* What can be known of a function's frame by reading its instructions. */
#ifndef KSTROBE_INFER_FRAME_H
#define KSTROBE_INFER_FRAME_H

#include "base/bytes.h"
#include "uapi/kstrobe_table.h"
#include "unwind/machine.h"

/* For a depth, or for a saved value that is lost */
#define KSTROBE_UNKNOWN		INT32_MIN
/* For a saved value that is still in its register */
#define KSTROBE_UNSAVED		INT32_MAX

#define KSTROBE_FRAME_ROOT		(1U << 0)
#define KSTROBE_FRAME_AFTER_SYSCALL	(1U << 1)	/* which may have been clone */

/* A depth is a distance below the CFA. */
struct kstrobe_frame {
	int32_t sp, fp;
	int32_t saved[KSTROBE_NR_SAVED];
	uint32_t flags;
};

enum kstrobe_flow {
	KSTROBE_FLOW_NEXT,
	KSTROBE_FLOW_PADDING,		/* it goes on, and does nothing */
	KSTROBE_FLOW_BRANCH,
	KSTROBE_FLOW_JUMP,
	KSTROBE_FLOW_CALL,		/* to the target, if it has one */
	KSTROBE_FLOW_SWITCH,		/* a jump through a register or a table */
	KSTROBE_FLOW_STUB,		/* a jump through the GOT */
	KSTROBE_FLOW_RETURN,
	KSTROBE_FLOW_TRAP,
	KSTROBE_FLOW_FILLER,		/* a trap that linkers put between functions */
	KSTROBE_FLOW_INVALID,
};

/* What an instruction tells the next in a straight run. Starts out zeroed. */
struct kstrobe_memo {
	int64_t constant;
	uint8_t constant_reg;		/* plus one */
	bool got;			/* a GOT address is at hand */
};

struct kstrobe_insn {
	enum kstrobe_flow flow;
	uint8_t length;
	bool has_target;
	bool starts_function;		/* it cannot follow a save of the return address */
	int64_t target;			/* from this instruction's start */
};

struct kstrobe_isa {
	const struct kstrobe_machine *machine;
	unsigned int shift;		/* of the instructions' alignment */
	struct kstrobe_frame entry;
	/* Decodes the first instruction in @code, and applies it to @frame. */
	struct kstrobe_insn (*step)(struct kstrobe_bytes code, struct kstrobe_frame *frame,
				    struct kstrobe_memo *memo);
};

extern const struct kstrobe_isa kstrobe_isa_x86_64, kstrobe_isa_arm64;

static inline const struct kstrobe_isa *kstrobe_isa_find(const struct kstrobe_machine *machine)
{
	return machine->elf_machine == EM_X86_64 ? &kstrobe_isa_x86_64 : &kstrobe_isa_arm64;
}

/* A depth that is @more deeper than @depth. */
int32_t kstrobe_frame_deeper(int32_t depth, int64_t more);
/* A value whose slot this gives up must be back in its register. */
void kstrobe_frame_set_sp(struct kstrobe_frame *frame, int32_t depth);
void kstrobe_frame_store(struct kstrobe_frame *frame, enum kstrobe_saved which, int32_t depth);
void kstrobe_frame_clobber(struct kstrobe_frame *frame, enum kstrobe_saved which);

/* A register that took sp's value is a frame pointer only if it points at its own saved value. */
bool kstrobe_frame_has_record(const struct kstrobe_frame *frame);
struct kstrobe_rule kstrobe_frame_rule(const struct kstrobe_isa *isa,
				       const struct kstrobe_frame *frame);

#endif
