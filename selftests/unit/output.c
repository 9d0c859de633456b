// SPDX-License-Identifier: GPL-2.0-only
/* Folded stacks, the flame graph's layout, and the text in both. */
#include "base/text.h"
#include "lib/profiles.h"
#include "lib/test.h"
#include "symbol/short_name.h"

TEST(folded_stacks_are_merged_and_in_order)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();

	add_stack(profile, "app|main|write|k:vfs_write", KSTROBE_END_ROOT, 3);
	add_stack(profile, "app|jit", KSTROBE_END_ANONYMOUS, 1);
	add_stack(profile, "app|main", KSTROBE_END_ROOT, 2);
	add_stack(profile, "kworker|k:worker", KSTROBE_END_NO_USER_STACK, 4);
	add_stack(profile, "app|main", KSTROBE_END_ROOT, 5);
	add_stack(profile, "app|main", 200, 6);
	EXPECT_STREQ("app;[cut: anonymous code];jit 1\n"
		     "app;[cut: unknown];main 6\n"
		     "app;main 7\n"
		     "app;main;write;vfs_write_[k] 3\n"
		     "kworker;worker_[k] 4\n", written(profile, "folded"));
}

TEST(several_events_are_kept_apart)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();

	kstrobe_profile_add_event(profile, "cycles", &kstrobe_counter_event, 1);
	add_stack(profile, "app|f", KSTROBE_END_DEPTH, 1);
	EXPECT_STREQ("app;[cut: max-depth];f 1\n", written(profile, "folded"));
	kstrobe_profile_add_event(profile, "faults", &kstrobe_counter_event, 1);
	EXPECT_STREQ("app;[cut: max-depth];[cycles];f 1\n", written(profile, "folded"));
}

static void add_timed(struct kstrobe_profile *profile, const char *path, uint32_t event,
		      uint64_t count, uint64_t nanoseconds)
{
	add_event_stack(profile, path, (struct kstrobe_bucket) { .event = event,
			.end = KSTROBE_END_ROOT },
			(struct kstrobe_amount) { .count = count, .sum = nanoseconds });
}

TEST(a_clock_and_off_cpu_time_make_one_wall_clock_profile)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();

	kstrobe_profile_add_event(profile, "cpu-clock", &kstrobe_clock_event, 1);
	add_timed(profile, "app|f", 0, 2, 2000000);
	EXPECT_STREQ("app;f 2\n", written(profile, "folded"));

	kstrobe_profile_add_event(profile, "off-cpu", &kstrobe_sleep_event, 1);
	kstrobe_profile_add_event(profile, "off-cpu", &kstrobe_wait_event, 1);
	add_timed(profile, "app|f", 1, 1, 7000500);
	add_timed(profile, "app|f", 2, 1, 20);
	EXPECT_STREQ("app;f 2000\napp;f;[sleeping] 7001\napp;f;[waiting for CPU] 1\n",
		     written(profile, "folded"));
	EXPECT_TRUE(matches(written(profile, "svg"), ">9002 us of wall-clock<"));

	kstrobe_profile_add_event(profile, "kprobe:g", &kstrobe_hit_event, 1);
	add_timed(profile, "app|f", 3, 5, 0);
	EXPECT_EQ(-EDOM, kstrobe_profile_write(profile, "folded", NULL, stdout));
	EXPECT_TRUE(matches(written(profile, "svg"),
			    ">9002 us of wall-clock<.*>5 hits of kprobe:g<"));
	EXPECT_TRUE(matches(counted(profile),
			    "^app;\\[cpu-clock\\];f 2\napp;\\[kprobe:g\\];f 5\n"));
}

static void add_call(struct kstrobe_profile *profile, uint64_t nanoseconds, uint64_t result)
{
	struct kstrobe_profile_sample sample = {
		.amount = nanoseconds, .count = 1, .nr_values = 1,
	};

	kstrobe_event_observe(&profile->events.at[0], &sample, &result);
}

TEST(the_text_report_has_latencies_values_and_totals)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();

	kstrobe_profile_add_event(profile, "kretprobe:\033g", &kstrobe_call_event, 1);
	kstrobe_profile_add_event(profile, "kprobe:silent", &kstrobe_hit_event, 1);
	add_timed(profile, "app|f|f|k:g", 0, 3, 3000);
	add_timed(profile, "app|k:g", 0, 1, 5000);
	add_call(profile, 1023, 0xfffffffe);
	add_call(profile, 2048, -11);
	add_call(profile, 4095, -11);
	EXPECT_STREQ("Profile\n\n== kretprobe:\\x1bg: 4 calls\n\n"
		     "Latency: 3 in 7.17 us; min 1.02 us, mean 2.39 us, max 4.09 us\n"
		     "Percentiles: p50 2.06 us, p90 4.09 us, p99 4.09 us, p99.9 4.09 us\n"
		     "     512 ns -   1.02 us          1  ####################\n"
		     "    1.02 us -   2.05 us          0\n"
		     "    2.05 us -    4.1 us          2  ########################################\n\n"
		     "Commonest return values\n           2  -11\n           1  0xfffffffe (-2)\n\n"
		     "    Self    Total        calls  Function\n"
		     " 100.00%  100.00%            4  g_[k]\n"
		     "   0.00%   75.00%            3  f\n\n"
		     "Heaviest stacks, leaf first\n\n75.00%, 3 calls\n    g_[k]\n    f\n    f\n    in app\n\n"
		     "25.00%, 1 calls\n    g_[k]\n    in app\n\n1 of 2 events had no samples.\n",
		     written(profile, "text"));
}

TEST(any_name_stays_one_frame)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();

	add_stack(profile, "|a;b c|\033[2J\n|caf\xc3\xa9 \xe2\x82", KSTROBE_END_ROOT, 1);
	EXPECT_STREQ("[no name];a:b c;\\x1b[2J\\x0a;caf\xc3\xa9 \\xe2\\x82 1\n",
		     written(profile, "folded"));
}

TEST(clean_text_is_valid_and_inert)
{
	static const char *const cases[][2] = {
		{ "\xf0\x9f\x94\xa5", "\xf0\x9f\x94\xa5" },
		{ "\xc2\x9b", "\\xc2\\x9b" },			/* CSI */
		{ "\xc0\xaf", "\\xc0\\xaf" },			/* too long */
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },		/* a surrogate */
		{ "\xef\xbf\xbf", "\\xef\\xbf\\xbf" },		/* not allowed in XML */
		{ "\xe2\x80\xae", "\\xe2\\x80\\xae" },		/* reverses what follows */
	};
	char clean[16];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		kstrobe_text_clean(clean, sizeof(clean), cases[i][0]);
		EXPECT_STREQ(cases[i][1], clean);
	}
	kstrobe_text_clean(clean, 3, "a\xc3\xa9");
	EXPECT_STREQ("a", clean);
}

TEST(long_lists_in_a_name_are_shortened)
{
	static const char *const cases[][2] = {
		{ "std::vector<Item, std::allocator<Item> >::push_back", "std::vector<...>::push_back" },
		{ "max<int>" },
		{ "(anonymous namespace)::run" },
		{ "shop::(anonymous namespace)::run" },
		{ "a::f(std::string const&, int)::{lambda(int)#1}::operator()", "a::f(...)::{lambda(int)#1}::operator()" },
		{ "std::operator<< <char, std::char_traits<char> >", "std::operator<< <...>" },
		{ "Box<std::pair<long, long> >::operator->", "Box<...>::operator->" },
		{ "Order::operator<(Order const&, Order const&)" },
		{ "pick<(1>2), std::less<long>, long>", "pick<...>" },
		{ "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop" },
		{ "core::ptr::drop_in_place<fn() -> alloc::string::String>", "core::ptr::drop_in_place<...>" },
		{ "net/http.(*persistConnWriterState).flush" },
		{ "unfinished<std::vector<long, long, long>" },
	};
	char buffer[KSTROBE_NAME_SIZE];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1] ?: cases[i][0], kstrobe_short_name(cases[i][0], buffer));
}

TEST(a_hundred_thousand_stacks_stay_distinct)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	const char *text;
	int i;

	for (i = 0; i < 100000; i++)
		add_stack(profile, text_of("app|f%d|g%d", i / 400, i % 400), KSTROBE_END_ROOT,
			  1 + i);
	text = written(profile, "folded");
	EXPECT_EQ(100000, count_lines(text));
	EXPECT_NE(NULL, strstr(text, "\napp;f249;g399 100000\n"));
}

TEST(a_frames_place_in_the_graph_is_its_share)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	const char *svg;

	add_stack(profile, "app|b", KSTROBE_END_ROOT, 3);
	add_stack(profile, "app|a<&>", KSTROBE_END_ROOT, 1);
	svg = written(profile, "svg");
	EXPECT_NE(NULL, strstr(svg, "<title>a&#60;&#38;&#62; (1 sample, 25.00%)</title>"
				    "<rect x=\"1.0000%\" y=\"78\" width=\"24.5000%\""));
	EXPECT_NE(NULL, strstr(svg, "<title>b (3 samples, 75.00%)</title>"
				    "<rect x=\"25.5000%\" y=\"78\" width=\"73.5000%\""));
}

TEST(the_commonest_culprit_is_named)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	struct kstrobe_ending ending = { .size = sizeof(ending) };

	add_stack(profile, "app|x|leaf", KSTROBE_END_NO_RULE, 3);
	add_stack(profile, "app|y|one", KSTROBE_END_NO_RULE, 2);
	add_stack(profile, "app|y|two", KSTROBE_END_NO_RULE, 2);
	add_stack(profile, "app|z", KSTROBE_END_ROOT, 9);
	ASSERT_EQ(0, kstrobe_profile_ending(profile, KSTROBE_END_NO_RULE, &ending));
	EXPECT_EQ(7, ending.samples);
	EXPECT_STREQ("no unwind info", ending.reason);
	EXPECT_STREQ("/lib/y.so", ending.file);
}

TEST(options_from_a_later_release_are_taken_if_unused)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	struct {
		struct kstrobe_write_opts known;
		uint64_t later;
	} opts = { .known.size = sizeof(opts) };

	EXPECT_EQ(0, kstrobe_profile_write(profile, "folded", &opts.known, stdout));
	opts.later = 1;
	EXPECT_EQ(-E2BIG, kstrobe_profile_write(profile, "folded", &opts.known, stdout));
	EXPECT_EQ(-EINVAL, kstrobe_profile_write(profile, "gif", NULL, stdout));
}

TEST(a_full_disk_is_reported)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	FILE *full = fopen("/dev/full", "we");

	add_stack(profile, "app|f", KSTROBE_END_ROOT, 1);
	EXPECT_EQ(-ENOSPC, kstrobe_profile_write(profile, "folded", NULL, full));
	fclose(full);
}

TEST(the_iterator_gives_samples_in_time_or_their_sums)
{
	struct kstrobe_profile *profile __scoped = timed_profile(0, NSEC_PER_SEC);
	struct kstrobe_profile_sample sample = {
		.bucket = named_bucket(profile, "app|main|k:read"),
	};
	struct kstrobe_sample_info info = { .size = sizeof(info) };
	struct kstrobe_frame_info frame = { .size = sizeof(frame) };
	struct kstrobe_value_info value = { .size = sizeof(value) };
	struct kstrobe_iterator *iterator;

	kstrobe_profile_add_event(profile, "kretprobe:read", &kstrobe_call_event, 10);
	sample.task = kstrobe_profile_task(profile, &(struct kstrobe_task) { .pid = 7, .tid = 8 });
	sample.bucket.end = KSTROBE_END_DEPTH;
	sample.nr_values = 1;
	for (sample.time = 2; sample.time; sample.time--) {
		sample.amount = 100 * sample.time;
		add_sample(profile, &sample, &sample.time);
	}

	ASSERT_EQ(0, kstrobe_iterator_create(profile, 0, &iterator));
	EXPECT_EQ(-ENOENT, kstrobe_iterator_frame(iterator, 0, &frame));
	ASSERT_EQ(1, kstrobe_iterator_next(iterator, &info));
	EXPECT_TRUE(info.time == 1 && info.amount == 100 && info.period == 10 && info.tid == 8);
	EXPECT_STREQ("max-depth", info.cut);
	ASSERT_EQ(0, kstrobe_iterator_frame(iterator, 0, &frame));
	EXPECT_STREQ("read", frame.name);
	EXPECT_EQ(KSTROBE_LANGUAGE_KERNEL, frame.language);
	EXPECT_EQ(-ENOENT, kstrobe_iterator_frame(iterator, 2, &frame));
	ASSERT_EQ(0, kstrobe_iterator_value(iterator, 0, &value));
	EXPECT_STREQ("retval", value.name);
	EXPECT_EQ(1, value.number);
	EXPECT_EQ(-ENOENT, kstrobe_iterator_value(iterator, 1, &value));
	EXPECT_EQ(1, kstrobe_iterator_next(iterator, &info));
	EXPECT_EQ(0, kstrobe_iterator_next(iterator, &info));
	kstrobe_iterator_destroy(iterator);

	add_stack(profile, "other|f", KSTROBE_END_ROOT, 5);
	EXPECT_EQ(-ENODATA, kstrobe_iterator_create(profile, 0, &iterator));
	EXPECT_EQ(-EINVAL, kstrobe_iterator_create(profile, 2, &iterator));
	ASSERT_EQ(0, kstrobe_iterator_create(profile, KSTROBE_ITERATE_SUMS, &iterator));
	ASSERT_EQ(1, kstrobe_iterator_next(iterator, &info));
	EXPECT_TRUE(info.count == 2 && info.amount == 300 && info.nr_frames == 2 &&
		    !info.nr_values);
	ASSERT_EQ(1, kstrobe_iterator_next(iterator, &info));
	EXPECT_STREQ("other", info.group);
	kstrobe_iterator_destroy(iterator);
}

TEST_MAIN
