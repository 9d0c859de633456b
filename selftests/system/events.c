// SPDX-License-Identifier: GPL-2.0-only
/* What each event's samples stand for, and what the summary says of them. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define REPORT "kstrobe report -o out.folded "

TEST(each_event_may_have_its_own_rate)
{
	uint64_t faults, ticks;

	ASSERT_EQ(0, run_recording("WORK_MS=1000 kstrobe record -e page-faults/period=10/u,cpu-clock/freq=100/ -F 2000"
				   " -- sh -c '$W/counted faults; $W/chain'")->status);
	faults = samples(run_recording(REPORT "-e page-faults"), USER_PART, ";often;");
	EXPECT_TRUE(faults > 39900 && faults < 40100) TH_LOG("%ju faults", (uintmax_t)faults);
	EXPECT_EQ(faults / 10, samples(run_recording(REPORT "-e page-faults --weight count"), USER_PART, ";often;"));
	ticks = samples(run_recording(REPORT "-e cpu-clock"), USER_PART, ";hot$");
	EXPECT_TRUE(ticks > 0 && ticks < 200) TH_LOG("%ju ticks", (uintmax_t)ticks);
	EXPECT_SAYS(record("-e page-faults/period=0/ -- true"), "a period or a frequency is a whole number above 0");
	EXPECT_SAYS(record("-e cpu/event=0x3c/ -- true"), "only period=N or freq=HZ may stand between slashes");
}

TEST(a_probe_with_a_period_stands_for_every_hit)
{
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	ASSERT_EQ(0, run_recording("taskset -c 0 kstrobe record -e uprobe:own,uretprobe:own -c 10 -- $W/probed counted 300")->status);
	EXPECT_EQ(300, samples(run_recording(REPORT "-e uprobe:own"), USER_PART, ";own$"));
	EXPECT_EQ(300, samples(run_recording(REPORT "-e uretprobe:own"), USER_PART, ";own$"));
	EXPECT_EQ(30, samples(run_recording(REPORT "-e uretprobe:own --weight count"), USER_PART, ";own$"));
	run_recording("kstrobe script | grep -cE ': +10 u(ret)?probe:own'");
	EXPECT_FILE("output", "^60\n$");
}

TEST(folded_stacks_of_unlike_units_are_refused_before_the_command_runs)
{
	const struct recording *run = record("-e cpu-clock,page-faults -- touch ran");

	EXPECT_EQ(2, run->status);
	EXPECT_SAYS(run, "would add up cpu-clock \\(samples\\) and page-faults \\(events\\)");
	EXPECT_NE(0, access("ran", F_OK));
}

TEST(an_event_that_never_fired_is_named)
{
	const struct recording *run = record("-e cpu-clock,emulation-faults --weight count -- $W/chain");

	EXPECT_SAYS(run, "\nkstrobe: +emulation-faults never fired\n");
	EXPECT_FALSE(matches(run->messages, "cpu-clock never"));
}

TEST(the_readmes_probe_sees_both_fsync_and_fdatasync)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = run_recording("touch file;" RECORD " -e 'kprobe:*sys_f*sync' -- sh -c 'sync file; sync -d file'");
	EXPECT_EQ(1, samples(run, WITH_KERNEL, ANY_SYSCALL "fsync_\\[k\\]$"));
	EXPECT_EQ(1, samples(run, WITH_KERNEL, ANY_SYSCALL "fdatasync_\\[k\\]$"));
}

TEST(a_probe_has_only_the_arguments_that_are_in_registers)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run_recording("kstrobe record -e kprobe:vfs_read -- cat /dev/null && kstrobe script");
	EXPECT_FILE("output", ON_X86 ? " arg6=0x[0-9a-f]+\n" : " arg8=0x[0-9a-f]+\n");
}

TEST(a_recorder_in_a_time_namespace_tells_the_time)
{
	const struct recording *run;

	if (access("/proc/self/ns/time", F_OK))
		SKIP(return, "no-time-namespaces");
	run = run_recording("unshare -fT --monotonic 86400 kstrobe record -- $W/chain && kstrobe report &&"
			    REPORT "--time -60s");
	EXPECT_SAYS(run, " samples in [0-9]{1,2}\\.[0-9]+ s");
	EXPECT_FILE("output", "\n[0-9]{1,2}\\.[0-9]+ s from ");
	EXPECT_CALLERS(run, MAIN "a;b;", "hot");
}

/* One thread's munmap sends the other an interrupt, which finds it in user code. */
TEST(a_probe_in_the_handler_of_an_ipi_has_the_user_stack)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	if (!ON_X86)
		SKIP(return, "no-flush-ipi");
	run = record("-e 'kprobe:flush_tlb_func*' -- $W/process flushing");
	EXPECT_TRUE(stacks_are(run, WITH_KERNEL, "flush_smp_call_function_queue|call_function.*interrupt",
			       "^" ANY "(\\[kprobe:" ANY ")?[^[]", 1000));
	EXPECT_GT(samples(run, USER_PART, ";worker;hot$"), 20);
}

#define CLEARING "(__arch_clear_user|rep_stos_alternative|__clear_user|clear_user_[a-z_]+)_\\[k\\];"

/* The routine that clears user memory has no frame. Under two interrupts, the stack may be marked. */
TEST(a_kernel_routine_that_was_interrupted_keeps_its_caller)
{
	const char *whole = ";(read_zero|iov_iter_zero|clear_user)_\\[k\\];" CLEARING;
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("-e kprobe:hrtimer_interrupt -d 3 -- dd if=/dev/zero of=/dev/null bs=1M");
	EXPECT_TRUE(stacks_are(run, WITH_KERNEL, ";" CLEARING, text_of("%s|" CUT("kernel stack"), whole), 1000));
	EXPECT_GT(samples(run, WITH_KERNEL, whole), 20);
}

TEST_MAIN
