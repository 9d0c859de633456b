// SPDX-License-Identifier: GPL-2.0-only
/* The table format: building, validating and looking up. */
#include "kstrobe/kstrobe.h"
#include "lib/tables.h"
#include "lib/test.h"
#include "table/builder.h"
#include "unwind/validate.h"

TEST(the_layout_is_fixed)
{
	EXPECT_EQ(64, sizeof(struct kstrobe_table_header));
	EXPECT_EQ(24, sizeof(struct kstrobe_rule));
}

TEST(each_fault_is_named_with_its_place)
{
	const struct kstrobe_machine *const machines[] = { &kstrobe_x86_64, &kstrobe_arm64 };
	struct small_table table;
	size_t i, m;
	__u32 at;

	for (m = 0; m < ARRAY_SIZE(machines); m++) {
		table = small_table(machines[m], NULL);
		EXPECT_EQ(KSTROBE_TABLE_OK,
			  kstrobe_table_validate(&table.header, sizeof(table), machines[m], &at));
		EXPECT_EQ(KSTROBE_TABLE_BAD_MACHINE,
			  kstrobe_table_validate(&table.header, sizeof(table), machines[!m], &at));
		for (i = 0; i < nr_breakages; i++) {
			table = small_table(machines[m], &breakages[i]);
			EXPECT_EQ(breakages[i].fault,
				  kstrobe_table_validate(&table.header, sizeof(table), machines[m],
							 &at))
				TH_LOG("%s", breakages[i].what);
			EXPECT_EQ(breakages[i].fault_index, at);
		}
	}
}

static struct kstrobe_rule rule_numbered(int32_t number)
{
	return (struct kstrobe_rule) {
		.kind = KSTROBE_RULE_OFFSET, .cfa_reg = kstrobe_arm64.sp, .cfa_offset = number,
	};
}

enum { SPACE = 1 << 18 };

/* Adds functions from the last to the first, and notes each byte's rule in @truth. */
static void add_random_functions(struct kstrobe_builder *builder, uint32_t base, int32_t *truth,
				 uint64_t *seed)
{
	uint32_t end = SPACE, start, at;
	struct kstrobe_rule rule;

	while (end > 40000) {
		start = end - 1 - next_random(seed) % (next_random(seed) % 8 ? 300 : 20000);
		for (at = start; at < end; at++) {
			truth[at] = at > start && next_random(seed) % 50 ? truth[at - 1] :
				    1 + next_random(seed) % 40;
			rule = rule_numbered(truth[at]);
			kstrobe_builder_row(builder, base + at, &rule);
		}
		kstrobe_builder_close(builder, base + end, KSTROBE_FROM_EH_FRAME);
		end = start - (next_random(seed) % 2 ? 0 : next_random(seed) % 10000);
	}
}

TEST(a_lookup_finds_what_was_added_at_every_offset)
{
	static int32_t truth[SPACE + 8192];
	const uint32_t bases[] = { 0, 0x12345, UINT32_MAX - SPACE };
	uint64_t seed = 7;
	uint32_t at;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(bases); i++) {
		struct kstrobe_builder builder;
		struct kstrobe_table *table = calloc(1, sizeof(*table));

		kstrobe_builder_init(&builder, NULL, &kstrobe_arm64, SPACE);
		memset(truth, 0, sizeof(truth));
		add_random_functions(&builder, bases[i], truth, &seed);
		ASSERT_EQ(0, kstrobe_builder_finish(&builder, table));
		ASSERT_EQ(KSTROBE_TABLE_OK, kstrobe_table_validate(table->data,
			  kstrobe_table_size(table->data), &kstrobe_arm64, &at));
		for (at = 0; at < ARRAY_SIZE(truth); at++)
			ASSERT_EQ(truth[at],
				  kstrobe_table_lookup(table->data, bases[i] + at)->cfa_offset);
		kstrobe_builder_deinit(&builder);
		kstrobe_table_destroy(table);
	}
}

TEST(the_row_limit_is_exact)
{
	size_t limit;

	for (limit = 2; limit <= 3; limit++) {
		struct kstrobe_builder builder;
		struct kstrobe_table *table = calloc(1, sizeof(*table));
		const struct kstrobe_rule rules[] = { rule_numbered(16), rule_numbered(32) };

		kstrobe_builder_init(&builder, NULL, &kstrobe_arm64, limit);
		kstrobe_builder_row(&builder, 0, &rules[0]);
		kstrobe_builder_row(&builder, 4, &rules[1]);
		kstrobe_builder_close(&builder, 8, KSTROBE_FROM_EH_FRAME);
		EXPECT_EQ(limit == 2 ? -EFBIG : 0, kstrobe_builder_finish(&builder, table));
		kstrobe_builder_deinit(&builder);
		kstrobe_table_destroy(table);
	}
	EXPECT_STREQ("its table has more than 2 rows, the limit (max-rows)", kstrobe_last_error());
}

TEST(an_empty_table_is_valid)
{
	struct kstrobe_table *table;
	const void *data;
	size_t size;
	__u32 at;

	ASSERT_EQ(0, kstrobe_table_create_empty(&kstrobe_x86_64, &table));
	data = kstrobe_table_data(table, &size);
	EXPECT_EQ(KSTROBE_TABLE_OK, kstrobe_table_validate(data, size, &kstrobe_x86_64, &at));
	EXPECT_EQ(KSTROBE_RULE_NONE, kstrobe_table_lookup(data, 0)->kind);
	kstrobe_table_destroy(table);
}

TEST_MAIN
