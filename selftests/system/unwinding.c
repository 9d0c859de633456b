// SPDX-License-Identifier: GPL-2.0-only
/* Whole stacks through every shape of frame, signal handlers, libraries and the kernel. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define DEEP_4(p)	#p "3;" #p "2;" #p "1;" #p "0;"
#define DEEP \
	DEEP_4(h) DEEP_4(g) DEEP_4(f) DEEP_4(e) DEEP_4(d) DEEP_4(c) DEEP_4(b) DEEP_4(a)

/* From raise() down to the system call, then the trampoline */
#define SIGNAL		"(raise|gsignal);(" ANY "){1,4}"

TEST(deep_has_exactly_its_frames)
{
	EXPECT_CALLERS(record("-F 3001 -- $W/deep 300000000"), MAIN DEEP, "leaf");
	EXPECT_CALLERS(record("-F 3001 -- $W/deep-512 300000000"), MAIN DEEP, "leaf");
}

TEST(frame_pointers_serve_only_a_program_that_has_them)
{
	const struct recording *without = record("--unwind fp -- $W/deep 100000000");

	EXPECT_CALLERS(record("--unwind fp -- $W/deep-fp 100000000"), "^" SOME "main;" DEEP,
		       "leaf");
	EXPECT_TRUE(stacks_are(without, USER_PART, ";leaf$", CUT("frame pointers") "|" MAIN DEEP,
			       1000));
#ifdef __x86_64__
	EXPECT_CALLERS(without, CUT("frame pointers") SOME, "leaf");
	EXPECT_SAYS(without, "cut \\(frame pointers\\).*: leave out --unwind fp");
#endif
}

TEST(prologues_and_epilogues)
{
	EXPECT_TRUE(stacks_are(record("--no-inline -- $W/frames prologues"), USER_PART,
			       ";(b|tiny|tiny_leaf)$",
			       MAIN "prologues;b(;tiny(;tiny_leaf)?)?$", 1000));
}

TEST(realigned_dynamic_and_huge_frames)
{
	EXPECT_CALLERS(record("--no-inline -- $W/frames sizes"),
		       MAIN "sizes;huge;large;both;dynamic;aligned;", "hot");
}

TEST(a_call_that_ends_its_function)
{
	EXPECT_CALLERS(record("--no-inline -- $W/frames last_call"),
		       MAIN "last_call;never_returns;", "hot");
}

TEST(deep_recursion)
{
	const struct recording *cut = record("--no-inline -- $W/frames recursion 10000");

	EXPECT_CALLERS(record("--no-inline -- $W/frames recursion 400"),
		       MAIN "recursion;(recurse;){400}", "hot");
	EXPECT_TRUE(stacks_are(cut, WITH_KERNEL, ";hot$", CUT("max-depth") "(recurse;){511}hot$",
			       1000));
	EXPECT_SAYS(cut, "cut \\(max-depth\\): raise --max-depth");
	EXPECT_CALLERS(record("-F 200 --max-depth 2000 --no-inline -- $W/frames recursion 1000"),
		       MAIN "recursion;(recurse;){1000}", "hot");
}

TEST(hand_written_assembly)
{
	EXPECT_CALLERS(record("--no-inline -- $W/frames scratch"), MAIN "scratch;cfa_in_scratch;",
		       "bare_leaf");
	EXPECT_CALLERS(record("--no-inline -- $W/frames memory"), MAIN "memory;cfa_in_memory;",
		       "bare_leaf");
	EXPECT_CALLERS(record("--no-inline -- $W/frames clever"),
		       CUT("unsupported unwind info") "cfa_too_clever;",
		       "bare_leaf");
}

TEST(three_million_rows)
{
	const struct recording *limited;

	NEEDS_MEMORY();
	limited = record("--max-rows 1000000 -- bash -c '$W/frames-rows rows; $W/chain'");
	EXPECT_EQ(0, shell("kstrobe table -s $W/frames-rows | grep -Eq ' 300[0-9]{4} rows, 200[0-9]{2} rules'"));
	EXPECT_CALLERS(record("-- $W/frames-rows rows"), MAIN "rows;very_many_rows;", "bare_leaf");

	EXPECT_SAYS(limited,
		    "warning: [^\n]*frames-rows: [^\n]* 1000000 rows, the limit \\(max-rows\\)");
	EXPECT_CALLERS(limited, CUT("no unwind info"), "bare_leaf");
	EXPECT_CALLERS(limited, MAIN "a;b;", "hot");
}

/* Most of the time goes to the kernel, so these run longer. */
TEST(signal_handlers)
{
	setenv("WORK_MS", "1200", 1);
	EXPECT_CALLERS(record("-- $W/signals plain"), MAIN "plain;" SIGNAL "handler;", "hot");
	EXPECT_CALLERS(record("-- $W/signals other_stack"), MAIN "other_stack;" SIGNAL "handler;",
		       "hot");
	EXPECT_CALLERS(record("-- $W/signals nested"),
		       MAIN "nested;" SIGNAL "outer_handler;" SIGNAL "handler;", "hot");
	EXPECT_CALLERS(record("-- $W/signals first_instruction"),
		       MAIN "first_instruction;faults_at_once;" ANY "handler;", "hot");
}

TEST(callbacks_threads_and_libraries)
{
	EXPECT_CALLERS(record("-- $W/library sorting"),
		       MAIN "sorting;[^;]*qsort[^;]*;" SOME "compare;",
		       "hot");
	EXPECT_CALLERS(record("-- $W/library threads"), THREAD "worker;", "hot");
	EXPECT_CALLERS(record("-- $W/library across"), MAIN "across;plugin_call;", "hot");
}

/* The program is the command itself, so that its table is loaded before so many samples come. */
static const struct recording *record_densely(const char *milliseconds, const char *command)
{
	return run_recording("WORK_MS=%s " RECORD " -F 3001 -- %s", milliseconds, command);
}

TEST(plt_stubs)
{
	EXPECT_CALLERS(record_densely("3000", "$W/library stubs"), MAIN "stubs;",
		       "plugin_nothing@plt");
}

TEST(plt_stubs_of_other_linkers)
{
	NEEDS("library-lld", "no-lld");
	NEEDS("library-mold", "no-mold");
	EXPECT_CALLERS(record_densely("3000", "$W/library-lld stubs"), MAIN "stubs;",
		       "plugin_nothing@plt");
	EXPECT_CALLERS(record_densely("3000", "$W/library-mold stubs"), MAIN "stubs;",
		       "plugin_nothing@plt");
}

/* With LD_BIND_NOT, every call goes through the resolver. */
TEST(lazy_binding)
{
	EXPECT_TRUE(stacks_are(run_recording("LD_BIND_NOT=1 " RECORD " -- $W/library stubs"),
			       USER_PART,
			       ";stubs;", MAIN "stubs;", 1000));
}

TEST(before_and_after_main)
{
	const struct recording *edges =
		run_recording("WORK_AT_THE_EDGES=1 " RECORD " -- $W/library nothing");

	EXPECT_TRUE(stacks_are(edges, USER_PART, ";hot$",
			       "^library;_start;__libc_start_main[^;]*;(" SOME "late;)?early;worker;hot$", 1000));
	EXPECT_GT(samples(edges, USER_PART, "exit;.*;late;"), 20);
	EXPECT_TRUE(stacks_are(edges, USER_PART, ";(ld-linux|_dl_)", WHOLE, 900));
}

TEST(the_vdso)
{
	EXPECT_TRUE(stacks_are(record("-- $W/library clocks"), USER_PART, "vdso|__kernel_",
			       MAIN "clocks;[^;]*clock_gettime;__(vdso|kernel)_clock_gettime",
			       1000));
}

TEST(a_system_call_has_its_user_stack_then_the_kernels)
{
	const struct recording *reading = record("-- $W/library reading");

	EXPECT_TRUE(stacks_are(reading, WITH_KERNEL, ";read_(iter_)?zero_",
			       text_of(MAIN "reading;[^;]*read;(entry_SYSCALL_64|el0t?_(64_)?sync|el0_svc)[^;]*;"
				       "([^;]+_\\[k\\];)*%s", read_of_zero()), 990));
	/* KASAN and kmemleak save stacks too. */
	EXPECT_EQ(samples(reading, WITH_KERNEL, "(kasan_save_stack|__create_object)_\\[k\\];stack_trace_save"),
		  samples(reading, WITH_KERNEL, "stack_trace_save"))
		shell("grep stack_trace_save out.folded >&2");
	EXPECT_EQ(0, samples(reading, WITH_KERNEL, "kstrobe|on_overflow|perf_swevent"));
	/* The routine that clears the memory has no frame record on arm64. */
	EXPECT_TRUE(stacks_are(reading, WITH_KERNEL, "clear_user[^;]*$|;read_(iter_)?zero_", ";read_(iter_)?zero_",
			       990));
}

TEST(a_page_fault_has_the_stack_that_faulted)
{
	EXPECT_TRUE(stacks_are(record("-- $W/library faults"), WITH_KERNEL,
			       ";touch;.*handle_mm_fault",
			       MAIN "faults;touch;[^;]+_\\[k\\];", 1000));
}

TEST(the_way_back_from_an_interrupt_shows_once)
{
	const struct recording *run = record_densely("2000", "$W/signals alarms");

	EXPECT_WHOLE(run, 990);
	EXPECT_EQ(0, samples(run, USER_PART, CUT("max-depth") "?"));
	EXPECT_GT(samples(run, WITH_KERNEL, ";get_signal_"), 0);
	EXPECT_EQ(0, samples(run, WITH_KERNEL, ";get_signal_.*;get_signal_"));
}

TEST(the_return_address_in_a_register)
{
	setenv("WORK_MS", "1000", 1);
	EXPECT_CALLERS(record("-- $W/library spawning"), MAIN "spawning;", "_*vfork");
}

/* On older arm64 cores, a child's pages fault until it has touched them. */
TEST(a_child_that_has_just_been_forked)
{
	const struct recording *forks;

	NEEDS_FEATURE(TASK_HOOKS, "no-tracepoints");
	forks = record("-- bash -c 'for i in {1..40}; do (:); done'");
	/* While a page is being copied on write, there is for a moment no page at all. */
	EXPECT_TRUE(stacks_are(forks, WITH_KERNEL, ";",
			       WHOLE "|" CUT("kernel stack") "|;(do_wp_page|wp_page_copy)_", 990));
}

TEST_MAIN
