// SPDX-License-Identifier: GPL-2.0-only
/* The command line: its outputs, its exit status, and what it says when it cannot go on. */
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define EXPECT_REFUSAL(expected_status, command, pattern) do {			\
	const struct recording *refused = run_recording("%s", command);		\
										\
	EXPECT_EQ(expected_status, refused->status);				\
	EXPECT_SAYS(refused, "^kstrobe: " pattern "[^\n]*\n$");			\
} while (0)

#define UNLOAD "until rmmod kstrobe 2>/dev/null || [ ! -d /sys/module/kstrobe ]; do sleep 0.1; done; "

TEST(several_outputs_and_a_summary_that_agree)
{
	const struct recording *run = record("-g -o out.svg -- $W/chain");
	uint64_t total = samples(run, WITH_KERNEL, "");

	EXPECT_EQ(0, run->status);
	EXPECT_SAYS(run, text_of("^kstrobe: %ju samples in [0-9.]+ s, [0-9.]+%% of user stacks whole, 0 lost\n",
				 (uintmax_t)total));
	EXPECT_TRUE(matches(read_file("out.svg", NULL),
			    text_of("<title>all \\(%ju samples", (uintmax_t)total)));
	EXPECT_CALLERS(run_recording("kstrobe record --format folded -o - $W/chain >out.folded"),
		       MAIN "a;b;", "hot");
}

TEST(the_commands_status_and_streams_pass_through)
{
	const struct recording *run = run_recording("echo in | " RECORD " -- sh -c 'cat; exit 42'");

	EXPECT_EQ(42, run->status);
	EXPECT_STREQ("in\n", read_file("output", NULL));
	EXPECT_EQ(128 + SIGSEGV, record("-- sh -c 'kill -SEGV $$'")->status);
	/* It inherits no descriptor and no blocked signal. */
	EXPECT_EQ(0, record("-- sh -c 'ls -l /proc/$$/fd; grep SigBlk /proc/$$/status'")->status);
	EXPECT_FALSE(matches(read_file("output", NULL),
			     "dev/kstrobe|socket|anon_inode|SigBlk:.*[1-9]"));
}

TEST(no_samples_is_no_error)
{
	const struct recording *run = record("-e major-faults -c 1000000 -o out.svg -- true");

	EXPECT_EQ(0, run->status);
	EXPECT_SAYS(run, "^kstrobe: no samples");
	EXPECT_STREQ("", read_file("out.folded", NULL));
}

TEST(a_duration_ends_an_endless_command)
{
	const struct recording *run =
		run_recording("WORK_MS=9999999 " RECORD " -d 700ms -- $W/chain");

	EXPECT_EQ(0, run->status);
	EXPECT_CALLERS(run, MAIN "a;b;", "hot");
	EXPECT_EQ(1, shell("pgrep -x chain"));
}

/* Starts the recorder on an endless program, and waits until that has used some CPU time. */
#define IN_BACKGROUND(options) "WORK_MS=9999999 " RECORD " " options " -- $W/chain & recorder=$!\n" \
	"until pid=$(pgrep -x -P $recorder chain) && [ $(cut -d' ' -f14 /proc/$pid/stat) -gt 30 ]; do\n" \
	"sleep 0.1; done\n"

TEST(a_signal_ends_the_recording_and_keeps_it)
{
	const char *const signals[] = { "INT", "TERM", "HUP" };
	size_t i;

	for (i = 0; i < ARRAY_SIZE(signals); i++) {
		const struct recording *run =
			run_recording(IN_BACKGROUND("") "kill -%s $recorder; wait $recorder",
				      signals[i]);

		EXPECT_EQ(0, run->status);
		EXPECT_CALLERS(run, MAIN "a;b;", "hot");
	}
}

TEST(a_stopped_recorder_counts_its_loss)
{
	const struct recording *run = run_recording(IN_BACKGROUND("--ring-size 64K -F 3001")
		"kill -STOP $recorder; sleep 2; kill -CONT $recorder; kill $recorder; wait $recorder");

	EXPECT_SAYS(run, ", [1-9][0-9]+ lost\n.* lost: the ring was full; raise --ring-size");
}

TEST(kill_9_leaves_nothing_and_the_module_unloads)
{
	ASSERT_EQ(0, shell("mkdir empty"));
	run_recording("cd empty; " IN_BACKGROUND("") "kill -KILL $recorder; wait $recorder; kill $pid");
	EXPECT_EQ(0, shell("rmdir empty"));
	EXPECT_TRUE(EVENTUALLY(!strcmp("0\n",
				       read_file("/sys/class/misc/kstrobe/allocations", NULL))));
	EXPECT_NE(0, shell("grep -s perf_event_mmap /sys/kernel/debug/kprobes/list"));
	EXPECT_EQ(0, shell("rmmod kstrobe"));

	/* It comes back by itself. */
	EXPECT_CALLERS(record("-- $W/chain"), MAIN "a;b;", "hot");
}

TEST(without_root_the_module_or_the_command)
{
	ASSERT_EQ(0, shell("cp $(command -v kstrobe) copy"));
	EXPECT_REFUSAL(1, "setpriv --reuid 65534 ./copy record -- true",
		       "recording needs root[^\n]*; run it with sudo");
	EXPECT_REFUSAL(1, UNLOAD "unshare -m sh -c 'mount -t tmpfs none /lib/modules; " RECORD " -- true'",
		       "the kstrobe module is neither loaded nor installed[^\n]*; run 'make install', or 'insmod");
	EXPECT_REFUSAL(127, RECORD " -- no-such-thing", "no-such-thing: command not found; check");
	EXPECT_REFUSAL(126, RECORD " -- /etc/passwd",
		       "/etc/passwd: cannot run it: Permission denied; give");
	EXPECT_REFUSAL(127, "echo '#!/none' >script; chmod +x script; " RECORD " -- ./script",
		       "./script: its interpreter or loader is missing");
	EXPECT_NE(0, access("out.folded", F_OK));
}

TEST(bad_options)
{
	EXPECT_REFUSAL(2, RECORD, "nothing to record");
	EXPECT_REFUSAL(2, RECORD " -F fast true", "-F takes a whole number above zero, not 'fast'");
	EXPECT_REFUSAL(2, RECORD " --frob true", "unknown option '--frob'");
	EXPECT_REFUSAL(2, RECORD " -d", "-d needs a value");
	EXPECT_REFUSAL(2, RECORD " -o x.gif true", "cannot tell the format of 'x.gif'");
	EXPECT_REFUSAL(1, RECORD " -F 30000 true",
		       "cpu-clock would fire more than 25000 times[^\n]*; lower -F");
	EXPECT_REFUSAL(1, RECORD " -e cylces true", "there is no event named 'cylces'");
	EXPECT_REFUSAL(1, RECORD " -p 4000000", "there is no process 4000000");
	EXPECT_REFUSAL(1, RECORD " -C 4000 true",
		       "the list of CPUs names one that this machine lacks");
	EXPECT_REFUSAL(1, RECORD " --cgroup /tmp", "/tmp is not a cgroup");
	EXPECT_REFUSAL(1, RECORD " --unit no-such",
		       "no cgroup belongs to the unit no-such.service");
	EXPECT_EQ(0, shell("kstrobe --version | grep -qx 'kstrobe " KSTROBE_VERSION "'"));
}

TEST(an_output_that_cannot_be_written)
{
	const struct recording *full;

	EXPECT_REFUSAL(1, "kstrobe record -o none/out.svg -- touch ran",
		       "cannot write none/out.svg: No such");
	EXPECT_NE(0, access("ran", F_OK));

	/* The disk fills during the run. The old file stays, and the profile goes elsewhere. */
	full = run_recording("mkdir small; mount -t tmpfs -o size=256k none small; echo old >small/out.svg\n"
			     "TMPDIR=. kstrobe record -o small/out.svg -- sh -c '$W/chain; yes >small/rest'\n"
			     "status=$?; cat small/out.svg; umount small; mv kstrobe-*.folded out.folded; exit $status");
	EXPECT_EQ(1, full->status);
	EXPECT_SAYS(full, "cannot write small/out.svg: No space left on device\nkstrobe: wrote ./kstrobe-");
	EXPECT_STREQ("old\n", read_file("output", NULL));
	EXPECT_CALLERS(full, MAIN "a;b;", "hot");
}

TEST(a_threads_name_stays_text)
{
	EXPECT_CALLERS(record("-- $W/process renamed $'a;b <\\e[0m\\n\\xe2\\x82'"),
		       "^a:b <\\\\x1b\\[0m\\\\x0a\\\\xe2\\\\x82;_start;" SOME "main;renamed;worker;", "hot");
}

TEST(several_events_are_kept_apart)
{
	const struct recording *run = record("-e cpu-clock:u,page-faults --weight count -- $W/library faults");

	EXPECT_CALLERS(run, "^library;\\[(page-faults|cpu-clock:u)\\];_start;" SOME "main;faults;",
		       "touch");
	EXPECT_GT(samples(run, USER_PART, "page-faults.*;touch$"), 20);
	EXPECT_EQ(0, samples(run, WITH_KERNEL, "cpu-clock:u.*_\\[k\\]"));
}

TEST(cycles_where_there_is_a_pmu)
{
	const struct recording *run = record("-e cycles -- $W/chain");

	if (matches(run->messages,
		    "^kstrobe: this machine cannot sample cycles; [^\n]*use cpu-clock\n$"))
		SKIP(return, "no-pmu");
	EXPECT_CALLERS(run, MAIN "a;b;", "hot");
}

TEST(a_lowered_rate_limit_is_reported)
{
	EXPECT_SAYS(run_recording("sysctl=/proc/sys/kernel/perf_event_max_sample_rate; old=$(cat $sysctl)\n"
				  "echo 500 >$sysctl; " RECORD " -- true; echo $old >$sysctl"),
		    "warning: sampling cpu-clock at 500 Hz, the most that kernel.perf_event_max_sample_rate");
}

TEST(the_table_subcommand)
{
	EXPECT_EQ(0, run_recording("kstrobe table $W/chain")->status);
	EXPECT_TRUE(matches(read_file("output", NULL),
			    "^[0-9a-f]{8} cfa=.* root\n.*chain: [a-z0-9_]+, "
			    "[0-9]+ rows, [0-9]+ rules, [0-9]+ bytes"));
	/* One bad file does not cost the others their tables. */
	EXPECT_REFUSAL(1, "kstrobe table -o tables /etc/passwd $W/chain",
		       "/etc/passwd: it is not an ELF file");
	EXPECT_EQ(0, access("tables/chain.table", F_OK));
}

TEST_MAIN
