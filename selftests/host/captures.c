// SPDX-License-Identifier: GPL-2.0-only
/* kstrobe report, script and diff on captures, and Google's pprof on what they write. */
#include "lib/desk.h"
#include "lib/profiles.h"
#include "lib/test.h"

#define SAMPLE "$KSTROBE_TOP/selftests/samples/format-1.kstrobe"

/* Each root of the story's cpu-clock stacks, with its count. */
static const char *roots(const char *options)
{
	return printed(KSTROBE " report --format folded -e cpu-clock %s | sed -E 's/^]]>[^;]*/odd/' |"
		       "awk -F';' '{ n = $0; sub(/.* /, \"\", n); sum[$1] += n }"
		       "END { for (root in sum) print root \"=\" sum[root] }' | LC_ALL=C sort | xargs",
		       options);
}

#define FOLDED_CHECKSUM(options) printed(KSTROBE " report " SAMPLE " --format folded " options " | cksum")

/* These values hold for as long as there is a kstrobe. */
TEST(the_sample_of_format_1_opens)
{
	EXPECT_EQ(0, kstrobe("report " SAMPLE));
	EXPECT_STREQ("", read_file("messages", NULL));
	EXPECT_FILE("output", "^sh -c sleep 0.3; xz -1[^\n]*\n6.36 s from 2026-12-25 19:21:00 UTC [^\n]*x86_64.; 99.68% of user stacks whole");
	EXPECT_EQ(0, kstrobe("script " SAMPLE));
	EXPECT_STREQ("1644\n", printed("grep -c '^$' output"));
	EXPECT_FILE("output", "\nsh +158/158 +\\[001\\] +67.039589: kprobe:do_sys_openat2: arg1=0xffffff9c ");
	EXPECT_STREQ("3334991182 126867\n", FOLDED_CHECKSUM("--weight count"));
	EXPECT_STREQ("3006497446 115118\n", FOLDED_CHECKSUM("-e cpu-clock -e off-cpu"));
	EXPECT_STREQ("2451050030 3664\n", FOLDED_CHECKSUM("-e 'kprobe:*'"));
	EXPECT_STREQ("1516382979 4972\n", FOLDED_CHECKSUM("-e 'kretprobe:*'"));
}

TEST(each_filter_chooses_its_samples)
{
	static const char *const cases[][2] = {
		{ "", "odd=50 web=400 worker=200" },
		{ "--idle", "odd=50 swapper/1=40 web=400 worker=200" },
		{ "-p 10", "web=400 worker=200" },
		{ "-t 11,20", "odd=50 worker=200" },
		{ "--comm 'wor*'", "worker=200" },
		{ "--comm web", "web=400 worker=200" },
		{ "--cgroup /web.service", "web=400 worker=200" },
		{ "--cgroup /sys/fs/cgroup/web.service/pool/", "worker=200" },
		{ "--cgroup pool --cgroup other", "odd=50 worker=200" },
		{ "-C 1-3", "odd=50 worker=200" },
		{ "--time 3-3500ms -C 1", "odd=3 worker=100" },
		{ "--time 9s-", "odd=5 web=10" },
		{ "--time -1", "odd=5 web=44" },
		{ "--match '^parse$' --exclude worker", "web=300" },
		{ "--group process -p 10", "web (10)=600" },
		{ "--group thread -p 10", "web (10)=400 worker (11)=200" },
		{ "--group cgroup", "/other=50 /web.service/pool=200 /web.service=400" },
		{ "--group cpu", "CPU 0=400 CPU 1=250" },
		{ "--group none", "all=650" },
	};
	size_t i;

	write_story("kstrobe.data", 0);
	for (i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(text_of("%s\n", cases[i][1]), roots(cases[i][0]));
	EXPECT_EQ(0, kstrobe("report --cgroup /web"));
	EXPECT_FILE("messages", "no samples that pass the filters");
	EXPECT_EQ(1, kstrobe("report -e cycles"));
	EXPECT_FILE("messages", "no event is named 'cycles'; there are cpu-clock, uretprobe:parse\n");
	EXPECT_EQ(2, kstrobe("report --time 5-2"));
}

TEST(the_text_report_has_each_part)
{
	write_story("kstrobe.data", 0);
	EXPECT_EQ(0, kstrobe("report -n 2"));
	EXPECT_FILE("output", "\n10.00 s from 2026-01-01 00:00:00 UTC on lab \\(Linux 6.1, aarch64\\); "
		    "92.35% of user stacks whole, 7 lost, 40 idle left out\n\n== cpu-clock: 650 samples\n"
		    ".* 400  web\n[^\n]* 200  worker\n\n.*Function\n +76.92% +76.92% +500  parse\n"
		    "[^\n]*vfs_read_\\[k\\]\n\n.*== uretprobe:parse: 4 calls\n\nLatency: 4 in 4 ms");
	EXPECT_FALSE(matches(read_file("output", NULL), "\033"));
	EXPECT_EQ(0, kstrobe("report -e cpu-clock --sort total -n 3"));
	EXPECT_FILE("output", "Function\n[^\n]*parse\n[^\n]* 400  main\n[^\n]* 400  serve\n\n");
	EXPECT_EQ(0, kstrobe("report -e cpu-clock --tree"));
	EXPECT_FILE("output", " 400  \\+ web\n[^\n]*400    main\n[^\n]*400    serve\n[^\n]*300    \\+ parse\n");
	EXPECT_EQ(0, kstrobe("report -e cpu-clock --callers parse"));
	EXPECT_FILE("output", "Callers of parse, which has 76.92% of all\n.*\n +60.00%[^\n]*\\+ serve\n"
		    ".*\n +40.00%[^\n]*\\+ work\n");
	EXPECT_EQ(0, kstrobe("report -e cpu-clock --callers 'vfs_read_[k]' --format folded"));
	EXPECT_STREQ("vfs_read_[k];read;serve;main;web 100\n", read_file("output", NULL));
	EXPECT_EQ(0, kstrobe("report -e cpu-clock --interval 1s"));
	EXPECT_FILE("output", "function\n +3.000 +4.000  00:00:03 +249  worker 80%, parse 94%\n");
	EXPECT_EQ(1, kstrobe("report --callers nothing"));
	EXPECT_FILE("messages", "no frame is named 'nothing'");
}

TEST(captures_merge_in_any_order_and_in_any_way)
{
	write_story("early", 0);
	write_story("late", 10);
	EXPECT_STREQ("odd=100 web=800 worker=400\n", roots("late early"));
	EXPECT_STREQ("worker=200\n", roots("late early --time 13-14 -t 11"));
	ASSERT_EQ(0, shell("cat early late >joined; echo old >all.kstrobe"));
	EXPECT_EQ(0, kstrobe("report late early --idle -o all.kstrobe"));
	EXPECT_STREQ("600\nold\n", printed("stat -c %%a all.kstrobe; cat all.kstrobe.old"));
	EXPECT_STREQ(printed(KSTROBE " script joined"), printed(KSTROBE " script - <all.kstrobe"));
	EXPECT_EQ(0, kstrobe("report all.kstrobe"));
	EXPECT_FILE("output", "\n20.00 s from [^\n]* 14 lost");

	EXPECT_EQ(0, kstrobe("report early -e cpu-clock -o early.folded"));
	EXPECT_EQ(0, kstrobe("report late -e cpu-clock -o ticks.kstrobe"));
	EXPECT_EQ(0, kstrobe("diff early.folded ticks.kstrobe --comm web"));
	EXPECT_EQ(1, kstrobe("script early.folded"));
	EXPECT_FILE("messages", "only captures have");
	EXPECT_EQ(1, kstrobe("report early.folded -p 10"));
	EXPECT_FILE("messages", "that needs a capture");
}

TEST(script_is_laid_out_as_perfs_is)
{
	write_story("kstrobe.data", 0);
	EXPECT_EQ(0, kstrobe("script --time -7ms"));
	EXPECT_FILE("output", "^web    10/10    \\[000\\]   100.001000:    1000000 cpu-clock:[ ]\n"
		    "\t               0 parse\\+0x0 \\(/lib/parse.so\\)\n(\t[^\n]*\n){2}\n"
		    "web [^\n]*100.002000.*\n\t +0 \\[cut: no unwind info\\] \\(kstrobe\\)\n\n"
		    "web [^\n]*100.006000: uretprobe:parse: retval=0x2a duration_ns=1000000\n");
	EXPECT_FALSE(matches(read_file("output", NULL), "\033"));
}

/* To stackcollapse-perf.pl, a file in brackets is the kernel, and with --srcline each frame has a line. */
TEST(script_marks_frames_as_its_readers_expect)
{
	struct kstrobe_profile *profile = timed_profile(0, NSEC_PER_SEC);
	struct kstrobe_profile_sample sample = { .bucket = named_bucket(profile, "java|start"), .syscall = -1 };

	kstrobe_profile_add_event(profile, "cpu-clock", &kstrobe_clock_event, 1);
	sample.task = kstrobe_profile_task(profile, &(struct kstrobe_task) { .pid = 7, .tid = 8 });
	sample.bucket.end = KSTROBE_END_ROOT;
	sample.bucket.stack = kstrobe_profile_push(profile, sample.bucket.stack,
		kstrobe_profile_frame(profile, &(struct kstrobe_frame_texts) { KSTROBE_LANGUAGE_JAVA, false, "Main.run", "[java]", "Main.java", 3 }));
	sample.bucket.stack = kstrobe_profile_push(profile, sample.bucket.stack,
		kstrobe_profile_frame(profile, &(struct kstrobe_frame_texts) { KSTROBE_LANGUAGE_STUB, false, "adapters", "[jvm]" }));
	add_sample(profile, &sample, NULL);
	written(profile, "capture");
	EXPECT_EQ(0, kstrobe("script --lines out"));
	EXPECT_FILE("output", " adapters[^\n]* \\(/tmp/perf-7.map\\)\n");
	EXPECT_FILE("output", " Main.run \\(/tmp/perf-7.map\\)\n  Main.java:3\n"
		    "[^\n]* start\\+0x0 \\(/lib/start.so\\)\n  \\?\\?:0\n\n$");
}

TEST(a_cut_capture_is_marked_in_every_output)
{
	write_story("whole", 0);
	ASSERT_EQ(0, shell("head -c -5 whole >cut"));
	EXPECT_EQ(0, kstrobe("report cut -o a.txt -o a.svg -o a.html"));
	EXPECT_FILE("messages", "^kstrobe: warning: cut was cut short after byte [0-9]+");
	EXPECT_STREQ("3\n", printed("grep -l 'cut short or damaged' a.txt a.svg a.html | wc -l"));
	EXPECT_EQ(0, shell("xmllint --noout a.svg"));
	unlink("kstrobe.data");
	EXPECT_EQ(1, kstrobe("report"));
	EXPECT_FILE("messages", "kstrobe.data: No such file or directory; name a capture");
}

#define PPROF "go tool pprof -symbolize=none -nodefraction=0 -sample_index=0 "
#define FOLDED_TOTAL "awk '{ sum += $NF } END { printf \"%%.0f\", sum }' out.folded"

TEST(pprof_reads_the_same_totals)
{
	write_story("story", 0);
	EXPECT_EQ(0, kstrobe("report story -e cpu-clock -o out.pb.gz"));
	EXPECT_TRUE(matches(printed(PPROF "-top out.pb.gz"),
			    "Duration: 10s, Total samples = 650.*\n +500 [^\n]* 500 [^\n]*parse\n"));
	EXPECT_TRUE(matches(printed("go tool pprof -symbolize=none -top out.pb.gz"),
			    "Type: cpu.*Total samples = 650ms"));
	EXPECT_TRUE(matches(printed(PPROF "-tags out.pb.gz"), "thread: .* 200.0 [^\n]*: worker\n"));

	EXPECT_EQ(0, kstrobe("report " SAMPLE " -e cpu-clock -o out.pb.gz -o out.folded"));
	EXPECT_TRUE(matches(printed(PPROF "-top out.pb.gz"), text_of("of %s total", printed(FOLDED_TOTAL))));
	EXPECT_TRUE(matches(printed(PPROF "-raw out.pb.gz"), "/libc.so.6 [0-9a-f]{40} \\[FN\\]"));
}

TEST_MAIN
