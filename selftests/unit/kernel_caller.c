// SPDX-License-Identifier: GPL-2.0-only
/* The caller that an x86_64 kernel's frame-pointer unwinder skips, at each instruction of a function. */
#include "base/util.h"
#include "lib/test.h"
#include "unwind/kernel_caller.h"

#define BASE		0xffffffff81000000
#define FRAMED		0x100
#define FRAMELESS	0x200
#define THUNK		0x300
#define STACK		0x400
#define SAVED_RBP	0xffffc90000001000

static uint8_t memory[0x500];

static bool peek(void *to, __u64 address, size_t size)
{
	if (address < BASE || address - BASE + size > sizeof(memory))
		return false;
	memcpy(to, memory + (address - BASE), size);
	return true;
}

#define PLACE(offset, code) memcpy(memory + (offset), code, sizeof(code) - 1)

/* The calls of the two functions return to BASE + 5 and BASE + 10. */
static uint64_t skipped_at(uint64_t offset, uint64_t top, uint64_t second)
{
	const uint64_t stack[] = { top, second };

	PLACE(0, "\xe8\xfb\0\0\0" "\xe8\xf6\x01\0\0");
	/* endbr64; nop; push %rbp; mov %rsp,%rbp; inc %eax; pop %rbp; xor %edi,%edi; jmp THUNK */
	PLACE(FRAMED, "\xf3\x0f\x1e\xfa" "\x0f\x1f\x44\0\0" "\x55" "\x48\x89\xe5" "\xff\xc0" "\x5d" "\x31\xff"
	      "\xe9\xe9\x01\0\0");
	/* push %rbx; rep stosb; pop %rbx; ret */
	PLACE(FRAMELESS, "\x53" "\xf3\xaa" "\x5b" "\xc3");
	PLACE(THUNK, "\xc3");
	memcpy(memory + STACK, stack, sizeof(stack));
	return kstrobe_x86_skipped_caller(peek, BASE + offset, BASE + STACK);
}

TEST(a_prologue_and_an_epilogue_have_the_caller_on_top)
{
	static const uint64_t offsets[] = { 0, 4, 9, 16, 18 };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(offsets); i++)
		EXPECT_EQ(BASE + 5, skipped_at(FRAMED + offsets[i], BASE + 5, 0));
	EXPECT_EQ(BASE + 5, skipped_at(FRAMED + 10, SAVED_RBP, BASE + 5));
}

TEST(a_function_with_its_frame_skips_nothing)
{
	EXPECT_EQ(0, skipped_at(FRAMED + 13, SAVED_RBP, BASE + 5));
	EXPECT_EQ(0, skipped_at(FRAMED + 15, SAVED_RBP, BASE + 5));
}

TEST(a_routine_with_no_frame_is_known_by_the_call_to_it)
{
	EXPECT_EQ(BASE + 10, skipped_at(FRAMELESS + 1, 7, BASE + 10));
	EXPECT_EQ(BASE + 10, skipped_at(FRAMELESS + 1, BASE + 5, BASE + 10));
	EXPECT_EQ(0, skipped_at(FRAMELESS + 1, 7, BASE + 5));
}

TEST_MAIN
