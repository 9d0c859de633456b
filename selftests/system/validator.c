// SPDX-License-Identifier: GPL-2.0-only
/* "kstrobe probe-check": its verdicts, its formats and its exit status. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define GETPPID	SYSCALL_PREFIX "getppid"
#define PRINTED	ANY_SYSCALL "getppid"
#define CALLS	" -- $W/probed counted 25"
/* Nothing in a guest calls it. */
#define IDLE	SYSCALL_PREFIX "sethostname"

#define check(...) run_recording("kstrobe probe-check %s", text_of(__VA_ARGS__))
#define EXPECT_PRINTS(pattern) \
	EXPECT_TRUE(matches(read_file("output", NULL), pattern)) shell("cat output >&2")
#define ROW "[^\n]*"

TEST(an_entry_and_a_return_are_verified_by_their_hits)
{
	const struct recording *run;

	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	run = check(GETPPID CALLS);
	EXPECT_EQ(0, run->status);
	EXPECT_PRINTS("^SITE " ROW "\n" PRINTED "\\+0x0 +[0-9a-f]+ +armed +(breakpoint|optimized|ftrace)" ROW
		      " 25 +0  verified\n" PRINTED "%return " ROW " 25 +0  verified\n$");
	EXPECT_SAYS(run,
		    "^kstrobe: arming " PRINTED "\\+0x0\nkstrobe: arming " PRINTED "%return\n");
	EXPECT_EQ(1, check(GETPPID " -- sh -c '$W/probed counted 1; exit 3'")->status);
}

TEST(a_site_with_no_hits_is_not_verified)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(4, check("--tap --entry " GETPPID " " IDLE CALLS)->status);
	EXPECT_PRINTS("\nok 1 " PRINTED "\\+0x0 verified\n.*\nok 2 " ANY_SYSCALL "sethostname\\+0x0 unhit # SKIP\n");
}

#define REFUSED " notify_die no_such_function vfs_read+3 " GETPPID CALLS

TEST(a_refusal_has_its_errno_and_reason_and_may_be_expected)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(1, check("--entry" REFUSED)->status);
	EXPECT_PRINTS("\nnotify_die\\+0x0 " ROW "refused FAIL  EINVAL: " ROW "blacklist" ROW
		      "\nno_such_function " ROW "ENOENT: no kernel function matches" ROW
		      "\nvfs_read\\+0x3 " ROW "EILSEQ: no instruction starts at that offset\n" ROW "verified\n$");

	ASSERT_EQ(0, shell("cp output whole; grep -v ^vfs_read whole >partial"));
	EXPECT_EQ(0, check("--entry --expect whole" REFUSED)->status);
	EXPECT_PRINTS("notify_die" ROW "refused \\(known\\)");
	EXPECT_EQ(1, check("--entry --expect partial" REFUSED)->status);
}

/* These have branches, calls, patched sites and, on older arm64 cores, exclusives. */
TEST(every_instruction_of_real_functions)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(0, check("--json --every-insn vfs_write __task_pid_nr_ns fput -- sh -c 'echo x; $W/probed"
			   " counted 5'")->status) shell("grep -B3 -A12 '\"failed\": true' output >&2");
	EXPECT_EQ(0, shell("python3 -c \"import json; sites = json.load(open('output'))['sites']\n"
			   "count = lambda key, value: sum(site[key] == value for site in sites)\n"
			   "assert count('result', 'verified') > 60 and count('result', 'unhit') > 10\n"
			   "assert all(site['errno'] and site['reason'] for site in sites if not site['armed'])\n"
			   "assert all((site['hits'] > 0) == (site['result'] == 'verified') for site in sites)\n"
			   "assert all(site['opcode'] for site in sites)\n"
			   "assert (count('handling', 'simulated') > 10) == %d\"", !ON_X86));
}

TEST(hidden_addresses_do_not_matter)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(0, run_recording("sysctl=/proc/sys/kernel/kptr_restrict; old=$(cat $sysctl); echo 2 >$sysctl\n"
				   "kstrobe probe-check --every-insn " GETPPID CALLS " && " RECORD " -e kprobe:"
				   GETPPID CALLS "; status=$?; echo $old >$sysctl; exit $status")->status);
	EXPECT_PRINTS("(" PRINTED ROW " 25 +0  verified\n){3}");
	EXPECT_EQ(0, shell("grep -q 'sys_getppid_.k. 25$' out.folded"));
}

TEST(the_self_test_passes)
{
	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	if (!ON_X86 && kernel_is_before("5.3"))
		SKIP(return, "faulty-kprobes");
	EXPECT_EQ(0, check("--self-test")->status) shell("grep -v ' verified' output >&2; tail -n 1 messages >&2");
	EXPECT_PRINTS("\nkprobe/literal_loads " ROW "verified.*"
		      "\nkprobe/refused " ROW " [1-9][0-9]? rightly refused.*\nkprobe/arming_under_load " ROW "verified");
	if (has_feature(KSTROBE_FEATURE_UPROBE))
		EXPECT_PRINTS("\nuprobe/literal_loads " ROW "verified");
	EXPECT_NE(0, access("/sys/module/kstrobe_probetest", F_OK));
}

TEST(the_self_test_survives_a_kernel_that_mishandles_nested_hits)
{
	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	if (ON_X86 || !kernel_is_before("5.3"))
		SKIP(return, "sound-kprobes");
	EXPECT_EQ(1, check("--self-test")->status);
	EXPECT_PRINTS("\nkprobe/literal_loads " ROW "verified.*"
		      "\nkprobe/hit_inside_a_handler " ROW "FAIL" ROW "unmasked debug exceptions");
}

TEST(the_self_test_can_fail)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	EXPECT_EQ(1, check("--self-test --inject-fault")->status);
	EXPECT_PRINTS("\nkprobe/arithmetic " ROW "wrong FAIL  on input 0, " ROW "with probes, and as");
}

TEST_MAIN
