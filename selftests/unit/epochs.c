// SPDX-License-Identifier: GPL-2.0-only
/* A profile of many epochs gives just what a profile of one does, and loses nothing on the way. */
#include <signal.h>
#include <sys/resource.h>

#include "capture/load.h"
#include "lib/profiles.h"
#include "lib/test.h"
#include "os/sorter.h"

#define ONE_EPOCH	KSTROBE_EPOCH_STACKS
/* With this bound, every buffer is tiny too, and each sort takes several rounds of merging. */
#define TINY_EPOCH	8
#define NO_DIRECTORY	"/nonexistent"

static struct kstrobe_profile *load(const char *const *paths, struct kstrobe_load_opts opts,
				    size_t max_stacks)
{
	struct kstrobe_profile *profile = NULL;
	struct kstrobe_importer importer;
	size_t nr = 0;
	int error;

	while (paths[nr])
		nr++;
	opts.size = sizeof(opts);
	error = kstrobe_importer_init(&importer, &opts);
	importer.profile->max_stacks = max_stacks;
	if (!error)
		error = kstrobe_import_files(&importer, paths, nr);
	kstrobe_importer_finish(&importer, error, &profile);
	return profile;
}

#define PATHS(...) ((const char *const []) { __VA_ARGS__, NULL })

static void write_random_capture(const char *path, uint64_t seed, size_t samples)
{
	size_t size;
	uint8_t *bytes = random_capture(seed, samples, 0, &size, NULL);

	write_file(path, bytes, size);
	free(bytes);
}

struct output {
	const char *format;
	uint64_t flags;
	const char *callers_of;
};

static const struct output outputs[] = {
	{ "capture" }, { "script", KSTROBE_WRITE_LINES }, { "html" }, { "pprof" }, { "otlp" }, { "firefox" }, { "svg" },
	{ "svg", KSTROBE_WRITE_INVERTED | KSTROBE_WRITE_BY_TIME },
	{ "folded", KSTROBE_WRITE_BY_COUNT },
	{ "folded", KSTROBE_WRITE_BY_COUNT | KSTROBE_WRITE_INVERTED | KSTROBE_WRITE_LINES },
	{ "text" }, { "text", KSTROBE_WRITE_TREE },
	{ "text", KSTROBE_WRITE_BY_TIME | KSTROBE_WRITE_BY_TOTAL },
	{ "text", 0, "f3\n\xff" }, { "text", KSTROBE_WRITE_BUSIEST },
	{ "text", KSTROBE_WRITE_PROCESSES },
};

static int write_to(const char *path, const struct kstrobe_profile *profile,
		    const struct output *output,
		    const struct kstrobe_profile *baseline)
{
	struct kstrobe_write_opts opts = {
		.size = sizeof(opts), .flags = output->flags, .callers_of = output->callers_of,
		.baseline = baseline,
	};
	FILE *file = fopen(path, "we");
	int error = kstrobe_profile_write(profile, output->format, &opts, file);

	fclose(file);
	return error;
}

static bool files_are_equal(const char *path, const char *other)
{
	size_t size, other_size;
	const char *bytes = read_file(path, &size), *other_bytes = read_file(other, &other_size);

	return size && size == other_size && !memcmp(bytes, other_bytes, size);
}

static void expect_same_endings(TEST_CONTEXT, const struct kstrobe_profile *one,
				const struct kstrobe_profile *many)
{
	unsigned int end;

	for (end = 0; end <= KSTROBE_END_KERNEL_CUT; end++) {
		struct kstrobe_ending expected = { .size = sizeof(expected) }, got = expected;

		ASSERT_EQ(0, kstrobe_profile_ending(one, end, &expected));
		ASSERT_EQ(0, kstrobe_profile_ending(many, end, &got));
		EXPECT_EQ(expected.samples, got.samples);
		EXPECT_STREQ(expected.file ? expected.file : "", got.file ? got.file : "");
	}
}

/* The profile of one epoch is written where no temporary file can be made. */
static void expect_same_outputs(TEST_CONTEXT, const struct kstrobe_profile *one,
				const struct kstrobe_profile *many, bool has_time)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(outputs); i++) {
		const struct output *output = &outputs[i];

		if (kstrobe_format_check(output->format, NULL))
			continue;
		if (!has_time &&
		    (!strcmp(output->format, "capture") || !strcmp(output->format, "script") || !strcmp(output->format, "firefox") ||
				  output->flags & (KSTROBE_WRITE_BUSIEST | KSTROBE_WRITE_PROCESSES)))
			continue;
		setenv("TMPDIR", NO_DIRECTORY, 1);
		EXPECT_EQ(0, write_to("one", one, output, NULL)) TH_LOG("%s", kstrobe_last_error());
		setenv("TMPDIR", ".", 1);
		EXPECT_EQ(0, write_to("many", many, output, NULL)) TH_LOG("%s",
									  kstrobe_last_error());
		EXPECT_TRUE(files_are_equal("one", "many")) TH_LOG("output %zu, %s", i,
								   output->format);
	}
	expect_same_endings(_metadata, one, many);
}

static void compare_loads(TEST_CONTEXT, const char *const *paths, struct kstrobe_load_opts opts)
{
	struct kstrobe_profile *one __scoped = NULL, *many __scoped = NULL;

	setenv("TMPDIR", NO_DIRECTORY, 1);
	one = load(paths, opts, ONE_EPOCH);
	setenv("TMPDIR", ".", 1);
	many = load(paths, opts, TINY_EPOCH);
	ASSERT_TRUE(one && many) TH_LOG("%s", kstrobe_last_error());
	EXPECT_EQ(0, one->past.nr);
	EXPECT_LT(20, many->past.nr);
	expect_same_outputs(_metadata, one, many, opts.flags & KSTROBE_LOAD_EACH_SAMPLE);
}

TEST(tiny_epochs_give_the_same_outputs)
{
	write_random_capture("a", 1, 1500);
	compare_loads(_metadata, PATHS("a"),
		      (struct kstrobe_load_opts) { .flags = KSTROBE_LOAD_EACH_SAMPLE });
	compare_loads(_metadata, PATHS("a"), (struct kstrobe_load_opts) { 0 });
}

TEST(filters_and_groups_work_across_epochs)
{
	write_random_capture("a", 2, 600);
	write_random_capture("b", 3, 600);
	compare_loads(_metadata, PATHS("a", "b", "a"), (struct kstrobe_load_opts) {
		.flags = KSTROBE_LOAD_EACH_SAMPLE, .group = KSTROBE_GROUP_CPU, .match = "f[23]",
		.exclude = "f5", .from = 50 * NSEC_PER_SEC,
	});
}

TEST(a_difference_is_the_same_across_epochs)
{
	const struct kstrobe_load_opts opts = { .events = PATHS("event4") };
	struct kstrobe_profile *profiles[4];
	size_t i;

	write_random_capture("a", 4, 1000);
	write_random_capture("b", 5, 1000);
	for (i = 0; i < ARRAY_SIZE(profiles); i++)
		profiles[i] = load(PATHS(i % 2 ? "a" : "b"), opts, i < 2 ? ONE_EPOCH : TINY_EPOCH);
	for (i = 0; i < 2; i++) {
		const struct output output = { i ? "svg" : "text" };

		EXPECT_EQ(0, write_to("one", profiles[0], &output, profiles[1]));
		EXPECT_EQ(0, write_to("many", profiles[2], &output, profiles[3]));
		EXPECT_TRUE(files_are_equal("one", "many"));
	}
	for (i = 0; i < ARRAY_SIZE(profiles); i++)
		kstrobe_profile_destroy(profiles[i]);
}

TEST(a_late_fraction_scales_the_folded_stacks_of_past_epochs)
{
	FILE *to = fopen("folded", "we");
	int i;

	for (i = 0; i < 200; i++)
		fprintf(to, "app;%sf3\\x0a;g%d;f%d %s\n", i % 3 ? "" : "[cut: max-depth];", i % 50,
			i % 7,
			i == 190 ? "0.5" : "2");
	fclose(to);
	{
		struct kstrobe_profile *one __scoped =
			load(PATHS("folded"), (struct kstrobe_load_opts) { 0 }, ONE_EPOCH);
		struct kstrobe_profile *many __scoped =
			load(PATHS("folded"), (struct kstrobe_load_opts) { 0 }, TINY_EPOCH);

		EXPECT_LT(20, many->past.nr);
		EXPECT_EQ(199 * 2000 + 500, kstrobe_profile_samples(many));
		EXPECT_STREQ(written(one, "folded"), written(many, "folded"));
		EXPECT_STREQ(written(one, "text"), written(many, "text"));
		expect_same_endings(_metadata, one, many);
	}
}

/* Two threads sleep in ten pieces each, while a third makes ever-new stacks between the pieces. */
TEST(the_pieces_of_a_sleep_are_joined_across_epochs)
{
	struct kstrobe_profile *profile __scoped = timed_profile(0, NSEC_PER_SEC),
		*many __scoped = NULL;
	uint32_t piece, tid;

	kstrobe_profile_add_event(profile, "off-cpu", &kstrobe_sleep_event, 1);
	for (piece = 0; piece < 10; piece++) {
		for (tid = 1; tid <= 3; tid++) {
			struct kstrobe_profile_sample sample = {
				.time = profile->start + piece * NSEC_PER_MSEC,
				.amount = NSEC_PER_MSEC,
				.bucket =
				named_bucket(profile, tid < 3 ? text_of("app|main|wait%u", tid) :
							text_of("other|%u|a|b|c|d|e|f|g|h", piece)),
				.task = kstrobe_profile_task(profile, &(struct kstrobe_task) {
					.tid = tid,
						.name = kstrobe_profile_string(profile, "app") }),
			};

			sample.bucket.end = KSTROBE_END_ROOT;
			add_sample(profile, &sample, NULL);
		}
	}
	written(profile, "capture");
	many = load(PATHS("out"), (struct kstrobe_load_opts) { 0 }, TINY_EPOCH);
	EXPECT_LT(9, many->past.nr);
	EXPECT_TRUE(matches(counted(many),
			    "\napp;main;wait1;.sleeping. 1\napp;main;wait2;.sleeping. 1\n$"));
	EXPECT_TRUE(matches(written(many, "folded"), "\napp;main;wait1;.sleeping. 10000\n"));
}

static void add_stacks(struct kstrobe_profile *profile, int first, int nr)
{
	int i;

	for (i = first; i < first + nr; i++)
		add_stack(profile, text_of("app|main|f%d|g", i), KSTROBE_END_ROOT, 1);
}

TEST(an_epoch_that_cannot_be_written_is_reported_and_kept)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create();
	struct rlimit old, none = { .rlim_max = RLIM_INFINITY };

	add_stacks(profile, 0, 3000);
	setenv("TMPDIR", NO_DIRECTORY, 1);
	EXPECT_EQ(-ENOENT, kstrobe_profile_end_epoch(profile));
	EXPECT_TRUE(matches(kstrobe_last_error(),
			    "temporary file in /nonexistent: No such.*set TMPDIR"));

	/* The limit lets a write go only part of the way, as a full disk does. */
	setenv("TMPDIR", ".", 1);
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &old);
	none = (struct rlimit) { .rlim_cur = 1000, .rlim_max = old.rlim_max };
	add_stacks(profile, 3000, 3000);
	setrlimit(RLIMIT_FSIZE, &none);
	EXPECT_EQ(-EFBIG, kstrobe_profile_end_epoch(profile));
	setrlimit(RLIMIT_FSIZE, &old);
	EXPECT_EQ(6000, count_lines(written(profile, "folded")));

	add_stacks(profile, 6000, 3000);
	EXPECT_EQ(0, kstrobe_profile_end_epoch(profile));
	EXPECT_EQ(9000, count_lines(written(profile, "folded")));
	EXPECT_NE(0, shell("ls kstrobe-* 2>/dev/null"));
}

TEST(forgetting_keeps_the_summary_and_nothing_else)
{
	struct kstrobe_profile *profile __scoped = kstrobe_profile_create(), *old __scoped = NULL;
	struct kstrobe_event_info event = { .size = sizeof(event) };
	struct kstrobe_ending ending = { .size = sizeof(ending) };

	kstrobe_profile_add_event(profile, "cpu-clock", &kstrobe_clock_event, 0);
	profile->losses.ring = 7;
	add_stack(profile, "app|x|leaf", KSTROBE_END_NO_RULE, 3);
	add_stack(profile, "app|y|one", KSTROBE_END_NO_RULE, 2);
	ASSERT_EQ(0, kstrobe_profile_end_epoch(profile));
	add_stack(profile, "app|y|two", KSTROBE_END_NO_RULE, 2);
	ASSERT_EQ(0, kstrobe_profile_forget(profile, &old));
	EXPECT_EQ(3, count_lines(written(old, "folded")));
	add_stack(profile, "app|z", KSTROBE_END_ROOT, 9);
	ASSERT_EQ(0, kstrobe_profile_forget(profile, NULL));

	EXPECT_EQ(0, profile->frames.copies.nr);
	EXPECT_GT(0, kstrobe_strings_find(&profile->strings, "leaf"));
	EXPECT_EQ(7, profile->losses.ring);
	ASSERT_EQ(0, kstrobe_profile_ending(profile, KSTROBE_END_NO_RULE, &ending));
	EXPECT_EQ(7, ending.samples);
	EXPECT_STREQ("/lib/y.so", ending.file);
	ASSERT_EQ(0, kstrobe_profile_event(profile, 0, &event));
	EXPECT_STREQ("cpu-clock", event.name);
	EXPECT_EQ(16, event.samples);
}

TEST(the_sorter_is_stable_through_several_rounds_of_merging)
{
	uint64_t i, seed = 1, last_number = 0, last_serial = 0;
	struct kstrobe_sorter sorter;

	setenv("TMPDIR", ".", 1);
	kstrobe_sorter_init(&sorter, NULL, 1);
	for (i = 1; i <= 20000; i++) {
		uint32_t key[] = { next_random(&seed) % 30, 1 + next_random(&seed) % 30 };

		ASSERT_EQ(0, kstrobe_sorter_add(&sorter, key, 1 + i % 2, &i, 1));
	}
	ASSERT_EQ(0, kstrobe_sorter_rewind(&sorter));
	for (i = 0; kstrobe_sorter_next(&sorter) > 0; i++) {
		const struct kstrobe_numbers *key = &sorter.item.key;
		uint64_t number = 1 + 100 * key->at[0] + (key->nr > 1 ? key->at[1] : 0);

		ASSERT_LE(last_number, number);
		ASSERT_EQ(number == last_number, sorter.has_same_key);
		if (sorter.has_same_key)
			ASSERT_LT(last_serial, sorter.item.payload.at[0]);
		last_number = number;
		last_serial = sorter.item.payload.at[0];
	}
	EXPECT_EQ(20000, i);
	kstrobe_sorter_deinit(&sorter);
}

TEST_MAIN
