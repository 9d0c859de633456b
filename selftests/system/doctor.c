// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe doctor tells what works, and how to mend the rest. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define FIRES(source) "\n" source " +ok +[1-9][0-9]* samples, [1-9][0-9]* with whole user stacks\n"

TEST(a_healthy_machine_passes)
{
	EXPECT_EQ(0, run_recording("kstrobe doctor")->status);
	EXPECT_FILE("output", "\nvermagic +ok +built for [0-9]");
	EXPECT_FILE("output", FIRES("cpu-clock") ".*page-faults +ok");
	EXPECT_FILE("output", access(KPROBES_SWITCH, F_OK) ? "\nkprobe +absent +[^\n]*CONFIG_KPROBES" :
		    FIRES("kprobe") "kretprobe +ok.*tracepoint +ok.*off-cpu +ok");
	EXPECT_FILE("output", has_feature(KSTROBE_FEATURE_UPROBE) ? FIRES("uprobe") "uretprobe +ok" :
		    "\nuprobe +absent +[^\n]*CONFIG_UPROBES");
}

TEST(each_fault_has_its_cure)
{
	EXPECT_EQ(1, run_recording("setpriv --reuid 1 kstrobe doctor")->status);
	EXPECT_FILE("output", "^privileges +FAILED[^\n]*\n +to mend: run it with sudo\n");
	EXPECT_EQ(1, run_recording("sed 's/vermagic=[0-9]/vermagic=0/' $(modinfo -n kstrobe) >other.ko\n"
				   "setpriv --reuid 1 kstrobe doctor --module other.ko")->status);
	EXPECT_FILE("output", "\nvermagic +FAILED +built for 0[^\n]*, but this is [^\n]*\n +to mend: rebuild");
}

TEST(kprobes_that_are_switched_off_are_a_failure)
{
	if (access(KPROBES_SWITCH, W_OK))
		SKIP(return, "no-kprobes");
	EXPECT_EQ(1, run_recording(WITHOUT_KPROBES("kstrobe doctor"))->status);
	EXPECT_FILE("output", "\nkprobe +FAILED +[^\n]*write 1 to " KPROBES_SWITCH);
}

TEST_MAIN
