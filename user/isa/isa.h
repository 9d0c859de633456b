/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the table compiler and the probes need to know of an instruction set, as a table of
 * operations. Each instruction set has one file with its table, and one decoder on which that file
 * and all other code in user/ rely.
 */
#ifndef KSTROBE_ISA_ISA_H
#define KSTROBE_ISA_ISA_H

#include "base/bytes.h"
#include "isa/frame.h"
#include "probe/step.h"

/* Where control goes after an instruction. Some code depends on the order of these values. */
enum kstrobe_flow {
	KSTROBE_FLOW_NEXT,
	KSTROBE_FLOW_PADDING,		/* a nop */
	KSTROBE_FLOW_BRANCH,		/* a conditional jump */
	KSTROBE_FLOW_JUMP,
	KSTROBE_FLOW_CALL,		/* direct or indirect */
	KSTROBE_FLOW_SWITCH,		/* a jump through a register or a table */
	KSTROBE_FLOW_STUB,		/* a jump through the GOT */
	KSTROBE_FLOW_RETURN,
	KSTROBE_FLOW_TRAP,
	KSTROBE_FLOW_FILLER,		/* a trap that linkers put between functions */
	KSTROBE_FLOW_INVALID,
};

#define KSTROBE_MAX_MOVES 3

struct kstrobe_insn {
	enum kstrobe_flow flow;
	uint8_t length;
	uint8_t nr_moves;
	bool is_system_call;
	bool clears_fp;			/* it is the idiom for setting the frame pointer to zero */
	bool has_target;
	bool starts_function;		/* it never comes after the return address has been saved */
	bool finds_got;			/* it is the call by which an i386 prologue learns its own address */
	bool pushes_word_below;		/* it pushes the word below the one that @jump.base points at */
	uint16_t popped;		/* the bytes of arguments that a return takes off the stack */
	int64_t target;			/* counted from this instruction's start */
	struct kstrobe_move jump;	/* how a return or an indirect jump sets the pc */
	/* These are in order. They leave out the return address that a call pushes or a return pops. */
	struct kstrobe_move moves[KSTROBE_MAX_MOVES];
};

/* The constants that earlier instructions of a straight run have left. A run starts with zeros. */
struct kstrobe_constants {
	bool has_constant;
	uint8_t constant_reg;
	bool has_got_page;		/* the register that PLT stubs use points into the GOT */
	int32_t constant;
};

/* What placing a probe needs to know of an instruction, beyond its flow. */
struct kstrobe_operands {
	bool has_reference;		/* it reads or addresses memory relative to the pc */
	bool loads_sp;			/* it sets sp from anything but the frame pointer */
	uint8_t return_reg;		/* the register that a return jumps to, if it names one */
	int64_t reference;		/* counted from this instruction's start */
};

struct kstrobe_isa {
	const struct kstrobe_machine *machine;
	const char *name;			/* the machine's, as users know it */
	const char *const *register_names;	/* by their DWARF numbers */
	unsigned int alignment_shift;		/* instructions are aligned to 1 << this */
	struct kstrobe_frame entry_frame;	/* the frame at a function's first instruction */
	uint32_t callee_saved;			/* has a bit for each register that a call keeps */
	bool frames_grow_after_calls;		/* compilers may lower sp after a call */
	bool pushes_arguments;			/* all of them, and a callee may pop some */
	bool may_misalign_calls;		/* some code does not align sp to 16 bytes at a call */
	bool realigns_by_drap;			/* see struct kstrobe_frame */

	/* AArch32 has none of the rest, since its instructions cannot be decoded one by one. See isa/arm.h. */

	/* Decodes the first instruction of @code, and brings @constants up to date. */
	struct kstrobe_insn (*decode)(struct kstrobe_bytes code, struct kstrobe_constants *constants);
	/* Says whether @insn, which came after a system call and left @frame, is a new thread's. */
	bool (*starts_thread)(const struct kstrobe_frame *frame, const struct kstrobe_insn *insn);
	/* Decodes the operands of the first instruction of @code. */
	struct kstrobe_operands (*operands)(struct kstrobe_bytes code);
	/* Returns how far @code goes if it starts with an unconditional direct jump, or else 0. */
	int64_t (*jump_distance)(struct kstrobe_bytes code);
	/* Optional: quickly counts the bytes of @code that come before the first instruction that may move sp. */
	size_t (*skip_to_sp)(struct kstrobe_bytes code);
	/* Says how the instruction fares under a uprobe. It reads KSTROBE_STEP_BYTES of @code. */
	enum kstrobe_step (*uprobe_step)(const __u8 *code);
};

extern const struct kstrobe_isa kstrobe_isa_x86_64, kstrobe_isa_a64, kstrobe_isa_i386, kstrobe_isa_aarch32;

const struct kstrobe_isa *kstrobe_isa_find(const struct kstrobe_machine *machine);

static inline uint32_t kstrobe_isa_alignment(const struct kstrobe_isa *isa)
{
	return 1U << isa->alignment_shift;
}

static inline void kstrobe_insn_add_move(struct kstrobe_insn *insn, enum kstrobe_move_kind kind,
					 unsigned int reg, unsigned int base, int32_t offset)
{
	insn->moves[insn->nr_moves++] = (struct kstrobe_move) {
		.kind = kind,
		.reg = reg,
		.base = base,
		.offset = offset,
	};
}

/* Returns true if @insn may change the register @reg. */
bool kstrobe_insn_writes(const struct kstrobe_insn *insn, unsigned int reg);

/* Returns the constant that @insn adds to the register @reg, or else 0. */
int32_t kstrobe_insn_moves_by(const struct kstrobe_insn *insn, unsigned int reg);

/* Returns true if @insn changes a register that calls keep, other than sp, or with @counts_reads, relies on one. */
bool kstrobe_insn_uses_callee_saved(const struct kstrobe_isa *isa, const struct kstrobe_insn *insn, bool counts_reads);
/* Returns true if it stores such a register on the stack, as a prologue does. */
bool kstrobe_insn_saves_register(const struct kstrobe_isa *isa, const struct kstrobe_insn *insn);
/* Returns true if it loads or stores at an offset from the register @base. */
bool kstrobe_insn_reaches_through(const struct kstrobe_insn *insn, unsigned int base);
/* Returns true if it sets sp from the frame pointer. */
bool kstrobe_insn_leaves_record(const struct kstrobe_machine *machine, const struct kstrobe_insn *insn);

/* The state of a straight run of instructions, beside its frame. */
struct kstrobe_run {
	struct kstrobe_constants constants;
	struct kstrobe_reg_values values;
};

void kstrobe_isa_start_run(const struct kstrobe_isa *isa, const struct kstrobe_frame *frame,
			   struct kstrobe_run *run);
/* Decodes the first instruction of @code, and applies it to @frame and to @run. */
struct kstrobe_insn kstrobe_isa_step(const struct kstrobe_isa *isa, struct kstrobe_bytes code,
				     struct kstrobe_frame *frame, struct kstrobe_run *run);
/* Decodes one instruction by itself. */
struct kstrobe_insn kstrobe_isa_peek(const struct kstrobe_isa *isa, const uint8_t *code,
				     size_t size);
/* Counts the bytes at the start of @code that do nothing but fill space. */
size_t kstrobe_isa_padding(const struct kstrobe_isa *isa, const uint8_t *code, size_t size);

#endif
