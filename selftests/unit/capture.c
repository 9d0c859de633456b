// SPDX-License-Identifier: GPL-2.0-only
/* What a capture holds comes back whole, and what is done to it is noticed. */
#include "capture/window.h"
#include "capture/writer.h"
#include "lib/profiles.h"
#include "lib/test.h"
#include "output/timeline.h"
#include "record/meter.h"

#define SECOND NSEC_PER_SEC

static const struct kstrobe_losses no_losses;
static unsigned int warnings;

static void count_warning(const char *message, void *context)
{
	warnings++;
}

static int append(const void *data, size_t size, void *buffer)
{
	return kstrobe_array_append((struct kstrobe_buffer *)buffer, data, size);
}

static uint32_t random_stack(struct kstrobe_profile *profile, uint64_t *seed)
{
	uint32_t depth = next_random(seed) % 6, stack = KSTROBE_EMPTY_STACK;

	while (depth--) {
		uint64_t pick = next_random(seed) % 9;
		int name = kstrobe_profile_string(profile, text_of("f%d\n\xff", (int)pick));

		stack = kstrobe_profile_push(profile, stack, kstrobe_profile_intern_frame(profile,
			&(struct kstrobe_named_frame) { name, name, name, pick, pick % 4, name,
							-pick, pick << 30 }));
	}
	return stack;
}

static struct kstrobe_profile *random_profile(uint64_t seed, size_t samples)
{
	struct kstrobe_profile *profile = timed_profile(0, samples * SECOND);
	uint64_t values[KSTROBE_MAX_SAMPLE_VALUES];
	size_t i, j;

	for (i = 0; i <= KSTROBE_MEASURE_WAITS; i++)
		kstrobe_profile_add_event(profile, text_of("event%zu", i), i);
	for (i = 0; i < samples; i++) {
		uint32_t name = kstrobe_profile_string(profile, text_of("t%d", (int)(next_random(&seed) % 3)));
		struct kstrobe_profile_sample sample = {
			profile->start + i * SECOND, next_random(&seed) % 2 * 999,
			{ random_stack(profile, &seed), name, next_random(&seed) % 6, 1 + next_random(&seed) % 4 },
			kstrobe_profile_task(profile, &(struct kstrobe_task) { i % 2, UINT32_MAX, name }),
			next_random(&seed) % 3 * 300, .syscall = (int)(next_random(&seed) % 3) - 1,
			.nr_values = next_random(&seed) % 3 * 4,
		};

		if (kstrobe_event_is_off_cpu(&profile->events.at[sample.bucket.event]))
			sample.nr_values = 0;
		for (j = 0; j < ARRAY_SIZE(values); j++)
			values[j] = next_random(&seed) >> 8 * j;
		add_sample(profile, &sample, values);
	}
	return profile;
}

/* With a flush every few samples. */
static struct kstrobe_buffer capture_of(const struct kstrobe_profile *profile, uint64_t limit)
{
	const struct kstrobe_sample_list *samples = &profile->samples;
	struct kstrobe_buffer bytes = { 0 };
	struct kstrobe_writer writer;
	size_t i;

	kstrobe_writer_init(&writer, profile, &profile->origin, append, &bytes);
	writer.limit = limit;
	for (i = 0; i < samples->nr; i++) {
		kstrobe_writer_add(&writer, &samples->at[i], kstrobe_sample_values(samples, &samples->at[i]));
		if (i % 7 == 6)
			kstrobe_writer_flush(&writer, samples->at[i].time, &no_losses);
		if (i % 20 == 19 && !limit)
			kstrobe_writer_switch(&writer, profile);
	}
	kstrobe_writer_finish(&writer, profile->end, &no_losses);
	kstrobe_writer_deinit(&writer);
	return bytes;
}

/* NULL if it is refused. */
static struct kstrobe_profile *load(const void *bytes, size_t size, uint64_t from, uint64_t until)
{
	struct kstrobe_load_opts opts = {
		sizeof(opts), KSTROBE_LOAD_EACH_SAMPLE, .from = from, .until = until,
	};
	struct kstrobe_profile *profile = NULL;

	warnings = 0;
	kstrobe_set_warning_handler(count_warning, NULL);
	write_file("capture", bytes, size);
	kstrobe_profile_load((const char *[]) { "capture" }, 1, &opts, &profile);
	return profile;
}

TEST(every_field_comes_back)
{
	uint64_t seed;
	size_t i;

	for (seed = 1; seed <= 20; seed++) {
		struct kstrobe_profile *profile = random_profile(seed, seed * seed), *read;
		struct kstrobe_buffer bytes = capture_of(profile, 0);

		read = load(bytes.at, bytes.nr, 0, 0);
		ASSERT_NE(NULL, read);
		EXPECT_EQ(0, warnings);
		EXPECT_EQ(0, memcmp(&profile->origin, &read->origin, sizeof(read->origin)));
		EXPECT_STREQ(written(profile, "script"), written(read, "script"));
		EXPECT_STREQ(counted(profile), counted(read));
		for (i = 0; i < read->samples.nr; i++)
			EXPECT_EQ(profile->samples.at[i].syscall, read->samples.at[i].syscall);
	}
}

/* What is left is never other than the start of what there was. */
static bool is_noticed(const void *bytes, size_t size, const char *whole)
{
	struct kstrobe_profile *read = load(bytes, size, 0, 0);
	bool is_right = !read || (warnings == 1 && (!read->origin.wall ?
				  !kstrobe_profile_samples(read) :
				  read->incomplete && kstrobe_starts_with(whole, written(read, "script"))));

	kstrobe_profile_destroy(read);
	return is_right;
}

TEST(a_cut_at_any_byte_is_noticed_and_keeps_the_whole_chunks)
{
	struct kstrobe_profile *profile = random_profile(1, 24);
	struct kstrobe_buffer bytes = capture_of(profile, 0);
	const char *whole = written(profile, "script");
	size_t size;

	for (size = 0; size < bytes.nr; size++)
		ASSERT_TRUE(is_noticed(bytes.at, size, whole)) TH_LOG("at %zu", size);
	EXPECT_EQ(24, kstrobe_profile_samples(load(bytes.at, bytes.nr - 1, 0, 0)));
}

TEST(a_change_to_any_byte_is_noticed)
{
	struct kstrobe_profile *profile = random_profile(2, 24);
	struct kstrobe_buffer bytes = capture_of(profile, 0);
	const char *whole = written(profile, "script");
	uint64_t seed = 1;
	size_t at;

	for (at = 0; at < bytes.nr; at++) {
		uint8_t change = 1 + next_random(&seed) % 255;

		bytes.at[at] ^= change;
		ASSERT_TRUE(is_noticed(bytes.at, bytes.nr, whole)) TH_LOG("at %zu", at);
		bytes.at[at] ^= change;
	}
}

TEST(a_missing_chunk_or_a_tail_of_zeros_is_noticed)
{
	struct kstrobe_profile *profile = random_profile(3, 24);
	struct kstrobe_buffer bytes = capture_of(profile, 0);
	const char *whole = written(profile, "script");
	uint8_t *copy = calloc(2, bytes.nr);
	struct kstrobe_chunk chunk;
	size_t at, next;

	for (at = sizeof(struct kstrobe_capture_header); at < bytes.nr; at = next) {
		memcpy(&chunk, bytes.at + at, sizeof(chunk));
		next = at + sizeof(chunk) + chunk.size;
		memcpy(mempcpy(copy, bytes.at, at), bytes.at + next, bytes.nr - next);
		EXPECT_TRUE(is_noticed(copy, bytes.nr - (next - at), whole));
		memset(copy + at, 0, bytes.nr);
		EXPECT_TRUE(is_noticed(copy, bytes.nr, whole));
	}
}

TEST(a_later_format_is_refused_by_number)
{
	struct kstrobe_capture_header header = { KSTROBE_CAPTURE_MAGIC, 2 };

	header.crc = kstrobe_capture_header_crc(&header);
	EXPECT_EQ(NULL, load(&header, sizeof(header), 0, 0));
	EXPECT_TRUE(matches(kstrobe_last_error(), "format is 2.*use a newer"));
}

TEST(a_limit_is_kept_to_and_leaves_a_whole_capture)
{
	struct kstrobe_profile *profile = random_profile(4, 400), *read;
	const char *whole = written(profile, "script");
	uint64_t limit;

	for (limit = 1000; limit < 9000; limit += 317) {
		struct kstrobe_buffer bytes = capture_of(profile, limit);

		EXPECT_LE(bytes.nr, limit);
		EXPECT_GE(bytes.nr, limit - 512);
		read = load(bytes.at, bytes.nr, 0, 0);
		ASSERT_NE(NULL, read);
		EXPECT_EQ(0, warnings);
		EXPECT_TRUE(kstrobe_starts_with(whole, written(read, "script")));
	}
}

static struct kstrobe_profile *one_sample(enum kstrobe_measure measure, uint64_t at, uint64_t amount)
{
	struct kstrobe_profile *profile = timed_profile(0, 10 * SECOND);
	struct kstrobe_bucket bucket = named_bucket(profile, "app|f");

	bucket.end = KSTROBE_END_ROOT;
	kstrobe_profile_add_event(profile, "event", measure);
	add_sample(profile, &(struct kstrobe_profile_sample) {
		profile->start + at, amount, bucket,
		kstrobe_profile_task(profile, &(struct kstrobe_task) { 1, 1, bucket.comm }) }, NULL);
	return profile;
}

TEST(a_name_that_comes_late_reaches_the_earlier_samples)
{
	struct kstrobe_profile *profile = one_sample(KSTROBE_MEASURE_HITS, 0, 1);
	struct kstrobe_buffer bytes = { 0 };
	struct kstrobe_writer writer;

	kstrobe_writer_init(&writer, profile, &profile->origin, append, &bytes);
	kstrobe_writer_add(&writer, profile->samples.at, NULL);
	kstrobe_writer_flush(&writer, profile->start, &no_losses);
	kstrobe_profile_rename(profile, 0, KSTROBE_CODE_JIT, kstrobe_profile_string(profile, "late"), 0);
	kstrobe_writer_finish(&writer, profile->end, &no_losses);
	EXPECT_STREQ("app;late_[j] 1\n", written(load(bytes.at, bytes.nr, 0, 0), "folded"));
}

TEST(a_sleep_is_cut_to_the_range_and_spread_over_its_slots)
{
	struct kstrobe_profile *profile = one_sample(KSTROBE_MEASURE_SLEEPS, SECOND / 2, 2 * SECOND);
	struct kstrobe_timeline timeline = kstrobe_timeline(profile, SECOND);
	struct kstrobe_buffer bytes = capture_of(profile, 0);
	struct kstrobe_share share = { 0 };
	struct kstrobe_view view;
	const char *shares = "";

	EXPECT_STREQ("app;f;[sleeping] 1500000\n",
		     written(load(bytes.at, bytes.nr, SECOND, 5 * SECOND), "folded"));
	EXPECT_STREQ("", written(load(bytes.at, bytes.nr, 3 * SECOND, 0), "folded"));

	kstrobe_view_init(&view, profile, &(struct kstrobe_write_opts) { 0 });
	while (kstrobe_timeline_next(&timeline, &view, profile->samples.at, &share))
		shares = text_of("%s%d:%d ", shares, (int)share.slot, (int)(share.weight / NSEC_PER_MSEC));
	EXPECT_STREQ("0:500 1:1000 2:500 ", shares);
}

TEST(a_window_holds_whole_captures_and_drops_the_oldest)
{
	struct kstrobe_window window = { 0 };
	struct kstrobe_profile *read;
	size_t i, size = 0;

	for (i = 1; i <= 3; i++) {
		struct kstrobe_buffer bytes = capture_of(random_profile(i, i), 0);

		ASSERT_EQ(0, kstrobe_window_take(bytes.at, bytes.nr, &window));
		size += i > 1 ? bytes.nr : 0;
	}
	kstrobe_window_trim(&window, 0, size);
	ASSERT_EQ(0, kstrobe_window_load(&window, NULL, &read));
	EXPECT_EQ(2 + 3, kstrobe_profile_samples(read));
}

TEST(the_meter_sees_a_burst_that_is_long_past)
{
	struct kstrobe_meter meter = { .clock = 1 };
	unsigned int ms;

	/* A tenth of a CPU, with all of one from 3 s to 5 s */
	for (ms = 0; ms < 10000; ms++) {
		if (ms % 10 == 0 || (ms >= 3000 && ms < 5000))
			kstrobe_meter_add(&meter, &(struct kstrobe_profile_sample) { ms * NSEC_PER_MSEC, NSEC_PER_MSEC });
		if (ms == 1999)
			EXPECT_EQ(10, kstrobe_meter_read(&meter));
	}
	EXPECT_EQ(100, kstrobe_meter_read(&meter));
	EXPECT_EQ(0, kstrobe_meter_read(&meter));
}

TEST_MAIN
