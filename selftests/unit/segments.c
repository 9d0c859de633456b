// SPDX-License-Identifier: GPL-2.0-only
/* Conversions between file offsets and addresses. */
#include "elf/segments.h"
#include "lib/test.h"

/* As lld lays a file out, the code starts in the middle of a page that it shares with data. */
static GElf_Phdr headers[] = {
	{ .p_type = PT_NOTE, .p_flags = PF_X, .p_offset = 0x600, .p_vaddr = 0x9600, .p_filesz = 0x10 },
	{ .p_type = PT_LOAD, .p_flags = PF_R, .p_filesz = 0x600 },
	{ .p_type = PT_LOAD, .p_flags = PF_R | PF_X, .p_offset = 0x600, .p_vaddr = 0x1600,
	  .p_filesz = 0x2000, .p_memsz = 0x3000 },
};

static const struct kstrobe_segments segments = { .at = headers, .nr = ARRAY_SIZE(headers) };

TEST(each_byte_of_code_converts_both_ways)
{
	uint64_t offset, address, back;

	for (offset = 0; offset < 0x3000; offset++) {
		bool is_code = offset >= 0x600 && offset < 0x2600;

		ASSERT_EQ(is_code, !!kstrobe_segments_to_address(&segments, offset, PF_X, &address));
		ASSERT_EQ(is_code, !!kstrobe_segments_to_offset(&segments, offset + 0x1000, PF_X, &back));
		if (is_code) {
			ASSERT_EQ(offset + 0x1000, address);
			ASSERT_EQ(offset, back);
		}
	}
}

TEST(data_converts_only_when_no_flag_is_asked_for)
{
	uint64_t offset;

	EXPECT_EQ(NULL, kstrobe_segments_to_offset(&segments, 0x10, PF_X, &offset));
	EXPECT_EQ(&headers[1], kstrobe_segments_to_offset(&segments, 0x10, 0, &offset));
}

TEST(any_mapping_of_the_code_gives_the_same_bias)
{
	EXPECT_EQ(0x70000, kstrobe_segments_load_bias(&segments, 0x71000, 0));
	EXPECT_EQ(0x70000, kstrobe_segments_load_bias(&segments, 0x73000, 0x2000));
	EXPECT_EQ(0, kstrobe_segments_load_bias(&segments, 0x74000, 0x3000));
}

TEST_MAIN
