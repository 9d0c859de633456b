// SPDX-License-Identifier: GPL-2.0-only
/* Classes and JVMs that come and go leave no wrong name. */
#include "lib/java.h"
#include "lib/test.h"

/* Whether a stack has a frame of another generation than its thread's. */
static bool mixes_generations(const char *stack)
{
	const char *own = text_of("^;Gen%.4s\\.(run|step%.4s)_", stack + 1, stack + 1), *at = stack;

	while (matches(stack, "^t[0-9]{4};") && (at = strstr(at + 1, ";Gen"))) {
		/* The serial collector has classes whose names start in that way too. */
		if (matches(at, "^;Gen[0-9]") && !matches(at, own))
			return true;
	}
	return false;
}

/* A stopped recorder finds other classes where the sampled ones were. */
TEST(classes_are_unloaded_and_their_code_deoptimized)
{
	/* The recorder has to catch up before the JVM ends. */
	int generations = kernel_is_slow() ? 70 : 30;
	const struct recording *run = run_recording(
		"rm -f said; mkfifo said;" RECORD " -- " JAVA "-Xlog:class+unload:unloaded Churn %d >said &\n"
		"recorder=$!; exec 3<said; read -r _ <&3\n"
		"gone() { until grep -q Gen$1 unloaded; do sleep 0.05; done; }\n"
		"gone 1010; kill -STOP $recorder; gone 1020; kill -CONT $recorder; wait $recorder",
		generations);
	size_t i;

	EXPECT_EQ(0, run->status);
	for (i = 0; i < run->folded.nr_lines; i++) {
		EXPECT_FALSE(mixes_generations(run->folded.lines[i].user))
			TH_LOG("%s", run->folded.lines[i].stack);
	}
	EXPECT_GT(samples(run, USER_PART, "^t100.;.*;Gen100..step"), 0);
	EXPECT_GT(samples(run, USER_PART, "^t101.;.*;Churn.drive_...;\\[unknown\\]_\\[j\\]") +
		  samples(run, USER_PART, "^t101.;.*;Churn.run_...;\\[unknown\\]_\\[j\\]"), 0);
	EXPECT_GT(samples(run, USER_PART, "^t10[2-6].;.*;Gen10[2-6]..step"), 0);
}

TEST(a_jvm_in_a_container_is_killed)
{
	const struct recording *run;

	NEEDS_NAMESPACES();
	run = run_recording(
		STARTED("unshare -mpf --mount-proc " JAVA "Burn")
		"pid=$(pgrep -P $pid)\n"
		RECORD " -p $pid -- sh -c \"sleep 0.5; kill -9 $pid; sleep 0.5\"");
	EXPECT_EQ(0, run->status);
	EXPECT_TRUE(stacks_are(run, USER_PART, ";call_stub;", LAUNCHER J("Burn.main"), 950));
	EXPECT_TRUE(stacks_are(run, USER_PART, ";call_stub;", J("Burn.fib"), 950));
}

/*
 * Both have one PID, and the same addresses as far as may be. Where the rig has several JDKs, the
 * second is another. A link gives each a name of its own.
 */
TEST(a_new_jvm_takes_the_pid_of_an_old_one)
{
	static const char script[] =
		"as_20001() {\n"
		"	for ((pid = 0; pid != 20001; )); do\n"
		"		echo 20000 >/proc/sys/kernel/ns_last_pid\n"
		"		( ((BASHPID != 20001)) || exec setarch -R \"$@\" ) &\n"
		"		pid=$!; wait\n"
		"	done\n"
		"}\n"
		"WORK_ROUNDS=600 as_20001 ./old -cp $W/java -Xint Burn\n"
		"WORK_ROUNDS=300 as_20001 ./new -cp $W/java -Xint Chain\n";
	const struct recording *run;

	if (access("/proc/sys/kernel/ns_last_pid", W_OK))
		SKIP(return, "no-last-pid");
	write_file("script", script, strlen(script));
	run = run_recording("ln -s $JAVA_HOME/bin/java old; ln -s /usr/bin/java new\n"
			    RECORD " -a -- bash script");
	EXPECT_TRUE(stacks_are(run, USER_PART, J("Burn.fib") "$", "^old;", 1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, J("hot") "$", "^new;", 1000));
	EXPECT_EQ(0, samples(run, USER_PART, "^old;.*;Chain|^new;.*;Burn"));
}

/* Its samples wait for the table of libjvm.so, but its names cannot. */
TEST(a_jvm_ends_before_its_table_is_ready)
{
	const struct recording *run =
		record("-- env WORK_ROUNDS=%d " JAVA "-Xint Chain", recorder_lags() ? 800 : 100);

	EXPECT_TRUE(stacks_are(run, USER_PART, J("hot") "$", LAUNCHER J("Chain.main"), 950));
}

TEST(an_unknown_layout_keeps_its_native_frames)
{
	/* Where the clock counts instructions, the JVM's start takes only some 16 ms. */
	int rate = sysconf(_SC_NPROCESSORS_ONLN) > 1 ? 999 : 2999;
	const struct recording *run = run_recording(
		"lib=$JAVA_HOME/lib/server/libjvm.so\n"
		"LC_ALL=C sed s/_log2_segment_size/_log2_segment_SIZE/ $lib >libjvm.so\n"
		"unshare -m sh -c \"mount --bind libjvm.so $lib &&" RECORD " -F %d -- " JAVA "-Xint Burn\"",
		rate);

	EXPECT_EQ(0, run->status);
	EXPECT_SAYS(run, "^[^\n]*JVM [1-9][0-9][.+][^ ]* has an unknown layout, with no "
		    "CodeHeap::_log2_segment_size; only its native frames are kept\n[^J]*samples");
	EXPECT_EQ(0, samples(run, USER_PART, "_\\[j\\]"));
	EXPECT_TRUE(stacks_are(run, USER_PART, ";\\[unknown\\]", "^[^;]+;\\[cut: ", 1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, ";\\[unknown\\]$", ";JavaMain;", 900));
	EXPECT_TRUE(stacks_are(run, USER_PART, ";Threads::create_vm;[^[]*$", WHOLE, 900));
}

TEST_MAIN
