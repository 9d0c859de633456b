// SPDX-License-Identifier: GPL-2.0-only
/* CFI that is wrong in the ways in which real compilers' is. The code shows what each rule has to be. */
#include "lib/maker.h"
#include "lib/test.h"
#include "table/table.h"

#define STP_FRAME	0xa9bf7bfd	/* stp x29, x30, [sp, #-16]! */
#define MOV_FP		0x910003fd	/* mov x29, sp */
#define LDP_FRAME	0xa8c17bfd	/* ldp x29, x30, [sp], #16 */
#define SUB_32		0xd10083ff	/* sub sp, sp, #32 */
#define ADD_32		0x910083ff
#define STR_LINK	0xf9000ffe	/* str x30, [sp, #24] */
#define LDR_LINK	0xf9400ffe
#define CLEAR_X0	0xd2800000
#define BLR_X1		0xd63f0020
#define RET		0xd65f03c0
/* cbz x0, and so many instructions ahead */
#define CBZ(ahead)	(0xb4000000 | (ahead) << 5)

#define BARE		"cfa=sp+0 ra=x30"
#define RECORD		"ra=[cfa-8] x29=[cfa-16]"

/* @symbol may be NULL. */
static const char *rows_for(uint16_t machine, struct blob code, struct blob program, const char *symbol)
{
	struct blob eh_frame = make_eh_frame(machine, program, code.size);
	const struct made_elf elf = {
		.machine = machine, .text = code, .sections = { { ".eh_frame", eh_frame } },
		.symbols = { { .name = symbol, .type = STT_FUNC } },
	};
	const char *rows = rows_of(&elf, KSTROBE_ALL_ORIGINS);

	free((void *)eh_frame.data);
	return rows;
}

#define X86(code, program, symbol) rows_for(EM_X86_64, BLOB(code), BLOB(program), symbol)
#define ARM(program, symbol, ...) rows_for(EM_AARCH64, WORDS(__VA_ARGS__), BLOB(program), symbol)

/* The CFA is x29 + 16, and both registers of the record are saved. */
#define BY_RECORD "\x0c\x1d\x10\x9e\x01\x9d\x02"

TEST(one_rule_after_the_prologue_is_kept_for_the_body_alone)
{
	EXPECT_STREQ("0 " BARE "; 4 cfa=sp+16 " RECORD " saves-others; 8 cfa=x29+16 " RECORD "; "
		     "12 cfa=x29+16 " RECORD " saves-others; 16 " BARE "; 24 none",
		     ARM("\x42" BY_RECORD, NULL, STP_FRAME, MOV_FP, BLR_X1, LDP_FRAME, CLEAR_X0, RET));
}

TEST(the_record_may_be_loaded_before_the_frame_is_freed)
{
	/* stp x29, x30, [sp, #16]; add x29, sp, #16; and ldp x29, x30, [sp, #16] */
	EXPECT_STREQ("0 " BARE "; 4 cfa=sp+32 ra=x30 saves-others; 8 cfa=sp+32 " RECORD " saves-others; 12 cfa=x29+16 " RECORD "; "
		     "16 cfa=x29+16 " RECORD " saves-others; 20 cfa=sp+32 " RECORD " saves-others; 28 " BARE "; 32 none",
		     ARM("\x43" BY_RECORD, NULL, SUB_32, 0xa9017bfd, 0x910043fd, BLR_X1, 0xa9417bfd, CLEAR_X0, ADD_32, RET));
}

TEST(an_early_exit_that_lies_after_the_body_has_no_frame)
{
	/* The body ends in brk. */
	EXPECT_STREQ("0 " BARE "; 8 cfa=sp+16 " RECORD " saves-others; 12 cfa=x29+16 " RECORD "; 20 " BARE "; 28 none",
		     ARM("\x43" BY_RECORD, NULL, CBZ(5), STP_FRAME, MOV_FP, BLR_X1, 0xd4200000, CLEAR_X0, RET));
}

TEST(nor_has_such_a_case_of_a_switch)
{
	/* br x2 */
	EXPECT_STREQ("0 " BARE "; 12 cfa=sp+16 " RECORD " saves-others; 16 cfa=x29+16 " RECORD "; 24 " BARE "; 32 none",
		     ARM("\x44" BY_RECORD, NULL, CBZ(2), 0xd61f0040, STP_FRAME, MOV_FP, BLR_X1, 0xd4200000, CLEAR_X0, RET));
}

TEST(the_link_register_may_be_stored_later_than_the_rule_says)
{
	EXPECT_STREQ("0 " BARE "; 4 cfa=sp+32 ra=x30 saves-others; 12 cfa=sp+32 ra=[cfa-8]; "
		     "20 cfa=sp+32 ra=[cfa-8] saves-others; 24 " BARE "; 28 none",
		     ARM("\x41\x0e\x20\x9e\x01", NULL, SUB_32, CLEAR_X0, STR_LINK, BLR_X1, LDR_LINK, ADD_32, RET));
}

TEST(an_interpreters_entry_exit_and_helper_lack_its_frame)
{
	/* call 1f; pop %rbx; ret; 1: ret. Then the entry: push %rbx; and no end of nops. */
	static const char start[] = "\xe8\x02\0\0\0\x5b\xc3\xc3\x53";
	char code[8192];

	memset(code, 0x90, sizeof(code));
	memcpy(code, start, sizeof(start) - 1);
	EXPECT_STREQ("0 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16]; 5 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16] saves-others; "
		     "6 cfa=rsp+8 ra=[cfa-8]; 9 cfa=rsp+16 ra=[cfa-8] rbx=[cfa-16]; 8192 none",
		     rows_for(EM_X86_64, (struct blob) { code, sizeof(code) }, BLOB("\x0e\x10\x83\x02"), NULL));
}

TEST(a_push_does_not_move_a_frame_record)
{
	/* push %rbp; mov %rsp, %rbp; push %rax; leave; ret */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbp=[cfa-16]; 4 cfa=rbp+16 ra=[cfa-8] rbp=[cfa-16]; "
		     "6 cfa=rsp+8 ra=[cfa-8]; 7 none",
		     X86("\x55\x48\x89\xe5\x50\xc9\xc3", "\x41\x0e\x10\x86\x02\x43\x0d\x06\x41\x0e\x18\x41\x0c\x07\x08\xc6", NULL));
}

#define OCAML "caml_call_gc"

TEST(ocamls_call_of_its_collector_has_the_frame_of_its_try)
{
	/* push %rax; jb 2f; 1: pop %rax; ret; 2: call; jmp 1b */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8]; 4 cfa=rsp+8 ra=[cfa-8]; 5 cfa=rsp+16 ra=[cfa-8]; 9 none",
		     X86("\x50\x72\x02\x58\xc3\xff\xd0\xeb\xfa", "\x41\x0e\x10\x43\x0e\x08", OCAML));
}

TEST(ocamls_raise_has_no_rule_once_it_has_left_its_frame)
{
	/* push %rax; mov 16(%r14), %rsp; pop %r11; jmp *%r11 */
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8]; 5 unsupported; 10 none",
		     X86("\x50\x49\x8b\x66\x10\x41\x5b\x41\xff\xe3", "\x41\x0e\x10", OCAML));
}

TEST(ocamls_rules_for_arm64_change_with_its_instructions)
{
	/* str x26, [sp, #-16]!; str x16, [sp, #8] */
	EXPECT_STREQ("0 " BARE "; 4 cfa=sp+32 ra=x30; 8 cfa=sp+32 ra=[cfa-8]; 12 cfa=sp+48 ra=[cfa-8]; 20 none",
		     ARM("\x41\x0e\x20\x9e\x01\x43\x0e\x30", OCAML, SUB_32, STR_LINK, 0xf81f0ffa, 0xf90007f0, BLR_X1));
}

TEST(ocaml_5_pushes_the_frame_pointer_for_a_call_of_c)
{
	/* str x29, [sp, #-16]!; mov sp, x16; and after the call, mov sp, x29; ldr x29, [sp], #16 */
	EXPECT_STREQ("0 cfa=sp+32 ra=[cfa-8]; 4 cfa=sp+48 ra=[cfa-8] x29=[cfa-48]; 8 cfa=x29+48 ra=[cfa-8] x29=[cfa-48]; "
		     "24 cfa=sp+32 ra=[cfa-8]; 28 none",
		     ARM("\x0e\x20\x9e\x01\x42\x0d\x1d\x44\x0d\x1f", OCAML,
			 0xf81f0ffd, MOV_FP, 0x9100021f, BLR_X1, 0x910003bf, 0xf84107fd, BLR_X1));
}

TEST(a_record_in_the_callers_memory_is_never_looked_for_at_sp)
{
	/* stp x29, x30, [x1]; mov x29, x1; blr x1; mov sp, x9; mov x2, x29; ldp x29, x30, [x29] */
	EXPECT_STREQ("0 cfa=x1+16 ra=x30; 8 cfa=x29+16 " RECORD "; 24 " BARE "; 32 none",
		     ARM("\x0c\x01\x10\x42" BY_RECORD "\x42\x0d\x1f", NULL,
			 0xa900783d, 0xaa0103fd, BLR_X1, 0x9100013f, 0xaa1d03e2, 0xa9407bbd, CLEAR_X0, RET));
	/* A later libffi starts with the usual rule, and has its CFA at the record itself. */
	EXPECT_STREQ("0 " BARE "; 4 cfa=x1+0 ra=[cfa+8] x29=[cfa+0]; 8 cfa=x29+0 ra=[cfa+8] x29=[cfa+0]; 24 " BARE "; 32 none",
		     ARM("\x41\x0d\x01\x9d\x00\x11\x1e\x7f\x41\x0d\x1d\x42\x0d\x1f", NULL,
			 0xa900783d, 0xaa0103fd, BLR_X1, 0x9100013f, 0xaa1d03e2, 0xa9407bbd, CLEAR_X0, RET));
}

TEST_MAIN
