// SPDX-License-Identifier: GPL-2.0-only
/* The blocks that are left after allocations and frees, in whatever order their records come. */
#include "lib/test.h"
#include "resolve/heap.h"

#define NR_SLOTS	64
#define NR_CHANGES	20000
#define BATCH		50

static struct kstrobe_heap heap;

/* Each block stands for ten times its size. */
static void change(uint64_t time, enum kstrobe_role role, uint64_t space, uint64_t start, uint64_t end)
{
	kstrobe_heap_add(&heap, role, (struct kstrobe_span_of_memory) { space, start, end },
			 &(struct kstrobe_profile_sample) { .time = time, .amount = 10 * (end - start) });
}

static const struct kstrobe_block *block_at(uint64_t space, uint64_t address)
{
	return kstrobe_heap_find(&heap, (struct kstrobe_span_of_memory) { space, address, address + 1 });
}

static const char *live_blocks(uint64_t space, uint64_t complete_before)
{
	const char *text = "";
	uint64_t address;

	kstrobe_heap_settle(&heap, complete_before);
	for (address = 0; address < 1000; address++) {
		const struct kstrobe_block *block = block_at(space, address);

		if (block && block->span.start == address)
			text = text_of("%s%d-%d:%d ", text, (int)address, (int)block->span.end, (int)block->sample.amount);
	}
	return text;
}

TEST(a_change_waits_until_all_older_ones_have_come)
{
	change(20, KSTROBE_ROLE_FREE, 1, 100, 101);
	EXPECT_STREQ("", live_blocks(1, 10));
	change(10, KSTROBE_ROLE_ALLOCATE, 1, 100, 116);
	change(11, KSTROBE_ROLE_ALLOCATE, 2, 100, 108);
	EXPECT_STREQ("100-116:160 ", live_blocks(1, 20));
	EXPECT_STREQ("", live_blocks(1, 21));
	EXPECT_STREQ("100-108:80 ", live_blocks(2, 21));
	change(30, KSTROBE_ROLE_ALLOCATE, 1, 0, 8);
	kstrobe_heap_deinit(&heap);
}

TEST(a_new_block_ends_those_whose_frees_went_unseen)
{
	change(1, KSTROBE_ROLE_ALLOCATE, 1, 100, 120);
	change(2, KSTROBE_ROLE_ALLOCATE, 1, 120, 140);
	change(3, KSTROBE_ROLE_ALLOCATE, 1, 140, 160);
	change(4, KSTROBE_ROLE_ALLOCATE, 1, 110, 140);
	EXPECT_STREQ("110-140:300 140-160:200 ", live_blocks(1, UINT64_MAX));
	kstrobe_heap_deinit(&heap);
}

TEST(a_move_takes_its_blocks_along_and_replaces_others)
{
	change(1, KSTROBE_ROLE_TOUCH, 1, 100, 110);
	change(2, KSTROBE_ROLE_TOUCH, 1, 130, 140);
	change(3, KSTROBE_ROLE_TOUCH, 1, 150, 160);
	change(4, KSTROBE_ROLE_TOUCH, 1, 510, 520);
	kstrobe_heap_move(&heap, 5, (struct kstrobe_span_of_memory) { 1, 100, 150 }, 100);
	kstrobe_heap_move(&heap, 6, (struct kstrobe_span_of_memory) { 1, 100, 150 }, 500);
	EXPECT_STREQ("150-160:100 500-510:100 530-540:100 ", live_blocks(1, 7));
	kstrobe_heap_move(&heap, 7, (struct kstrobe_span_of_memory) { 1, 500, 600 }, 0);
	EXPECT_STREQ("0-10:100 30-40:100 150-160:100 ", live_blocks(1, 8));
	kstrobe_heap_deinit(&heap);
}

TEST(a_mapping_is_freed_in_parts_and_only_by_unmapping)
{
	change(1, KSTROBE_ROLE_MAP, 1, 100, 500);
	change(2, KSTROBE_ROLE_FREE, 1, 100, 101);
	change(3, KSTROBE_ROLE_UNMAP, 1, 200, 300);
	EXPECT_STREQ("100-200:1000 300-500:2000 ", live_blocks(1, 4));
	change(4, KSTROBE_ROLE_UNMAP, 1, 0, 350);
	change(5, KSTROBE_ROLE_MAP, 1, 450, 600);
	EXPECT_STREQ("350-450:1000 450-600:1500 ", live_blocks(1, 6));
	kstrobe_heap_deinit(&heap);
}

/* A history has one change at each time. Each batch of them comes backwards, and half a batch is settled late. */
TEST(random_histories_leave_what_was_not_freed)
{
	uint64_t born[NR_SLOTS] = { 0 }, seed = 3, time, slot, nr_live = 0;
	const struct kstrobe_block *block;

	for (time = 1; time <= NR_CHANGES; time += BATCH) {
		uint64_t slots[BATCH], i;
		bool frees[BATCH];

		for (i = 0; i < BATCH; i++) {
			slots[i] = next_random(&seed) % NR_SLOTS;
			frees[i] = born[slots[i]];
			born[slots[i]] = frees[i] ? 0 : time + i;
		}
		while (i--)
			change(time + i, frees[i] ? KSTROBE_ROLE_FREE : KSTROBE_ROLE_ALLOCATE, slots[i] % 2, slots[i] / 2 * 16,
			       slots[i] / 2 * 16 + (frees[i] ? 1 : 16));
		ASSERT_EQ(0, kstrobe_heap_settle(&heap, time + BATCH / 2));
	}
	ASSERT_EQ(0, kstrobe_heap_settle(&heap, UINT64_MAX));
	for (slot = 0; slot < NR_SLOTS; slot++) {
		block = block_at(slot % 2, slot / 2 * 16);
		EXPECT_EQ(born[slot], block ? block->sample.time : 0);
		nr_live += !!born[slot];
	}
	for (block = LIST_FIRST(&heap.blocks); block; block = LIST_NEXT(block, link))
		nr_live--;
	EXPECT_EQ(0, nr_live);
	kstrobe_heap_deinit(&heap);
}

TEST_MAIN
