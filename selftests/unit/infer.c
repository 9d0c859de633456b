// SPDX-License-Identifier: GPL-2.0-only
/* Rules that come from reading code with no CFI. */
#include "lib/maker.h"
#include "lib/test.h"
#include "table/table.h"

#define STP_FRAME	0xa9bf7bfd	/* stp x29, x30, [sp, #-16]! */
#define MOV_FP		0x910003fd	/* mov x29, sp */
#define LDP_FRAME	0xa8c17bfd	/* ldp x29, x30, [sp], #16 */
#define BLR_X1		0xd63f0020
#define RET		0xd65f03c0

#define CALL_RAX	"\xff\xd0"

enum start { GUESSED, NAMED, ENTRY };

static const char *rows_for(uint16_t machine, struct blob code, enum start start)
{
	struct made_elf elf = { .machine = machine, .entry = start == ENTRY ? MADE_TEXT : 0, .text = code };

	if (start == NAMED)
		elf.symbols[0] = (struct made_symbol) { .name = "f", .type = STT_FUNC };
	return rows_of(&elf, KSTROBE_ALL_ORIGINS);
}

#define X86(code, start) rows_for(EM_X86_64, BLOB(code), start)
#define ARM(start, ...) rows_for(EM_AARCH64, WORDS(__VA_ARGS__), start)

TEST(x86_64_pushes_and_locals)
{
	/* push %rbx; sub $16, %rsp; call; add $16, %rsp; pop %rbx; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; "
		     "5 cfa=rsp+32 ra=[cfa-8] rbx=[cfa-16] saves-others; "
		     "11 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; 12 cfa=rsp+8 ra=[cfa-8]; 13 none",
		     X86("\x53\x48\x83\xec\x10" CALL_RAX "\x48\x83\xc4\x10\x5b\xc3", GUESSED));
}

TEST(x86_64_frame_pointer_takes_over_once_it_has_a_record)
{
	/* push %rbp; mov %rsp, %rbp; sub %rdi, %rsp; call; leave; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbp=[cfa-16] saves-others; "
		     "4 cfa=rbp+16 ra=[cfa-8] rbp=[cfa-16] saves-others; 10 cfa=rsp+8 ra=[cfa-8]; 11 none",
		     X86("\x55\x48\x89\xe5\x48\x29\xfc" CALL_RAX "\xc9\xc3", GUESSED));
}

/* As V8's entry does. Its second half alone would pass for a function that never returns. */
TEST(a_function_with_a_record_may_call_with_the_stack_unaligned)
{
	/* push %rbp; mov %rsp, %rbp; push $2; call; leave; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbp=[cfa-16] saves-others; "
		     "4 cfa=rbp+16 ra=[cfa-8] rbp=[cfa-16] saves-others; 9 cfa=rsp+8 ra=[cfa-8]; 10 none",
		     X86("\x55\x48\x89\xe5\x6a\x02" CALL_RAX "\xc9\xc3", GUESSED));
}

TEST(an_unknown_sp_with_no_frame_pointer_gets_no_rule)
{
	/* sub %rdi, %rsp; call; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 3 none", X86("\x48\x29\xfc" CALL_RAX "\xc3", NAMED));
}

TEST(the_old_sp_is_followed_into_a_register_and_from_there_onto_the_stack)
{
	/* mov %rsp, %rax; and $-64, %rsp; push %rax; push %rcx; call; mov 8(%rsp), %rsp; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 7 cfa=rax+8 ra=[cfa-8] saves-others; "
		     "8 cfa=[rsp+0]+8 ra=[cfa-8] saves-others; 9 cfa=[rsp+8]+8 ra=[cfa-8] saves-others; "
		     "16 cfa=rsp+8 ra=[cfa-8]; 17 none",
		     X86("\x48\x89\xe0\x48\x83\xe4\xc0\x50\x51" CALL_RAX "\x48\x8b\x64\x24\x08\xc3",
			 GUESSED));
}

TEST(an_old_sp_in_a_scratch_register_does_not_outlast_a_foreign_call)
{
	/* mov %rsp, %rdx; and $-64, %rsp; call; hlt */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 7 none",
		     X86("\x48\x89\xe2\x48\x83\xe4\xc0" CALL_RAX "\xf4", NAMED));
}

TEST(arm64_return_address_in_another_register)
{
	/* mov x15, x30; b next; blr; ret x15 */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 8 cfa=sp+0 ra=x15; 16 none",
		     ARM(GUESSED, 0xaa1e03ef, 0x14000001, BLR_X1, 0xd65f01e0));
}

/* x264 filters two blocks by calling a routine for the first, and jumping to it for the second. */
TEST(a_routine_that_is_both_called_and_jumped_to_has_no_copy_of_its_return_address)
{
	/* mov x7, x30; bl 1f; mov x30, x7; b 1f; 1: mov x0, #0; ret */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+0 ra=x7; 12 cfa=sp+0 ra=x30; 24 none",
		     ARM(NAMED, 0xaa1e03e7, 0x94000003, 0xaa0703fe, 0x14000001, 0xd2800000, RET));
	/* mov x7, x30; cbz x0, 1f; bl 1f; ret x7; 1: mov x15, x30; blr; ret x15. Only one way in has set x7. */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 8 cfa=sp+0 ra=x7; 16 cfa=sp+0 ra=x30; 20 none",
		     ARM(NAMED, 0xaa1e03e7, 0xb4000060, 0x94000002, 0xd65f00e0, 0xaa1e03ef, BLR_X1, 0xd65f01e0));
}

TEST(arm64_vector_loads_move_sp)
{
	/* sub sp, sp, #32; ld1 {v8.8b - v11.8b}, [sp], #32; ret */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+32 ra=x30 saves-others; 8 cfa=sp+0 ra=x30; 12 none",
		     ARM(GUESSED, 0xd10083ff, 0x0cdf23e8, RET));
}

TEST(a_switch_of_contexts_belongs_to_its_caller_for_as_long_as_that_can_be_found)
{
	/* push %rbp; mov %rsp, (%rdi); mov (%rsi), %rsp; pop %rdi; pop %rbp; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbp=[cfa-16] saves-others; "
		     "7 cfa=[rdi+0]+16 ra=[cfa-8] rbp=[cfa-16] saves-others; "
		     "8 cfa=rsp+16 ra=[rsp+8] rbp=[rsp+0] saves-others interrupts; "
		     "9 cfa=rsp+8 ra=[rsp+0] saves-others interrupts; 10 none",
		     X86("\x55\x48\x89\x27\x48\x8b\x26\x5f\x5d\xc3", GUESSED));
}

TEST(the_end_of_a_boost_fiber_is_a_root)
{
	/* ret; push %rbp; jmp *%rbx; xor %rdi, %rdi; call */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 root; 12 none",
		     X86("\xc3\x55\xff\xe3\x48\x31\xff\xe8\0\0\0\0", NAMED));
	/* str x1, [x0, #152]; ret; mov x0, #0; bl */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 7 root; 16 none",
		     ARM(NAMED, 0xf9004c01, RET, 0xd2800000, 0x94000100));
}

TEST(a_guess_needs_proof)
{
	/* This loop could have any frame. */
	EXPECT_STREQ("", X86("\xeb\xfe", GUESSED));
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 2 none", X86("\xeb\xfe", NAMED));
}

TEST(the_end_of_a_function_shows_its_own_frame_from_its_last_call_on)
{
	/* pop %rbx; ret */
	EXPECT_STREQ("0 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; 1 cfa=rsp+8 ra=[cfa-8]; 2 none",
		     X86("\x5b\xc3", GUESSED));
	EXPECT_STREQ("4 cfa=sp+16 ra=[cfa-8] x29=[cfa-16] saves-others; 8 cfa=sp+0 ra=x30; 12 none",
		     ARM(GUESSED, BLR_X1, LDP_FRAME, RET));
	/* ret x15 */
	EXPECT_STREQ("0 cfa=sp+0 ra=x15; 4 none", ARM(GUESSED, 0xd65f01e0));
}

TEST(the_middle_of_a_function_with_a_frame_pointer_is_no_function)
{
	/* mov -8(%rbp), %rsi; push %rax; call; ud2 */
	EXPECT_STREQ("", X86("\x48\x8b\x75\xf8\x50" CALL_RAX "\x0f\x0b", GUESSED));
}

TEST(nor_is_code_that_takes_down_a_frame_that_it_has_not_made)
{
	/* mov %rdi, %rax; leave; ret */
	EXPECT_STREQ("0 cfa=rbp+16 ra=[cfa-8] rbp=[cfa-16] saves-others; 4 cfa=rsp+8 ra=[cfa-8]; 5 none",
		     X86("\x48\x89\xf8\xc9\xc3", NAMED));
}

TEST(nor_is_code_that_overwrites_a_register_that_it_has_not_saved)
{
	/* mov %rax, %r13; push %rax; call; ud2 */
	EXPECT_STREQ("", X86("\x49\x89\xc5\x50" CALL_RAX "\x0f\x0b", GUESSED));
}

/* Go's chacha8rand does this. */
TEST(a_leaf_may_overwrite_the_copy_of_its_link_register)
{
	/* str x30, [sp, #-16]!; str w2, [sp]; add sp, sp, #16; ret */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+16 ra=[cfa-16] saves-others; 8 cfa=sp+16 ra=x30 saves-others; "
		     "12 cfa=sp+0 ra=x30; 16 none",
		     ARM(NAMED, 0xf81f0ffe, 0xb90003e2, 0x910043ff, RET));
}

TEST(one_of_v8s_builtins_starts_where_the_padding_ends)
{
	/* mov %rdi, %r12; jmp *%rcx */
	static const char builtin[] = "\x49\x89\xfc\xff\xe1";
	static uint8_t code[1 << 20];
	struct made_elf elf = { .machine = EM_X86_64, .text = { code, sizeof(code) } };

	memset(code, 0xcc, sizeof(code));
	memcpy(code + 64, builtin, sizeof(builtin) - 1);
	EXPECT_STREQ("", rows_of(&elf, KSTROBE_ALL_ORIGINS));
	elf.symbols[0] = (struct made_symbol) { .name = "v8dbg_SmiTag", .type = STT_OBJECT };
	EXPECT_STREQ("64 cfa=rsp+8 ra=[cfa-8]; 69 none", rows_of(&elf, KSTROBE_ALL_ORIGINS));

	/* This one pushes an argument for the first: push (%rsp); jmp */
	memcpy(code + 128, "\xff\x34\x24\xeb\xbb", 5);
	EXPECT_STREQ("64 cfa=rsp+8 ra=[cfa-8]; 69 none; 128 cfa=rsp+8 ra=[cfa-8]; "
		     "131 cfa=rsp+16 ra=[cfa-8] saves-others; 133 none", rows_of(&elf, KSTROBE_ALL_ORIGINS));
}

TEST(a_call_that_never_returns_does_not_swallow_the_next_function)
{
	/* push %rax; call. Then: xor %eax, %eax; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] saves-others; "
		     "3 cfa=rsp+8 ra=[cfa-8]; 6 none", X86("\x50" CALL_RAX "\x31\xc0\xc3", NAMED));
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+16 ra=[cfa-8] x29=[cfa-16] saves-others; "
		     "8 cfa=sp+0 ra=x30; 12 cfa=sp+16 ra=[cfa-8] x29=[cfa-16] saves-others; "
		     "20 cfa=sp+0 ra=x30; 24 none",
		     ARM(NAMED, STP_FRAME, BLR_X1, STP_FRAME, BLR_X1, LDP_FRAME, RET));
}

TEST(nor_does_it_on_arm64_without_frame_records_or_returns)
{
	/* Twice: str x30, [sp, #-16]!; blr. Then: brk */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+16 ra=[cfa-16] saves-others; "
		     "8 cfa=sp+0 ra=x30; 12 cfa=sp+16 ra=[cfa-16] saves-others; 20 none",
		     ARM(NAMED, 0xf81f0ffe, BLR_X1, 0xf81f0ffe, BLR_X1, 0xd4200000));
}

TEST(nor_does_it_leave_its_arguments_on_the_stack_of_the_code_after_it)
{
	/* push %rax; jz 1f; 1: push %rcx; push %rcx; call. Then a case of some switch: 2: call; jnz 2b; ud2 */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] saves-others; "
		     "4 cfa=rsp+24 ra=[cfa-8] saves-others; 5 cfa=rsp+32 ra=[cfa-8] saves-others; 7 none",
		     X86("\x50\x74\x00\x51\x51" CALL_RAX CALL_RAX "\x75\xfc\x0f\x0b", NAMED));
}

TEST(a_callee_that_ends_one_function_is_not_taken_to_return_in_another)
{
	/* push %rax; call X. Another function's cold part: call; ud2. Then: push %rax; call X. X lies outside. */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] saves-others; 6 none; "
		     "10 cfa=rsp+8 ra=[cfa-8]; 11 cfa=rsp+16 ra=[cfa-8] saves-others; 16 none",
		     X86("\x50\xe8\x5a\0\0\0" CALL_RAX "\x0f\x0b\x50\xe8\x50\0\0\0", NAMED));
}

TEST(a_loop_that_moves_sp_costs_a_guess_only_that_loop)
{
	/* jz 2f; 1: push %rax; jnz 1b; ud2; 2: push %rax; call; pop %rax; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 2 none; 7 cfa=rsp+8 ra=[cfa-8]; 8 cfa=rsp+16 ra=[cfa-8] saves-others; "
		     "11 cfa=rsp+8 ra=[cfa-8]; 12 none", X86("\x74\x05\x50\x75\xfd\x0f\x0b\x50" CALL_RAX "\x58\xc3", GUESSED));
}

TEST(assembly_calls_its_helpers_with_the_stack_unaligned)
{
	/* call 1f; ret. 1: ret. A call of anything else shows that the guess is wrong. */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 7 none", X86("\xe8\x01\0\0\0\xc3\xc3", GUESSED));
	EXPECT_STREQ("2 cfa=rsp+8 ra=[cfa-8]; 3 none", X86(CALL_RAX "\xc3", GUESSED));
}

TEST(functions_may_be_padded_with_zeros)
{
	/* ret. Then, after three zeros: push %rbx; pop %rbx; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 none; 4 cfa=rsp+8 ra=[cfa-8]; "
		     "5 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; 6 cfa=rsp+8 ra=[cfa-8]; 7 none",
		     X86("\xc3\0\0\0\x53\x5b\xc3", GUESSED));
}

TEST(a_case_of_a_switch_has_its_functions_frame)
{
	/* push %rbx; jmp *%rax. The case: call; pop %rbx; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; "
		     "6 cfa=rsp+8 ra=[cfa-8]; 7 none", X86("\x53\xff\xe0" CALL_RAX "\x5b\xc3", NAMED));
}

TEST(a_case_of_a_switch_proves_a_function_that_has_no_other_return)
{
	/* push %rbx; jmp *%rax. The case: pop %rbx; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; "
		     "4 cfa=rsp+8 ra=[cfa-8]; 5 none", X86("\x53\xff\xe0\x5b\xc3", GUESSED));
	/* This case pops too much, so it stands alone. */
	EXPECT_STREQ("3 cfa=rsp+24 ra=[cfa-8] rbx=[cfa-16] saves-others; 4 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; "
		     "5 cfa=rsp+8 ra=[cfa-8]; 6 none", X86("\x53\xff\xe0\x5b\x5b\xc3", GUESSED));
}

TEST(a_function_with_no_frame_may_leave_only_through_a_table)
{
	/* add %rsi, %rax; jmp *%rax */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 5 none", X86("\x48\x01\xf0\xff\xe0", GUESSED));
	/* add x2, x2, #1; br x3 */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 8 none", ARM(GUESSED, 0x91000442, 0xd61f0060));
}

TEST(so_may_one_that_has_saved_its_link_register)
{
	/* str x30, [sp, #-32]!; br x3 */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+32 ra=[cfa-32] saves-others; 8 none",
		     ARM(GUESSED, 0xf81e0ffe, 0xd61f0060));
}

TEST(an_interpreters_handler_is_no_such_function)
{
	/* It changes a register that some frame must have saved: add $4, %rbx; jmp *%rax */
	EXPECT_STREQ("", X86("\x48\x83\xc3\x04\xff\xe0", GUESSED));
	/* Or it follows a jump from a frame: push %rbx; jmp *%rax. Then: inc %ecx; jmp *%rax */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; 3 none",
		     X86("\x53\xff\xe0\xff\xc1\xff\xe0", NAMED));
}

TEST(a_jump_to_another_stack_is_no_switch)
{
	/* push %rbx; again: mov %rdx, %rsp; jmp *%rax. Then, unreachable: jmp again */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; "
		     "4 cfa=rsp+0 ra=rax saves-others interrupts; 6 none",
		     X86("\x53\x48\x89\xd4\xff\xe0\xeb\xf9", NAMED));
}

TEST(arm64_large_frame_through_a_register)
{
	/* mov x12, #40000; sub sp, sp, x12; stp x29, x30, [sp]; blr; ldp; mov x12; add sp; ret */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 8 cfa=sp+40000 ra=x30 saves-others; "
		     "12 cfa=sp+40000 ra=[cfa-39992] x29=[cfa-40000] saves-others; "
		     "28 cfa=sp+0 ra=x30; 32 none",
		     ARM(GUESSED, 0xd293880c, 0xcb2c63ff, 0xa9007bfd, BLR_X1, 0xa9407bfd,
			 0xd293880c,
			 0x8b2c63ff, RET));
}

TEST(plt_stubs)
{
	/* lld's: the header, then jmp *slot; push $0; jmp header */
	EXPECT_STREQ("0 cfa=rsp+16 ra=[cfa-8] saves-others; 6 cfa=rsp+24 ra=[cfa-8] saves-others; "
		     "12 none; 16 cfa=rsp+8 ra=[cfa-8]; 27 cfa=rsp+16 ra=[cfa-8] saves-others; 32 none",
		     X86("\xff\x35\0\0\0\0\xff\x25\0\0\0\0\x0f\x1f\x40\x00"
			 "\xff\x25\0\0\0\0\x68\0\0\0\0\xe9\xe0\xff\xff\xff", GUESSED));
	/* The header: stp x16, x30, [sp, #-16]!; adrp x16; ldr x17; br x17. Then a stub. */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+16 ra=[cfa-8] saves-others; 16 cfa=sp+0 ra=x30; 28 none",
		     ARM(GUESSED, 0xa9bf7bf0, 0x90000010, 0xf9400211, 0xd61f0220, 0x90000010,
			 0xf9400211,
			 0xd61f0220));
}

TEST(an_entry_point_is_a_root_unless_it_returns)
{
	/* xor %ebp, %ebp; call; hlt */
	EXPECT_STREQ("0 root; 5 none", X86("\x31\xed" CALL_RAX "\xf4", ENTRY));
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 3 none", X86("\x31\xc0\xc3", ENTRY));
}

TEST(a_new_thread_starts_at_a_root)
{
	/* syscall; jnz parent; xor %ebp, %ebp; call; hlt. parent: ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 2 cfa=rsp+8 ra=[cfa-8] cloned; 4 root; 9 cfa=rsp+8 ra=[cfa-8]; 10 none",
		     X86("\x0f\x05\x75\x05\x31\xed" CALL_RAX "\xf4\xc3", NAMED));
}

TEST(a_signal_trampoline_covers_a_byte_on_each_side)
{
	EXPECT_STREQ("0 signal; 11 none", X86("\x90\x48\xc7\xc0\x0f\0\0\0\x0f\x05\x90", GUESSED));
	EXPECT_STREQ("3 signal; 13 none", ARM(GUESSED, 0xd503201f, 0xd2801168, 0xd4000001, 0));
}

TEST_MAIN
