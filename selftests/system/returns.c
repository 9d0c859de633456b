// SPDX-License-Identifier: GPL-2.0-only
/* Probes in user code leave a program as it is, and count exactly the calls that return. */
#include <fcntl.h>

#include "lib/returns.h"
#include "lib/session.h"

#define NEEDS_UPROBES() NEEDS_FEATURE(UPROBE, "no-uprobes")
#define NEEDS_CXX() do { NEEDS_UPROBES(); NEEDS("service", "no-c++"); } while (0)
#define IN_LEAVING(functions) "-e 'uretprobe:'$W'/leaving:/^(" functions ")$/'"
#define IN_SERVICE(functions) "-e 'uretprobe:'$W'/service:/^(" functions ")$/'"

TEST(an_exception_passes_through_a_probed_call)
{
	const struct recording *run;

	NEEDS_CXX();
	run = UNHARMED("-e uretprobe:$W/service:Server::handle", "$W/service requests");
	EXPECT_RETURNS(60, run, "main;requests;serve;", "Server::handle");
	EXPECT_UNFINISHED(30, run, "Server::handle");
}

TEST(a_running_service_survives_its_exceptions)
{
	const struct recording *run;

	NEEDS_CXX();
	run = run_recording("$W/service forever >log & until grep -q ready log; do sleep 0.1; done\n"
			    RECORD " -d 0.5 -p $! -e uretprobe:Server::handle; touch stop; wait $!");
	EXPECT_EQ(0, run->status);
	EXPECT_FILE("log", "^ready\nstopped\n$");
	EXPECT_CALLERS(run, MAIN "forever;serve;", "Server::handle");
	EXPECT_SAYS(run, "unfinished calls: [^\n]*\n[^\n]* [0-9]+ of uretprobe:Server::handle\n");
}

TEST(a_call_that_was_left_is_not_ended_by_the_next_from_its_site)
{
	const struct recording *run;

	NEEDS_CXX();
	run = UNHARMED(IN_SERVICE("accepts|rejects|forwards"), "$W/service dispatch");
	EXPECT_RETURNS(60, run, "dispatch;", "accepts");
	EXPECT_RETURNS(20, run, "dispatch;", "forwards");
	EXPECT_UNFINISHED(20, run, "forwards");
	EXPECT_UNFINISHED(40, run, "rejects");

	/* Now the entry of accepts() is not seen, although its exit is. */
	run = UNHARMED("-e uretprobe:$W/service:forwards", "$W/service dispatch");
	EXPECT_RETURNS(20, run, "dispatch;", "forwards");
}

TEST(a_cancelled_thread_runs_its_destructors)
{
	NEEDS_CXX();
	EXPECT_UNFINISHED(1, UNHARMED("-e uretprobe:libc:sleep", "$W/service cancel"), "sleep");
	EXPECT_FILE("output", "released");
}

TEST(fibers_switch_stacks_and_threads_inside_probed_calls)
{
	const struct recording *run;

	NEEDS_CXX();
	run = UNHARMED("-e uretprobe:libc:swapcontext", "$W/service fibers");
	EXPECT_EQ(20, samples(run, USER_PART, ";yields;swapcontext$"));
	EXPECT_EQ(24, samples(run, USER_PART, ";resume_all;swapcontext$"));
	EXPECT_ALL_RETURNED(run);

	/* The program sleeps for 10 ms during each of these calls. */
	UNHARMED("-e uretprobe:$W/service:yields -o out.txt", "$W/service fibers");
	EXPECT_FILE("out.txt", "Latency: 20 in [^;]*; min ([1-9][0-9]+(\\.[0-9]+)? ms|[0-9.]+ s)");
}

TEST(a_hand_written_switch_of_stacks_returns_to_its_caller)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED(IN_LEAVING("switch_stacks"), "$W/leaving switching");
	EXPECT_EQ(10, samples(run, USER_PART, MAIN "switching;switch_stacks$"));
	EXPECT_EQ(9, samples(run, USER_PART, ";other_side;switch_stacks$"));
	EXPECT_UNFINISHED(1, run, "switch_stacks");
}

TEST(the_loader_knows_its_caller_also_in_a_bystander)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED("-e uretprobe:libc:dlopen,uretprobe:libc:dlsym",
		       "env LD_PRELOAD=$W/libloader.so $W/leaving jumps");
	EXPECT_FILE("output", "^plugin found\nnext found\n");
	EXPECT_EQ(1, samples(run, USER_PART, ";ask;dlopen$"));
	EXPECT_EQ(1, samples(run, USER_PART, ";ask;dlsym$"));

	run = run_recording("mkfifo go done; (read <go; LD_PRELOAD=$W/libloader.so $W/leaving jumps"
			    " >bystander; echo >done) &\n" RECORD " -a -e uretprobe:libc:dlopen"
			    " -e uretprobe:libc:dlsym -- sh -c 'echo >go; read line <done'");
	EXPECT_FILE("bystander", "^plugin found\nnext found\n");
	EXPECT_EQ(2, samples(run, USER_PART, "^leaving;.*;dl(open|sym)$"));
}

TEST(tail_calls_return_with_their_targets)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED(IN_LEAVING("twice|sometimes|by_plt|by_pointer|even") " -o out.txt",
		       "$W/leaving tails");
	EXPECT_RETURNS(20, run, "main;tails;", "twice");
	EXPECT_RETURNS(20, run, "main;tails;", "sometimes");
	EXPECT_RETURNS(20, run, "main;tails;", "by_plt");
	EXPECT_RETURNS(20, run, "main;tails;", "by_pointer");
	EXPECT_RETURNS(100, run, "main;tails;", "even");
	EXPECT_FILE("out.txt", "by_plt: 20 calls\n[^=]*return values\n +20  12\n");
	EXPECT_ALL_RETURNED(run);

	run = UNHARMED(IN_LEAVING("twice|direct|target|sometimes|by_pointer|even|odd"),
		       "$W/leaving tails");
	EXPECT_RETURNS(50, run, "main;tails;", "target");
	EXPECT_RETURNS(100, run, "main;tails;", "odd");
	EXPECT_EQ(50 + 4 * 20 + 200, samples(run, USER_PART, ""));
	EXPECT_ALL_RETURNED(run);
}

TEST(jumps_may_lead_back_into_a_function_that_is_open)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED(IN_LEAVING("itself|evaluate|interpret|by_address"), "$W/leaving circles");
	EXPECT_RETURNS(40, run, "main;circles;", "itself");
	EXPECT_RETURNS(40, run, "main;circles;", "evaluate");
	EXPECT_RETURNS(40, run, "main;circles;", "interpret");
	EXPECT_ALL_RETURNED(run);

	/* With no probe between the two pointers, an exception and a new call would look the same. */
	run = UNHARMED(IN_LEAVING("interpret"), "$W/leaving circles");
	EXPECT_RETURNS(10, run, "main;circles;", "interpret");
	EXPECT_SAYS(run, "interpret lost track of 30 calls");
	EXPECT_FALSE(matches(run->messages, "unfinished"));
}

TEST(a_call_that_jumped_and_was_left_does_not_return_with_the_next)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED(IN_LEAVING("before_retry|target"), "$W/leaving retries");
	EXPECT_RETURNS(10, run, "retries;attempt_all;", "target");
	EXPECT_UNFINISHED(10, run, "before_retry");
}

TEST(tables_cold_parts_loops_and_data_count_once_for_each_call)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED(IN_LEAVING("cases|has_cold_part|with_data|loops|awkward_.*|runs_on"),
		       "$W/leaving shapes");
	EXPECT_RETURNS(26, run, "main;shapes;", "cases");
	EXPECT_RETURNS(26, run, "main;shapes;", "has_cold_part");
	EXPECT_RETURNS(26, run, "main;shapes;", "with_data");
	EXPECT_RETURNS(26, run, "main;shapes;", "loops");
	EXPECT_RETURNS(26, run, "main;shapes;", "awkward_entry");
	EXPECT_RETURNS(26, run, "main;shapes;", "awkward_return");
	EXPECT_RETURNS(26, run, "main;shapes;", "runs_on");
	EXPECT_ALL_RETURNED(run);
}

TEST(a_longjmp_to_the_return_address_is_no_return)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED(IN_LEAVING("before_escape") " -e uretprobe:libc:_setjmp", "$W/leaving jumps");
	EXPECT_RETURNS(10, run, "main;jumps;", "before_escape");
	EXPECT_UNFINISHED(30, run, "before_escape");
	EXPECT_EQ(40, samples(run, USER_PART, ";main;jumps;_setjmp$"));
}

TEST(a_fork_returns_once_in_the_process_that_called_it)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED("-e uretprobe:libc:fork,uretprobe:libc:vfork -o out.script",
		       "$W/leaving children");
	EXPECT_EQ(1, samples(run, USER_PART, "^leaving;.*;main;children;forks;_*(libc_)?fork$"));
	EXPECT_EQ(1, samples(run, USER_PART, "^leaving;.*;main;children;forks;_*vfork$"));
	EXPECT_EQ(1, shell("grep -q 'retval=0\\(x0\\)\\? ' out.script"));
	/* The parent of the vfork() waits for 20 ms. */
	EXPECT_FILE("out.script", "leaving[^\n]*vfork: retval=[^ ]+ duration_ns=([2-9][0-9]{7}|[0-9]{9,})\n");
}

/* The test is the other tool. Through env, the first samples are deferred. */
TEST(another_tools_uretprobe_hides_neither_callers_nor_returns)
{
	struct kstrobe_ioc_source probe = { .kind = KSTROBE_SOURCE_URETPROBE, .period = 1 };
	const struct recording *run;
	int fd;

	NEEDS_UPROBES();
	ASSERT_EQ(0, shell("nm $W/chain | sed -n 's/ [Tt] b$//p' >offset"));
	probe.site.offset = strtoull(read_file("offset", NULL), NULL, 16);
	probe.site.fd = open(text_of("%s/chain", getenv("W")), O_RDONLY);
	fd = open_session();
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_ALL)));
	ASSERT_EQ(0, CALL(fd, SOURCE, &probe));
	ASSERT_EQ(0, CALL(fd, START, &(struct kstrobe_ioc) { 0 }));

	run = record("--weight count -e cpu-clock -e uretprobe:$W/chain:b -- env WORK_MS=1000 $W/chain");
	EXPECT_CALLERS(run, "^chain;\\[cpu-clock\\];_start;.*;main;a;b;", "hot");
	EXPECT_EQ(stats_of(fd).taken, samples(run, USER_PART, "^chain;\\[uretprobe.*;main;a;b$"));
	EXPECT_GT(stats_of(fd).taken, 0);
	EXPECT_ALL_RETURNED(run);
}

TEST(a_period_and_a_limit_on_open_calls)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = run_recording("taskset -c 0 " RECORD " -c 10 -e uretprobe:by_plt -- $W/leaving tails");
	EXPECT_RETURNS(20, run, "main;tails;", "by_plt");
	EXPECT_SAYS(run, ": 2 samples in ");
	EXPECT_ALL_RETURNED(run);

	run = record("--max-active 50 -e uretprobe:recurse -- $W/probed recursion 70");
	EXPECT_RETURNS(50, run, "recursion;(recurse;)*", "recurse");
	EXPECT_SAYS(run, "recurse missed 20 hits: more calls were open than max-active");
}

static void expect_go_exact(TEST_CONTEXT, const char *program)
{
	const struct recording *run = UNHARMED(text_of("-e 'uretprobe:'%s':main.*' -o out.txt", program),
					       program);

	EXPECT_RETURNS(400, run, "main.main.func1;(main.descend;)*", "main.descend");
	EXPECT_RETURNS(40, run, "main.main.func1;", "main.recovers");
	EXPECT_RETURNS(20, run, "main.recovers;", "main.fails");
	EXPECT_UNFINISHED(20, run, "main.fails");
	EXPECT_FALSE(matches(run->messages, "descend"));
	EXPECT_FILE("out.txt", "main.descend: 400 calls\n\nLatency: 400 in [^;]*; "
		    "min (([2-9][0-9]|[0-9]{3})(\\.[0-9]+)? ms|[0-9.]+ s)");
}

TEST(goroutines_move_their_stacks_inside_probed_calls)
{
	NEEDS_UPROBES();
	NEEDS("growing-go", "no-go");
	expect_go_exact(_metadata, "$W/growing-go");
}

TEST(threads_that_hit_probes_at_once_each_run_their_own_instruction)
{
	const struct recording *run;

	NEEDS_UPROBES();
	run = UNHARMED("-e 'uprobe:returns_*'", "$W/probed crowding 5000");
	EXPECT_EQ(60000, samples(run, USER_PART, ";count_wrong_results;returns_[123]$"));
}

TEST(a_go_program_that_lld_has_linked_is_known_as_one)
{
	NEEDS_UPROBES();
	NEEDS("growing-go-lld", "no-go");
	expect_go_exact(_metadata, "$W/growing-go-lld");
}

TEST(every_function_of_a_cxx_program)
{
	const struct recording *run;

	NEEDS_CXX();
	run = UNHARMED("-e 'uretprobe:'$W'/service:*'", "$W/service everything");
	EXPECT_RETURNS(60, run, "requests;serve;", "Server::handle");
	EXPECT_RETURNS(90, run, "requests;", "serve");
	EXPECT_EQ(20, samples(run, USER_PART, ";fiber_main;yields$"));
}

static void expect_refused(TEST_CONTEXT, const char *label, const char *reason)
{
	const struct recording *run =
		record("-e uprobe:$W/leaving:0x$(nm $W/leaving | sed -n 's/ . %s$//p') true", label);

	EXPECT_EQ(1, run->status) TH_LOG("%s was accepted", label);
	EXPECT_SAYS(run, reason);
}

TEST(a_uprobe_that_would_change_the_program_is_refused)
{
	NEEDS_UPROBES();
	expect_refused(_metadata, "in_data", "may be data");
	expect_refused(_metadata, "in_system_call", "it is a system call");
	expect_refused(_metadata, "in_sequence", "restartable sequence");
	expect_refused(_metadata, "trampoline", "ends a signal handler");
	expect_refused(_metadata, "in_misread", ON_X86 ? "for another" : "literal load");
	if (!ON_X86)
		expect_refused(_metadata, "in_exclusive", "between a load-exclusive and its store");
	EXPECT_RETURNS(1, UNHARMED(IN_LEAVING("raw_getpid|restartable|misread"), "$W/leaving hazards"),
		       "main;hazards;", "restartable");
}

TEST(a_mapping_that_is_only_read_gets_no_breakpoint)
{
	NEEDS_UPROBES();
	UNHARMED("-e uprobe:$W/probed:own,uretprobe:$W/probed:framed", "$W/leaving copy $W/probed");
	EXPECT_EQ(0, shell("cmp output $W/probed"));
}

/* The kernel would put the old program's instruction into the new one. */
TEST(a_file_that_is_rewritten_gets_no_breakpoint)
{
	NEEDS_UPROBES();
	ASSERT_EQ(0, shell("$W/leaving shapes >expected && cp $W/probed program"));
	record("-e 'uprobe:./program:*' -- sh -c 'cat $W/leaving >program; ./program shapes'");
	EXPECT_EQ(0, shell("diff expected output >&2"));
}

/* Each call of swapcontext() has its return address probed. */
TEST(a_return_address_does_not_keep_its_mount_busy)
{
	const struct recording *run;

	NEEDS_CXX();
	run = record("-e uretprobe:libc:swapcontext -- sh -ec 'mkdir disk; for i in 1 2 3; do"
		     " mount -t tmpfs none disk; cp $W/service disk; disk/service fibers; umount disk;"
		     " done'");
	EXPECT_EQ(0, run->status) TH_LOG("it said: %s", run->messages);
	EXPECT_EQ(3 * 44, samples(run, USER_PART, "^service;.*swapcontext$"));
}

TEST_MAIN
