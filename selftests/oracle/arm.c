// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads stripped AArch32 programs, and compares the rules with the .debug_frame of their debug files. Those
 * also have the mapping symbols, which tell A32, Thumb and data apart. $KSTROBE_ARM_ROOTS lists the roots.
 */
#include <inttypes.h>

#include "elf/debugfile.h"
#include "elf/symtab.h"
#include "isa/arm.h"
#include "kstrobe/kstrobe.h"
#include "lib/corpus.h"
#include "lib/test.h"
#include "table/arm/exidx.h"
#include "table/table.h"
#include "unwind/lookup.h"

enum { CALLS, OTHERS, BY_EXIDX, NR_KINDS };

static const char *const kind_names[] = { "call", "other", "exidx" };

static struct totals {
	uint64_t places, right, wrong;
} totals[NR_KINDS];
static uint64_t nr_undecoded;
static const char *root;

struct mapping {
	uint32_t start;		/* an address */
	char kind;		/* 'a', 't' or 'd' */
};

struct file {
	const char *path;
	struct kstrobe_image *image;
	struct kstrobe_table *truth, *inferred;
	struct kstrobe_exidx exidx;
	DECLARE_ARRAY(struct mapping, mappings);
};

/* A register that has been pushed still has its value for a while, so either place may do. */
static bool agree_on(const struct kstrobe_rule *want, const struct kstrobe_rule *got, int which, bool is_call)
{
	if (want->where[which] == got->where[which])
		return want->offset[which] == got->offset[which];
	if (which != KSTROBE_SAVED_RA)
		return got->where[which] != KSTROBE_WHERE_SAME || !is_call;
	return !is_call;
}

static bool agree(const struct kstrobe_rule *want, const struct kstrobe_rule *got, bool is_call)
{
	if (!kstrobe_rule_has_cfa(got) || (want->cfa_reg == got->cfa_reg && want->cfa_offset != got->cfa_offset))
		return false;
	return agree_on(want, got, KSTROBE_SAVED_RA, is_call) && agree_on(want, got, KSTROBE_SAVED_FP, is_call) &&
	       agree_on(want, got, KSTROBE_SAVED_BX, is_call);
}

static void judge(const struct file *file, int kind, uint32_t offset, const struct kstrobe_rule *want,
		  const struct kstrobe_rule *got)
{
	bool is_given = got->kind >= KSTROBE_RULE_OFFSET;

	totals[kind].places++;
	if (agree(want, got, kind != OTHERS)) {
		totals[kind].right++;
		return;
	}
	totals[kind].wrong += is_given;
	if (getenv("V") || (is_given && kind == CALLS))
		fprintf(stderr, "# %s %s %#x: %s r%u%+d for r%u%+d\n", is_given ? "wrong" : "none", file->path, offset,
			kind_names[kind], got->cfa_reg, got->cfa_offset, want->cfa_reg,
			want->cfa_offset);
}

static void check_instruction(const struct file *file, uint32_t offset, uint32_t address, const struct kstrobe_arm_insn *insn)
{
	bool is_call = insn->op == KSTROBE_ARM_CALL || insn->op == KSTROBE_ARM_CALL_REGISTER;
	uint32_t looked_up = is_call ? offset + insn->length - 1 : offset;
	const struct kstrobe_rule *want = kstrobe_table_lookup(file->truth->data, looked_up);
	const struct kstrobe_rule *got = kstrobe_table_lookup(file->inferred->data, looked_up);
	struct kstrobe_rule listed;

	/* CFI that has the return address in lr during a call says nothing. A root has no caller to compare. */
	if (want->kind != KSTROBE_RULE_OFFSET || insn->op == KSTROBE_ARM_NOP || got->kind == KSTROBE_RULE_ROOT ||
	    got->kind == KSTROBE_RULE_SIGNAL || (is_call && want->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_SAME))
		return;
	nr_undecoded += insn->op == KSTROBE_ARM_UNDEFINED;
	judge(file, is_call ? CALLS : OTHERS, offset, want, got);
	if (!is_call)
		return;
	listed = kstrobe_exidx_find(&file->exidx, address).rule;
	if (listed.kind)
		judge(file, BY_EXIDX, offset, want, &listed);
}

static void check_code(const struct file *file, struct mapping mapping, uint32_t end)
{
	struct kstrobe_arm_insn insn;
	struct kstrobe_extent extent;
	struct kstrobe_bytes code;
	uint8_t it_state = 0;
	uint32_t at;

	if (mapping.kind == 'd' || !kstrobe_image_code_extent(file->image, mapping.start, end - mapping.start, &extent))
		return;
	code = kstrobe_image_bytes(file->image, extent.start, extent.end - extent.start);
	for (at = 0; at + 2 <= kstrobe_bytes_left(&code); at += insn.length) {
		struct kstrobe_bytes rest = kstrobe_bytes_from(code, at);

		insn = mapping.kind == 't' ? kstrobe_thumb_decode(rest, mapping.start + at, &it_state) :
					     kstrobe_a32_decode(kstrobe_read_u32(&rest));
		check_instruction(file, extent.start + at, mapping.start + at, &insn);
	}
}

static void list_mappings(struct file *file, struct kstrobe_image *debug)
{
	struct kstrobe_symtab symtab;
	size_t i;

	kstrobe_symtab_init(&symtab, debug, SHT_SYMTAB);
	for (i = 0; i < symtab.nr; i++) {
		struct kstrobe_elf_symbol symbol = kstrobe_symtab_get(&symtab, i);

		if (symbol.name[0] == '$')
			kstrobe_array_push(&file->mappings, (struct mapping) { symbol.address, symbol.name[1] });
	}
	kstrobe_array_sort_by_start(&file->mappings);
}

static void check_file(const char *path, struct kstrobe_image *image)
{
	struct kstrobe_image *debug = kstrobe_debugfile_find(image, root, path + strlen(root));
	struct kstrobe_table_input by_cfi = { .image = image, .debug = debug, .origins = 1U << KSTROBE_FROM_DEBUG_FRAME };
	struct kstrobe_table_input by_code = { .image = image, .origins = 1U << KSTROBE_FROM_CODE };
	struct file file = { .path = path, .image = image };
	size_t i;

	if (!debug)
		return;
	if (kstrobe_table_compile(&by_cfi, &file.truth) || kstrobe_table_compile(&by_code, &file.inferred))
		ksft_exit_fail_msg("%s: %s\n", path, kstrobe_last_error());
	kstrobe_exidx_init(&file.exidx, image);
	list_mappings(&file, debug);
	for (i = 0; i + 1 < file.mappings.nr; i++)
		check_code(&file, file.mappings.at[i], file.mappings.at[i + 1].start);
	free(file.mappings.at);
	kstrobe_table_destroy(file.truth);
	kstrobe_table_destroy(file.inferred);
	kstrobe_image_close(debug);
}

TEST(reading_the_code_agrees_with_its_debug_frame)
{
	static const char *const names[] = { "calls", "other instructions", "calls by .ARM.exidx" };
	char *roots = text_of("%s", getenv("KSTROBE_ARM_ROOTS") ?: "");
	int kind;

	ASSERT_NE('\0', *roots);
	while ((root = strsep(&roots, ":"))) {
		memset(totals, 0, sizeof(totals));
		corpus_visit_under(root, check_file);
		for (kind = 0; kind < NR_KINDS; kind++)
			TH_LOG("%s: %" PRIu64 " %s, %.3f%% right, %" PRIu64 " wrong", kstrobe_basename(root), totals[kind].places,
			       names[kind], 100.0 * totals[kind].right / MAX(totals[kind].places, 1), totals[kind].wrong);
		ASSERT_GT(totals[CALLS].places, 10000);
		ASSERT_GT(totals[BY_EXIDX].places, 1000);
		EXPECT_GE(totals[CALLS].right, totals[CALLS].places * 995 / 1000);
		EXPECT_EQ(0, totals[CALLS].wrong);
		/* An entry is wrong for a call in a prologue, and may claim the code after its own. */
		EXPECT_GE(totals[BY_EXIDX].right, totals[BY_EXIDX].places * 99 / 100);
		/* The CFI itself is wrong in some assembly, and between the two halves of a conditional return. */
		EXPECT_GE(totals[OTHERS].right, totals[OTHERS].places * 99 / 100);
	}
	EXPECT_EQ(0, nr_undecoded);
}

TEST_MAIN
