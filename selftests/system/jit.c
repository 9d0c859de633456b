// SPDX-License-Identifier: GPL-2.0-only
/* Code that a JIT made, other than a JVM: its frames, and their names from /tmp/perf-PID.map. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define UNKNOWN	"\\[unknown\\]"
#define HINT	"start Node.js with --perf-basic-prof"
/* The command is PID 1, with a /tmp of its own. */
#define INSIDE(commands) "-- unshare -mpf --mount-proc sh -c 'cp $W/jit /dev/shm; " \
			 "mount -t tmpfs tmp /tmp; " commands "'"
#define NOBODY	"setpriv --reuid 65534 "

/* Each sample either has its true caller, or is marked. */
TEST(a_leaf_with_no_frame_never_hides_its_caller)
{
	const struct recording *run;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	run = record("-- $W/jit bare");
	EXPECT_CALLERS(run, "(" MAIN "bare;|" CUT("anonymous code") SOME ")", UNKNOWN);
}

TEST(code_with_no_names_is_crossed_and_the_summary_has_the_cure)
{
	const struct recording *run;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	run = record("-- $W/jit unlisted");
	EXPECT_CALLERS(run, MAIN "unlisted;" UNKNOWN ";", "hot");
	EXPECT_SAYS(run, HINT);
}

/* Code that is also writable does not count in exec_vm, so only the hooks announce it. */
static void expect_found_without_hooks(TEST_CONTEXT, const char *mode)
{
	const struct recording *run = run_recording(WITHOUT_KPROBES(RECORD " -- $W/jit %s"), mode);

	EXPECT_EQ(0, run->status);
	EXPECT_SAYS(run, "kprobes are off or missing");
	EXPECT_TRUE(stacks_are(run, USER_PART, ";hot$", text_of(MAIN "%s;" UNKNOWN ";hot$", mode),
			       800));
}

TEST(without_hooks_code_that_grows_into_its_reserve_is_known)
{
	expect_found_without_hooks(_metadata, "growing");
}

TEST(without_hooks_a_caller_in_new_code_brings_a_scan)
{
	expect_found_without_hooks(_metadata, "scattered");
}

TEST(an_address_has_the_name_that_it_had_when_sampled)
{
	const struct recording *run;

	NEEDS_NAMESPACES();
	run = record(INSIDE("exec " NOBODY "/dev/shm/jit listed"));
	EXPECT_CALLERS(run, MAIN "listed;first one_\\[j\\];", "warm");
	EXPECT_CALLERS(run, MAIN "listed;second_\\[j\\];", "hot");
	EXPECT_FALSE(matches(run->messages, HINT));
}

TEST(a_map_that_is_written_at_the_end)
{
	NEEDS_NAMESPACES();
	/* The recorder has to open the process's /tmp while that exists. */
	if (kernel_is_slow())
		setenv("WORK_MS", "3000", true);
	EXPECT_CALLERS(record(INSIDE("exec /dev/shm/jit listed_late")),
		       MAIN "listed_late;late_\\[j\\];", "hot");
}

TEST(a_process_that_ends_before_its_samples_are_read)
{
	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	EXPECT_CALLERS(record("-- sh -c '$W/jit unwatched $PPID & wait; kill -CONT $PPID;"
			      " echo $! >pid'"), MAIN "unwatched;brief_\\[j\\];", "hot");
	shell("rm /tmp/perf-$(cat pid).map");
}

static void expect_refused(TEST_CONTEXT, const char *setup, const char *reason)
{
	const struct recording *run =
		record(INSIDE("cd /tmp; echo 1000 1000 name >real; %s; exec " NOBODY "/dev/shm/jit %s"),
		       setup, strstr(reason, "older") ? "unlisted" : "listed_late");

	EXPECT_CALLERS(run, MAIN ANY UNKNOWN ";", "hot");
	EXPECT_SAYS(run, text_of("/tmp/perf-1.map %s, so its names are not used", reason));
}

TEST(a_map_that_is_not_the_processs_own)
{
	NEEDS_NAMESPACES();
	expect_refused(_metadata, "install -o 1 -m 666 real perf-1.map", "belongs to another user");
	expect_refused(_metadata, "chmod 666 real; ln -s real perf-1.map", "is not a regular file");
	expect_refused(_metadata, "touch -d yesterday perf-1.map", "is older than the process");
}

TEST(node)
{
	const struct recording *run = record("-- node --perf-basic-prof --no-turbo-inlining "
					     "--interpreted-frames-native-stack $W/chain.js");

#define JS(name) "[^;]*" name " [^;]*chain.js[^;]*_\\[j\\]"
	EXPECT_TRUE(stacks_are(run, USER_PART, ";" JS("hot") "$",
			       START SOME "node::Start;" SOME JS("outer") ";" JS("middle") ";"
			       JS("hot") "$", 950));
	EXPECT_FALSE(matches(run->messages, HINT));
}

TEST_MAIN
