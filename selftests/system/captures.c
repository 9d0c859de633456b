// SPDX-License-Identifier: GPL-2.0-only
/* Captures as "kstrobe record" writes them, and the live views. */
#include "lib/desk.h"
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/terminal.h"
#include "lib/test.h"

#define REPORT "kstrobe report -o out.folded "
#define SUDO "SUDO_UID=65534 SUDO_GID=65534 "
#define ENDLESS "WORK_MS=9999999 "

TEST(the_default_is_a_private_capture_that_keeps_the_one_before)
{
	EXPECT_CALLERS(run_recording("echo before >kstrobe.data; kstrobe record $W/chain &&" REPORT),
		       MAIN "a;b;", "hot");
	EXPECT_STREQ("600\nbefore\n", printed("stat -c %%a kstrobe.data; cat kstrobe.data.old"));
	/* A run that cannot start costs neither. */
	EXPECT_EQ(1, run_recording("kstrobe record -e cylces true")->status);
	EXPECT_STREQ("before\n", read_file("kstrobe.data.old", NULL));
}

TEST(a_stream_has_all_that_the_other_outputs_have)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = run_recording("kstrobe record --off-cpu -F 499 -o - -o direct.folded -o out.html -- "
			    "sh -c 'echo noise; $W/probed naps' | " REPORT "-");

	EXPECT_SAYS(run, "^noise\n");
	EXPECT_NO_WARNING(run);
	EXPECT_GT(samples(run, WITH_KERNEL, "long_nap;.*sleeping"), 250000);
	EXPECT_STREQ(read_file("direct.folded", NULL), read_file("out.folded", NULL));
	EXPECT_TRUE(matches(read_file("out.html", NULL), "\"timeline\":.*\"long_nap\""));
}

TEST(what_was_written_before_kill_9_opens)
{
	const struct recording *run =
		run_recording(ENDLESS "$W/chain & pid=$!; kstrobe record -p $pid -o a.kstrobe & recorder=$!\n"
			      "until kstrobe report a.kstrobe 2>/dev/null | grep -qE 'clock: [0-9]{3}'; do sleep 0.5; done\n"
			      "kill -KILL $recorder $pid; wait;" REPORT "a.kstrobe");

	EXPECT_EQ(0, run->status);
	EXPECT_SAYS(run, "warning: a.kstrobe was cut short after byte");
	EXPECT_CALLERS(run, MAIN "a;b;", "hot");
}

TEST(a_full_disk_ends_the_recording_and_keeps_its_start)
{
	const struct recording *run =
		run_recording("mkdir small; mount -t tmpfs -o size=64k none small;" ENDLESS "$W/chain & pid=$!\n"
			      "TMPDIR=. kstrobe record -p $pid -F 4001 -o small/a.kstrobe; echo $?; kill $pid;"
			      REPORT "small/a.kstrobe; umount small");

	EXPECT_STREQ("1\n", read_file("output", NULL));
	EXPECT_SAYS(run, "No space left on device; what is there so far can be read.*was cut short");
	EXPECT_CALLERS(run, MAIN "a;b;", "hot");
}

TEST(max_size_ends_it_with_a_whole_capture)
{
	const struct recording *run =
		run_recording(ENDLESS "kstrobe record --max-size 16K -F 2003 -o b.kstrobe $W/chain &&"
			      REPORT "b.kstrobe; stat -c %%s b.kstrobe");

	EXPECT_SAYS(run, "stopping, since the capture has reached 16384 bytes");
	EXPECT_NO_WARNING(run);
	EXPECT_LE(atoi(read_file("output", NULL)), 16384);
	EXPECT_GT(samples(run, WITH_KERNEL, ""), 200);
}

TEST(under_sudo_the_command_and_the_outputs_are_the_callers)
{
	EXPECT_EQ(0, run_recording(SUDO "kstrobe record -o c.kstrobe -o c.svg -- sh -c 'id -u; id -G; echo $USER'\n"
				   "stat -c %%u:%%g c.kstrobe c.svg;"
				   SUDO "kstrobe record --keep-root -o c.svg id -u")->status);
	EXPECT_STREQ("65534\n65534\nnobody\n65534:65534\n65534:65534\n0\n", read_file("output", NULL));
}

TEST(brief_processes_have_their_cgroup)
{
	const struct recording *run;

	if (kernel_is_before("4.14"))
		SKIP(return, "reused-cgroup-ids");
	if (shell("mkdir /sys/fs/cgroup/brief.service 2>/dev/null"))
		SKIP(return, "no-cgroups");
	run = run_recording("WORK_MS=20 kstrobe record -a -o d.kstrobe -- sh -c '"
			    "echo 0 >/sys/fs/cgroup/brief.service/cgroup.procs; for i in $(seq 20); do $W/chain; done;"
			    "sleep 0.3'; rmdir /sys/fs/cgroup/brief.service;" REPORT "--group cgroup d.kstrobe");
	EXPECT_TRUE(stacks_are(run, USER_PART, ";hot$", "^/brief.service;", 1000));
}

TEST(idle_time_is_kept_apart)
{
	EXPECT_EQ(0, run_recording("kstrobe record -a --idle -o d.kstrobe -- sleep 1")->status);
	EXPECT_GT(samples(run_recording(REPORT "--idle d.kstrobe"), WITH_KERNEL, "^swapper"),
		  samples(run_recording(REPORT "d.kstrobe"), WITH_KERNEL, "^swapper") + 100);
}

TEST(top_follows_a_target_and_can_be_paused_and_reset)
{
	terminal_open(ENDLESS "kstrobe top --last 1h -- $W/chain");
	EXPECT_TRUE(terminal_shows("", "cpu-clock: [0-9]{4,} samples.*File\n[^\n]* hot +chain"));
	EXPECT_TRUE(terminal_shows("p", "PAUSED"));
	EXPECT_EQ(0, shell("head -n 1 screen >before; sleep 1.5"));
	EXPECT_TRUE(terminal_shows("2", " chain \\([0-9]+\\)"));
	EXPECT_EQ(0, shell("head -n 1 screen | cmp - before"));
	EXPECT_TRUE(terminal_shows("r p", " [0-9]{1,3} [^\n]*in [01]\\.[0-9] s, PAUSED"));
	EXPECT_EQ(0, terminal_close("q"));
	EXPECT_EQ(1, shell("pgrep -x chain"));
}

TEST(serve_keeps_its_data_up_to_date)
{
	const struct recording *run =
		run_recording("mkfifo gate; kstrobe serve --port 8000 -- sh -c 'read x <gate; $W/chain' 2>log & server=$!\n"
			      "get() { busybox wget -qO- $(grep -o 'http://.*' log)$1 2>/dev/null; }\n"
			      "until get >page; do sleep 0.2; done; echo >gate\n"
			      "until get profile.json | grep -q '\"hot\"'; do sleep 0.2; done\n"
			      "kill $server; wait $server");

	EXPECT_EQ(0, run->status);
	EXPECT_FILE("page", "data-live=");
	EXPECT_FALSE(matches(read_file("page", NULL), "\"hot\""));
}

TEST_MAIN
