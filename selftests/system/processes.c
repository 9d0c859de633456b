// SPDX-License-Identifier: GPL-2.0-only
/* The right processes, and the right names, while programs and files come and go. */
#include <sched.h>
#include <sys/personality.h>

#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define CHAIN MAIN "a;b;"

/* For a shell command: waits until the recorder in the background is taking samples. */
#define AWAIT_RECORDER "until [ -e started ]; do sleep 0.05; done; rm started; "
/* As the recorder's command: says so, and lasts until the file "over" appears. */
#define UNTIL_OVER "-- sh -c 'touch started; until [ -e over ]; do sleep 0.05; done; rm over'"
#define FINISH "touch over; wait $recorder"

TEST(two_hundred_brief_runs_of_a_new_program)
{
	const struct recording *runs;

	NEEDS_FEATURE(MAP_HOOKS, "no-kprobes");
	runs = record("-- sh -c 'cp $W/chain brief; for i in $(seq 200); do WORK_MS=20 ./brief; done'");

	/* Whatever is in the program's own code must be whole and named. */
	EXPECT_TRUE(stacks_are(runs, USER_PART,
			       "^brief;.*(;hot|;brief\\+0x[0-9a-f]{4}|unknown\\])$",
			       CHAIN "hot$|^brief;[^[].*brief\\+", 990));
	EXPECT_GT(samples(runs, USER_PART, CHAIN "hot$"), 1000);
	EXPECT_CALLERS(runs, CHAIN, "hot");
}

TEST(exec_with_other_code_at_the_same_addresses)
{
	const struct recording *phases = record("-- $W/chain-one $W/chain-two");

	EXPECT_CALLERS(phases, "^chain-one;_start;" SOME "main;a;b;", "hot_one");
	EXPECT_CALLERS(phases, "^chain-two;_start;" SOME "main;a;b;", "hot_two");
	EXPECT_EQ(0, samples(phases, WITH_KERNEL, "^kstrobe|kstrobe_"));
}

/* The command's process frees its copy of the recorder's memory in the middle of its exec. */
TEST(the_command_is_not_charged_for_the_recorders_memory)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("-e kprobe:mmput -- /bin/true");
	EXPECT_GT(samples(run, WITH_KERNEL, "^true;"), 0);
	EXPECT_EQ(0, samples(run, WITH_KERNEL, "^kstrobe"));
}

TEST(a_binary_that_is_deleted_or_renamed_over)
{
	const struct recording *runs = run_recording(
		"cp $W/chain-one 'my program'; cp $W/chain gone; cp $W/chain-two new\n"
		"WORK_MS=60000 './my program' & first=$!; WORK_MS=60000 ./gone & second=$!\n"
		"while grep -qx bash /proc/{$first,$second}/comm; do sleep 0.05; done\n"
		"sleep 0.5; mv new 'my program'; rm gone\n"
		RECORD " -d 1 -p $first,$second; kill $first $second");

	EXPECT_CALLERS(runs, "^my program;_start;" SOME "main;a;b;", "hot_one");
	EXPECT_CALLERS(runs, CHAIN, "hot");
	EXPECT_EQ(0, samples(runs, USER_PART, "hot_two"));
}

/* Each run has a name of its own, and the file keeps its inode. */
TEST(a_binary_rewritten_in_place)
{
	const struct recording *runs =
		record("-- sh -ec 'touch file; chmod +x file; ln -s file one;"
		"ln -s file two; for n in one two one two; do cat $W/chain-$n >file; ./$n; done'");

	EXPECT_EQ(0, runs->status);
	EXPECT_CALLERS(runs, "^one;_start;" SOME "main;a;b;", "hot_one");
	EXPECT_CALLERS(runs, "^two;_start;" SOME "main;a;b;", "hot_two");
}

TEST(code_that_mremap_moves)
{
	const struct recording *moved = record("-- $W/process moving $W/libone.so");

	EXPECT_EQ(0, moved->status);
	EXPECT_CALLERS(moved, MAIN "moving;", "hot");
	EXPECT_EQ(0, samples(moved, USER_PART, "libone|hot_one|plugin_"));
}

TEST(sixty_thousand_mappings)
{
	const struct recording *crowd = run_recording("WORK_MS=3000 " RECORD
						      " -- $W/process crowded $W/libone.so");

	EXPECT_EQ(0, crowd->status);
	EXPECT_CALLERS(crowd, MAIN "crowded;", "hot");
	EXPECT_EQ(0, samples(crowd, USER_PART, "libone|hot_one|plugin_"));
}

TEST(the_first_thread_exits_first)
{
	const struct recording *run;

	EXPECT_CALLERS(record("-- $W/process orphaned"), THREAD "worker;", "hot");
	/* The recorder attaches to a zombie leader, and stays until the last thread ends. */
	run = run_recording("WORK_MS=9999999 $W/process orphaned & pid=$!\n"
			    "until grep -q zombie /proc/$pid/status; do sleep 0.05; done\n"
			    "mkdir parts; kstrobe record --rotate 1s -o parts/a.folded -p $pid & recorder=$!\n"
			    "until [ $(ls parts | wc -l) -ge 3 ]; do kill -0 $recorder || break; sleep 0.1; done\n"
			    "kill $pid; wait $recorder && cat parts/* >out.folded && ls parts | wc -l >&2");
	EXPECT_CALLERS(run, THREAD "worker;", "hot");
	EXPECT_SAYS(run, "\n([3-9]|[1-9][0-9]+)\n$");
}

TEST(a_grandchild_is_followed_after_its_parent_has_gone)
{
	EXPECT_CALLERS(record("-- $W/process forking slowly"), MAIN "forking;worker;", "hot");
	NEEDS_FEATURE(TASK_HOOKS, "no-tracepoints");
	EXPECT_CALLERS(record("-- $W/process forking"), MAIN "forking;worker;", "hot");
}

#define TWO_THREADS(option) run_recording(							\
	"WORK_MS=60000 $W/chain-one & other=$!\n"						\
	"read -r pid tid < <(WORK_MS=60000 $W/process two_threads)\n"				\
	RECORD " -d 1 -F 199 " option "; kill $pid $other")

TEST(a_process_a_thread_or_everything)
{
	const struct recording *process = TWO_THREADS("-p $pid"), *thread = TWO_THREADS("-t $tid");
	const struct recording *all = TWO_THREADS("-a");

	EXPECT_CALLERS(process, THREAD "worker;", "hot");
	EXPECT_CALLERS(process, MAIN "two_threads;worker;", "elsewhere");
	EXPECT_EQ(0, samples(process, USER_PART, "^chain|^kstrobe"));

	EXPECT_CALLERS(thread, THREAD "worker;", "hot");
	EXPECT_EQ(0, samples(thread, USER_PART, "elsewhere|^chain"));

	EXPECT_CALLERS(all, THREAD "worker;", "hot");
	EXPECT_CALLERS(all, CHAIN, "hot_one");
}

TEST(a_list_of_cpus)
{
	const struct recording *second;

	if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
		SKIP(return, "one-cpu");
	second = record("-C 1 -- sh -c 'taskset -c 0 $W/chain-one; taskset -c 1 $W/chain-two'");
	EXPECT_CALLERS(second, CHAIN, "hot_two");
	EXPECT_EQ(0, samples(second, USER_PART, "hot_one"));
}

TEST(a_cpu_that_comes_online_is_sampled)
{
	if (access("/sys/devices/system/cpu/cpu1/online", W_OK))
		SKIP(return, "no-hotplug");
	EXPECT_CALLERS(run_recording("cpu=/sys/devices/system/cpu/cpu1/online; echo 0 >$cpu\n"
		RECORD " -- sh -c \"for on in 1 0 1; do echo \\$on >$cpu; sleep 0.6; done;"
		"taskset -c 1 $W/chain\"; echo 1 >$cpu"), CHAIN, "hot");
}

/* The program lies in the lower layer, under a name at which the host has another. */
#define CONTAINER "modprobe -q overlay; mkdir -p lower upper work root; cp $W/chain-one lower/program;" \
		  "cp $W/chain-two root/program\n"
#define ENTER "unshare -mpf --mount-proc sh -c 'mount -t overlay " \
	      "-o lowerdir=lower,upperdir=upper,workdir=work x root && "

TEST(a_container_on_overlayfs)
{
	const struct recording *inside;

	NEEDS_NAMESPACES();
	EXPECT_CALLERS(run_recording(CONTAINER RECORD " -- " ENTER "root/program'"), CHAIN,
		       "hot_one");

	/* In there, the program is PID 3 or so, which outside is a kernel thread. */
	inside = run_recording(CONTAINER ENTER "{ WORK_MS=60000 root/program & }; sleep 0.5;"
			       RECORD " -d 1 -p $!'");
	EXPECT_CALLERS(inside, CHAIN, "hot_one");
	EXPECT_EQ(0, samples(inside, USER_PART, "^kworker|^rcu|^kthreadd"));
}

TEST(pids_are_those_of_the_openers_namespace)
{
	const struct kstrobe_sample *sample;
	int fd, status;

	NEEDS_NAMESPACES();
	ASSERT_EQ(0, unshare(CLONE_NEWPID));
	if (!fork()) {
		fd = start_session(NULL);
		PLAIN(fd, SAMPLE_NOW);
		sample = next_sample(fd, NULL);
		_exit(sample && sample->pid == 1 && sample->tid == 1 ? 0 : 1);
	}
	wait(&status);
	EXPECT_EQ(0, status);
}

static void expect_cgroup_followed(TEST_CONTEXT, const char *mount, const char *target)
{
	const struct recording *service = run_recording(
		"mkdir -p groups; mount %s groups; unit=groups/system.slice/app.service\n"
		"run_in() { mkdir -p $1; sh -c \"echo \\$\\$ >$1/cgroup.procs; exec $W/$2\"; }\n"
		"mkdir -p $unit; " RECORD " %s " UNTIL_OVER " & recorder=$!\n" AWAIT_RECORDER
		"run_in $unit/child chain-one; run_in $unit-other chain\n"
		"rmdir $unit/child $unit $unit-other; run_in $unit chain-two\n"
		FINISH "; rmdir $unit groups/system.slice; umount groups", mount, target);

	EXPECT_CALLERS(service, CHAIN, "hot_one");
	EXPECT_CALLERS(service, CHAIN, "hot_two");
	EXPECT_EQ(0, samples(service, USER_PART, ";hot$|^kstrobe|^sleep"));
}

TEST(a_cgroup_with_children_that_is_made_again)
{
	if (access("/proc/cgroups", F_OK))
		SKIP(return, "no-cgroups");
	expect_cgroup_followed(_metadata, "-t cgroup2 none", "--cgroup $unit");
	expect_cgroup_followed(_metadata, "-t cgroup -o none,name=test none", "--cgroup $unit");
	expect_cgroup_followed(_metadata, "-t cgroup2 none", "--unit app");
}

/* libc's table alone takes most of this. */
TEST(a_tiny_table_budget_costs_no_stacks)
{
	const struct recording *runs =
		record("--table-memory 8K -- sh -c '$W/chain-one; $W/library across'");

	EXPECT_CALLERS(runs, CHAIN, "hot_one");
	EXPECT_CALLERS(runs, MAIN "across;plugin_call;", "hot");
	EXPECT_SAYS(runs, "libc[^\n]*: its table alone is over the limit of 8192 bytes \\(table-memory\\)");
}

/* With so short a copy of the stack, a sample that is deferred is cut. */
TEST(the_recorders_own_samples_wait_for_no_table)
{
	const struct recording *run = record("-a --stack-copy 8 -e context-switches -c 1 -- sleep 1");

	EXPECT_GT(samples(run, USER_PART, "^kstrobe;_start;.*poll[^;]*$"), 0);
	EXPECT_EQ(0, samples(run, USER_PART, "^kstrobe;\\[cut.*poll[^;]*$"));
}

/* There is room for 60 files at a time, and tables for fewer. */
TEST(files_are_let_go_under_churn)
{
	const struct recording *churn;

	/* At fixed addresses, an emulator need not translate each command's code anew. */
	personality(ADDR_NO_RANDOMIZE);
	churn = run_recording(
		"mkdir disk; mount -t tmpfs none disk\n"
		RECORD " -a -F 499 --max-files 60 --table-memory 300K " UNTIL_OVER " & recorder=$!\n" AWAIT_RECORDER
		"for round in 1 2 3 4; do for i in {1..20}; do\n"
		"cp $W/chain disk/p$round-$i; WORK_MS=20 disk/p$round-$i; done; sleep 4; done\n"
		"umount disk; status=$?; " FINISH "; exit $status");

	EXPECT_EQ(0, churn->status);
	EXPECT_CALLERS(churn, CHAIN, "hot");
	EXPECT_GT(samples(churn, USER_PART, "^p4-.*;hot$"), 50);
	EXPECT_EQ(0, samples(churn, USER_PART, "max-ranges"));
}

/* The recorder is stopped, so it reads the program only after its file system has gone. */
TEST(a_program_is_named_after_its_mount_has_gone)
{
	const struct recording *run = run_recording(
		"mkdir -p disk; mount -t tmpfs none disk; cp $W/chain disk/gone\n"
		RECORD " -a -F 99 " UNTIL_OVER " & recorder=$!\n" AWAIT_RECORDER
		"kill -STOP $recorder; WORK_MS=1000 disk/gone; umount disk; status=$?; kill -CONT $recorder;"
		FINISH "; exit $status");

	EXPECT_EQ(0, run->status);
	EXPECT_TRUE(stacks_are(run, USER_PART, "^gone;.*;hot$", CHAIN "hot$", 1000));
}

TEST(with_kprobes_switched_off_scans_take_over)
{
	const struct recording *blind;

	if (access(KPROBES_SWITCH, W_OK))
		SKIP(return, "no-kprobes");
	blind = run_recording(WITHOUT_KPROBES(RECORD " -- env $W/chain"));
	EXPECT_CALLERS(blind, CHAIN, "hot");
	EXPECT_SAYS(blind, "kprobes are off or missing");
}

TEST(kernel_frames_are_named_in_modules_and_under_kptr_restrict)
{
	const struct recording *hidden;

	if (shell("modprobe -qn zram"))
		SKIP(return, "no-zram");
	/* A sample that waits for a table is named late, so the module stays while they compile. */
	hidden = run_recording(
		"sysctl=/proc/sys/kernel/kptr_restrict; old=$(cat $sysctl); echo 2 >$sysctl\n"
		"modprobe -qr zram; " RECORD " -- sh -c 'modprobe zram && echo 64M >/sys/block/zram0/disksize &&"
		"sleep 3; timeout 2 dd if=/dev/urandom of=/dev/zram0 oflag=direct bs=64k count=500;"
		"sleep 3; modprobe -r zram'\n"
		"cat $sysctl; echo $old >$sysctl");
	EXPECT_TRUE(stacks_are(hidden, WITH_KERNEL, "^dd;.*;zram_[a-z_]*\\[k\\]",
			       ";vfs_write_\\[k\\]", 900));
	EXPECT_STREQ("2\n", read_file("output", NULL));
}

TEST_MAIN
