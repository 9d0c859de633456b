/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Crosses the stubs through which "python -X perf" calls its evaluation loop.
 *
 * Each function has a copy of the same few instructions, in anonymous memory. Those that follow the
 * call free a frame of two words and return, which is all the evidence that a step needs.
 */
#ifndef KSTROBE_UNWIND_PYTHON_TRAMPOLINE_H
#define KSTROBE_UNWIND_PYTHON_TRAMPOLINE_H

#include "../../step.h"
#include "../memory.h"

#define KSTROBE_PYTHON_TRAMPOLINE_FRAME	16

#define KSTROBE_PYTHON_X86_ADD_RET	0xc308c48348ULL		/* add $8, %rsp; ret */
#define KSTROBE_PYTHON_X86_POP_RET	0xc35d			/* pop %rbp; ret */
#define KSTROBE_PYTHON_ARM64_LDP_RET	0xd65f03c0a8c17bfdULL	/* ldp x29, x30, [sp], #16; ret */
#define KSTROBE_PYTHON_ARM64_LDP_AUT	0xd50323bfa8c17bfdULL	/* the same, with autiasp before the ret */

/* Returns KSTROBE_WALK_DECLINED, KSTROBE_WALK_ON or an enum kstrobe_end. */
static inline int kstrobe_python_cross(struct kstrobe_walk *walk, const struct kstrobe_machine *machine, int end)
{
	struct kstrobe_rule rule = {
		.kind = KSTROBE_RULE_OFFSET, .cfa_reg = machine->sp, .cfa_offset = KSTROBE_PYTHON_TRAMPOLINE_FRAME,
		.where = { [KSTROBE_SAVED_RA] = KSTROBE_WHERE_CFA, [KSTROBE_SAVED_FP] = KSTROBE_WHERE_CFA },
		.offset = { [KSTROBE_SAVED_RA] = -8, [KSTROBE_SAVED_FP] = -KSTROBE_PYTHON_TRAMPOLINE_FRAME },
	};
	bool is_known;
	__u64 code;

	if (!walk->runs_script || end != KSTROBE_END_ANONYMOUS)
		return KSTROBE_WALK_DECLINED;
	code = kstrobe_memory_read_unaligned(&walk->memory,
					     walk->regs.pc + !(walk->regs.flags & KSTROBE_REGS_INTERRUPTED));
	if (machine->isa != KSTROBE_ISA_X86_64) {
		is_known = code == KSTROBE_PYTHON_ARM64_LDP_RET || code == KSTROBE_PYTHON_ARM64_LDP_AUT;
	} else if ((code & 0xffffffffffULL) == KSTROBE_PYTHON_X86_ADD_RET) {
		rule.where[KSTROBE_SAVED_FP] = KSTROBE_WHERE_SAME;
		is_known = true;
	} else {
		is_known = (__u16)code == KSTROBE_PYTHON_X86_POP_RET;
	}
	return is_known ? kstrobe_step_call(walk, machine, &rule) : KSTROBE_WALK_DECLINED;
}

#endif
