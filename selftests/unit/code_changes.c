// SPDX-License-Identifier: GPL-2.0-only
/* A sample gets rules only from the generated code that it ran. */
#include <sys/mman.h>

#include "lib/test.h"
#include "runtime/jit/sites.h"
#include "unwind/runtime/jit/fingerprint.h"

/* add $16, %rsp; ret. Then the same with 32. */
#define SMALL_FRAME	"\x48\x83\xc4\x10\xc3"
#define LARGE_FRAME	"\x48\x83\xc4\x20\xc3"

struct made_sample {
	struct kstrobe_sample sample;
	struct kstrobe_deferred deferred;
	struct kstrobe_range range;
	struct kstrobe_fingerprint fingerprints[KSTROBE_NR_FINGERPRINTS];
};

static struct kstrobe_site_finder finder;
static struct kstrobe_jit_names names;
static struct kstrobe_code_sites sites;
static char *code;

static void start_with(const char *function)
{
	code = mmap(NULL, KSTROBE_REMOTE_BLOCK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	strcpy(code, function);
	names = KSTROBE_NO_JIT_NAMES;
	kstrobe_site_finder_init(&finder, &kstrobe_x86_64, &names, -1, 0, getpid());
}

static struct made_sample take_sample(bool has_fingerprint)
{
	uint64_t pc = (uintptr_t)code;

	return (struct made_sample) {
		.sample = { .header.time = kstrobe_now(), .deferred_offset = offsetof(struct made_sample, deferred) },
		.deferred = {
			.regs = { .pc = pc, .flags = KSTROBE_REGS_INTERRUPTED },
			.ranges_offset = offsetof(struct made_sample, range),
			.nr_ranges = 1,
			.stack_offset = sizeof(struct made_sample),
			.flags = KSTROBE_DEFERRED_FINGERPRINTS,
		},
		.range = { .start = pc, .end = pc + KSTROBE_REMOTE_BLOCK },
		.fingerprints[0] = { has_fingerprint ? pc : 0, kstrobe_fingerprint_hash((const __u64 *)code) },
	};
}

/* Returns the size of the frame that the sample is given, or 0 for none. */
static int frame_of(struct made_sample made)
{
	sites.nr = 0;
	kstrobe_site_finder_refresh(&finder);
	if (kstrobe_site_finder_find(&finder, &made.sample, &sites) || sites.nr != 1)
		abort();
	return sites.at[0].nr_rules ? sites.at[0].rules[0].cfa_offset : 0;
}

TEST(code_that_is_replaced_before_its_first_reading_gives_no_rule)
{
	struct made_sample early;

	start_with(SMALL_FRAME);
	early = take_sample(true);
	strcpy(code, LARGE_FRAME);
	EXPECT_EQ(0, frame_of(early));
	EXPECT_EQ(40, frame_of(take_sample(true)));
}

TEST(nor_does_code_that_comes_and_goes_between_two_readings)
{
	struct made_sample between;

	start_with(SMALL_FRAME);
	EXPECT_EQ(24, frame_of(take_sample(true)));
	strcpy(code, LARGE_FRAME);
	between = take_sample(true);
	strcpy(code, SMALL_FRAME);
	EXPECT_EQ(0, frame_of(between));
}

TEST(without_a_fingerprint_a_sample_has_to_be_later_than_a_reading)
{
	struct made_sample before;

	start_with(SMALL_FRAME);
	EXPECT_EQ(0, frame_of(take_sample(false)));
	before = take_sample(false);
	strcpy(code + 512, "another function");
	EXPECT_EQ(24, frame_of(before));

	strcpy(code, LARGE_FRAME);
	EXPECT_EQ(0, frame_of(before));
	EXPECT_EQ(40, frame_of(take_sample(false)));
}

TEST_MAIN
