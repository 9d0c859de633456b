// SPDX-License-Identifier: GPL-2.0-only
/* Compares what arm64's kprobes did with an instruction with the decoder and the simulator. */
#include <inttypes.h>

#include "check/compare.h"
#include "isa/a64_decode.h"
#include "isa/a64_simulate.h"

#define NZCV_SHIFT	28
#define DAIF_MASK	0x3c0

/* Newer kernels simulate a nop, which is as good. */
void compare_handling(struct finding *finding, uint32_t opcode)
{
	struct kstrobe_a64_insn insn = kstrobe_a64_decode(opcode);

	if (finding->handling == KSTROBE_HANDLING_STEPPED && insn.treatment == KSTROBE_A64_SIMULATE)
		finding_mark_wrong(finding,
				   "the kernel steps %s out of line, where it does otherwise",
				   kstrobe_a64_describe(insn.class));
	if (finding->handling == KSTROBE_HANDLING_SIMULATED && insn.treatment == KSTROBE_A64_STEP &&
	    insn.class != KSTROBE_A64_NOP)
		finding_mark_wrong(finding, "the kernel simulates %s, which it should step",
				   kstrobe_a64_describe(insn.class));
}

static void compare_value(struct finding *finding, const char *what, int number, uint64_t seen,
			  uint64_t predicted)
{
	char name[16];

	snprintf(name, sizeof(name), number < 0 ? "%s" : "%s%d", what, number);
	if (seen != predicted)
		finding_mark_wrong(finding,
				   "afterwards %s was %#" PRIx64 ", and should be %#" PRIx64, name,
				   seen, predicted);
}

void compare_effect(struct finding *finding, uint32_t opcode,
		    const struct kstrobe_observation *seen, read_memory_fn read, void *context)
{
	const struct kstrobe_snapshot *before = &seen->before, *after = &seen->after;
	struct kstrobe_a64_state state = {
		.pc = before->pc, .nzcv = before->status >> NZCV_SHIFT & 15,
	};
	struct kstrobe_a64_load load = kstrobe_a64_load_of(opcode, before->pc);
	uint64_t literal = 0;
	int reg, unknown = -1;

	memcpy(state.x, before->reg, sizeof(state.x));
	if (load.size && !read(context, load.address, &literal, load.size))
		unknown = kstrobe_a64_decode(opcode).reg;

	compare_value(finding, "DAIF", -1, after->status & DAIF_MASK, before->status & DAIF_MASK);
	if (!kstrobe_a64_simulate(opcode, literal, &state)) {
		compare_value(finding, "pc", -1, after->pc, before->pc + KSTROBE_A64_LENGTH);
		return;
	}
	compare_value(finding, "pc", -1, after->pc, state.pc);
	for (reg = 0; reg < KSTROBE_A64_SP; reg++) {
		if (reg != unknown)
			compare_value(finding, "x", reg, after->reg[reg], state.x[reg]);
	}
	compare_value(finding, "sp", -1, after->reg[KSTROBE_A64_SP], before->reg[KSTROBE_A64_SP]);
	compare_value(finding, "NZCV", -1, after->status >> NZCV_SHIFT & 15, state.nzcv);
}
