// SPDX-License-Identifier: GPL-2.0-only
/* What a capture holds comes back whole, and what is done to it is noticed. */
#include "capture/writer.h"
#include "lib/profiles.h"
#include "lib/test.h"
#include "output/timeline.h"
#include "sink/meter.h"
#include "sink/window.h"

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

/* Returns NULL if the capture is refused. */
static struct kstrobe_profile *load(const void *bytes, size_t size, uint64_t from, uint64_t until)
{
	struct kstrobe_load_opts opts = {
		.size = sizeof(opts), .flags = KSTROBE_LOAD_EACH_SAMPLE, .from = from,
			.until = until,
	};
	struct kstrobe_profile *profile = NULL;

	warnings = 0;
	kstrobe_set_warning_handler(count_warning, NULL);
	write_file("capture", bytes, size);
	kstrobe_profile_load((const char *[]) { "capture" }, 1, &opts, &profile);
	return profile;
}

/* Lists what the script format leaves out: each sample's system call, and its frames' languages. */
static const char *hidden_fields(const struct kstrobe_profile *profile)
{
	struct kstrobe_sample_info sample = { .size = sizeof(sample) };
	struct kstrobe_frame_info frame = { .size = sizeof(frame) };
	struct kstrobe_iterator *iterator;
	FILE *to = fopen("fields", "we");
	unsigned int i;

	if (kstrobe_iterator_create(profile, 0, &iterator))
		abort();
	while (kstrobe_iterator_next(iterator, &sample) > 0) {
		fprintf(to, "\n%d:", sample.syscall);
		for (i = 0; !kstrobe_iterator_frame(iterator, i, &frame); i++)
			fprintf(to, " %u %s", frame.language, frame.build);
	}
	kstrobe_iterator_destroy(iterator);
	fclose(to);
	return read_file("fields", NULL);
}

TEST(every_field_comes_back)
{
	uint64_t seed;

	for (seed = 1; seed <= 20; seed++) {
		struct kstrobe_profile *profile __scoped = NULL, *read __scoped = NULL;
		size_t size;
		uint8_t *bytes = random_capture(seed, seed * seed, 0, &size, &profile);

		read = load(bytes, size, 0, 0);
		free(bytes);
		ASSERT_NE(NULL, read);
		EXPECT_EQ(0, warnings);
		EXPECT_EQ(0, memcmp(&profile->origin, &read->origin, sizeof(read->origin)));
		EXPECT_STREQ(written(profile, "script"), written(read, "script"));
		EXPECT_STREQ(counted(profile), counted(read));
		EXPECT_STREQ(hidden_fields(profile), hidden_fields(read));
	}
}

/* The longest runs fill several chunks. */
TEST(a_run_is_written_and_counted_as_its_samples_are)
{
	for (uint64_t seed = 1; seed <= 6; seed++) {
		struct kstrobe_profile *singly __scoped = NULL, *by_runs __scoped = NULL, *read __scoped = NULL;
		size_t size, longest = seed < 6 ? 2 * seed * seed : 1200;
		uint8_t *bytes;

		free(random_runs(seed, 40, longest, false, &size, &singly));
		bytes = random_runs(seed, 40, longest, true, &size, &by_runs);
		read = load(bytes, size, 0, 0);
		free(bytes);
		ASSERT_NE(NULL, read);
		EXPECT_EQ(0, warnings);
		EXPECT_EQ(0, strcmp(written(singly, "script"), written(read, "script")));
		EXPECT_EQ(0, strcmp(counted(singly), counted(by_runs)));
		ASSERT_EQ(singly->buckets.amounts.nr, by_runs->buckets.amounts.nr);
		EXPECT_EQ(0, memcmp(singly->buckets.amounts.at, by_runs->buckets.amounts.at,
				    singly->buckets.amounts.nr * sizeof(struct kstrobe_amount)));
		EXPECT_EQ(0, memcmp(singly->nr_by_end, by_runs->nr_by_end, sizeof(singly->nr_by_end)));
		for (size_t i = 0; i < singly->events.nr; i++)
			EXPECT_EQ(singly->events.at[i].has_mixed_periods, by_runs->events.at[i].has_mixed_periods);
	}
}

/* The script of a capture of 24 samples, whose bytes the caller frees. */
static const char *small_capture(uint64_t seed, uint8_t **bytes, size_t *size)
{
	struct kstrobe_profile *profile __scoped = NULL;

	*bytes = random_capture(seed, 24, 0, size, &profile);
	return written(profile, "script");
}

/* What is left is never other than the start of what there was. */
static bool is_noticed(const void *bytes, size_t size, const char *whole)
{
	struct kstrobe_profile *read __scoped = load(bytes, size, 0, 0);

	if (!read)
		return true;
	if (warnings != 1)
		return false;
	if (!read->origin.wall)
		return !kstrobe_profile_samples(read);
	return read->incomplete && kstrobe_starts_with(whole, written(read, "script"));
}

TEST(a_cut_at_any_byte_is_noticed_and_keeps_the_whole_chunks)
{
	struct kstrobe_profile *read __scoped = NULL;
	size_t size, cut;
	uint8_t *bytes;
	const char *whole = small_capture(1, &bytes, &size);

	for (cut = 0; cut < size; cut++)
		ASSERT_TRUE(is_noticed(bytes, cut, whole)) TH_LOG("at %zu", cut);
	read = load(bytes, size - 1, 0, 0);
	EXPECT_STREQ(whole, written(read, "script"));
	free(bytes);
}

TEST(a_change_to_any_byte_is_noticed)
{
	uint64_t seed = 1;
	size_t size, at;
	uint8_t *bytes;
	const char *whole = small_capture(2, &bytes, &size);

	for (at = 0; at < size; at++) {
		uint8_t change = 1 + next_random(&seed) % 255;

		bytes[at] ^= change;
		ASSERT_TRUE(is_noticed(bytes, size, whole)) TH_LOG("at %zu", at);
		bytes[at] ^= change;
	}
	free(bytes);
}

TEST(a_missing_chunk_or_a_tail_of_zeros_is_noticed)
{
	size_t size, at, next;
	uint8_t *bytes;
	const char *whole = small_capture(3, &bytes, &size);
	uint8_t *copy = calloc(2, size);
	struct kstrobe_chunk chunk;

	for (at = sizeof(struct kstrobe_capture_header); at < size; at = next) {
		memcpy(&chunk, bytes + at, sizeof(chunk));
		next = at + sizeof(chunk) + chunk.size;
		memcpy(mempcpy(copy, bytes, at), bytes + next, size - next);
		EXPECT_TRUE(is_noticed(copy, size - (next - at), whole));
		memset(copy + at, 0, size);
		EXPECT_TRUE(is_noticed(copy, size, whole));
	}
	free(copy);
	free(bytes);
}

TEST(a_later_format_is_refused_by_number)
{
	struct kstrobe_capture_header header = { .magic = KSTROBE_CAPTURE_MAGIC, .version = 3 };

	header.crc = kstrobe_capture_header_crc(&header);
	EXPECT_EQ(NULL, load(&header, sizeof(header), 0, 0));
	EXPECT_TRUE(matches(kstrobe_last_error(), "format is 3.*only formats 1 to 2; use a newer"));
}

TEST(a_limit_is_kept_to_and_leaves_a_whole_capture)
{
	struct kstrobe_profile *profile __scoped = NULL;
	const char *whole;
	uint64_t limit;
	size_t size;

	free(random_capture(4, 400, 0, &size, &profile));
	whole = written(profile, "script");
	for (limit = 1000; limit < 9000; limit += 317) {
		uint8_t *bytes = random_capture(4, 400, limit, &size, NULL);
		struct kstrobe_profile *read __scoped = load(bytes, size, 0, 0);

		free(bytes);
		EXPECT_LE(size, limit);
		EXPECT_GE(size, limit - 512);
		ASSERT_NE(NULL, read);
		EXPECT_EQ(0, warnings);
		EXPECT_TRUE(kstrobe_starts_with(whole, written(read, "script")));
	}
}

static struct kstrobe_profile *one_event(const struct kstrobe_event_type *type,
					 struct kstrobe_profile_sample *sample)
{
	struct kstrobe_profile *profile = timed_profile(0, 10 * SECOND);

	kstrobe_profile_add_event(profile, "event", type, 1);
	*sample = (struct kstrobe_profile_sample) {
		.time = profile->start, .amount = 1, .bucket = named_bucket(profile, "app|f"),
		.count = 1, .syscall = -1,
	};
	sample->bucket.end = KSTROBE_END_ROOT;
	sample->task = kstrobe_profile_task(profile, &(struct kstrobe_task) {
		.pid = 1, .tid = 1, .name = sample->bucket.comm });
	return profile;
}

TEST(a_sample_of_a_known_stack_takes_five_bytes)
{
	struct kstrobe_profile_sample sample;
	struct kstrobe_profile *profile __scoped = one_event(&kstrobe_clock_event, &sample);
	struct kstrobe_buffer bytes = { 0 };
	struct kstrobe_writer writer;
	int i;

	kstrobe_writer_init(&writer, profile, &profile->origin, append, &bytes);
	for (i = 0; i < 10000; i++, sample.time += NSEC_PER_MSEC)
		kstrobe_writer_add(&writer, &sample, NULL);
	EXPECT_EQ(0, kstrobe_writer_finish(&writer, profile->end, &no_losses));
	kstrobe_writer_deinit(&writer);
	EXPECT_LE(bytes.nr, 5 * 10000 + 300);
	free(bytes.at);
}

TEST(a_name_that_comes_late_reaches_the_earlier_samples)
{
	struct kstrobe_profile_sample sample;
	struct kstrobe_profile *profile __scoped = one_event(&kstrobe_hit_event, &sample);
	struct kstrobe_profile *read __scoped = NULL;
	struct kstrobe_buffer bytes = { 0 };
	struct kstrobe_writer writer;

	kstrobe_writer_init(&writer, profile, &profile->origin, append, &bytes);
	kstrobe_writer_add(&writer, &sample, NULL);
	kstrobe_writer_flush(&writer, profile->start, &no_losses);
	kstrobe_writer_forget_stacks(&writer);
	kstrobe_profile_rename(profile, 0, &(struct kstrobe_named_frame) {
		.language = KSTROBE_LANGUAGE_JIT, .name = kstrobe_profile_string(profile, "late"),
		.source = kstrobe_profile_string(profile, "app.js"), .line = 12,
	});
	kstrobe_writer_finish(&writer, profile->end, &no_losses);
	kstrobe_writer_deinit(&writer);
	read = load(bytes.at, bytes.nr, 0, 0);
	free(bytes.at);
	EXPECT_EQ(12, kstrobe_profile_get_frame(read, 0)->line);
	EXPECT_STREQ("app.js", kstrobe_profile_text(read, kstrobe_profile_get_frame(read, 0)->source));
	EXPECT_STREQ("app;late_[j] 1\n", written(read, "folded"));
}

static const char *folded_in_range(const struct kstrobe_profile *profile, uint64_t from,
				   uint64_t until)
{
	struct kstrobe_profile *read __scoped = NULL;
	const char *bytes;
	size_t size;

	written(profile, "capture");
	bytes = read_file("out", &size);
	read = load(bytes, size, from, until);
	return written(read, "folded");
}

static const char *shares_of(const struct kstrobe_profile *profile,
			     const struct kstrobe_profile_sample *sample)
{
	struct kstrobe_timeline timeline = kstrobe_timeline(profile, SECOND);
	const struct kstrobe_logged_sample logged = { .sample = *sample };
	struct kstrobe_share share = { 0 };
	struct kstrobe_view view;
	const char *shares = "";

	kstrobe_view_init(&view, profile, &(struct kstrobe_write_opts) { 0 });
	while (kstrobe_timeline_next(&timeline, &view, &logged, &share))
		shares = text_of("%s%d:%d ", shares, (int)share.slot,
				 (int)(share.weight / NSEC_PER_MSEC));
	return shares;
}

TEST(a_sleep_is_cut_to_the_range_and_spread_over_its_slots)
{
	struct kstrobe_profile_sample sample;
	struct kstrobe_profile *profile __scoped = one_event(&kstrobe_sleep_event, &sample);

	sample.time += SECOND / 2;
	sample.amount = 2 * SECOND;
	add_sample(profile, &sample, NULL);
	EXPECT_STREQ("app;f;[sleeping] 1500000\n", folded_in_range(profile, SECOND, 5 * SECOND));
	EXPECT_STREQ("", folded_in_range(profile, 3 * SECOND, 0));
	EXPECT_STREQ("0:500 1:1000 2:500 ", shares_of(profile, &sample));
	sample.count = 3;
	EXPECT_STREQ("0:1500 1:3000 2:1500 ", shares_of(profile, &sample));
}

TEST(a_window_holds_whole_captures_and_drops_the_oldest)
{
	struct kstrobe_profile *read __scoped = NULL;
	struct kstrobe_window window = { 0 };
	size_t i, size, kept_size = 0;
	uint64_t kept_samples = 0;

	for (i = 1; i <= 3; i++) {
		struct kstrobe_profile *profile __scoped = NULL;
		uint8_t *bytes = random_capture(i, i, 0, &size, &profile);

		ASSERT_EQ(0, kstrobe_window_take(bytes, size, &window));
		free(bytes);
		kept_size += i > 1 ? size : 0;
		kept_samples += i > 1 ? kstrobe_profile_samples(profile) : 0;
	}
	kstrobe_window_trim(&window, 0, kept_size);
	ASSERT_EQ(0, kstrobe_window_load(&window, NULL, &read));
	EXPECT_EQ(kept_samples, kstrobe_profile_samples(read));
	kstrobe_window_deinit(&window);
}

TEST(the_meter_sees_a_burst_that_is_long_past)
{
	struct kstrobe_meter meter = { 0 };
	unsigned int ms;

	/* A tenth of a CPU, with all of one from 3 s to 5 s */
	for (ms = 0; ms < 10000; ms++) {
		if (ms % 10 == 0 || (ms >= 3000 && ms < 5000))
			kstrobe_meter_add(&meter, ms * NSEC_PER_MSEC, NSEC_PER_MSEC);
		if (ms == 1999)
			EXPECT_EQ(10, kstrobe_meter_read(&meter));
	}
	EXPECT_EQ(100, kstrobe_meter_read(&meter));
	EXPECT_EQ(0, kstrobe_meter_read(&meter));
}

TEST_MAIN
