// SPDX-License-Identifier: GPL-2.0-only
/* The table compiler stays within the memory that a small board can spare. */
#include <malloc.h>
#include <sys/resource.h>

#include "kstrobe/kstrobe.h"
#include "lib/maker.h"
#include "lib/test.h"
#include "table/table.h"

#define MIB		(1UL << 20)
#define ROWS		3000000
/* By default, the module allows one row for each 128 bytes of RAM. */
#define BOARD_MAX_ROWS	(128 * MIB / 128)

/* Lets this process have only @size more bytes than it has now, whether it touches them or not. */
static void limit_memory(TEST_CONTEXT, size_t size)
{
	struct rlimit limit = { .rlim_max = RLIM_INFINITY };
	char *field;

	malloc_trim(0);
	field = strstr(read_file("/proc/self/status", NULL), "VmData:");
	ASSERT_NE(NULL, field);
	limit.rlim_cur = 1024 * strtoul(field + strlen("VmData:"), NULL, 10) + size;
	ASSERT_EQ(0, setrlimit(RLIMIT_DATA, &limit));
}

/* malloc would otherwise raise this threshold, and then copy the large arrays as they grow. */
static void keep_large_blocks_apart(void)
{
	mallopt(M_MMAP_THRESHOLD, 128 * 1024);
}

static int compile(TEST_CONTEXT, struct kstrobe_image *image, size_t max_rows, size_t memory,
		   struct kstrobe_table **table)
{
	const struct kstrobe_table_input input = {
		.image = image,
		.origins = KSTROBE_ALL_ORIGINS,
		.max_rows = max_rows,
	};

	limit_memory(_metadata, memory);
	return kstrobe_table_compile(&input, table);
}

TEST(three_million_rows_compile_in_56_mib)
{
	struct kstrobe_table *table;

	keep_large_blocks_apart();
	ASSERT_EQ(0, compile(_metadata, make_many_rows(ROWS), 0, 56 * MIB, &table))
		TH_LOG("%s", kstrobe_last_error());
	EXPECT_EQ(ROWS + 1, table->data->nr_rows);
}

TEST(a_board_refuses_three_million_rows_in_32_mib)
{
	struct kstrobe_table *table;

	keep_large_blocks_apart();
	EXPECT_EQ(-EFBIG, compile(_metadata, make_many_rows(ROWS), BOARD_MAX_ROWS, 32 * MIB, &table));
	EXPECT_STREQ("its table has more than 1048576 rows, the limit (max-rows)", kstrobe_last_error());
}

TEST(a_section_far_beyond_the_limit_is_refused_unread)
{
	struct kstrobe_table *table;

	keep_large_blocks_apart();
	EXPECT_EQ(-EFBIG, compile(_metadata, make_many_rows(ROWS), 100000, MIB, &table));
	EXPECT_STREQ("its .eh_frame is too large for 100000 rows, the limit (max-rows)",
		     kstrobe_last_error());
}

TEST(a_board_reads_12_mib_of_code_with_no_cfi_in_24_mib)
{
	static uint8_t code[12 * MIB];
	const struct made_elf elf = { .machine = EM_X86_64, .text = { .data = code, .size = sizeof(code) } };
	struct kstrobe_table *table;
	size_t at;

	/* Each function is a ret, and is padded to 64 KiB with int3. */
	memset(code, 0xcc, sizeof(code));
	for (at = 0; at < sizeof(code); at += 65536)
		code[at] = 0xc3;
	keep_large_blocks_apart();
	ASSERT_EQ(0, compile(_metadata, make_image(&elf), BOARD_MAX_ROWS, 24 * MIB, &table))
		TH_LOG("%s", kstrobe_last_error());
	EXPECT_EQ(sizeof(code) / 65536, table->functions.nr);
}

TEST_MAIN
