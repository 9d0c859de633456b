// SPDX-License-Identifier: GPL-2.0-only
/* The library's recorder and sink, as a program uses them. */
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "base/util.h"
#include "kstrobe/kstrobe.h"
#include "lib/test.h"
#include "uapi/kstrobe.h"

static pthread_t main_thread;
static unsigned int nr_written, nr_on_other_threads;

static void count_notice(const char *message, void *context)
{
	nr_written += kstrobe_starts_with(message, "wrote ");
	nr_on_other_threads += !pthread_equal(pthread_self(), main_thread);
}

/* The workload is stopped before its exec, until the recorder has started. */
static pid_t fork_workload(const char *name, const char *mode)
{
	const char *path = text_of("%s/%s", getenv("W"), name);
	pid_t pid = fork();

	if (!pid) {
		raise(SIGSTOP);
		execl(path, name, mode, NULL);
		_exit(127);
	}
	waitpid(pid, NULL, WUNTRACED);
	return pid;
}

static struct kstrobe_recorder *create_for(TEST_CONTEXT, pid_t pid, const char *name)
{
	struct kstrobe_recorder *recorder;

	ASSERT_EQ(0, kstrobe_recorder_create(NULL, &recorder)) TH_LOG("%s", kstrobe_last_error());
	ASSERT_EQ(0, kstrobe_recorder_add_target(recorder, KSTROBE_TARGET_PROCESS, pid, KSTROBE_TARGET_ON_EXEC));
	ASSERT_EQ(0, kstrobe_recorder_expect(recorder, text_of("%s/%s", getenv("W"), name)));
	return recorder;
}

/* Counts the samples that have this leaf, and this caller unless that is NULL. */
static uint64_t count_calls(const struct kstrobe_profile *profile, const char *caller, const char *leaf)
{
	struct kstrobe_frame_info first = { .size = sizeof(first) }, second = first;
	struct kstrobe_sample_info sample = { .size = sizeof(sample) };
	struct kstrobe_iterator *iterator;
	uint64_t count = 0;

	if (kstrobe_iterator_create(profile, KSTROBE_ITERATE_SUMS, &iterator))
		return 0;
	while (kstrobe_iterator_next(iterator, &sample) > 0) {
		if (!kstrobe_iterator_frame(iterator, 0, &first) && !kstrobe_iterator_frame(iterator, 1, &second) &&
		    !strcmp(first.name, leaf) && (!caller || !strcmp(second.name, caller)))
			count += sample.count;
	}
	kstrobe_iterator_destroy(iterator);
	return count;
}

/* Two functions have one address in turn, and the map is gone before the library is next called. */
TEST(generated_code_is_named_while_the_caller_is_busy)
{
	pid_t pid = fork_workload("jit", "listed");
	struct kstrobe_recorder *recorder = create_for(_metadata, pid, "jit");
	struct kstrobe_profile *profile;

	ASSERT_EQ(0, kstrobe_recorder_start(recorder));
	kill(pid, SIGCONT);
	ASSERT_EQ(pid, waitpid(pid, NULL, 0));
	ASSERT_EQ(0, unlink(text_of("/tmp/perf-%d.map", pid)));
	ASSERT_EQ(0, kstrobe_recorder_stop(recorder, &profile));

	EXPECT_GT(count_calls(profile, "first one", "warm"), 20);
	EXPECT_GT(count_calls(profile, "second", "hot"), 20);
	EXPECT_EQ(0, count_calls(profile, "second", "warm"));
	EXPECT_EQ(0, count_calls(profile, "first one", "hot"));
	/* For a few milliseconds after the second entry, the map does not tell which holds. */
	EXPECT_LT(10 * count_calls(profile, "[unknown]", "hot"), count_calls(profile, "second", "hot"));
	kstrobe_profile_destroy(profile);
	kstrobe_recorder_destroy(recorder);
}

static uint64_t count_samples_in(TEST_CONTEXT, const char *pattern, size_t nr_files)
{
	struct kstrobe_profile_info info = { .size = sizeof(info) };
	struct kstrobe_profile *profile;
	glob_t files;

	ASSERT_EQ(0, glob(pattern, 0, NULL, &files));
	EXPECT_EQ(nr_files, files.gl_pathc);
	ASSERT_EQ(0, kstrobe_profile_load((const char *const *)files.gl_pathv, files.gl_pathc, NULL, &profile));
	ASSERT_EQ(0, kstrobe_profile_describe(profile, &info));
	kstrobe_profile_destroy(profile);
	globfree(&files);
	return info.samples;
}

TEST(a_sink_rotates_and_every_sample_is_in_one_file)
{
	const struct kstrobe_output outputs[] = {
		{ .path = "turn.kstrobe", .format = "capture" }, { .path = "turn.folded", .format = "folded" },
	};
	const struct kstrobe_sink_opts opts = {
		.size = sizeof(opts), .outputs = outputs, .nr_outputs = ARRAY_SIZE(outputs),
		.interval = 300 * NSEC_PER_MSEC,
	};
	struct kstrobe_recorder_stats stats = { .size = sizeof(stats) };
	struct kstrobe_sink_state state = { .size = sizeof(state) };
	struct kstrobe_recorder *recorder;
	struct kstrobe_profile *profile;
	struct kstrobe_sink *sink;
	pid_t pid;

	setenv("WORK_MS", "9999999", 1);
	pid = fork_workload("chain", NULL);
	recorder = create_for(_metadata, pid, "chain");
	main_thread = pthread_self();
	kstrobe_set_notice_handler(count_notice, NULL);
	ASSERT_EQ(0, kstrobe_sink_create(recorder, &opts, &sink)) TH_LOG("%s", kstrobe_last_error());
	ASSERT_EQ(0, kstrobe_recorder_start(recorder));
	kill(pid, SIGCONT);
	while (nr_written < 3 * ARRAY_SIZE(outputs)) {
		poll(&(struct pollfd) { .fd = kstrobe_recorder_fd(recorder), .events = POLLIN }, 1, 100);
		ASSERT_EQ(0, kstrobe_recorder_work(recorder));
		ASSERT_EQ(0, kstrobe_sink_work(sink, &state));
	}
	ASSERT_EQ(0, kstrobe_recorder_stop(recorder, &profile));
	kill(pid, SIGKILL);
	EXPECT_EQ(0, kstrobe_sink_finish(sink, profile, 0));
	ASSERT_EQ(0, kstrobe_recorder_stats(recorder, &stats));

	EXPECT_GT(stats.delivered, 100);
	EXPECT_EQ(stats.delivered, count_samples_in(_metadata, "turn-*Z.kstrobe", nr_written / 2));
	EXPECT_EQ(stats.delivered, count_samples_in(_metadata, "turn-*Z.folded", nr_written / 2));
	EXPECT_EQ(0, nr_on_other_threads);
	kstrobe_profile_destroy(profile);
	kstrobe_sink_destroy(sink);
	kstrobe_recorder_destroy(recorder);
}

TEST(a_sink_names_what_is_wrong_with_its_options)
{
	const struct kstrobe_output output = { .path = "x.svg", .format = "svg" };
	const struct kstrobe_sink_opts plain = { .size = sizeof(plain), .outputs = &output, .nr_outputs = 1 };
	struct kstrobe_sink_opts opts = plain;
	struct kstrobe_recorder *recorder;
	struct kstrobe_sink *sink;

	ASSERT_EQ(0, kstrobe_recorder_create(NULL, &recorder));
	opts.keep = 3;
	EXPECT_EQ(-EINVAL, kstrobe_sink_create(recorder, &opts, &sink));
	EXPECT_TRUE(matches(kstrobe_last_error(), "an interval or a window can keep"));
	opts = plain;
	opts.cpu_percent = 80;
	EXPECT_EQ(-EINVAL, kstrobe_sink_create(recorder, &opts, &sink));
	EXPECT_TRUE(matches(kstrobe_last_error(), "a window can have triggers"));
	opts.window = NSEC_PER_SEC;
	ASSERT_EQ(0, kstrobe_recorder_add_event(recorder, "page-faults", NULL));
	EXPECT_EQ(-ENODATA, kstrobe_sink_create(recorder, &opts, &sink));
	kstrobe_recorder_destroy(recorder);
}

TEST_MAIN
