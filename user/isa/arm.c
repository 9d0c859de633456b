// SPDX-License-Identifier: GPL-2.0-only
/* Describes AArch32, and the kinds of instruction that A32 and Thumb have in common. */
#include "isa/arm_forms.h"
#include "isa/isa.h"

void kstrobe_arm_access(struct kstrobe_arm_insn *insn, bool loads, unsigned int rn, uint32_t size, uint32_t offset,
			struct kstrobe_arm_indexing indexing)
{
	int32_t distance = indexing.upwards ? (int32_t)offset : -(int32_t)offset;

	kstrobe_arm_operate(insn, loads ? KSTROBE_ARM_LOAD : KSTROBE_ARM_STORE, 0, rn, indexing.before ? distance : 0);
	insn->size = size;
	insn->writeback = indexing.writes_back ? distance : 0;
	if (indexing.writes_back && rn == KSTROBE_ARM_PC)
		insn->op = KSTROBE_ARM_UNDEFINED;
}

void kstrobe_arm_add_transfer(struct kstrobe_arm_insn *insn, unsigned int reg, uint32_t size)
{
	if (size == sizeof(uint32_t))
		insn->regs[insn->nr_regs++] = reg;
	else if (insn->op == KSTROBE_ARM_LOAD)
		insn->writes |= REG_IF_ANY(reg);
}

void kstrobe_arm_multiple(struct kstrobe_arm_insn *insn, bool loads, unsigned int rn, uint32_t list,
			  struct kstrobe_arm_indexing indexing)
{
	int32_t size = __builtin_popcount(list) * (int32_t)sizeof(uint32_t);

	kstrobe_arm_access(insn, loads, rn, size, size, indexing);
	if (indexing.upwards)
		insn->immediate = indexing.before ? sizeof(uint32_t) : 0;
	else
		insn->immediate = indexing.before ? -size : (int32_t)sizeof(uint32_t) - size;
	if (!list || rn == KSTROBE_ARM_PC)
		insn->op = KSTROBE_ARM_UNDEFINED;
	for (; list; list &= list - 1)
		insn->regs[insn->nr_regs++] = __builtin_ctz(list);
}

static void access_coprocessor(struct kstrobe_arm_insn *insn, uint32_t word)
{
	const struct kstrobe_arm_indexing indexing = { FLAG(word, 24), FLAG(word, 23), FLAG(word, 21) };
	bool is_one_register = indexing.before && !indexing.writes_back;
	uint32_t offset = FIELD(word, 7, 0) * 4;

	kstrobe_arm_access(insn, FLAG(word, 20), FIELD(word, 19, 16), is_one_register ? 4U << FLAG(word, 8) : offset,
			   offset, indexing);
}

void kstrobe_arm_coprocessor(struct kstrobe_arm_insn *insn, uint32_t word)
{
	unsigned int rt = FIELD(word, 15, 12), coprocessor = FIELD(word, 11, 8);
	bool to_core = FLAG(word, 20);

	/* Beside the floating-point unit and the system's, there are only XScale's two. */
	if ((coprocessor > 1 && (coprocessor < 9 || coprocessor > 11) && coprocessor < 14) || !FIELD(word, 25, 21))
		insn->op = KSTROBE_ARM_UNDEFINED;
	else if (FLAG(word, 25))
		insn->writes = to_core && FLAG(word, 4) ? REG_IF_ANY(rt) : 0;
	else if (FIELD(word, 24, 21) == 2)
		insn->writes = to_core ? REG_IF_ANY(rt) | REG_IF_ANY(FIELD(word, 19, 16)) : 0;
	else
		access_coprocessor(insn, word);
}

/* A list of whole registers moves its base by its size. How far any other does is left unknown. */
void kstrobe_arm_vector_access(struct kstrobe_arm_insn *insn, uint32_t word)
{
	static const uint8_t nr_registers[16] = { 4, 4, 4, 4, 3, 3, 3, 1, 2, 2, 2 };
	uint32_t size = FLAG(word, 23) ? 0 : nr_registers[FIELD(word, 11, 8)] * sizeof(uint64_t);
	unsigned int rn = FIELD(word, 19, 16), rm = FIELD(word, 3, 0);
	const struct kstrobe_arm_indexing indexing = { .upwards = true, .writes_back = rm == KSTROBE_ARM_SP };

	kstrobe_arm_access(insn, FLAG(word, 21), rn, size, size, indexing);
	if (rm != KSTROBE_ARM_PC && (!indexing.writes_back || !size))
		insn->writes = REG_IF_ANY(rn);
}

static const char *const register_names[] = {
	"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "sp", "lr",
};

const struct kstrobe_isa kstrobe_isa_aarch32 = {
	.machine = &kstrobe_aarch32,
	.name = "arm",
	.register_names = register_names,
	.alignment_shift = 1,
};
