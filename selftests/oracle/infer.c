// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads real programs as if they had no CFI, and compares the rules with their own.
 * Calls are counted apart, since every frame but the leaf stands at one.
 */
#include <inttypes.h>

#include "isa/isa.h"
#include "kstrobe/kstrobe.h"
#include "lib/corpus.h"
#include "lib/test.h"
#include "table/table.h"
#include "unwind/lookup.h"

#define MAX_FILE_SIZE (8 << 20)

struct totals {
	uint64_t places, right, wrong;
};

/* i386's compilers push arguments, and do not always align the stack, so its code says less about itself. */
static struct {
	const struct kstrobe_isa *isa;
	unsigned int right_per_wrong;
	struct totals totals[2];	/* the index tells a call */
} machines[] = {
	[KSTROBE_ISA_X86_64] = { &kstrobe_isa_x86_64, 30000 },
	[KSTROBE_ISA_A64] = { &kstrobe_isa_a64, 30000 },
	[KSTROBE_ISA_I386] = { &kstrobe_isa_i386, 30000 },
};

static int32_t slot_of_return_address(const struct kstrobe_rule *rule)
{
	bool is_by_base = rule->where[KSTROBE_SAVED_RA] != KSTROBE_WHERE_CFA && rule->where[KSTROBE_SAVED_RA] != KSTROBE_WHERE_SAME;

	return rule->offset[KSTROBE_SAVED_RA] - (is_by_base ? rule->cfa_offset : 0);
}

/*
 * Where the rules rest on different registers, only the place of the return address compares. Just after a
 * function has saved its link register, and once it has freed its frame, either place will do.
 */
static bool agree(const struct kstrobe_rule *want, const struct kstrobe_rule *got, bool is_call)
{
	if (want->kind == KSTROBE_RULE_ROOT || !kstrobe_rule_has_cfa(got))
		return want->kind == got->kind;
	if (want->kind == got->kind && want->cfa_reg == got->cfa_reg && want->cfa_offset != got->cfa_offset)
		return false;
	return slot_of_return_address(want) == slot_of_return_address(got) ||
	       (!is_call && (want->where[KSTROBE_SAVED_RA] == KSTROBE_WHERE_SAME || !want->cfa_offset));
}

/* While libgcc lands an exception, its frame has the handler's registers, so there is nothing to compare. */
static bool compares(const struct kstrobe_rule *want)
{
	return want->kind == KSTROBE_RULE_ROOT ||
	       (want->kind == KSTROBE_RULE_OFFSET && want->where[KSTROBE_SAVED_FP] != KSTROBE_WHERE_LOST);
}

static void check_function(const char *path, struct kstrobe_image *image, struct kstrobe_extent extent,
			   const struct kstrobe_table *truth, const struct kstrobe_table *inferred)
{
	const struct kstrobe_isa *isa = kstrobe_isa_find(kstrobe_image_machine(image));
	uint32_t at = 0, size = extent.end - extent.start;
	uint8_t *code = malloc(size);

	while (code && at < size && (at || !kstrobe_image_read(image, extent.start, code, size))) {
		struct kstrobe_insn insn = kstrobe_isa_peek(isa, code + at, size - at);
		struct totals *total = &machines[isa->machine->isa].totals[insn.flow == KSTROBE_FLOW_CALL];
		const struct kstrobe_rule *want, *got;

		at += insn.length;
		want = kstrobe_table_lookup(truth->data, extent.start + at - 1);
		got = kstrobe_table_lookup(inferred->data, extent.start + at - 1);
		if (insn.flow == KSTROBE_FLOW_PADDING || !compares(want))
			continue;
		total->places++;
		if (agree(want, got, insn.flow == KSTROBE_FLOW_CALL))
			total->right++;
		else if (got->kind != KSTROBE_RULE_NONE && ++total->wrong && getenv("V"))
			fprintf(stderr, "# %s: %#x%s: %sr%u%+d for r%u%+d\n", path, extent.start + at - insn.length,
				insn.flow == KSTROBE_FLOW_CALL ? " call" : "", got->kind == KSTROBE_RULE_ROOT ? "root " : "", got->cfa_reg, got->cfa_offset,
				want->cfa_reg, want->cfa_offset);
	}
	free(code);
}

static void check_file(const char *path, struct kstrobe_image *image)
{
	struct kstrobe_table_input by_cfi = { .image = image, .origins = 1U << KSTROBE_FROM_EH_FRAME };
	struct kstrobe_table_input by_all = { .image = image, .origins = KSTROBE_ALL_ORIGINS };
	struct kstrobe_table_input by_code = { .image = image, .origins = 1U << KSTROBE_FROM_CODE };
	struct kstrobe_table *listed = NULL, *truth = NULL, *inferred = NULL;
	struct kstrobe_extent entry = { 0 };
	size_t i;

	if (image->size > MAX_FILE_SIZE)
		return;
	if (kstrobe_table_compile(&by_cfi, &listed) || kstrobe_table_compile(&by_all, &truth) ||
	    kstrobe_table_compile(&by_code, &inferred))
		ksft_exit_fail_msg("%s: %s\n", path, kstrobe_last_error());
	/* A library that can also be run has an entry point whose CFI is that of an ordinary function. */
	if (image->header.e_entry)
		kstrobe_image_code_extent(image, image->header.e_entry, 1, &entry);
	/* Only the functions that have CFI count, and that is taken with its known faults corrected. */
	for (i = 0; i < listed->functions.nr; i++) {
		if (listed->functions.at[i].start != entry.start ||
		    kstrobe_table_lookup(truth->data, entry.start)->kind == KSTROBE_RULE_ROOT)
			check_function(path, image, listed->functions.at[i], truth, inferred);
	}
	kstrobe_table_destroy(listed);
	kstrobe_table_destroy(truth);
	kstrobe_table_destroy(inferred);
}

TEST(reading_the_code_agrees_with_its_cfi)
{
	size_t i;
	int is_call;

	corpus_visit(check_file);
	ASSERT_GT(machines[0].totals[1].places + machines[1].totals[1].places + machines[2].totals[1].places, 10000);
	for (i = 0; i < ARRAY_SIZE(machines); i++) {
		for (is_call = 1; is_call >= 0; is_call--) {
			const struct totals *total = &machines[i].totals[is_call];

			TH_LOG("%s: %" PRIu64 " %s, %.2f%% right, %" PRIu64 " wrong (%.4f%%)",
			       machines[i].isa->name, total->places, is_call ? "calls" : "other instructions",
			       100.0 * total->right / MAX(total->places, 1), total->wrong,
			       100.0 * total->wrong / MAX(total->places, 1));
			EXPECT_GE(total->right, total->places * 95 / 100);
			EXPECT_LE(total->wrong, total->places / machines[i].right_per_wrong);
		}
	}
}

TEST_MAIN
