// SPDX-License-Identifier: GPL-2.0-only
/* The points of a return probe, and the instructions that take no uprobe, in made-up code. */
#include "event/exits.h"
#include "lib/maker.h"
#include "lib/test.h"
#include "probe/step.h"

#define A64_RET		0xd65f03c0
#define A64_ADD		0x91000400

/* The code from @split on is another function, of this name. Foreign points are in brackets. */
static const char *points_of(uint16_t machine, struct blob code, size_t split, const char *name)
{
	static const char *const kinds[] = {
		"", "entry", "return", "loop", "tail", "watch", "indirect",
	};
	struct made_elf elf = {
		.machine = machine, .text = code,
		.symbols = { { "f", 0, split, STT_FUNC }, { name, split, code.size - split, STT_FUNC } },
	};
	struct kstrobe_points points = { 0 };
	struct kstrobe_object *object = kstrobe_object_create(make_image(&elf));
	struct kstrobe_exits exits;
	const char *text = "", *objection;
	size_t i;

	kstrobe_object_read_for_probes(object, "/lib/made.so", NULL);
	kstrobe_load_cfi(object);
	kstrobe_exits_init(&exits, object);
	kstrobe_exits_find(&exits, MADE_TEXT, &points, &objection);
	for (i = 0; i < points.nr; i++)
		text = text_of(points.at[i].flags ? "%s%s[%s %d]" : "%s%s%s %d", text, i ? ", " : "",
			       kinds[points.at[i].kind], (int)points.at[i].offset - MADE_TEXT);
	free(points.at);
	kstrobe_exits_deinit(&exits);
	kstrobe_object_destroy(object);
	return objection ?: text;
}

#define X86(code)		points_of(EM_X86_64, BLOB(code), sizeof(code) - 1, NULL)
#define X86_PAIR(f, name, g)	points_of(EM_X86_64, BLOB(f g), sizeof(f) - 1, name)
#define A64(...)		points_of(EM_AARCH64, WORDS(__VA_ARGS__), WORDS(__VA_ARGS__).size, NULL)

TEST(only_an_instruction_that_control_reaches_gets_a_point)
{
	/* The constant of this mov reads as four returns. */
	EXPECT_STREQ("entry 0, return 5", X86("\xb8\xc3\xc3\xc3\xc3\xc3"));
	EXPECT_STREQ("entry 0, return 2, return 3", X86("\x74\x01\xc3\xc3"));
	EXPECT_STREQ("entry 0, return 3, watch 0", X86("\xeb\x01\xc3\xc3"));
	EXPECT_STREQ("entry 0, indirect 0, watch 0", X86("\xff\xe0\xc3"));
	EXPECT_STREQ("entry 0, return 4, watch 0", A64(A64_ADD, A64_RET, A64_RET));
}

TEST(code_that_contradicts_itself_has_only_its_entry_probed)
{
	/* These jump into a constant, call over a string, and address data after a call. */
	EXPECT_STREQ("entry 0, indirect 0", X86("\x74\x01\xb8\xc3\x00\x00\x00\xc3"));
	EXPECT_STREQ("entry 0, indirect 0", X86("\xe8\x01\x00\x00\x00\xc3\x58\xc3"));
	EXPECT_STREQ("entry 0, indirect 0", X86("\x48\x8d\x3d\x02\x00\x00\x00\xff\xd0\xc3"));
	/* This loads the word after its call. */
	EXPECT_STREQ("entry 0, indirect 0", A64(0x10000040, 0xd63f0020, A64_RET));
}

TEST(jumps_out_of_a_function_are_followed)
{
	EXPECT_STREQ("entry 0, tail 0, return 2, [return 3]", X86_PAIR("\x74\x01\xc3", "g", "\xc3"));
	EXPECT_STREQ("entry 0, return 2, return 3", X86_PAIR("\x74\x01\xc3", "f.cold", "\xc3"));
	EXPECT_STREQ("entry 0, tail 0, [indirect 2]", X86_PAIR("\xeb\x00", "g", "\xff\xe0"));
	EXPECT_STREQ("entry 0, tail 0, [tail 2]", X86_PAIR("\xeb\x00", "g", "\xeb\xfc"));
	/* Nothing is known of the first target, and the second cannot be probed. */
	EXPECT_STREQ("entry 0, indirect 0", X86("\xeb\x40"));
	EXPECT_STREQ("entry 0, indirect 0", X86_PAIR("\xeb\x00", "g", "\x0f\x05\xc3"));
	EXPECT_STREQ("entry 0, indirect 0", X86_PAIR("\x31\xc0", "g", "\xc3"));
}

TEST(a_function_with_no_size_has_only_its_entry_probed)
{
	EXPECT_STREQ("entry 0, indirect 0", points_of(EM_X86_64, BLOB("\x31\xc0\xc3"), 0, NULL));
	EXPECT_STREQ("entry 0, indirect 0", points_of(EM_AARCH64, WORDS(A64_ADD, A64_RET), 0, NULL));
}

TEST(a_loop_to_the_entry_is_told_from_a_call)
{
	EXPECT_STREQ("entry 0, loop 2, return 4", X86("\xff\xcf\x75\xfc\xc3"));
	EXPECT_TRUE(matches(X86("\xff\xe0\xeb\xfc"), "jumps back to its entry"));
}

TEST(an_instruction_that_takes_no_uprobe_is_avoided)
{
	/* These start with lock inc, vzeroupper and pushf. */
	EXPECT_STREQ("entry 3, return 3", X86("\xf0\xff\x07\xc3"));
	EXPECT_STREQ("entry 3, return 3", X86("\xc5\xf8\x77\xc3"));
	EXPECT_TRUE(matches(X86("\x9c\x58\xc3"), "none of its first instructions"));
	/* These have paciasp and retaa, a literal load, and an exclusive pair. */
	EXPECT_STREQ("entry 4, watch 4", A64(0xd503233f, A64_ADD, 0xd65f0bff));
	EXPECT_STREQ("entry 4, return 4, watch 4", A64(0x18000040, A64_RET, 0));
	EXPECT_STREQ("entry 12, loop 12, return 16",
		     A64(0xc85f7c01, A64_ADD, 0xc8027c01, 0x35ffffa2, A64_RET));
}

#define X86_STEP(code) kstrobe_x86_step((const uint8_t[KSTROBE_STEP_BYTES]) { code })

TEST(what_the_kernel_gets_wrong_on_x86)
{
	EXPECT_EQ(KSTROBE_STEP_SAFE, X86_STEP("\xf3\x0f\x1e\xfa"));
	EXPECT_EQ(KSTROBE_STEP_SAFE, X86_STEP("\xf3\xc3"));
	EXPECT_EQ(KSTROBE_STEP_SAFE, X86_STEP("\xc5\xfb\x10\x07"));
	EXPECT_EQ(KSTROBE_STEP_SAFE, X86_STEP("\x66\x0f\x1f\x44\x00\x00"));
	EXPECT_EQ(KSTROBE_STEP_SAFE, X86_STEP("\x0f\x1f\x84\x00\x00\x00\x00\x00"));
	EXPECT_EQ(KSTROBE_STEP_BECOMES_CALL, X86_STEP("\x0f\x1f\x44\x00\x00"));
	EXPECT_EQ(KSTROBE_STEP_BECOMES_CALL, X86_STEP("\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00"));
	EXPECT_EQ(KSTROBE_STEP_UNRELIABLE, X86_STEP("\x3e\xff\xe0"));
	EXPECT_EQ(KSTROBE_STEP_UNRELIABLE, X86_STEP("\xf3\x48\xab"));
	EXPECT_EQ(KSTROBE_STEP_SYSTEM_CALL, X86_STEP("\x0f\x05"));
	/* vpbroadcastb has the opcode of jp, and vpor that of jmp. */
	EXPECT_EQ(KSTROBE_STEP_MISREAD, X86_STEP("\x62\xe2\x7d\x28\x7a\xce"));
	EXPECT_EQ(KSTROBE_STEP_MISREAD, X86_STEP("\xc5\xf5\xeb\xc2"));
}

TEST_MAIN
