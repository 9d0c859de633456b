// SPDX-License-Identifier: GPL-2.0-only
/* Recordings with no end: rotation, and the flight recorder. */
#include "lib/desk.h"
#include "lib/recording.h"
#include "lib/session.h"
#include "lib/test.h"

#define REPORT "kstrobe report -o out.folded "
#define STAMP "-[0-9]{8}T[0-9]{6}\\.[0-9]{3}Z"

/* The last file may have no sample, and "report" warns of folded stacks that are empty. */
TEST(rotated_files_hold_every_sample_once)
{
	const struct recording *run =
		run_recording("WORK_MS=1500 kstrobe record --rotate 300ms -o a.kstrobe -o a.folded $W/chain &&"
			      "kstrobe report a-*.folded -o joined.folded 2>joining &&" REPORT "a-*.kstrobe");

	EXPECT_EQ(0, run->status);
	EXPECT_SAYS(run, "(wrote a" STAMP ".kstrobe\n.*){3}");
	EXPECT_SAYS(run, text_of(": %ju samples in [^\n]* 0 lost", (uintmax_t)samples(run, WITH_KERNEL, "")));
	EXPECT_NO_WARNING(run);
	EXPECT_STREQ(read_file("joined.folded", NULL), read_file("out.folded", NULL));
	EXPECT_NE(0, shell("ls *.part 2>/dev/null"));
}

/* The file from the future is of a time before the clock was set back. */
TEST(only_the_newest_of_a_series_are_kept)
{
	run_recording("touch b-{1970,2999}0101T000000.000Z.pb.gz b-mine.pb.gz b.pb.gz\n"
		      "kstrobe record -a --rotate 200ms --keep 2 -d 60 -F 19 -o b.pb.gz -- "
		      "sh -c 'while [ -e b-19700101T000000.000Z.pb.gz ]; do sleep 0.2; done'; LC_ALL=C ls b*");
	EXPECT_FILE("output", "^(b" STAMP ".pb.gz\n){2}b-mine.pb.gz\nb.pb.gz\n$");
	EXPECT_NE(0, access("b-19700101T000000.000Z.pb.gz", F_OK));
	EXPECT_NE(0, access("b-29990101T000000.000Z.pb.gz", F_OK));
}

/* That is an empty chunk of type 10. */
#define AWAIT_FORGETTING "import glob, time\n" \
	"while bytes([10] + 7 * [0]) not in open(glob.glob('c-*')[0], 'rb').read(): time.sleep(1)\n" \
	"open('forgot', 'w')"

/* The workload has so many stacks that the recorder starts its names afresh, with a thread asleep. */
TEST(a_sleep_and_its_stack_outlast_the_recorders_names)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = run_recording("$W/probed blocked & pid=$!; WORK_MS=9999999 $W/bushy & other=$!\n"
			      "until [ $(ls /proc/$pid/task | wc -l) = 2 ]; do sleep 0.1; done\n"
			      "kstrobe record -p $pid,$other --off-cpu -F 499 --rotate 1h -d 300 -o c.kstrobe -- "
			      "python3 -c \"" AWAIT_FORGETTING "\"; kill $pid $other;" REPORT "--weight count c-*.kstrobe");

	EXPECT_EQ(0, access("forgot", F_OK));
	EXPECT_EQ(1, samples(run, WITH_KERNEL, ";\\[off-cpu\\];" SOME "parked;.*sleeping"));
	EXPECT_TRUE(stacks_are(run, USER_PART, ";hot$", "^bushy;\\[[a-z-]+\\];_start;" SOME "main;((left|right);){48}hot$",
			       1000));
	EXPECT_SAYS(run, text_of(": %ju samples in ", (uintmax_t)samples(run, WITH_KERNEL, "")));
}

#define PAUSE "do kill -0 $recorder || { cat log >&2; exit 1; }; sleep 0.2; done\n"
#define FLIGHT(options) "kstrobe record -a " options " 2>log & recorder=$!\n" \
	"until grep -qs timerfd <(ls -l /proc/$recorder/fd) && grep -qs signalfd <(ls -l /proc/$recorder/fd)\n" \
	PAUSE "sleep 1\n"
#define SAVED(count) "until [ $(grep -c wrote log) -ge " #count " ]\n" PAUSE
#define LAND "kill $recorder; wait $recorder; cat log >&2\n"

TEST(a_flight_recorder_saves_its_window_on_a_signal_and_carries_on)
{
	const struct recording *run =
		run_recording(FLIGHT("-F 199 --last 3s -o d.kstrobe") "$W/chain-one; sleep 4; $W/chain\n"
			      "kill -USR2 $recorder;" SAVED(1) "$W/chain-one;" LAND REPORT "d-*.kstrobe");

	EXPECT_CALLERS(run, MAIN "a;b;", "hot");
	EXPECT_EQ(0, samples(run, USER_PART, "^chain-one"));
	EXPECT_GT(samples(run_recording(REPORT "d.kstrobe"), USER_PART, "^chain-one"), 20);
}

TEST(saves_that_overlap_count_each_sample_once)
{
	const struct recording *all =
		run_recording(FLIGHT("-F 199 --last 300s -o g.kstrobe") "$W/chain; kill -USR2 $recorder;" SAVED(1)
			      "$W/chain; kill -USR2 $recorder;" SAVED(2) LAND REPORT "g-*.kstrobe g.kstrobe");

	EXPECT_GT(samples(all, USER_PART, ";hot$"), 20);
	EXPECT_EQ(samples(run_recording(REPORT "g.kstrobe"), WITH_KERNEL, ""), samples(all, WITH_KERNEL, ""));
}

TEST(a_save_has_the_thread_that_is_still_blocked)
{
	const struct recording *run;

	NEEDS_FEATURE(OFF_CPU, "no-tracepoints");
	run = run_recording("$W/probed blocked & pid=$!\n"
			    "until [ $(ls /proc/$pid/task | wc -l) = 2 ]; do sleep 0.1; done\n"
			    "kstrobe record -p $pid --off-cpu --last 60s -o h.kstrobe -- "
			    "sh -c 'sleep 1; kill -USR2 $PPID; exec sleep 999' 2>log & recorder=$!\n"
			    SAVED(1) LAND "kill $pid;" REPORT "h-*.kstrobe");
	EXPECT_GT(samples(run, WITH_KERNEL, ";parked;.*\\[sleeping\\]$"), 500000);
}

TEST(it_catches_a_real_time_hog_on_its_own_cpu)
{
	const struct recording *run;

	pin_to_cpu(0);
	run = run_recording("mkfifo gate; WORK_MS=2000 sh -c 'read x <gate; chrt -f 50 $W/chain; exec sleep 999' &\n"
			    "hog=$!; kstrobe record -p $hog -F 199 --last 20s --save-on-cpu 70 -o e.kstrobe -- "
			    "sh -c 'echo >gate; exec sleep 999' 2>log & recorder=$!\n"
			    SAVED(1) LAND "kill $hog;" REPORT "e-*.kstrobe");
	EXPECT_SAYS(run, "^kstrobe: saving, since the CPU threshold was crossed\n[^\n]*\n[^\n]* samples in");
	EXPECT_GT(samples(run, USER_PART, MAIN "a;b;hot$"), 300);
}

TEST(it_saves_on_a_probes_hit)
{
	const struct recording *run;

	if (access("/sys/kernel/debug/kprobes", F_OK))
		SKIP(return, "no-kprobes");
	run = run_recording(FLIGHT("-F 19 --last 10s --save-on kprobe:" SYSCALL_PREFIX "sync -o f.kstrobe")
			    "sync\n" SAVED(1) LAND REPORT "--weight count f-*.kstrobe");
	EXPECT_SAYS(run, "saving, since a probe was hit");
	EXPECT_EQ(1, samples(run, WITH_KERNEL, "^sync;.*kprobe:" ANY_SYSCALL "sync"));
}

TEST_MAIN
