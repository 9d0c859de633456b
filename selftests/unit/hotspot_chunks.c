// SPDX-License-Identifier: GPL-2.0-only
/* The HotSpot walk through a virtual thread's frozen frames, in a made-up JVM. */
#include "lib/jvm_walk.h"

/* The nmethod is running, under the thawed outer(). */
static void resume(void)
{
	prepare(machine);
	fake_jvm_resume(&jvm, machine);
	stand(20, COMPILED_RECORD + 2, ADDRESS(jvm.blob[FAKE_INTERPRETER].code[9]), FAKE_FRAME_SIZE, true);
	layout.flags |= KSTROBE_JVM_VIRTUAL_THREADS;
}

TEST(a_virtual_threads_frozen_frames_lie_between_its_thawed_ones_and_its_carriers)
{
	FOR_EACH_MACHINE() {
		resume();
		EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
		EXPECT_EQ(13, walk.next - frames);
		EXPECT_EQ(ADDRESS(jvm.outer), KSTROBE_FRAME_VALUE(frames[2]));
		EXPECT_EQ(ADDRESS(jvm.inner), KSTROBE_FRAME_VALUE(frames[4]));
		EXPECT_EQ(2, KSTROBE_DETAIL_BYTECODE(frames[5]));
		for (size_t i = 6; i <= 10; i += 2)
			EXPECT_EQ(ADDRESS(nmethod->code[59]), KSTROBE_FRAME_VALUE(frames[i]));

		resume();
		EXPECT_EQ(KSTROBE_END_DEPTH, cross(3));
		EXPECT_EQ(6, walk.next - frames);
	}
}

TEST(the_stub_that_thaws_frames_is_crossed_by_the_outermost_entry_above_it)
{
	uint64_t *entry = &jvm.stack[FAKE_OUTER_RECORD + 4], *stale = entry - 16;

	FOR_EACH_MACHINE() {
		resume();
		memset(jvm.stack, 0, (char *)entry - (char *)jvm.stack);
		jvm.blob[FAKE_STUB].header.frame_words = 0;
		entry[0] = stale[0] = 0;
		entry[1] = stale[1] = ADDRESS(jvm.continuation);
		entry[3] = stale[3] = 1;
		walk.regs.pc = ADDRESS(jvm.blob[FAKE_STUB].code[70]);
		EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
		EXPECT_EQ(ADDRESS(nmethod->code[59]), KSTROBE_FRAME_VALUE(frames[1]));
		EXPECT_EQ(NATIVE_CALLER - 1, walk.regs.pc);
	}
}

TEST(a_frame_that_has_just_been_frozen_shows_once)
{
	FOR_EACH_MACHINE() {
		resume();
		jvm.variables.yield = ADDRESS(nmethod->header);
		jvm.stack[FAKE_OUTER_RECORD - 3] = ADDRESS(jvm.inner);
		jvm.stack[FAKE_OUTER_RECORD - (is_x86() ? 8 : 9)] = ADDRESS(jvm.inner.code[2]);
		EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
		EXPECT_EQ(11, walk.next - frames);
		EXPECT_EQ(MAX_DEPTH + 5, walk.limit - frames);
		EXPECT_EQ(ADDRESS(nmethod->code[59]), KSTROBE_FRAME_VALUE(frames[4]));
	}
}

TEST(a_chunk_is_followed_while_frames_are_frozen_over_its_first_record)
{
	FOR_EACH_MACHINE() {
		for (int is_yielding = 0; is_yielding < 2; is_yielding++) {
			resume();
			jvm.variables.yield = is_yielding ? ADDRESS(nmethod->header) : 0;
			jvm.chunk[0].pc = jvm.chunk[0].frames[1];
			jvm.chunk[0].frames[0] = 7;
			jvm.chunk[0].frames[1] = jvm.variables.barrier;
			EXPECT_EQ(is_yielding, cross(MAX_DEPTH) == KSTROBE_WALK_ON);
		}
		EXPECT_EQ(13, walk.next - frames);
		EXPECT_EQ(ADDRESS(jvm.inner), KSTROBE_FRAME_VALUE(frames[4]));
	}
}

TEST(the_stub_that_yields_stands_on_the_frozen_frames_once_sp_is_at_the_entry)
{
	uint64_t *entry = &jvm.stack[FAKE_OUTER_RECORD + 4];

	FOR_EACH_MACHINE() {
		resume();
		jvm.variables.yield = ADDRESS(nmethod->header);
		entry[0] = 0;
		entry[1] = ADDRESS(jvm.continuation);
		entry[3] = 1;
		walk.regs.reg[machine->sp] = ADDRESS(*entry);
		EXPECT_EQ(KSTROBE_WALK_ON, cross(MAX_DEPTH));
		EXPECT_EQ(ADDRESS(jvm.inner), KSTROBE_FRAME_VALUE(frames[2]));
	}
}

TEST(frozen_frames_that_do_not_check_out_are_left_out)
{
	FOR_EACH_MACHINE() {
		for (int fault = 0; fault < 4; fault++) {
			resume();
			jvm.chunk[0].owner += fault == 0 ? 8 : 0;
			jvm.chunk[1].end += fault == 1 ? 3 : 0;
			jvm.chunk[1].end -= fault == 2 ? 2 : 0;
			if (fault == 3)
				jvm.chunk[1] = (struct fake_chunk) { .parent = ADDRESS(jvm.chunk[1]), .sp = 2, .end = 2 };
			EXPECT_NE(KSTROBE_WALK_ON, cross(MAX_DEPTH)) TH_LOG("with fault %d", fault);
			EXPECT_LE(walk.next - frames, 4) TH_LOG("with fault %d", fault);
		}
	}
}

TEST_MAIN
