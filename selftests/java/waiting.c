// SPDX-License-Identifier: GPL-2.0-only
/* Java callers of probes and of sleeps. */
#include "lib/java.h"
#include "lib/session.h"
#include "lib/test.h"

#define WAITS_MAIN	LAUNCHER J("Waits.main") ";"
#define JAVA_FRAMES	"(" J("[^;]+") ";)*"

/* Each prints a thread's frames from the innermost on, as "Class.method (File.java:LINE)". */
#define BY_JSTACK	"sed -n '/^\"parked\"/,/^$/s/^\\tat //p' dump | " \
			"sed -E 's/\\(.*Native Method\\)//; s/\\((.*\\/)?/ (/'"
#define BY_KSTROBE	"grep '^parked;' out.folded | tr ';' '\\n' | sed -n 's/_\\[[ji]\\]$//p' | tac"

TEST(a_parked_thread_is_where_jstack_says)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = run_recording(STARTED(JAVA "Waits 1000000") RECORD " --off-cpu --lines -p $pid -d 1;"
			    "jstack -J-XX:TieredStopAtLevel=1 $pid >dump; kill -9 $pid");
	ASSERT_EQ(0, shell(BY_JSTACK " >theirs; " BY_KSTROBE " >ours"));
	EXPECT_GT(count_lines(read_file("theirs", NULL)), 10);
	EXPECT_STREQ(read_file("theirs", NULL), read_file("ours", NULL));
	EXPECT_TRUE(stacks_are(run, WITH_KERNEL, "^parked;", THREAD ".*_\\[i\\];.*\\[sleeping\\]$",
			       1000));
	EXPECT_TRUE(stacks_are(run, WITH_KERNEL, "JVM_Sleep.*\\[sleeping\\]$",
			       WAITS_MAIN J("Waits.nap") ";" J("java.lang.Thread.sleep") ";" JAVA_FRAMES
			       "JVM_Sleep.*schedule_\\[k\\];", 1000));
}

/* No sample comes before the first hit to show that there is a JVM. */
TEST(every_probed_write_has_its_java_callers)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("-e kprobe:vfs_write -- " JAVA "Waits 25");
	EXPECT_EQ(25, samples(run, WITH_KERNEL,
			      WAITS_MAIN J("Waits.save") ";" J("java.io.FileOutputStream.write") ";"
			      J("java.io.FileOutputStream.writeBytes") ";" SOME "vfs_write_\\[k\\]$"))
		shell("cat messages out.folded >&2");
}

TEST_MAIN
