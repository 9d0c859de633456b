// SPDX-License-Identifier: GPL-2.0-only
/* The table compiler, on each form of CFI and on Go's table. */
#include "kstrobe/kstrobe.h"
#include "lib/maker.h"
#include "lib/test.h"
#include "table/rows.h"
#include "table/table.h"

#define SIZE		32
#define FROM_CFI	(KSTROBE_ALL_ORIGINS & ~(1U << KSTROBE_FROM_CODE))

static const uint8_t no_code[SIZE];

static const char *rows_from(uint16_t machine, const char *section, struct blob contents)
{
	struct made_elf elf = { .machine = machine, .text = { no_code, SIZE }, .sections = {
		{ section, contents }, { ".go.buildinfo", BLOB("go") } } };
	const char *rows = rows_of(&elf, FROM_CFI);

	free((void *)contents.data);
	return rows;
}

#define X86(program) \
	rows_from(EM_X86_64, ".eh_frame", make_eh_frame(EM_X86_64, BLOB(program), SIZE))
#define ARM(program) \
	rows_from(EM_AARCH64, ".eh_frame", make_eh_frame(EM_AARCH64, BLOB(program), SIZE))

TEST(x86_64_frame_pointer_prologue)
{
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 1 cfa=rsp+16 ra=[cfa-8] rbp=[cfa-16]; "
		     "4 cfa=rbp+16 ra=[cfa-8] rbp=[cfa-16]; 20 cfa=rsp+8 ra=[cfa-8]; 32 none",
		     X86("\x41\x0e\x10\x86\x02\x43\x0d\x06\x50\x0c\x07\x08\xc6"));
}

TEST(arm64_return_address_in_x30_then_saved)
{
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 8 cfa=sp+48 ra=[cfa-40] x29=[cfa-48]; "
		     "24 cfa=sp+0 ra=x30; 32 none",
		     ARM("\x41\x2d\x41\x0e\x30\x9d\x06\x9e\x05\x44\xde\xdd\x0e\x00\x41\x2d"));
}

TEST(undefined_return_address_is_a_root)
{
	EXPECT_STREQ("0 root; 32 none", X86("\x07\x10"));
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 root; 32 none", ARM("\x41\x07\x1e"));
}

TEST(remembered_state_includes_the_cfa)
{
	EXPECT_STREQ("0 cfa=rsp+32 ra=[cfa-8] rbx=[cfa-16]; 2 cfa=rsp+8 ra=[cfa-8]; "
		     "3 cfa=rsp+32 ra=[cfa-8] rbx=[cfa-16]; 32 none",
		     X86("\x0e\x20\x83\x02\x42\x0a\x0e\x08\xc3\x41\x0b"));
}

TEST(other_registers_add_a_flag_and_no_rows)
{
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8] saves-others; 32 none", X86("\x44\x8c\x03"));
	/* v8 is no general register. */
	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 32 none", ARM("\x41\x05\x48\x02"));
}

/* A function with this many rows is run twice, since its rows do not wait for its flags. */
TEST(a_register_that_is_saved_last_flags_every_row_of_a_long_function)
{
	enum { ROWS = 10000 };
	static const uint8_t code[ROWS];
	static uint8_t program[3 * ROWS + 2];
	struct made_elf elf = { .machine = EM_X86_64, .text = { .data = code, .size = ROWS } };
	struct kstrobe_table_input input = { .origins = FROM_CFI };
	struct kstrobe_cursor cursor = { 0 };
	struct kstrobe_table *table;
	uint32_t row;

	for (row = 0; row < ROWS; row++)
		memcpy(program + 3 * row, row % 2 ? "\x0e\x18\x41" : "\x0e\x10\x41", 3);
	memcpy(program + 3 * ROWS, "\x8c\x03", 2);
	elf.sections[0].name = ".eh_frame";
	elf.sections[0].contents = make_eh_frame(EM_X86_64, (struct blob) { program, sizeof(program) }, ROWS);
	input.image = make_image(&elf);

	ASSERT_EQ(0, kstrobe_table_compile(&input, &table));
	for (row = 0; row < ROWS; row++) {
		ASSERT_TRUE(kstrobe_next_row(table->data, &cursor));
		ASSERT_EQ(MADE_TEXT + row, cursor.offset);
		ASSERT_EQ(row % 2 ? 24 : 16, cursor.rule->cfa_offset);
		ASSERT_EQ(KSTROBE_RULE_SAVES_OTHERS, cursor.rule->flags);
	}
	kstrobe_table_destroy(table);
	kstrobe_image_close(input.image);
	free((void *)elf.sections[0].contents.data);
}

TEST(return_address_in_a_register)
{
	EXPECT_STREQ("0 cfa=rsp+0 ra=rdi; 32 none", X86("\x0e\x00\x09\x10\x05"));
	EXPECT_STREQ("0 cfa=sp+0 ra=x15; 32 none", ARM("\x09\x1e\x0f"));
}

TEST(longjmp_takes_sp_from_a_register)
{
	EXPECT_STREQ("0 cfa=r8+0 ra=rdx rbp=r9 rbx=[rdi+0]; 32 none",
		     X86("\x0c\x05\x00\x09\x07\x08\x09\x06\x09\x09\x10\x01\x83\x00"));
}

TEST(setcontext_takes_sp_from_memory)
{
	/* The CFA is rdx, and rsp, the return address and rbp are at 160, 168 and 120 from it. */
	EXPECT_STREQ("0 cfa=[rdx+160]+0 ra=[rdx+168] rbp=[rdx+120]; 32 none",
		     X86("\x0c\x01\x00\x11\x07\x6c\x11\x10\x6b\x11\x06\x71"));
}

TEST(ocaml_finds_a_fibers_parent_by_two_loads)
{
	EXPECT_STREQ("0 cfa=[[rsp+56]+0]+8 ra=[cfa-8]; 32 none",
		     X86("\x0f\x08\x77\x38\x06\x23\x00\x06\x23\x08"));
	/* For arm64, it adds twice at the end. */
	EXPECT_STREQ("0 cfa=[[rsp+56]+0]+24 ra=[cfa-8]; 32 none",
		     X86("\x0f\x0a\x77\x38\x06\x23\x00\x06\x23\x08\x23\x10"));
}

TEST(cfa_loaded_from_memory)
{
	EXPECT_STREQ("0 cfa=[rbp-8]+0 ra=[cfa-8] rbp=[rbp+0]; 32 none",
		     X86("\x0f\x03\x76\x78\x06\x10\x06\x02\x76\x00"));
	EXPECT_STREQ("0 cfa=[rsp+8+8*r9]+8 ra=[cfa-8]; 32 none",
		     X86("\x0f\x0a\x77\x08\x79\x00\x38\x1e\x22\x06\x23\x08"));
}

#define PLT "\x0f\x0b\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22"

TEST(plt_expression_becomes_rows_on_x86_64_alone)
{
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 11 cfa=rsp+16 ra=[cfa-8]; 16 cfa=rsp+8 ra=[cfa-8]; "
		     "27 cfa=rsp+16 ra=[cfa-8]; 32 none", X86(PLT));
	EXPECT_STREQ("0 unsupported; 32 none", ARM(PLT));
}

TEST(what_no_rule_expresses_is_never_guessed)
{
	/* An expression that negates; a vendor's opcode; half an expression; a 33-bit offset */
	EXPECT_STREQ("0 unsupported; 32 none", X86("\x0f\x03\x77\x08\x1f"));
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 2 unsupported; 32 none", X86("\x42\x3f\x41\x0e\x10"));
	EXPECT_STREQ("0 unsupported; 32 none", X86("\x0f\x03\x76\x78\x06\x0d\x07"));
	EXPECT_STREQ("0 unsupported; 32 none", X86("\x0e\x80\x80\x80\x80\x10"));
	/* A CFA in a vector register */
	EXPECT_STREQ("0 unsupported; 32 none", ARM("\x0c\x48\x00"));
}

TEST(the_arm64_resolvers_first_row_is_mended)
{
	struct made_elf elf = { .machine = EM_AARCH64, .text = { no_code, SIZE }, .sections = {
		{ ".eh_frame", make_eh_frame(EM_AARCH64, BLOB("\x41\x11\x1e\x7f"), SIZE) } } };

	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 cfa=sp+0 ra=[cfa+8]; 32 none", rows_of(&elf, FROM_CFI));
	EXPECT_STREQ("0 cfa=sp+0 ra=[cfa+8]; 32 none", rows_of(&elf, KSTROBE_ALL_ORIGINS));
	free((void *)elf.sections[0].contents.data);
}

TEST(a_root_holds_from_its_landing_pad_on)
{
	struct made_elf elf = { .machine = EM_AARCH64, .text = { no_code, SIZE }, .sections = {
		{ ".eh_frame", make_eh_frame(EM_AARCH64, BLOB("\x41\x07\x1e"), SIZE) } } };

	EXPECT_STREQ("0 cfa=sp+0 ra=x30; 4 root; 32 none", rows_of(&elf, FROM_CFI));
	EXPECT_STREQ("0 root; 32 none", rows_of(&elf, KSTROBE_ALL_ORIGINS));
	free((void *)elf.sections[0].contents.data);
}

TEST(rows_stop_at_the_end_of_their_function)
{
	EXPECT_STREQ("0 cfa=rsp+8 ra=[cfa-8]; 32 none", X86("\x02\x40\x0e\x10"));
}

TEST(debug_frame_serves_where_eh_frame_does_not)
{
	struct blob eh = make_eh_frame(EM_X86_64, BLOB("\x0e\x10"), SIZE);
	struct blob debug = make_debug_frame(EM_X86_64, BLOB("\x0e\x18"), SIZE);
	struct made_elf elf = { .machine = EM_X86_64, .text = { no_code, SIZE }, .sections = {
		{ ".debug_frame", debug } } };

	EXPECT_STREQ("0 cfa=rsp+24 ra=[cfa-8]; 32 none", rows_of(&elf, FROM_CFI));
	elf.sections[1].name = ".eh_frame";
	elf.sections[1].contents = eh;
	EXPECT_STREQ("0 cfa=rsp+16 ra=[cfa-8]; 32 none", rows_of(&elf, FROM_CFI));
	free((void *)eh.data);
	free((void *)debug.data);
}

TEST(damage_is_named_with_its_offset)
{
	struct blob cut = make_eh_frame(EM_X86_64, BLOB("\x0e\x10"), SIZE);

	cut.size--;
	EXPECT_STREQ("its .eh_frame is damaged at offset 0x12",
		     rows_from(EM_X86_64, ".eh_frame", cut));
	EXPECT_STREQ("its .eh_frame is damaged at offset 0x12", X86("\x0e\x80"));
}

TEST(another_machine_is_refused)
{
	EXPECT_STREQ("it is not for x86_64, arm64, i386 or 32-bit ARM",
		     rows_of(&(struct made_elf) { .machine = EM_RISCV, .text = { no_code, SIZE } }, FROM_CFI));
}

TEST(go_table_gives_frames_and_roots)
{
	struct blob cut = make_go_table(EM_X86_64);

	EXPECT_STREQ("0 root; 16 cfa=rsp+8 ra=[cfa-8] rbx=lost; "
		     "20 cfa=rsp+40 ra=[cfa-8] rbx=lost; 21 cfa=rsp+40 ra=[cfa-8] rbp=[cfa-16] rbx=lost; "
		     "28 cfa=rsp+8 ra=[cfa-8] rbx=lost; 32 none",
		     rows_from(EM_X86_64, ".gopclntab", make_go_table(EM_X86_64)));
	EXPECT_STREQ("0 root; 16 cfa=sp+0 ra=x30; "
		     "20 cfa=sp+32 ra=[cfa-32]; 24 cfa=sp+32 ra=[cfa-32] x29=[cfa-40]; "
		     "28 cfa=sp+0 ra=x30; 32 none",
		     rows_from(EM_AARCH64, ".gopclntab", make_go_table(EM_AARCH64)));
	cut.size -= 8;
	EXPECT_STREQ("its Go function table is damaged", rows_from(EM_X86_64, ".gopclntab", cut));
}

TEST_MAIN
