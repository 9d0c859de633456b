// SPDX-License-Identifier: GPL-2.0-only
/* Known chains of Java calls, interpreted and compiled, between native frames. */
#include "lib/java.h"
#include "lib/session.h"
#include "lib/test.h"

#define FIB	J("Burn.fib")
#define DESCEND	J("Burn.descend") ";"

/* Of the samples with this leaf. The rest must be cut, or in the JVM's code for a moment. */
#define EXPECT_JAVA(recording, callers, leaf) do {						\
	EXPECT_TRUE(stacks_are(recording, USER_PART, ";" leaf "$", callers leaf "$", 990));	\
	EXPECT_TRUE(stacks_are(recording, USER_PART, WHOLE ".*;" leaf "$", callers leaf "$", 1000)); \
} while (0)

TEST(every_interpreted_frame_is_named)
{
	const struct recording *run = record("-- " JAVA "-Xint Burn");

	EXPECT_EQ(0, run->status);
	EXPECT_JAVA(run, LAUNCHER "Burn.main_\\[j\\];(Burn.fib_\\[j\\];){0,17}", FIB);
	EXPECT_GT(samples(run, USER_PART, "(;Burn.fib_\\[j\\]){13}$"), 0);
}

TEST(a_java_frame_counts_once_against_the_depth)
{
	const struct recording *run =
		run_recording(STARTED(JAVA "-Xint Burn 400") RECORD " -p $pid -d 0.4 --max-depth 300;"
			      "mv out.folded deep.folded;" RECORD " -p $pid -d 0.4; kill -9 $pid");

	EXPECT_JAVA(run, LAUNCHER J("Burn.main") ";(" DESCEND "){400}(" FIB ";)*", FIB);
	EXPECT_EQ(0, shell("grep 'fib_.j. ' deep.folded | awk -F';' '$2 == \"[cut: max-depth]\" {"
			   "cut++; bad += NF != 302 } END { exit bad || !cut }'"));
}

/* The frame for Chain's method of that name, at the line of its call. */
static char *link_of(const char *method)
{
	shell("grep -n '// %s calls' $W/java/Chain.java | cut -d: -f1 | tr -d '\\n' >line", method);
	return text_of("Chain.%s \\(Chain.java:%s\\)_\\[[ji]\\];", method, read_file("line", NULL));
}

static void expect_chain(TEST_CONTEXT, const char *flags)
{
	const struct recording *run = record("--lines -- " JAVA "%s Chain", flags);
	const char *hot = J("Chain\\$(Even|Odd|Third).hot") "$";
	const char *chain = text_of(LAUNCHER "%s%s%s%s%s", link_of("main"), link_of("outer"),
				    link_of("middle"), link_of("inner"), hot);

	EXPECT_TRUE(stacks_are(run, USER_PART, hot, chain, 990));
	EXPECT_TRUE(stacks_are(run, USER_PART, text_of(WHOLE ".*%s", hot), chain, 1000));
	/* Once the compilers have caught up, the middle of the chain has no frames of its own. */
	EXPECT_TRUE(stacks_are(run, USER_PART, hot, ";Chain.inner [^;]*_\\[i\\];", 500));
}

TEST(a_chain_with_inlined_methods)
{
	lengthen_for_lag(15000);
	expect_chain(_metadata, "");
}

TEST(the_same_with_c1_alone)
{
	lengthen_for_lag(15000);
	expect_chain(_metadata, "-XX:TieredStopAtLevel=1");
}

TEST(a_method_that_is_deoptimized_again_and_again)
{
	const struct recording *run =
		record("-F 9999 --cpu-share 60 -- " JAVA "-Xbatch -XX:-TieredCompilation -XX:-Inline "
		       "-XX:CompileThreshold=500 -XX:-OmitStackTraceInFastThrow "
		       "-XX:MaxJavaStackTraceDepth=1 Traps");
	const char *chain = LAUNCHER J("Traps.main") ";" J("Traps.round") ";" J("Traps.trap")
			    ";UncommonTrapBlob";

	EXPECT_TRUE(stacks_are(run, USER_PART, "Blob;Deoptimization::uncommon_trap", WHOLE, 1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, "Blob;Deoptimization::unpack_frames",
			       CUT("java frame"), 1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, WHOLE ".*Traps.*;UncommonTrapBlob", chain, 990));
	EXPECT_EQ(0, samples(run, USER_PART, ";Traps.(main|round)_\\[j\\];UncommonTrapBlob$"));
}

/* The probe is in the return from the signal, whose frame then leads to the entry of the stub. */
TEST(a_method_that_a_signal_takes_to_a_safepoint)
{
	const char *stopped = "^java;.*;SafepointBlob";
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("-e kprobe:restore_altstack -- " JAVA "-Xbatch -XX:-TieredCompilation "
		     "-XX:-Inline -XX:CompileThreshold=500 Polls");
	/* It may also stop in a caller, as it does at a return in JDK 11. */
	EXPECT_TRUE(stacks_are(run, USER_PART, stopped,
			       LAUNCHER J("Polls.main") "(;" J("Polls.round") "(;" J("Polls.spin")
			       ")?)?;SafepointBlob", 1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, stopped, ";" J("Polls.spin") ";", 500));
}

#define NATIVE_CALL LAUNCHER J("Bridge.main") ";" J("Bridge.down") ";Java_Bridge_down;"

TEST(java_calls_c_and_c_calls_java)
{
	const struct recording *run;

	lengthen_for_lag(1000);
	run = record("-- " JAVA "Bridge $W/libcallback.so");
	EXPECT_TRUE(stacks_are(run, USER_PART, WHOLE ".*;native_hot$", NATIVE_CALL "native_hot$",
			       1000));
	EXPECT_TRUE(stacks_are(run, USER_PART, WHOLE ".*;" FIB "$",
			       NATIVE_CALL "jni_CallStaticVoidMethod;jni_invoke_static[^;]*;" ENTRY
			       J("Bridge.up") "(;" FIB ")+$", 1000));
}

TEST_MAIN
