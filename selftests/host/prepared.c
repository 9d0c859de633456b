// SPDX-License-Identifier: GPL-2.0-only
/* Tables from a sysroot give a stripped file the rules that its unstripped copy has. */
#include <glob.h>

#include "elf/identity.h"
#include "kstrobe/kstrobe.h"
#include "lib/test.h"
#include "table/prepared.h"
#include "unwind/lookup.h"

#define BY_CFI (KSTROBE_ALL_ORIGINS & ~(1U << KSTROBE_FROM_CODE))

static void make_sysroot(TEST_CONTEXT, const char *layout)
{
	ASSERT_EQ(0, shell("$TESTS/helpers/make-sysroot.sh %s", layout));
	EXPECT_STREQ("kstrobe: wrote 1 tables to tables\n", read_file("messages", NULL));
}

static struct kstrobe_image *open_image(const char *path)
{
	struct kstrobe_image *image = NULL;

	kstrobe_image_open(path, &image);
	return image;
}

static int read_prepared(struct kstrobe_table_input *input)
{
	char build[KSTROBE_BUILD_SIZE];

	kstrobe_image_identify(input->image, build);
	return kstrobe_prepared_read("tables", input->image, build, &input->prepared);
}

/* Each byte is looked up at its own offset in both files. */
static void expect_same_rules(TEST_CONTEXT, uint32_t shift)
{
	struct kstrobe_table_input full = { open_image("full"), .origins = BY_CFI };
	struct kstrobe_table_input bare = { open_image("bare"), .origins = BY_CFI };
	struct kstrobe_table *expected, *table;
	uint32_t at, differ = 0;
	size_t i;

	ASSERT_EQ(0, read_prepared(&bare));
	for (i = 0; i < bare.image->segments.nr; i++)
		bare.image->segments.at[i].p_offset += bare.image->segments.at[i].p_flags & PF_X ? shift : 0;
	bare.origins = shift ? 1U << KSTROBE_FROM_PREPARED : BY_CFI;
	bare.image->size += shift;
	/* A prepared table also has the corrections that reading the code makes to the CFI. */
	full.origins = shift ? KSTROBE_ALL_ORIGINS : BY_CFI;
	ASSERT_EQ(0, kstrobe_table_compile(&full, &expected));
	ASSERT_EQ(0, kstrobe_table_compile(&bare, &table));
	EXPECT_GT(expected->bytes_from[KSTROBE_FROM_DEBUG_FRAME], 200);
	for (i = 0; i < expected->functions.nr; i++) {
		for (at = expected->functions.at[i].start; at < expected->functions.at[i].end; at++)
			differ += !!memcmp(kstrobe_table_lookup(expected->data, at),
					   kstrobe_table_lookup(table->data, at + shift), sizeof(struct kstrobe_rule));
	}
	EXPECT_EQ(0, differ);
}

TEST(from_an_unstripped_copy_with_or_without_a_build_id)
{
	make_sysroot(_metadata, "both-copies");
	expect_same_rules(_metadata, 0);
	expect_same_rules(_metadata, 4096);
	make_sysroot(_metadata, "no-build-id");
	expect_same_rules(_metadata, 0);
}

TEST(from_a_debug_file_beside_its_program_or_alone)
{
	make_sysroot(_metadata, "debug-file");
	expect_same_rules(_metadata, 0);
	make_sysroot(_metadata, "debug-file-alone");
	expect_same_rules(_metadata, 0);
}

TEST(a_changed_or_cut_file_is_refused)
{
	struct kstrobe_table_input input;
	size_t size, at, taken = 0;
	char *bytes, *path;
	glob_t found;

	make_sysroot(_metadata, "both-copies");
	input.image = open_image("bare");
	ASSERT_EQ(0, glob("tables/*", 0, NULL, &found));
	path = found.gl_pathv[0];
	bytes = read_file(path, &size);
	for (at = 0; at < size; at++) {
		write_file(path, bytes, at);
		taken += !read_prepared(&input);
		bytes[at] ^= 1;
		write_file(path, bytes, size);
		taken += !read_prepared(&input);
		bytes[at] ^= 1;
	}
	EXPECT_EQ(0, taken);
	EXPECT_TRUE(matches(kstrobe_last_error(), "^tables/[0-9a-f]+.unwind is damaged"));
}

/* The sample is of selftests/workloads/chain.c for arm64. Every release must read it. */
TEST(version_1_keeps_opening)
{
	struct kstrobe_image image = { .header.e_machine = EM_AARCH64, .size = 1 << 20 };
	struct kstrobe_table_input input = { &image, .origins = 1U << KSTROBE_FROM_PREPARED };
	struct kstrobe_table *table;

	image.header.e_ident[EI_CLASS] = ELFCLASS64;
	image.header.e_type = ET_DYN;
	kstrobe_array_push(&image.segments, (GElf_Phdr) { PT_LOAD, PF_X, .p_filesz = 1 << 20 });
	ASSERT_EQ(0, kstrobe_prepared_read(text_of("%s/selftests/samples", getenv("KSTROBE_TOP")), &image, "0001",
					   &input.prepared));
	ASSERT_EQ(0, kstrobe_table_compile(&input, &table));
	EXPECT_EQ(22, table->functions.nr);
	EXPECT_EQ(80, kstrobe_table_lookup(table->data, 0x750)->cfa_offset);
}

TEST_MAIN
