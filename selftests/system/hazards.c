// SPDX-License-Identifier: GPL-2.0-only
/* Probes that the kernel would accept and could not bear, and probes while ftrace is off. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define FTRACE_SWITCH	"/proc/sys/kernel/ftrace_enabled"
#define WITHOUT_FTRACE(command) \
	"echo 0 >" FTRACE_SWITCH "; " command "; status=$?; echo 1 >" FTRACE_SWITCH "; exit $status"
#define GETPPID		SYSCALL_PREFIX "getppid"
#define CALLS		" -- $W/probed counted 25"

#define NEEDS_FTRACE_KPROBES() do {					\
	if (!kernel_has_symbol("kprobe_ftrace_handler"))		\
		SKIP(return, "no-ftrace-kprobes");			\
} while (0)

#define NEEDS_FTRACE_SWITCH() do {					\
	NEEDS_FTRACE_KPROBES();						\
	if (shell(WITHOUT_FTRACE("grep -qx 0 " FTRACE_SWITCH)))		\
		SKIP(return, "no-ftrace-switch");			\
} while (0)

TEST(a_glob_leaves_out_static_call_trampolines)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("-e 'kprobe:*sched_switch*' --off-cpu --weight count -- sleep 0.1");
	EXPECT_EQ(0, run->status) TH_LOG("%s", run->messages);
	if (!kernel_has_symbol("__SCT__tp_func_sched_switch"))
		return;
	run = record("-e kprobe:__SCT__tp_func_sched_switch --off-cpu -- true");
	EXPECT_EQ(1, run->status);
	EXPECT_SAYS(run, "it is unsafe");
}

/* On arm64, and on x86_64 before Linux 5.18, each kretprobe's return goes through these. */
TEST(a_glob_leaves_out_the_code_that_handles_returns)
{
	const struct recording *run;

	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	run = record("-e 'kretprobe:/^(kprobe_busy_.*|arch_kretprobe_.*|'" GETPPID "')$/'" CALLS);
	EXPECT_EQ(25, samples(run, WITH_KERNEL, "counted;getppid")) TH_LOG("%s", run->messages);
}

TEST(probe_check_reports_what_is_unsafe_to_try)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(4, run_recording("kstrobe probe-check --entry kprobe_busy_begin -- true")->status);
	EXPECT_FILE("output", "\\+0x0 [^\n]* refused [^\n]* unsafe  EDEADLK: not tried");
}

/*
 * The first probe's handler reads the clock, and a probe there would be stepped. SysRq sends NMIs,
 * which call vsnprintf() to print a backtrace. A lower default level keeps that off the console.
 */
TEST(nmis_interrupt_probes_that_are_hit_inside_handlers)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	if (!ON_X86)
		SKIP(return, "no-nmi");
	if (access("/proc/sysrq-trigger", W_OK))
		SKIP(return, "no-sysrq");
	run = run_recording(
		"echo 0 >/proc/sys/debug/kprobes-optimization; levels=($(</proc/sys/kernel/printk))\n"
		"echo $levels 7 >/proc/sys/kernel/printk\n"
		RECORD " -e 'kprobe:/^('" GETPPID "'|ktime_get_mono_fast_ns|vsnprintf)$/' -- "
		"sh -c 'taskset 2 $W/probed counted 1000000000 & taskset 1 sh -c \"for i in \\$(seq 60); do"
		" echo l >/proc/sysrq-trigger; done\"; kill $!'\n"
		"status=$?; echo ${levels[@]} >/proc/sys/kernel/printk\n"
		"echo 1 >/proc/sys/debug/kprobes-optimization; exit $status");
	EXPECT_EQ(0, run->status) TH_LOG("%s", run->messages);
	EXPECT_GT(samples(run, WITH_KERNEL, "sys_getppid_\\[k\\]$"), 0);
}

TEST(mappings_are_followed_while_ftrace_is_off)
{
	const struct recording *run;

	NEEDS_FTRACE_SWITCH();
	run = run_recording(WITHOUT_FTRACE(RECORD " -- $W/process swapping $W/libone.so $W/libtwo.so"));
	EXPECT_CALLERS(run, MAIN "swapping;plugin_run;", "hot_one");
	EXPECT_CALLERS(run, MAIN "swapping;plugin_run;", "hot_two");
	/* The first library runs for three times as long as the second. */
	EXPECT_GT(samples(run, USER_PART, ";hot_one$"), 2 * samples(run, USER_PART, ";hot_two$"));
	EXPECT_LT(samples(run, USER_PART, ";hot_one$"), 4 * samples(run, USER_PART, ";hot_two$"));
	EXPECT_NO_WARNING(run);
	EXPECT_EQ(0, record("-e kprobe:" GETPPID CALLS)->status);
}

TEST(while_ftrace_is_off_a_kprobe_fires_and_a_kretprobe_is_refused)
{
	const struct recording *run;

	NEEDS_FTRACE_SWITCH();
	run = run_recording(WITHOUT_FTRACE(RECORD " -e kprobe:" GETPPID CALLS));
	EXPECT_EQ(25, samples(run, WITH_KERNEL, MAIN "counted;getppid;.*sys_getppid_\\[k\\]$"));

	run = run_recording(WITHOUT_FTRACE(RECORD " -e kretprobe:" GETPPID CALLS));
	EXPECT_EQ(1, run->status);
	EXPECT_SAYS(run, "needs ftrace, which is off; set kernel.ftrace_enabled to 1");
	EXPECT_SAYS(run, "ESHUTDOWN");

	EXPECT_EQ(25, samples(record("-e kretprobe:" GETPPID CALLS), WITH_KERNEL, "getppid"));
}

TEST(ftrace_stays_on_only_while_it_carries_a_probe)
{
	const struct recording *run;

	NEEDS_FTRACE_SWITCH();
	EXPECT_EQ(0, record("-- sh -c 'echo 0 >" FTRACE_SWITCH "'")->status);
	ASSERT_EQ(0, shell("echo 1 >" FTRACE_SWITCH));
	if (kernel_is_before("5.5"))
		return;
	run = record("-e kretprobe:" GETPPID " -- sh -c 'echo 0 >" FTRACE_SWITCH "; $W/probed counted 25'");
	EXPECT_EQ(25, samples(run, WITH_KERNEL, "counted;getppid"));
	EXPECT_EQ(0, shell(WITHOUT_FTRACE("grep -qx 0 " FTRACE_SWITCH)));
}

/* The second recorder's hook on this function has a post-handler, and the first one's probe has none. */
TEST(a_recording_starts_beside_a_probe_on_the_function_that_it_hooks)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("-e kprobe:perf_event_mmap -- kstrobe record -o inner.folded -- true");
	if (ON_X86 && matches(run->messages, "it is unsafe"))
		SKIP(return, "untraceable-perf");
	EXPECT_EQ(0, run->status) TH_LOG("%s", run->messages);
	EXPECT_GT(samples(run, WITH_KERNEL, "^true;.*perf_event_mmap_\\[k\\]$"), 0);
	EXPECT_EQ(0, shell("! grep perf_event_mmap /sys/kernel/debug/kprobes/list >&2"));
}

TEST(a_post_handler_does_not_join_a_probe_that_ftrace_carries)
{
	struct kstrobe_ioc_check_arm plain = {
		.kind = KSTROBE_SOURCE_KPROBE, .site.symbol = (uintptr_t)"do_futex",
	}, observing = plain;
	int fd;

	NEEDS_FTRACE_KPROBES();
	fd = open_session();
	observing.flags = KSTROBE_CHECK_OBSERVE;
	ASSERT_EQ(0, CALL(fd, CHECK_ARM, &plain));
	ASSERT_EQ(0, CALL(fd, CHECK_ARM, &observing));
	EXPECT_EQ(0, plain.verdict);
	EXPECT_EQ(EBUSY, observing.verdict);
}

TEST_MAIN
