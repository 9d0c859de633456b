// SPDX-License-Identifier: GPL-2.0-only
/* Rules for i386 and 32-bit ARM: from reading the code, from .ARM.exidx, and from CFI that needs correcting. */
#include "lib/maker.h"
#include "lib/test.h"
#include "table/table.h"

#define HALVES(...) ((struct blob) { (const uint16_t[]) { __VA_ARGS__ }, sizeof((uint16_t[]) { __VA_ARGS__ }) })

#define PUSH_R4_LR	0xb510
#define POP_R4_PC	0xbd10
#define BLX_R1		0x4788

#define FRAME_OF_8	"cfa=sp+8 ra=[cfa-4] saves-others"
#define BARE		"cfa=sp+0 ra=lr"

/* The code starts with a function, whose symbol has @mode in its lowest bit. */
static const char *rows_for(uint16_t machine, struct blob code, uint32_t mode)
{
	const struct made_elf elf = { .machine = machine, .text = code, .symbols[0] = { "f", mode, .type = STT_FUNC } };

	return rows_of(&elf, KSTROBE_ALL_ORIGINS);
}

#define THUMB(...)	rows_for(EM_ARM, HALVES(__VA_ARGS__), 1)
#define A32(...)	rows_for(EM_ARM, WORDS(__VA_ARGS__), 0)
#define I386(code)	rows_for(EM_386, BLOB(code), 0)

TEST(thumb_pushes_and_locals)
{
	/* sub sp, #16; ...; add sp, #16 */
	EXPECT_STREQ("0 " BARE "; 2 " FRAME_OF_8 "; 4 cfa=sp+24 ra=[cfa-4] saves-others; 8 " FRAME_OF_8 "; 10 none",
		     THUMB(PUSH_R4_LR, 0xb084, BLX_R1, 0xb004, POP_R4_PC));
}

TEST(the_code_after_a_conditional_return_keeps_its_frame)
{
	/* it eq; popeq */
	EXPECT_STREQ("0 " BARE "; 2 " FRAME_OF_8 "; 10 none", THUMB(PUSH_R4_LR, 0xbf08, POP_R4_PC, BLX_R1, POP_R4_PC));
}

TEST(a_literal_pool_after_a_call_that_does_not_return_is_not_code)
{
	/* ldr r0, [pc, #4]; nop. The pool would pass for two pushes. */
	EXPECT_STREQ("0 " BARE "; 2 " FRAME_OF_8 "; 12 " BARE "; 14 " FRAME_OF_8 "; 18 none",
		     THUMB(PUSH_R4_LR, 0x4801, 0xbf00, BLX_R1, PUSH_R4_LR, PUSH_R4_LR, PUSH_R4_LR, BLX_R1, POP_R4_PC));
}

TEST(a32_bases_a_dynamic_frame_on_r11)
{
	/* push {r11, lr}; add r11, sp, #4; sub sp, sp, r0; blx r1; sub sp, r11, #4; pop {r11, pc} */
	EXPECT_NE(NULL, strstr(A32(0xe92d4800, 0xe28db004, 0xe04dd000, 0xe12fff31, 0xe24bd004, 0xe8bd8800),
			   "cfa=r11+4 ra=[cfa-4] r11=[cfa-8]"));
}

TEST(a_jump_into_an_unrolled_loop_keeps_the_frame)
{
	/* push {r8}; add pc, pc, r3; ldr r3, [r1]; pop {r8}; bx lr */
	EXPECT_STREQ("0 " BARE "; 4 cfa=sp+4 ra=lr saves-others; 16 " BARE "; 20 none",
		     A32(0xe52d8004, 0xe08ff003, 0xe5913000, 0xe49d8004, 0xe12fff1e));
}

TEST(the_sum_of_sp_and_what_has_lowered_it_finds_the_frame)
{
	/* push {r4, lr}; sub sp, sp, r0; sub r0, r0, #4; add r0, sp, r0; mov r1, #0; add sp, r0, #4; pop {r4, pc} */
	EXPECT_NE(NULL, strstr(A32(0xe92d4010, 0xe04dd000, 0xe2400004, 0xe08d0000, 0xe3a01000, 0xe280d004, 0xe8bd8010),
			       "; 16 cfa=r0+12 ra=[cfa-4]"));
}

TEST(lr_may_count_the_rounds_of_a_loop_that_lowers_sp)
{
	/* push {r4, lr}; sub lr, pc, #12; 1: orreq lr, lr, #1; sub sp, sp, #8; add lr, lr, #8; beq 1b; add sp, sp, #16; pop {r4, pc} */
	const char *rows = A32(0xe92d4010, 0xe24fe00c, 0x038ee001, 0xe24dd008, 0xe28ee008, 0x0afffffb, 0xe28dd010, 0xe8bd8010);

	EXPECT_NE(NULL, strstr(rows, "; 8 cfa=sp+(lr+8&0xffc) ra=[cfa-4] saves-others; 16 cfa=sp+(lr+16&0xffc)")) TH_LOG("%s", rows);
}

TEST(a_default_that_cannot_happen_may_lead_into_the_next_function)
{
	/* cmp r0, #5; bhi 1f; ...; 1: */
	EXPECT_STREQ("0 " BARE "; 2 " FRAME_OF_8 "; 8 " BARE "; 10 " FRAME_OF_8 "; 14 none",
		     THUMB(PUSH_R4_LR, 0x2805, 0xd800, POP_R4_PC, PUSH_R4_LR, BLX_R1, POP_R4_PC));
}

TEST(the_thumb_entry_of_a_plt_stub_does_not_have_the_headers_frame)
{
	/* push {lr}; ldr lr, [pc, #4]; add lr, pc, lr; ldr pc, [lr, #8]!; a literal; bx pc; b .; the stub */
	EXPECT_STREQ("0 " BARE "; 4 cfa=sp+4 ra=[cfa-4] saves-others; 20 " BARE "; 36 none",
		     A32(0xe52de004, 0xe59fe004, 0xe08fe00e, 0xe5bef008, 0x1000, 0xe7fd4778, 0xe28fc600, 0xe28cca01, 0xe5bcf010));
}

/* These are the kernel's four, and the poison with which it fills the rest of their page. */
TEST(every_trampoline_of_the_sigpage_has_its_rule)
{
	const struct made_elf elf = {
		.machine = EM_ARM,
		.text = WORDS(0xe3a07077, 0xef000077, 0xdf772777, 0xe3a070ad, 0xef0000ad, 0xdfad27ad, 0xe7fddef1, 0xe7fddef1),
	};

	EXPECT_STREQ("-1 signal at sp-128; 11 signal; 26 none", rows_of(&elf, KSTROBE_ALL_ORIGINS));
}

static const char *rows_by_exidx(uint32_t opcodes)
{
	const struct made_elf elf = {
		.machine = EM_ARM,
		.text = WORDS(UINT32_MAX, UINT32_MAX, BLX_R1 << 16 | 0xffff, UINT32_MAX),
		.sections[0] = { ".ARM.exidx", WORDS(0x7ffffff0, opcodes) },
	};

	return rows_of(&elf, KSTROBE_ALL_ORIGINS);
}

TEST(exidx_serves_at_a_call_where_the_code_cannot_be_read)
{
	/* add sp, #12; pop {r4, lr} */
	EXPECT_STREQ("11 cfa=sp+20 ra=[cfa-4] saves-others; 12 none", rows_by_exidx(0x8002a8b0));
}

TEST(cantunwind_is_no_root)
{
	EXPECT_STREQ("", rows_by_exidx(1));
}

TEST(an_i386_callee_may_pop_its_arguments)
{
	/* push %eax; call 1f; ret; 1: ret $4 */
	EXPECT_STREQ("0 cfa=esp+4 ra=[cfa-4]; 1 cfa=esp+8 ra=[cfa-4] saves-others; 6 cfa=esp+4 ra=[cfa-4]; 10 none",
		     I386("\x50\xe8\x01\0\0\0\xc3\xc2\x04\0"));
}

TEST(an_i386_case_pops_the_difference_between_two_switches)
{
	/* push %esi; je 1f; jmp *%eax; 1: push %edi; jmp *%ecx; then a case: inc %eax; pop %edi; jmp *%eax */
	EXPECT_STREQ("0 cfa=esp+4 ra=[cfa-4]; 1 cfa=esp+8 ra=[cfa-4] saves-others; 6 cfa=esp+12 ra=[cfa-4] saves-others; "
		     "10 cfa=esp+8 ra=[cfa-4] saves-others; 12 none", I386("\x56\x74\x02\xff\xe0\x57\xff\xe1\x40\x5f\xff\xe0"));
}

TEST(a_tail_call_to_an_earlier_function_does_not_lead_to_a_cold_part)
{
	/* 1: push %ebp; call *%eax; je 2f; inc %eax; 2: pop %ebp; ret; f: jmp 1b */
	const struct made_elf elf = {
		.machine = EM_386, .text = BLOB("\x55\xff\xd0\x74\x01\x40\x5d\xc3\xeb\xf6"), .symbols[0] = { "f", 8, .type = STT_FUNC },
	};

	EXPECT_STREQ("0 cfa=esp+4 ra=[cfa-4]; 1 cfa=esp+8 ra=[cfa-4] ebp=[cfa-8] saves-others; 7 cfa=esp+4 ra=[cfa-4]; 10 none",
		     rows_of(&elf, KSTROBE_ALL_ORIGINS));
}

TEST(an_i386_frame_that_is_realigned)
{
	/* lea 4(%esp), %ecx; and $-16, %esp; push -4(%ecx); push %ebp; mov %esp, %ebp; push %ecx; call *%eax */
	EXPECT_NE(NULL, strstr(I386("\x8d\x4c\x24\x04\x83\xe4\xf0\xff\x71\xfc\x55\x89\xe5\x51\xff\xd0"
				/* mov -4(%ebp), %ecx; leave; lea -4(%ecx), %esp; ret */
				"\x8b\x4d\xfc\xc9\x8d\x61\xfc\xc3"),
			   "; 14 cfa=[ebp-4]+0 ra=[cfa-4] ebp=[ebp+0] saves-others; 20 cfa=ecx+0 ra=[cfa-4]; 23 cfa=esp+4"));
}

/* As in glibc's memcpy(), the CFI does not restate the frame for the code after the first return. */
TEST(i386_cfi_that_its_code_contradicts_is_replaced)
{
	struct blob cfi = make_eh_frame(EM_386, BLOB("\x41\x0e\x08\x43\x0e\x04"), 8);
	const struct made_elf elf = {
		/* push %esi; je 1f; pop %esi; ret; 1: inc %eax; pop %esi; ret */
		.machine = EM_386, .text = BLOB("\x56\x74\x02\x5e\xc3\x40\x5e\xc3"), .sections[0] = { ".eh_frame", cfi },
	};

	EXPECT_NE(NULL, strstr(rows_of(&elf, KSTROBE_ALL_ORIGINS), "; 5 cfa=esp+8 "));
	free((void *)cfi.data);
}

TEST_MAIN
