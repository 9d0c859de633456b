// SPDX-License-Identifier: GPL-2.0-only
/* The A64 decoder against GNU objdump, on random words and on every word of the system space. */
#include <inttypes.h>

#include "base/array.h"
#include "isa/a64_decode.h"
#include "isa/a64_simulate.h"
#include "lib/test.h"

#define BASE		0x40000000ULL
#define RANDOM_WORDS	400000

static const struct {
	const char *mnemonics;
	enum kstrobe_a64_class class;
} by_mnemonic[] = {
	{ " b bl ", KSTROBE_A64_BRANCH },
	{ " cbz cbnz ", KSTROBE_A64_BRANCH_ON_ZERO },
	{ " tbz tbnz ", KSTROBE_A64_BRANCH_ON_BIT },
	{ " br blr ret ", KSTROBE_A64_BRANCH_TO_REGISTER },
	{ " adr adrp ", KSTROBE_A64_ADDRESS },
	{ " ldxr ldxrb ldxrh ldxp ldaxr ldaxrb ldaxrh ldaxp ", KSTROBE_A64_LOAD_EXCLUSIVE },
	{ " stxr stxrb stxrh stxp stlxr stlxrb stlxrh stlxp ", KSTROBE_A64_STORE_EXCLUSIVE },
	{ " casp caspa caspl caspal ", KSTROBE_A64_PAIR_SWAP },
	{ " braa brab braaz brabz blraa blrab blraaz blrabz retaa retab eret eretaa eretab drps ",
	  KSTROBE_A64_OTHER_BRANCH },
	{ " svc hvc smc brk hlt dcps1 dcps2 dcps3 tcancel ", KSTROBE_A64_EXCEPTION },
	{ " yield wfe wfi sev sevl dgh esb psb tsb csdb hint clearbhb autia1716 autib1716 autiaz"
	  " autiasp autibz autibsp ", KSTROBE_A64_OTHER_HINT },
	{ " nop ", KSTROBE_A64_NOP },
	{ " bti xpaclri pacia1716 pacib1716 paciaz paciasp pacibz pacibsp ", KSTROBE_A64_MARK },
	{ " cfinv xaflag axflag smstart smstop ", KSTROBE_A64_WRITE_SYSTEM },
};

/* What objdump's text implies. KSTROBE_A64_DATA stands for any class that is stepped. */
static enum kstrobe_a64_class class_by_text(const char *mnemonic, const char *operands)
{
	char word[64];
	size_t i;

	/* SVE has an adr of its own, which does not read the pc. */
	if (!strcmp(mnemonic, "adr") && operands[0] == 'z')
		return KSTROBE_A64_DATA;
	snprintf(word, sizeof(word), " %s ", mnemonic);
	for (i = 0; i < ARRAY_SIZE(by_mnemonic); i++) {
		if (strstr(by_mnemonic[i].mnemonics, word))
			return by_mnemonic[i].class;
	}
	if (kstrobe_starts_with(mnemonic, "b.") || kstrobe_starts_with(mnemonic, "bc."))
		return KSTROBE_A64_BRANCH_ON_FLAGS;
	if (strstr(" ldr ldrsw prfm ", word) && !strchr(operands, '['))
		return strchr("wx", operands[0]) ? KSTROBE_A64_LOAD_LITERAL :
						   KSTROBE_A64_OTHER_LITERAL;
	/* objdump shows the rest of the system space as msr and mrs of s0_ registers. */
	if (!strcmp(mnemonic, "msr") && !strstr(operands, "s0_"))
		return KSTROBE_A64_WRITE_SYSTEM;
	if (!strcmp(mnemonic, "mrs") && kstrobe_ends_with(operands, " daif"))
		return KSTROBE_A64_READ_MASKS;
	if ((kstrobe_starts_with(mnemonic, "cpy") || kstrobe_starts_with(mnemonic, "set")) &&
	    strchr(operands, '!'))
		return KSTROBE_A64_COPY_OR_SET;
	return KSTROBE_A64_DATA;
}

/* Where it points, by the simulator, when its condition holds. */
static uint64_t target_of(uint32_t opcode, uint64_t pc)
{
	struct kstrobe_a64_insn insn = kstrobe_a64_decode(opcode);
	unsigned int try, reg;

	if (insn.class == KSTROBE_A64_LOAD_LITERAL)
		return kstrobe_a64_load_of(opcode, pc).address;
	for (try = 0; try < 16 && insn.reg != 31; try++) {
		struct kstrobe_a64_state state = { .pc = pc, .nzcv = try };

		for (reg = 0; reg < 31; reg++)
			state.x[reg] = try % 2 ? UINT64_MAX : 0;
		kstrobe_a64_simulate(opcode, 0, &state);
		if (insn.class == KSTROBE_A64_ADDRESS)
			return state.x[insn.reg];
		if (state.pc != pc + 4)
			return state.pc;
	}
	return (insn.by_page ? pc & ~0xfffULL : pc) + insn.displacement;
}

static bool agrees(uint32_t opcode, uint64_t pc, const char *mnemonic, const char *operands)
{
	struct kstrobe_a64_insn insn = kstrobe_a64_decode(opcode);
	enum kstrobe_a64_class wanted = class_by_text(mnemonic, operands);
	const char *last = strrchr(operands, ' ') ?: operands;

	if (wanted == KSTROBE_A64_DATA)
		return insn.treatment == KSTROBE_A64_STEP || strstr(operands, "s0_");
	if (insn.class != wanted)
		return false;
	if (insn.class == KSTROBE_A64_BRANCH_TO_REGISTER)
		return insn.links == !strcmp(mnemonic, "blr") &&
		       insn.reg == (!*operands ? 30 : operands[1] == 'z' ? 31 : atoi(operands + 1));
	return insn.treatment != KSTROBE_A64_SIMULATE ||
	       target_of(opcode, pc) == strtoull(last, NULL, 16);
}

static void write_words(const char *path)
{
	DECLARE_ARRAY(uint32_t, words) = { 0 };
	uint64_t seed = 4;
	uint32_t i;

	for (i = 0; i < RANDOM_WORDS; i++)
		kstrobe_array_push(&words, next_random(&seed) >> 16);
	for (i = 0; i < 1U << 17; i++)
		kstrobe_array_push(&words, 0xd500001f | i << 5);
	for (i = 0; i < 1U << 15; i++) {
		uint32_t branch = 0xd61f0000 | (i >> 11) << 21 | (i >> 10 & 1) << 11 | (i & 0x3ff);

		kstrobe_array_push(&words, branch);
		kstrobe_array_push(&words, 0xd4000000 | (i >> 12) << 21 | (i & 0xfff));
	}
	write_file(path, words.at, words.nr * sizeof(*words.at));
}

TEST(every_class_and_target_is_objdumps)
{
	uint64_t compared = 0, wrong = 0, seen[KSTROBE_A64_COPY_OR_SET + 1] = { 0 };
	char *text, *line;
	size_t i;

	write_words("words");
	ASSERT_EQ(0, shell("aarch64-linux-gnu-objdump -z -D -b binary -m aarch64 --adjust-vma=%#llx"
			   " words | sed 's|[ \t]*//.*||' >listing", BASE));
	for (text = read_file("listing", NULL); (line = strsep(&text, "\n"));) {
		char mnemonic[32], operands[128] = "";
		uint32_t opcode;
		uint64_t pc;

		if (sscanf(line, "%" SCNx64 ": %" SCNx32 " %31s %127[^\n]", &pc, &opcode, mnemonic,
			   operands) < 3 || !strcmp(mnemonic, ".inst"))
			continue;
		compared++;
		seen[kstrobe_a64_decode(opcode).class]++;
		if (!agrees(opcode, pc, mnemonic, operands) && wrong++ < 10)
			TH_LOG("%s is not %s", line,
			       kstrobe_a64_describe(kstrobe_a64_decode(opcode).class));
	}
	TH_LOG("%" PRIu64 " instructions, %" PRIu64 " disagreements", compared, wrong);
	EXPECT_EQ(0, wrong);
	for (i = 0; i < ARRAY_SIZE(seen); i++)
		EXPECT_GT(seen[i], 0) TH_LOG("none was %s", kstrobe_a64_describe(i));
}

TEST_MAIN
