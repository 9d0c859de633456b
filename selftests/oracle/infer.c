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

/* The first index tells arm64, and the second a call. */
static struct totals totals[2][2];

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
	uint32_t at = 0, size = extent.end - extent.start;
	uint8_t *code = malloc(size);

	while (code && at < size && (at || !kstrobe_image_read(image, extent.start, code, size))) {
		struct kstrobe_insn insn = kstrobe_isa_peek(isa, code + at, size - at);
		struct totals *total = &totals[image->header.e_machine == EM_AARCH64][insn.flow == KSTROBE_FLOW_CALL];
		const struct kstrobe_rule *want, *got;

		at += insn.length;
		want = kstrobe_table_lookup(truth->data, extent.start + at - 1);
		got = kstrobe_table_lookup(inferred->data, extent.start + at - 1);
		if (insn.flow == KSTROBE_FLOW_PADDING ||
		    (want->kind != KSTROBE_RULE_OFFSET && want->kind != KSTROBE_RULE_ROOT))
			continue;
		total->places++;
		if (agree(want, got))
			total->right++;
		else if (got->kind != KSTROBE_RULE_NONE && ++total->wrong && getenv("V"))
			fprintf(stderr, "# %s: %#x\n", path, extent.start + at - insn.length);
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
	int arm64, is_call;

	corpus_visit(check_file);
	ASSERT_GT(totals[0][1].places + totals[1][1].places, 10000);
	for (arm64 = 0; arm64 < 2; arm64++) {
		for (is_call = 1; is_call >= 0; is_call--) {
			const struct totals *total = &totals[arm64][is_call];

			TH_LOG("%s: %" PRIu64 " %s, %.2f%% right, %" PRIu64 " wrong (%.4f%%)",
			       arm64 ? "arm64" : "x86_64", total->places, is_call ? "calls" : "other instructions",
			       100.0 * total->right / MAX(total->places, 1), total->wrong,
			       100.0 * total->wrong / MAX(total->places, 1));
			EXPECT_GE(total->right, total->places * 85 / 100);
			if (is_call)
				EXPECT_LE(total->wrong, total->places / 3000);
		}
	}
}

TEST_MAIN
