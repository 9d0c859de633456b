// SPDX-License-Identifier: GPL-2.0-only
/* A uprobe goes into the copy of a library that the loader chooses. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

/* "library" finds libone.so beside itself by DT_RUNPATH, and "library-rpath" by DT_RPATH. */
static void begin(TEST_CONTEXT, const char *copies)
{
	ASSERT_EQ(0, shell("mkdir %s; cp $W/library $W/library-rpath %s", _metadata->name, _metadata->name));
	ASSERT_EQ(0, chdir(_metadata->name));
	ASSERT_EQ(0, shell("for to in %s; do install -D $W/libone.so $to/libone.so; done", copies));
	setenv("WORK_MS", "20", 1);
}

#define EXPECT_HITS(run) do {						\
	const struct recording *result = run;				\
									\
	EXPECT_GT(samples(result, USER_PART, ";plugin_call$"), 0)	\
		TH_LOG("%s", result->messages);				\
} while (0)

TEST(rpath_comes_before_the_environment_and_runpath_after_it)
{
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	begin(_metadata, ". other");
	EXPECT_HITS(run_recording("LD_LIBRARY_PATH=other " RECORD " -e uprobe:plugin_call -- ./library-rpath across"));
	EXPECT_HITS(run_recording("LD_LIBRARY_PATH=other " RECORD " -e uprobe:plugin_call -- ./library across"));
}

TEST(a_copy_for_this_cpu_comes_first)
{
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	if (shell("/lib64/ld-linux-x86-64.so.2 --help 2>&1 | grep -q 'x86-64-v2 (supported'"))
		SKIP(return, "no-hwcaps");
	begin(_metadata, ". glibc-hwcaps/x86-64-v2");
	EXPECT_HITS(record("-e uprobe:plugin_call -- ./library across"));
	EXPECT_HITS(run_recording("LD_LIBRARY_PATH=. " RECORD " -e uprobe:libone:plugin_call -- env ./library across"));
}

/* The library has no version in its name, and lies where only the loader's cache knows of it. */
TEST(the_loaders_cache_is_followed)
{
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	NEEDS_NAMESPACES();
	begin(_metadata, "vendor");
	ASSERT_EQ(0, shell("ldconfig -X -C $PWD/cache $PWD/vendor 2>/dev/null"));
#define WITH_CACHE(arguments) \
	"unshare -m sh -c 'mount --bind cache /etc/ld.so.cache && " RECORD " " arguments " ./library across'"
	EXPECT_HITS(run_recording(WITH_CACHE("-e uprobe:plugin_call --")));
	EXPECT_HITS(run_recording(WITH_CACHE("-e uprobe:libone:plugin_call -- env")));
}

TEST_MAIN
