// SPDX-License-Identifier: GPL-2.0-only
/* What an interpreter's layout does. This program stands in for the interpreter. */
#include <pthread.h>

#include "lib/session.h"
#include "lib/test.h"

#define MAX_DEPTH	16
#define NR_LAYOUTS	32
#define NR_ROUNDS	100

extern const char __executable_start[];

static uint64_t heap[256];

/* Returns a session whose file @request is about. */
static int follow_self(struct kstrobe_ioc_python *request)
{
	int fd = open_session();

	CALL(fd, CONFIG, ARGUMENT(config, .max_depth = MAX_DEPTH));
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	*request = (struct kstrobe_ioc_python) {
		.file_id = kstrobe_device_file_add(fd, "/proc/self/exe"),
		.layout.loop = (uintptr_t)follow_self - (uintptr_t)__executable_start,
		.layout.interpreters = (uintptr_t)heap - (uintptr_t)follow_self,
	};
	return fd;
}

TEST(a_file_gets_one_layout)
{
	struct kstrobe_ioc_python request;
	int fd = follow_self(&request);

	EXPECT_TRUE(has_feature(KSTROBE_FEATURE_PYTHON));
	EXPECT_EQ(-EINVAL, CALL(fd, PYTHON_LOAD, ARGUMENT(python, .file_id = request.file_id, .reserved = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, PYTHON_LOAD, ARGUMENT(python, .file_id = request.file_id, .layout.reserved = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, PYTHON_LOAD, ARGUMENT(python, .file_id = request.file_id,
							  .layout.code_name = KSTROBE_PYTHON_MAX_OFFSET)));
	EXPECT_EQ(0, CALL(fd, PYTHON_LOAD, &request));
	EXPECT_EQ(-EEXIST, CALL(fd, PYTHON_LOAD, &request));
	EXPECT_EQ(-EEXIST, CALL(fd, V8_LOAD, ARGUMENT(v8, .file_id = request.file_id)));
}

TEST(the_layout_of_v8_has_no_reserved_bits)
{
	struct kstrobe_ioc_python request;
	int fd = follow_self(&request);

	EXPECT_TRUE(has_feature(KSTROBE_FEATURE_V8));
	EXPECT_EQ(-EINVAL, CALL(fd, V8_LOAD, ARGUMENT(v8, .file_id = request.file_id, .reserved = 1)));
	EXPECT_EQ(-EINVAL, CALL(fd, V8_LOAD, ARGUMENT(v8, .file_id = request.file_id, .layout.reserved[2] = 1)));
	EXPECT_EQ(0, CALL(fd, V8_LOAD, ARGUMENT(v8, .file_id = request.file_id)));
}

static void scramble_layout(struct kstrobe_python_layout *layout, uint64_t *seed)
{
	size_t at;

	layout->minor = 8 + next_random(seed) % 8;
	for (at = offsetof(struct kstrobe_python_layout, interpreter_next);
	     at < offsetof(struct kstrobe_python_layout, kind_shift); at += sizeof(uint16_t))
		memcpy((char *)layout + at, &(uint16_t) { next_random(seed) % 8 * 8 }, sizeof(uint16_t));
}

static void scramble_heap(uint64_t *seed)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(heap); i++) {
		uint64_t pick = next_random(seed) % 16, other = next_random(seed);

		heap[i] = pick == 0 ? other : pick < 4 ? other % 64 : pick < 6 ? (uintptr_t)pthread_self() :
			  (uintptr_t)&heap[other % (ARRAY_SIZE(heap) - 16)];
	}
}

/* Returns how many descriptions the sample has, or -1 unless they just fill the rest of it. */
static int count_descriptions(const struct kstrobe_sample *sample)
{
	uint32_t i, at = sample->descriptions_offset ?: sample->header.size;
	int nr;

	for (nr = 0; at < sample->header.size; nr++) {
		const struct kstrobe_description *description = (const void *)((const char *)sample + at);
		uint32_t size = sizeof(*description);

		for (i = 0; i < ARRAY_SIZE(description->texts); i++)
			size += KSTROBE_TEXT_ROOM(description->texts[i].size);
		if (size != description->size)
			return -1;
		at += size;
	}
	return at == sample->header.size ? nr : -1;
}

/* The rig fails the run if the kernel complains. */
TEST(an_interpreter_full_of_nonsense_gives_sound_records)
{
	uint64_t seed = 1, layout, round, nr_described = 0;

	for (layout = 0; layout < NR_LAYOUTS; layout++) {
		struct kstrobe_ioc_python request;
		int fd = follow_self(&request);

		scramble_layout(&request.layout, &seed);
		ASSERT_EQ(0, CALL(fd, PYTHON_LOAD, &request));
		ASSERT_EQ(0, PLAIN(fd, START));
		for (round = 0; round < NR_ROUNDS; round++) {
			const struct kstrobe_sample *sample;

			scramble_heap(&seed);
			ASSERT_EQ(0, PLAIN(fd, SAMPLE_NOW));
			while ((sample = next_sample(fd, NULL))) {
				ASSERT_LE(sample->nr_user, 2 * MAX_DEPTH);
				ASSERT_GE(count_descriptions(sample), 0);
				nr_described += count_descriptions(sample);
			}
		}
		close(fd);
	}
	EXPECT_GE(nr_described, 100);
}

TEST_MAIN
