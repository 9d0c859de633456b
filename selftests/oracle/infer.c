// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads real programs as if they had no CFI, and compares the rules with their own.
 * The comparison is at calls, since every frame but the leaf stands at one.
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
	uint64_t calls, right, wrong;
};

static struct totals totals[2];

/* Where a rule rests on another register, only the place of the return address compares. */
static bool agree(const struct kstrobe_rule *a, const struct kstrobe_rule *b)
{
	if (a->kind != KSTROBE_RULE_OFFSET || b->kind != KSTROBE_RULE_OFFSET)
		return a->kind == b->kind;
	return (a->cfa_reg != b->cfa_reg || a->cfa_offset == b->cfa_offset) &&
	       a->where[KSTROBE_SAVED_RA] == b->where[KSTROBE_SAVED_RA] &&
	       a->offset[KSTROBE_SAVED_RA] == b->offset[KSTROBE_SAVED_RA];
}

static void check_function(const char *path, struct kstrobe_image *image,
			   struct kstrobe_extent extent,
			   const struct kstrobe_table *truth, const struct kstrobe_table *inferred)
{
	const struct kstrobe_isa *isa = kstrobe_isa_find(kstrobe_image_machine(image));
	struct totals *total = &totals[image->header.e_machine == EM_AARCH64];
	uint32_t at = 0, size = extent.end - extent.start;
	uint8_t *code = malloc(size);

	while (code && at < size && (at || !kstrobe_image_read(image, extent.start, code, size))) {
		struct kstrobe_insn insn = kstrobe_isa_peek(isa, code + at, size - at);
		const struct kstrobe_rule *want, *got;

		at += insn.length;
		want = kstrobe_table_lookup(truth->data, extent.start + at - 1);
		got = kstrobe_table_lookup(inferred->data, extent.start + at - 1);
		if (insn.flow != KSTROBE_FLOW_CALL ||
		    (want->kind != KSTROBE_RULE_OFFSET && want->kind != KSTROBE_RULE_ROOT))
			continue;
		total->calls++;
		if (agree(want, got))
			total->right++;
		else if (got->kind != KSTROBE_RULE_NONE && ++total->wrong && getenv("V"))
			fprintf(stderr, "# %s: %#x\n", path, extent.start + at);
	}
	free(code);
}

static void check_file(const char *path, struct kstrobe_image *image)
{
	struct kstrobe_table_input by_cfi = { .image = image, .origins = 1U << KSTROBE_FROM_EH_FRAME };
	struct kstrobe_table_input by_code = { .image = image, .origins = 1U << KSTROBE_FROM_CODE };
	struct kstrobe_table *truth = NULL, *inferred = NULL;
	size_t i;

	if (image->size > MAX_FILE_SIZE)
		return;
	if (kstrobe_table_compile(&by_cfi, &truth) || kstrobe_table_compile(&by_code, &inferred))
		ksft_exit_fail_msg("%s: %s\n", path, kstrobe_last_error());
	for (i = 0; i < truth->functions.nr; i++)
		check_function(path, image, truth->functions.at[i], truth, inferred);
	kstrobe_table_destroy(truth);
	kstrobe_table_destroy(inferred);
}

TEST(reading_the_code_agrees_with_its_cfi)
{
	int arm64;

	corpus_visit(check_file);
	ASSERT_GT(totals[0].calls + totals[1].calls, 10000);
	for (arm64 = 0; arm64 < 2; arm64++) {
		const struct totals *total = &totals[arm64];

		TH_LOG("%s: %" PRIu64 " calls, %.2f%% right, %" PRIu64 " wrong (%.4f%%)",
		       arm64 ? "arm64" : "x86_64", total->calls,
		       100.0 * total->right / MAX(total->calls, 1), total->wrong,
		       100.0 * total->wrong / MAX(total->calls, 1));
		EXPECT_GE(total->right, total->calls * 85 / 100);
		EXPECT_LE(total->wrong, total->calls / 3000);
	}
}

TEST_MAIN
