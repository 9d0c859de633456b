// SPDX-License-Identifier: GPL-2.0-only
/* Probes of each kind, by "kstrobe record": their counts, their stacks and their refusals. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define GETPPID		SYSCALL_PREFIX "getppid"
#define ENTRY		"_start;__libc_start_main[^;]*;" ANY "main;"
/* The start of a whole stack of one event among several. */
#define UNDER(event)	"^probed;\\[" event "\\];" ENTRY
#define KERNEL		"([^;]+_\\[k\\];)"
#define NOTHING_ARMED	"! grep -sv DISABLED /sys/kernel/debug/kprobes/list"

#define NEEDS_ALL_PROBES() do {				\
	NEEDS_FEATURE(KRETPROBE, "no-kprobes");		\
	NEEDS_FEATURE(UPROBE, "no-uprobes");		\
	NEEDS_FEATURE(TRACEPOINT, "no-tracepoints");	\
} while (0)

#define NEEDS_SYSCALL_EVENTS() do {					\
	if (access("/sys/kernel/tracing/events/syscalls", F_OK))	\
		SKIP(return, "no-syscall-events");			\
} while (0)

#define EXPECT_COUNT(count, recording, pattern) \
	EXPECT_EQ(count, samples(recording, WITH_KERNEL, pattern)) \
		shell("cat messages out.folded >&2")

TEST(ten_thousand_calls_are_ten_thousand_whole_stacks)
{
	const struct recording *all;

	NEEDS_ALL_PROBES();
	NEEDS_SYSCALL_EVENTS();
	all = record("--ring-size 32M -e kprobe:" GETPPID " -e kretprobe:" GETPPID
		     " -e tracepoint:syscalls:sys_enter_getppid -e uprobe:own,uretprobe:own"
		     " -o out.txt -- $W/probed counted");
	EXPECT_COUNT(10000, all,
		     UNDER("kprobe:" ANY_SYSCALL "getppid") "counted;getppid;" KERNEL "+[^;]*sys_getppid_[^;]*$");
	EXPECT_COUNT(10000, all, UNDER("kretprobe:" ANY_SYSCALL "getppid") "counted;getppid;" KERNEL "+[^;]*sys_getppid_[^;]*$");
	EXPECT_COUNT(10000, all, UNDER("tracepoint:syscalls:sys_enter_getppid") "counted;getppid");
	EXPECT_COUNT(10000, all, UNDER("uprobe:own") "counted;own$");
	EXPECT_COUNT(10000, all, UNDER("uretprobe:own") "counted;own$");
	EXPECT_COUNT(50000, all, "");
	/* The entry and the return see the same callers. */
	EXPECT_EQ(0, shell("test $(sed -n 's/\\[k[a-z]*probe:[^;]*//p' out.folded | uniq | wc -l) = 1"));
	EXPECT_TRUE(matches(read_file("out.txt", NULL),
			    "== uretprobe:own: 10000 calls\n\nLatency: 10000 in "
			    ".*#.*return values\n +5000  7\n +5000  -2\n"));
}

TEST(a_period_children_and_bystanders)
{
	const struct recording *run;

	NEEDS_ALL_PROBES();
	NEEDS_SYSCALL_EVENTS();
	run = run_recording("$W/probed counted 1000000000 & taskset -c 0 " RECORD " -c 10 --weight count -e uprobe:own,kprobe:"
			    GETPPID ",syscalls:sys_exit_getppid -- $W/probed children 500; kill $!");
	EXPECT_COUNT(100, run, UNDER("uprobe:own") "children;counted;own$");
	EXPECT_COUNT(300, run, "");
}

TEST(a_function_in_a_running_process_and_its_libraries)
{
	const struct recording *run;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	run = run_recording("cp $W/probed gone; ./gone counted 1000000000 &\n"
			    "until grep -q libc /proc/$!/maps && grep -qx gone /proc/$!/comm; do sleep 0.1; done\n"
			    "rm gone; " RECORD " -d 0.5 -p $! -e uprobe:own -e uretprobe:libc:getppid; kill $!");
	EXPECT_CALLERS(run, "\\[uprobe:own\\];" ENTRY "counted;", "own");
	EXPECT_CALLERS(run, "\\[uretprobe:libc:getppid\\];" ENTRY "counted;", "getppid");
}

TEST(functions_by_pattern_demangled_name_and_line)
{
	const struct recording *run;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	run = record("-e 'uprobe:probed:ow?' -e 'uprobe:probed:/^(counted|naps)$/' -- $W/probed counted 30");
	EXPECT_COUNT(30, run, UNDER("uprobe:own") "counted;own$");
	EXPECT_COUNT(1, run, UNDER("uprobe:counted") "counted$");

	ASSERT_EQ(0, shell("nm $W/probed | grep -q ' cloned\\.'"));
	EXPECT_COUNT(50, record("-e uprobe:cloned -- $W/probed clones"), "clones;cloned\\.[^;]*$");
	EXPECT_COUNT(42, record("-e uprobe:probed.c:$(grep -n 'the probed line' $W/probed.c | cut -d: -f1)"
				" -- $W/probed-g lines"), MAIN "lines");
	EXPECT_COUNT(30, record("-e uprobe:$W/probed:0x$(nm $W/probed | sed -n 's/ T own$//p')"
				" -- $W/probed counted 30"), MAIN "counted;own$");
	NEEDS("shapes", "no-c++");
	EXPECT_CALLERS(record("-e 'uprobe:shapes::hot<long>' -- $W/shapes"),
		       MAIN "shapes::Circle::draw;", "shapes::hot<long>");
}

TEST(a_kernel_function_by_its_plain_name)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	/* Any clone that has no plain namesake will do. */
	EXPECT_EQ(0, shell("name=$(awk '$3 ~ /^_[se]inittext$/ { freed = !freed }"
			   " $2 == \"t\" && NF == 3 && !freed { n = $3; sub(/\\..*/, \"\", n); count[n]++;"
			   " if ($3 ~ /^[a-z][a-z_]*\\.(isra|constprop)\\.0$/) clone[n] = 1 }"
			   " END { for (n in clone) if (count[n] == 1) { print n; exit } }' /proc/kallsyms)\n"
			   "kstrobe list kprobe:$name | grep -Eq \"^kprobe:$name\\.(isra|constprop)\""));
}

TEST(each_instruction_of_a_kernel_function_has_the_same_callers)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("$(kstrobe probe-check --every-insn " GETPPID " -- $W/probed counted 1 2>/dev/null |"
		     " awk '/ verified/ { print \"-e kprobe:\" $1 }') -- $W/probed counted 20");
	EXPECT_GT(samples(run, WITH_KERNEL, ""), 5 * 20);
	EXPECT_TRUE(stacks_are(run, USER_PART, "", ENTRY "counted;getppid$", 1000));
	/* Frame pointers skip the caller of a prologue or an epilogue. */
	if (ON_X86 && !kernel_has_symbol("orc_.*"))
		SKIP(return, "no-orc");
	EXPECT_EQ(0, shell("test $(sed 's/\\[kprobe:[^;]*//' out.folded | sort -u | wc -l) = 1"))
		shell("cat out.folded >&2");
}

/* A file with the kernel's build id stands in for its vmlinux. */
TEST(a_kernel_source_line)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	ASSERT_EQ(0, shell("printf '\nlong %%s(void) { return 1; }\n' " GETPPID " >sys.c\n"
			   "id=$(od -An -v -tx1 /sys/kernel/notes | tr -dc 0-9a-f |"
			   " grep -oP '1400000003000000474e5500\\K.{40}')\n"
			   "gcc -O2 -g -c sys.c && ld -shared --build-id=0x$id -o vmlinux sys.o &&"
			   " ld -shared --build-id -o other sys.o"));
	EXPECT_COUNT(20, record("-e kprobe:./vmlinux:sys.c:2 -- $W/probed counted 20"),
		     MAIN "counted;getppid;.*sys_getppid_");
	EXPECT_SAYS(record("-e kprobe:./other:sys.c:2 true"), "other is not the running kernel");
	EXPECT_SAYS(record("-e kprobe:./vmlinux:sys.c:1 true"),
		    "has no code; the next that has is 2");
}

TEST(a_return_probe_hides_no_caller_from_sampling)
{
	const struct recording *run;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	/* Through env, the first samples are deferred. */
	run = record("--weight count -e cpu-clock -e uretprobe:$W/chain:/^[ab]$/ -- env WORK_MS=1000 $W/chain");
	EXPECT_CALLERS(run, "^chain;\\[cpu-clock\\];" ENTRY "a;b;", "hot");

	/* Nearly all of this time goes to the kernel's handling of the probes. */
	setenv("WORK_MS", "1000", 1);
	run = record("--weight count -e cpu-clock,uprobe:framed,uretprobe:framed,uretprobe:own -- $W/probed framing");
	EXPECT_TRUE(stacks_are(run, USER_PART, "cpu-clock.*;(framed|own)$", UNDER("cpu-clock")
			       "framing;framed(;own)?$|" CUT("task in transition"), 990));
	EXPECT_GT(samples(run, USER_PART, UNDER("cpu-clock") "framing;framed"),
		  samples(run, USER_PART, CUT("task in transition")));
	EXPECT_EQ(0, samples(run, USER_PART, UNDER("cpu-clock") "(framed|own|framing;own)"));
	EXPECT_TRUE(stacks_are(run, USER_PART, "uretprobe:own",
			       UNDER("uretprobe:own") "framing;framed;own$", 1000));
}

TEST(calls_are_weighed_by_time_past_longjmp_and_recursion)
{
	const struct recording *run;

	NEEDS_FEATURE(UPROBE, "no-uprobes");
	run = record("-e uretprobe:leaves --weight time -o out.txt -- $W/probed jumping");
	EXPECT_GE(samples(run, USER_PART, MAIN "jumping;leaves$"), 10 * 20000);
	EXPECT_TRUE(matches(read_file("out.txt", NULL),
			    "Latency: 10 in [^;]*; min [2-9][0-9.]* ms"));

	run = record("-e uretprobe:recurse -- $W/probed recursion 70");
	EXPECT_COUNT(70, run, MAIN "recursion;(recurse;)*recurse$");
	EXPECT_COUNT(1, run, MAIN "recursion;(recurse;){69}recurse$");
	EXPECT_NO_WARNING(run);
}

TEST(a_kretprobe_on_a_caller_never_misnames_it)
{
	const struct recording *run;

	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	run = record("-e 'kretprobe:/^(ksys|sys|vfs)_read$/' -e 'kprobe:/^read_(iter_)?zero$/' -- "
		     "dd if=/dev/zero of=/dev/null bs=1 count=50");
	EXPECT_TRUE(stacks_are(run, WITH_KERNEL, "kprobe:read_(iter_)?zero",
			       text_of("^dd;\\[kprobe.*;%s\\[k\\]$|" CUT("kernel stack") ".*kretprobe_trampoline",
				       read_of_zero()), 1000));
}

TEST(calls_beyond_max_active_are_counted)
{
	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	EXPECT_SAYS(record("-e kretprobe:" SYSCALL_PREFIX "clock_nanosleep --max-active 1 -- "
			   "sh -c 'sleep 2 & sleep 2 & sleep 2; wait'"),
		    "clock_nanosleep missed [12] hits: more calls were open than max-active");
}

static void expect_refused(TEST_CONTEXT, const char *arguments, const char *reason)
{
	const struct recording *run = record("%s", arguments);

	EXPECT_EQ(1, run->status);
	EXPECT_SAYS(run, reason);
	EXPECT_EQ(1, count_lines(run->messages));
	EXPECT_EQ(0, shell(NOTHING_ARMED "&& ! rm ran 2>/dev/null"));
}

TEST(one_bad_probe_among_many_is_named_and_nothing_stays_armed)
{
	NEEDS_ALL_PROBES();
	expect_refused(_metadata, "-e kprobe:vfs_read,kprobe:vfs_raed,kprobe:vfs_write touch ran",
		       "no kernel function matches 'vfs_raed'; did you mean vfs_read");
	expect_refused(_metadata,
		       "-e kretprobe:vfs_read,uprobe:libc:write,kprobe:vfs_write+3 touch ran",
		       "kprobe on vfs_write\\+0x3: no instruction starts at that offset \\(EILSEQ\\)");
	expect_refused(_metadata, "-e kprobe:notify_die touch ran",
		       "notify_die: the function is on the kernel's blacklist.*\\(EINVAL\\)");
	expect_refused(_metadata, "-e kprobe:kstrobe_sample_take touch ran",
		       "part of kstrobe itself");
	expect_refused(_metadata, "-e sched:sched_swich touch ran",
		       "did you mean sched:sched_switch");
}

TEST(a_uprobe_that_would_mislead_or_harm_is_refused)
{
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	expect_refused(_metadata, "-e uprobe:memcpy touch ran",
		       "memcpy in .*libc.*: it is an IFUNC");
	expect_refused(_metadata, "-e uprobe:own+1 $W/probed",
		       "own\\+0x1 in .*: no instruction starts");
	expect_refused(_metadata, "-e uprobe:own+4096 $W/probed", "past the end of the function");
	expect_refused(_metadata, "-e uretprobe:_start $W/probed",
		       "an entry point has no return address");
	expect_refused(_metadata, "-e uprobe:cuonted $W/probed", "did you mean counted");
	expect_refused(_metadata, "-e uprobe:probed.c:9 $W/probed", "no line information");
	expect_refused(_metadata, "-e uprobe:malloc -a", "a uprobe needs its file");
	NEEDS("chain-go", "no-go");
	EXPECT_CALLERS(record("-e uprobe:main.b $W/chain-go-stripped"), "runtime.goexit;.*;main.a;",
		       "main.b");
}

/* The kill lands while the recorder is arming the probes, or taking them out. */
TEST(a_recorder_that_is_killed_leaves_no_breakpoint)
{
	NEEDS_FEATURE(UPROBE, "no-uprobes");
	EXPECT_EQ(0,
		  shell("cp $W/probed own; ./own blocked & target=$!; trap \"kill $target\" EXIT\n"
			   "until grep -q libc /proc/$target/maps && grep -qx own /proc/$target/comm; do sleep 0.1; done\n"
			   "read -r range _ _ _ _ _ < <(grep 'r-xp.*libc.so' /proc/$target/maps)\n"
			   "code() { dd if=/proc/$target/mem bs=4096 skip=$((0x${range%%-*} / 4096)) status=none"
			   " count=$(((0x${range#*-} - 0x${range%%-*}) / 4096)) | cksum; }\n"
			   "before=$(code); " RECORD " -p $target -e 'uprobe:libc:[e-h]*' 2>/dev/null & recorder=$!\n"
			   "while [ \"$(code)\" = \"$before\" ]; do kill -0 $recorder || exit 2; done\n"
			   "kill -INT $recorder; sleep 0.05; kill -KILL $recorder; wait $recorder 2>/dev/null\n"
			   "test \"$(code)\" = \"$before\""));
}

TEST(a_pattern_goes_on_past_what_is_refused)
{
	const struct recording *run;

	NEEDS_FEATURE(KPROBE, "no-kprobes");
	run = record("-e 'kprobe:/^(notify_die|vfs_write|'" GETPPID "')$/' -- $W/probed counted 20");
	EXPECT_SAYS(run, "warning: cannot put a kprobe on notify_die");
	EXPECT_COUNT(20, run, UNDER("kprobe:" ANY_SYSCALL "getppid") "counted;getppid;");
}

TEST(list_shows_what_would_match)
{
	NEEDS_ALL_PROBES();
	EXPECT_EQ(0, shell("kstrobe list 'kprobe:/^vfs_(read|write)$/' 'sched:sched_w*up' 'cpu-cl*'"
			   " 'uprobe:*_nap' uprobe:libc:memcpy -- $W/probed >listed"));
	EXPECT_TRUE(matches(read_file("listed", NULL),
			    "^kprobe:vfs_(read|write)\nkprobe:vfs_(read|write)\n"
			    "tracepoint:sched:sched_wakeup\ncpu-clock\n"
			    "(uprobe:/[^\n]*/probed:(long|short)_nap\n){2}"
			    "uprobe:/[^\n]*/libc.so.6:memcpy  # refused: it is an IFUNC[^\n]*\n$"))
		shell("cat listed >&2");
	EXPECT_EQ(0, shell("kstrobe list vfs_raed 2>&1 | grep -q 'did you mean vfs_read'"));
}

/* Whichever of these the kernel has. Our own handlers call the last few. */
#define HOT "kmem_cache_alloc|__kmalloc|kfree|handle_mm_fault|_raw_spin_(un)?lock(_irqsave|_irq)?|" \
	    "irq_work_(queue|run|run_list|single)|arch_irq_work_raise|try_to_wake_up|llist_add_batch|" \
	    "ktime_get_mono_fast_ns|unwind_next_frame|stack_trace_save|copy_from_kernel_nofault|" \
	    "fixup_exception|search_exception_tables|__kernel_text_address|pid_nr_ns"

/* Each program is the command, whose table is loaded first: at this rate, a late one takes long. */
static const struct recording *record_under_load(TEST_CONTEXT, const char *options, const char *command)
{
	const struct recording *run = record("--weight count -e cpu-clock %s -- %s", options, command);

	EXPECT_EQ(0, run->status) TH_LOG("%s", run->messages);
	EXPECT_EQ(0, samples(run, WITH_KERNEL, "kstrobe_hook_"));
	EXPECT_EQ(0, shell(NOTHING_ARMED));
	return run;
}

static void expect_progress(TEST_CONTEXT, const char *events)
{
	const char *options = text_of("-a %s", events);
	const struct recording *run;

	/* KASAN unwinds at each allocation, so the recorder's own hits would fill any ring. */
	if (kernel_is_slow()) {
		record_under_load(_metadata, options, "true");
		options = text_of("--ring-size 32M %s", events);
	}
	setenv("WORK_MS", "500", 1);
	EXPECT_CALLERS(record_under_load(_metadata, options, "$W/chain"), ENTRY "a;b;", "hot");
	setenv("WORK_MS", "100", 1);
	run = record_under_load(_metadata, options, "$W/library faults");
	EXPECT_GT(samples(run, WITH_KERNEL,
			  "^library;\\[k[a-z]*probe:handle_mm_fault\\];" ENTRY "faults;"), 0)
		TH_LOG("%s: %s", options, run->messages);
}

TEST(probes_on_hot_paths_and_on_what_we_call)
{
	NEEDS_FEATURE(KRETPROBE, "no-kprobes");
	expect_progress(_metadata,
			"-e 'kprobe:/^(" HOT ")$/' -e sched:sched_switch -e 'kmem:k*alloc'");
	expect_progress(_metadata, "-e 'kretprobe:/^(" HOT ")$/' --off-cpu");
}

/* With a PMU, and on some arm64 kernels, these samples are NMIs. */
TEST(a_hardware_counter_interrupts_probes)
{
	NEEDS_FEATURE(KPROBE, "no-kprobes");
	if (record("-e cycles true")->status)
		SKIP(return, "no-pmu");
	expect_progress(_metadata, "-e cycles -e 'kprobe:/^(" HOT ")$/'");
}

TEST(a_missing_kind_of_probe_names_its_option)
{
	static const struct {
		uint64_t feature;
		const char *event, *option;
	} kinds[] = {
		{ KSTROBE_FEATURE_KPROBE, "kprobe:" GETPPID, "CONFIG_KPROBES" },
		{ KSTROBE_FEATURE_KRETPROBE, "kretprobe:" GETPPID, "CONFIG_KRETPROBES" },
		{ KSTROBE_FEATURE_UPROBE, "uretprobe:own", "CONFIG_UPROBES" },
		{ KSTROBE_FEATURE_TRACEPOINT, "sched:sched_process_exit", "CONFIG_EVENT_TRACING" },
		{ KSTROBE_FEATURE_OFF_CPU, "off-cpu", "CONFIG_TRACEPOINTS" },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct recording *run = record("-e %s -- $W/probed counted 5",
						     kinds[i].event);
		bool has = has_feature(kinds[i].feature);

		EXPECT_EQ(!has, run->status);
		EXPECT_EQ(!has, matches(run->messages,
					text_of("need a kernel with .*%s", kinds[i].option)));
	}
}

TEST_MAIN
