// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a perf map. system/jit.sh has where one is looked for, and whose it must be. */
#include "lib/test.h"
#include "runtime/jit/perfmap.h"

static const char *name_at(struct kstrobe_perfmap *map, uint64_t address, bool oldest)
{
	int entry;

	if (kstrobe_perfmap_read(map))
		return NULL;
	entry = oldest ? kstrobe_jit_listing_find_oldest(&map->listing, address) :
			 kstrobe_jit_listing_find(&map->listing, address, UINT64_MAX);
	return entry < 0 ? "" : map->listing.entries.at[entry].name;
}

TEST(lines_as_jits_write_them)
{
	const char *path = text_of("/tmp/perf-%d.map", getpid());
	FILE *file = fopen(path, "we");
	struct kstrobe_perfmap map;

	fputs("1ff0 2020 long one\n\n0x5000\t0x10\ttabs\r\nnonsense\n6000 10\n7000 0 empty\n"
	      "ffffffffffffff00 200 wraps\n2000 10 newer\n8000 10 hal", file);
	fflush(file);
	kstrobe_perfmap_init(&map, getpid());
	EXPECT_STREQ("long one", name_at(&map, 0x400f, false));
	unlink(path);

	EXPECT_STREQ("", name_at(&map, 0x4010, false));
	EXPECT_STREQ("newer", name_at(&map, 0x2000, false));
	EXPECT_STREQ("long one", name_at(&map, 0x2000, true));
	EXPECT_STREQ("tabs", name_at(&map, 0x5000, false));
	EXPECT_EQ(3, map.listing.entries.nr);

	fputs("f\n9000 10 last", file);
	fclose(file);
	EXPECT_STREQ("half", name_at(&map, 0x8000, false));
	EXPECT_STREQ("", name_at(&map, 0x9000, false));
	map.is_finished = true;
	EXPECT_STREQ("last", name_at(&map, 0x9000, false));
	kstrobe_perfmap_deinit(&map);
}

TEST_MAIN
