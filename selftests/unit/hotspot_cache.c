// SPDX-License-Identifier: GPL-2.0-only
/* What the HotSpot walk keeps in the rule cache, in a made-up JVM. */
#include "lib/jvm_walk.h"

TEST(the_short_cut_finds_what_the_general_code_does)
{
	struct fake_blob *caller = &jvm.blob[FAKE_STUB];
	uint64_t random = 2, round;

	for (round = 0; round < 20000; round++) {
		__u64 expected[ARRAY_SIZE(frames)];
		struct kstrobe_walk start;
		int end, pass;
		size_t nr;

		prepare(round & 1 ? &kstrobe_arm64 : &kstrobe_x86_64);
		recurse(60, FAKE_FRAME_SIZE, true);
		/* The caller is a second nmethod, or differs from one in some of three ways. */
		caller->header = nmethod->header;
		caller->used = !(round & 2);
		caller->header.size += !!(round & 4);
		caller->header.deopt = ADDRESS(caller->code[round & 8 ? 60 : FAKE_DEOPT]);
		jvm.stack[COMPILED_RECORD + 1 - FAKE_FRAME_SIZE / 8] = ADDRESS(caller->code[60]);
		fake_jvm_scribble(&jvm, &random);
		start = walk;
		is_slow = true;
		end = cross(MAX_DEPTH);
		nr = walk.next - frames;
		memcpy(expected, frames, sizeof(frames));

		is_slow = false;
		for (pass = 0; pass < 2; pass++) {
			walk = start;
			ASSERT_EQ(end, cross(MAX_DEPTH));
			ASSERT_EQ(nr, walk.next - frames);
			ASSERT_EQ(0, memcmp(expected, frames, nr * sizeof(*frames)));
		}
	}
}

/* The method is the third frame's, so the walk comes to its entry by a link, and then by the index. */
TEST(a_cached_frame_goes_when_its_method_does)
{
	enum { FREED, STUB, RECOMPILED } change;
	struct fake_blob *caller = &jvm.blob[FAKE_STUB];
	struct kstrobe_walk start;
	size_t i, record;

	for (change = FREED; change <= RECOMPILED; change++) {
		prepare(&kstrobe_x86_64);
		recurse(60, FAKE_FRAME_SIZE, true);
		record = COMPILED_RECORD - FAKE_FRAME_SIZE / 8;
		stand(60, record + 2 - FAKE_FRAME_SIZE / 8, ADDRESS(nmethod->code[60]), FAKE_FRAME_SIZE, true);
		caller->header = nmethod->header;
		jvm.stack[record + 1] = ADDRESS(caller->code[60]);
		start = walk;
		for (i = 0; i < 2; i++) {
			walk = start;
			ASSERT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
			ASSERT_EQ(FAKE_COMPILE_ID, KSTROBE_DETAIL_ID(frames[5]));
		}

		caller->used = change != FREED;
		caller->header.size += change == STUB;
		caller->header.id += change == RECOMPILED;
		walk = start;
		EXPECT_EQ(change == FREED ? KSTROBE_END_JAVA_FRAME : KSTROBE_WALK_ON, cross(MAX_DEPTH));
		if (change == STUB)
			EXPECT_EQ(KSTROBE_FRAME_ADDRESS, KSTROBE_FRAME_KIND(frames[4]));
		if (change == RECOMPILED)
			EXPECT_EQ(FAKE_COMPILE_ID + 1, KSTROBE_DETAIL_ID(frames[5]));
	}
}

TEST(another_method_at_the_same_pc_has_its_own_frame)
{
	uint64_t pc;

	prepare(&kstrobe_x86_64);
	pc = recurse(60, FAKE_FRAME_SIZE, true);
	ASSERT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
	ASSERT_TRUE(has_true_frames(pc));

	nmethod->header.id++;
	nmethod->code[60] = KSTROBE_X86_RET;
	recurse(60, 8, false);
	ASSERT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
	EXPECT_EQ(7, walk.next - frames);
}

TEST_MAIN
