// SPDX-License-Identifier: GPL-2.0-only
/* A large table of constants among code that has no CFI. */
#include "kstrobe/table.h"
#include "lib/maker.h"
#include "lib/test.h"
#include "table/table.h"
#include "unwind/lookup.h"

/* push %rbx; call *%rax; pop %rbx; ret, between traps */
#define FUNCTION	"\x53\xff\xd0\x5b\xc3"
#define ROOM		64
#define SIZE		(96 << 10)
#define MARGIN		(3 << 10)
#define NAMED		(SIZE / 2)

static void put_function(uint8_t *code, uint32_t at)
{
	memset(code + at - ROOM / 2, 0xcc, ROOM);
	memcpy(code + at, FUNCTION, strlen(FUNCTION));
}

static bool has_frame(const struct kstrobe_table *table, uint32_t function)
{
	return kstrobe_table_lookup(table->data, MADE_TEXT + function + 1)->cfa_offset == 16;
}

TEST(no_function_is_guessed_in_it_and_none_is_lost)
{
	static uint8_t code[SIZE];
	const struct made_elf elf = {
		.machine = EM_X86_64, .text = { code, SIZE }, .symbols[0] = { .name = "f", .offset = NAMED, .type = STT_FUNC },
	};
	struct kstrobe_table_input input = { .origins = KSTROBE_ALL_ORIGINS };
	struct kstrobe_table *table;
	size_t i, nr_inside = 0;

	srand48(1);
	for (i = 0; i < SIZE; i++)
		code[i] = lrand48() >> 16;
	put_function(code, ROOM / 2);
	put_function(code, NAMED);
	put_function(code, SIZE - ROOM / 2);
	input.image = make_image(&elf);
	ASSERT_EQ(0, kstrobe_table_compile(&input, &table));

	EXPECT_TRUE(has_frame(table, ROOM / 2));
	EXPECT_TRUE(has_frame(table, NAMED));
	EXPECT_TRUE(has_frame(table, SIZE - ROOM / 2));
	for (i = 0; i < table->functions.nr; i++)
		nr_inside += table->functions.at[i].start - MADE_TEXT - MARGIN < SIZE - 2 * MARGIN;
	EXPECT_EQ(1, nr_inside);
	kstrobe_table_destroy(table);
	kstrobe_image_close(input.image);
}

TEST_MAIN
