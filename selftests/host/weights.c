// SPDX-License-Identifier: GPL-2.0-only
/* What a sample weighs in each output, and which samples may be added up. */
#include "lib/desk.h"
#include "lib/profiles.h"
#include "lib/test.h"

#define PPROF "go tool pprof -symbolize=none -nodefraction=0 "

/* Samples of one stack, spread evenly over the capture. */
struct series {
	const char *event;
	const struct kstrobe_event_type *measure;
	const char *path;
	uint64_t amount, count;
};

static void write_series(const char *name, uint64_t second, uint64_t seconds, uint64_t lost,
			 const struct series *series)
{
	struct kstrobe_profile *profile = timed_profile(second * NSEC_PER_SEC, seconds * NSEC_PER_SEC);
	const char *last = "";
	uint32_t tid = 10;
	int event = 0;
	uint64_t i;

	profile->losses.ring = lost;
	for (; series->event; last = series++->event, tid++) {
		struct kstrobe_profile_sample sample = {
			.amount = series->amount, .bucket = named_bucket(profile, series->path), .syscall = -1,
		};

		if (strcmp(series->event, last) != 0)
			event = kstrobe_profile_add_event(profile, series->event, series->measure, 1);
		sample.bucket.event = event;
		sample.bucket.end = KSTROBE_END_ROOT;
		sample.task = kstrobe_profile_task(profile, &(struct kstrobe_task) {
			.pid = 10, .tid = tid, .name = sample.bucket.comm, .process = sample.bucket.comm });
		for (i = 0; i < series->count; i++) {
			sample.time = profile->start + i * seconds * NSEC_PER_SEC / series->count;
			add_sample(profile, &sample, NULL);
		}
	}
	written(profile, "capture");
	rename("out", name);
}

#define WRITE(name, second, seconds, lost, ...) \
	write_series(name, second, seconds, lost, (const struct series []) { __VA_ARGS__, { 0 } })
#define FAULTS(path, period, count)	{ "page-faults", &kstrobe_counter_event, path, period, count }
#define TICKS(path, period, count)	{ "cpu-clock", &kstrobe_clock_event, path, period, count }
#define SLEEPS(path, length, count)	{ "off-cpu", &kstrobe_sleep_event, path, length, count }
#define FOLDED(arguments)		printed(KSTROBE " report --format folded " arguments)

TEST(a_counter_goes_by_its_period_in_every_output)
{
	WRITE("faults", 0, 2, 0, FAULTS("app|often", 40, 100), FAULTS("app|seldom", 1, 100));
	EXPECT_STREQ("app;often 4000\napp;seldom 100\n", FOLDED("faults"));
	EXPECT_STREQ("app;often 100\napp;seldom 100\n", FOLDED("faults --weight count"));

	ASSERT_EQ(0, kstrobe("report faults -o a.txt -o a.svg -o a.html -o a.pb.gz"));
	EXPECT_FILE("a.txt", "page-faults: 4100 events.* 97.56% +97.56% +4000  often\n");
	EXPECT_FILE("a.svg", ">often \\(4000 events, 97.56%\\)");
	EXPECT_TRUE(matches(printed(PPROF "-top a.pb.gz"), "Type: page-faults.* 4000 97.56% [^\n]* often\n"));
	EXPECT_TRUE(matches(BROWSE("a.html", "show $('tbody tr').textContent"), "97\\.[56]"));

	WRITE("even", 0, 2, 0, FAULTS("app|often", 1, 100), FAULTS("app|seldom", 1, 100));
	EXPECT_EQ(0, kstrobe("diff even faults"));
	EXPECT_FILE("output", "50.00% +97.56% +\\+47.56 [^\n]* often\n");
}

TEST(captures_of_different_rates_are_merged_by_their_time)
{
	WRITE("slow", 0, 10, 0, TICKS("app|long", 50 * NSEC_PER_MSEC, 200));
	WRITE("fast", 10, 1, 0, TICKS("app|short", NSEC_PER_MSEC, 1000));
	EXPECT_STREQ("app;long 10000000\napp;short 1000000\n", FOLDED("slow fast"));
	EXPECT_STREQ("app;long 200\n", FOLDED("slow"));
}

TEST(what_captures_have_in_common_counts_once)
{
	WRITE("early", 0, 10, 0, TICKS("app|work", NSEC_PER_MSEC, 100));
	WRITE("late", 5, 10, 0, TICKS("app|work", NSEC_PER_MSEC, 100));
	EXPECT_STREQ("app;work 150\n", FOLDED("early late late"));
	EXPECT_STREQ("app;work 150\n", printed("cat late early |" KSTROBE " report --format folded -"));

	WRITE("early", 0, 10, 0, SLEEPS("app|wait", 10 * NSEC_PER_SEC, 1));
	WRITE("late", 5, 10, 0, SLEEPS("app|wait", 10 * NSEC_PER_SEC, 1));
	EXPECT_STREQ("app;wait;[sleeping] 15000000\n", FOLDED("early late"));
	EXPECT_STREQ("app;wait;[sleeping] 1\n", FOLDED("early late --weight count"));
}

TEST(unlike_units_are_kept_apart_or_refused)
{
	WRITE("mixed", 0, 2, 0, FAULTS("app|touch", 7, 10), SLEEPS("app|wait", NSEC_PER_MSEC, 20));
	EXPECT_STREQ("app;touch 70\n", FOLDED("mixed -e page-faults"));
	EXPECT_EQ(1, kstrobe("report mixed --format folded"));
	EXPECT_FILE("messages", "would add up page-faults \\(events\\) and off-cpu \\(us\\)");

	ASSERT_EQ(0, kstrobe("report mixed -o a.svg -o a.pb.gz"));
	EXPECT_FILE("a.svg", ">all \\(70 events, 100.00%\\).*>all \\(20000 us, 100.00%\\)");
	EXPECT_STREQ("70 matched (100.0%), 0 matched (0.0%)\n",
		     BROWSE("a.svg", "key /", "type touch", "show $('#matched').textContent"));
	EXPECT_TRUE(matches(printed(PPROF "-sample_index=page-faults -top a.pb.gz"), " of 70 total"));
	EXPECT_TRUE(matches(printed(PPROF "-sample_index=off-cpu -top a.pb.gz"), " of 20ms total"));

	WRITE("ticks", 0, 2, 0, TICKS("app|work", NSEC_PER_MSEC, 20));
	WRITE("sleeps", 0, 2, 0, SLEEPS("app|wait", NSEC_PER_MSEC, 20));
	EXPECT_EQ(1, kstrobe("diff ticks sleeps"));
	EXPECT_FILE("messages", "the first profile has CPU time and the second has off-cpu");
	EXPECT_EQ(1, kstrobe("diff sleeps mixed"));
	EXPECT_FILE("messages", "has both page-faults and off-cpu; choose one event with -e");
}

TEST(a_graph_and_a_difference_tell_of_losses)
{
	WRITE("lossy", 0, 1, 60, TICKS("app|work", NSEC_PER_MSEC, 40));
	EXPECT_EQ(0, kstrobe("report lossy --format svg"));
	EXPECT_FILE("output", "60 of 100 samples were lost");
	EXPECT_EQ(0, kstrobe("report lossy --format svg --time 500ms-"));
	EXPECT_FILE("output", "60 samples were lost before the filters");
	EXPECT_EQ(0, kstrobe("report lossy --format svg --match nothing"));
	EXPECT_FILE("output", "60 samples were lost before the filters");
	EXPECT_EQ(0, kstrobe("diff lossy lossy"));
	EXPECT_FILE("output", "^Before: [^\n]*60 of 100 samples were lost\n");
}

TEST(a_range_may_be_of_the_times_that_script_prints)
{
	WRITE("ticks", 0, 10, 0, TICKS("app|work", NSEC_PER_MSEC, 100));
	EXPECT_STREQ("102.000000:\n102.500000:\n",
		     printed(KSTROBE " script ticks --time 102.000000-102.500000 | grep -o '10[0-9.]*:' | sed -n '1p;$p'"));
	EXPECT_STREQ("app;work 6\n", FOLDED("ticks --time 102,102.5"));
	EXPECT_STREQ("app;work 5\n", FOLDED("ticks --time 2-2.5"));
	EXPECT_TRUE(matches(FOLDED("ticks --time 2,2.5"), "--time was read as timestamps"));
}

TEST_MAIN
