// SPDX-License-Identifier: GPL-2.0-only
/* Tables from a sysroot give a stripped file the rules that its unstripped copy has. */
#include "elf/identity.h"
#include "kstrobe/kstrobe.h"
#include "lib/desk.h"
#include "lib/test.h"
#include "table/prepared.h"
#include "unwind/lookup.h"

#define BUILD(machine) "set -e; rm -rf root tables; mkdir -p root/usr/bin\n" machine "-linux-gnu-gcc -O2 -g " \
	"-D_GNU_SOURCE -fno-asynchronous-unwind-tables -fno-unwind-tables -o full " \
	"$KSTROBE_TOP/selftests/workloads/chain.c %s; llvm-strip-14 -o bare full\n"
#define BY_CFI (KSTROBE_ALL_ORIGINS & ~(1U << KSTROBE_FROM_CODE))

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

	ASSERT_EQ(0, kstrobe("table --sysroot root -o tables"));
	EXPECT_STREQ("kstrobe: wrote 1 tables to tables\n", read_file("messages", NULL));
	ASSERT_EQ(0, read_prepared(&bare));
	for (i = 0; i < bare.image->segments.nr; i++)
		bare.image->segments.at[i].p_offset += bare.image->segments.at[i].p_flags & PF_X ? shift : 0;
	bare.origins = shift ? 1U << KSTROBE_FROM_PREPARED : BY_CFI;
	bare.image->size += shift;
	ASSERT_EQ(0, kstrobe_table_compile(&full, &expected) ?: kstrobe_table_compile(&bare, &table));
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
	ASSERT_EQ(0, shell(BUILD("aarch64") "cp full bare root/usr/bin; ln -s /bin root/bin; echo >root/text", ""));
	expect_same_rules(_metadata, 0);
	expect_same_rules(_metadata, 4096);
	ASSERT_EQ(0, shell(BUILD("x86_64") "cp full root", "-no-pie -Wl,--build-id=none"));
	expect_same_rules(_metadata, 0);
}

TEST(from_a_debug_file_beside_its_program_or_alone)
{
	ASSERT_EQ(0, shell(BUILD("aarch64") "aarch64-linux-gnu-objcopy --only-keep-debug full root/usr/bin/a.debug\n"
			   "aarch64-linux-gnu-objcopy --add-gnu-debuglink root/usr/bin/a.debug bare root/usr/bin/a", ""));
	expect_same_rules(_metadata, 0);
	ASSERT_EQ(0, shell("rm -r tables root/usr/bin/a"));
	expect_same_rules(_metadata, 0);
}

TEST(a_changed_or_cut_file_is_refused)
{
	struct kstrobe_table_input input;
	size_t size, at, taken = 0;
	char *bytes, *path;

	ASSERT_EQ(0, shell(BUILD("aarch64") "cp full root;" KSTROBE " table --sysroot root -o tables 2>log", ""));
	input.image = open_image("bare");
	path = strdup(printed("printf %%s tables/*"));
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

TEST(what_is_amiss_is_named)
{
	ASSERT_EQ(0, shell(BUILD("x86_64") "mkdir -p empty; cp bare root", "-O0"));
	EXPECT_EQ(0, kstrobe("table --sysroot root -o tables /bare"));
	EXPECT_FILE("messages", "root/bare has no CFI here either");
	EXPECT_EQ(2, kstrobe("table --sysroot root"));
	EXPECT_EQ(1, kstrobe("table --sysroot root -o tables usr/none"));
	EXPECT_FILE("messages", "root/usr/none: No such file");
	EXPECT_EQ(1, kstrobe("table --sysroot empty -o tables"));
	EXPECT_FILE("messages", "empty has no program or library");
	EXPECT_EQ(1, kstrobe("record --tables empty -a"));
	EXPECT_STREQ("kstrobe: empty has no tables from 'kstrobe table --sysroot'\n", read_file("messages", NULL));
}

TEST_MAIN
