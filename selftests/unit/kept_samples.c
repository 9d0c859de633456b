// SPDX-License-Identifier: GPL-2.0-only
/* The copies of deferred samples that wait for a table. */
#include "drain/kept_samples.h"
#include "lib/scratch.h"
#include "lib/test.h"

#define STACK_SIZE	(100U << 10)
#define NR_THREADS	3
#define NR_SAMPLES	300

/* Returns a record that ends with the outermost @depth bytes of @stack. */
static struct kstrobe_sample *make_sample(uint32_t tid, uint64_t time, const uint8_t *stack, size_t depth)
{
	struct kstrobe_sample *sample = malloc(sizeof(*sample) + depth);

	*sample = (struct kstrobe_sample) { .header = { .size = sizeof(*sample) + depth, .time = time }, .tid = tid };
	memcpy(sample + 1, stack + STACK_SIZE - depth, depth);
	return sample;
}

static void fill(uint8_t *bytes, size_t size, uint64_t *random)
{
	while (size--)
		bytes[size] = next_random(random);
}

static void expect_newest(TEST_CONTEXT, struct kstrobe_kept_samples *kept, struct kstrobe_sample *expected)
{
	struct kstrobe_buffer buffer = { 0 };
	const struct kstrobe_sample *sample = kstrobe_kept_samples_pop(kept, &buffer);

	ASSERT_EQ(expected->header.size, buffer.nr);
	EXPECT_EQ(0, memcmp(expected, sample, buffer.nr));
	free(buffer.at);
	free(expected);
}

TEST(samples_come_back_unchanged_and_leave_no_memory)
{
	static uint8_t stacks[NR_THREADS][STACK_SIZE];
	struct kstrobe_sample *pushed[NR_SAMPLES];
	struct kstrobe_kept_samples kept = { 0 };
	uint64_t random = 1;
	size_t i, nr = 0;

	fill(stacks[0], sizeof(stacks[0]), &random);
	for (i = 0; i < NR_SAMPLES; i++) {
		uint32_t tid = next_random(&random) % NR_THREADS;
		size_t depth = next_random(&random) % (i % 2 ? STACK_SIZE : 2048) / 8 * 8;

		stacks[tid][STACK_SIZE - 1 - next_random(&random) % (depth + 1)]++;
		pushed[nr] = make_sample(tid, i, stacks[tid], depth);
		ASSERT_TRUE(kstrobe_kept_samples_push(&kept, pushed[nr++]));
		if (next_random(&random) % 4 == 0)
			expect_newest(_metadata, &kept, pushed[--nr]);
	}
	while (nr)
		expect_newest(_metadata, &kept, pushed[--nr]);
	EXPECT_EQ(NULL, kept.newest);
	EXPECT_EQ(0, kept.bytes);
}

/* x264's threads have about 100 KiB of stack, of which only the innermost frames change. */
TEST(threads_that_take_turns_keep_their_outer_frames_once)
{
	static uint8_t stacks[NR_THREADS][STACK_SIZE];
	struct kstrobe_kept_samples kept = { 0 };
	uint64_t random = 2;
	size_t i;

	for (i = 0; i < NR_THREADS; i++)
		fill(stacks[i], STACK_SIZE, &random);
	for (i = 0; i < NR_SAMPLES; i++) {
		struct kstrobe_sample *sample;

		fill(stacks[i % NR_THREADS], 4096, &random);
		sample = make_sample(i % NR_THREADS, i, stacks[i % NR_THREADS], STACK_SIZE - i % 7 * 16);
		ASSERT_TRUE(kstrobe_kept_samples_push(&kept, sample));
		free(sample);
	}
	EXPECT_GT(kept.bytes, NR_THREADS * STACK_SIZE);
	EXPECT_LT(kept.bytes, NR_SAMPLES * STACK_SIZE / 10);
	kstrobe_kept_samples_deinit(&kept);
	EXPECT_EQ(0, kept.bytes);
}

TEST_MAIN
