// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything at once, for $STRESS_SECONDS. The rig looks for warnings, leaks and hangs; this checks
 * that the machine gets on with its work, that no hit goes uncounted, and that memory is flat.
 */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "lib/noise.h"
#include "lib/session.h"
#include "lib/test.h"

#define FAULTS		200
#define QUARTERS	4
/* A shorter run is all start-up. */
#define LEAST_FOR_MEMORY 240
/* In seconds. It is the kernel's own limit for a stalled CPU. */
#define LONGEST_PAUSE	21
#define LONGEST_START	600

struct shared {
	bool is_over;
	uint64_t longest_pause, noise;
};

struct usage {
	uint64_t allocations, recorder_kb;
};

static void stand_by(struct shared *shared)
{
	uint64_t last = kstrobe_now();

	while (!shared->is_over) {
		usleep(10000);
		shared->longest_pause = MAX(shared->longest_pause, kstrobe_now() - last);
		last = kstrobe_now();
	}
}

static void keep_making_noise(struct shared *shared)
{
	uint64_t seed;

	for (seed = 1; !shared->is_over; seed++) {
		if (!fork()) {
			if (seed % 2 && !access("/proc/self/make-it-fail", W_OK))
				write_file("/proc/self/make-it-fail", "1", 1);
			shared->noise += make_noise(seed);
			_exit(0);
		}
		wait(NULL);
	}
}

static pid_t start(void (*run)(struct shared *shared), struct shared *shared)
{
	pid_t child = fork();

	if (!child) {
		run(shared);
		_exit(0);
	}
	return child;
}

/* Counts a known number of faults, in a session whose ring is too small for them. */
static noinline void count_faults(TEST_CONTEXT, struct kstrobe_ioc_stats *sum)
{
	size_t page = sysconf(_SC_PAGESIZE), i;
	volatile char *memory = mmap(NULL, FAULTS * page, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint64_t delivered = 0, lost = 0;
	struct kstrobe_ioc_stats stats;
	struct rusage before, after;
	int fd = open_session();

	ASSERT_EQ(0, CALL(fd, CONFIG, ARGUMENT(config, .ring_size = 65536, .stack_copy = 1024, .max_depth = 64)));
	ASSERT_EQ(0, CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_THREAD, .id = gettid())));
	ASSERT_EQ(0, CALL(fd, SOURCE, ARGUMENT(source, .flags = KSTROBE_SOURCE_EXCLUDE_KERNEL,
					       .kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE,
					       .config = PERF_COUNT_SW_PAGE_FAULTS_MIN, .period = 1)));
	ASSERT_EQ(0, PLAIN(fd, START));
	getrusage(RUSAGE_THREAD, &before);
	for (i = 0; i < FAULTS; i++)
		memory[i * page] = 1;
	getrusage(RUSAGE_THREAD, &after);
	ASSERT_EQ(0, PLAIN(fd, STOP));

	while (next_sample(fd, &lost))
		delivered++;
	stats = stats_of(fd);
	EXPECT_EQ(stats.taken, delivered + lost);
	/* The first round also faults in the code. */
	if (sum->flags++)
		EXPECT_EQ(after.ru_minflt - before.ru_minflt, delivered + lost);
	sum->delivered += delivered;
	sum->lost_ring += lost;
	munmap((void *)memory, FAULTS * page);
	close(fd);
}

static void note_usage(struct usage *most)
{
	const char *status = read_file(text_of("/proc/%d/status", atoi(read_file("lasting", NULL))), NULL);

	most->recorder_kb = MAX(most->recorder_kb, (uint64_t)atol(strstr(status, "RssAnon:") + 8));
	most->allocations = MAX(most->allocations,
				(uint64_t)atol(read_file("/sys/class/misc/kstrobe/allocations", NULL)));
}

/* Returns whether the storm has begun. It has not if its script has exited, or the time is up. */
static bool await_storm(pid_t storm)
{
	uint64_t deadline = kstrobe_now() + LONGEST_START * NSEC_PER_SEC;

	while (access("lasting", F_OK)) {
		if (waitpid(storm, NULL, WNOHANG) || kstrobe_now() > deadline)
			return false;
		usleep(200000);
	}
	return true;
}

TEST(the_machine_rides_out_a_storm)
{
	struct shared *shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	uint64_t length = atol(getenv("STRESS_SECONDS") ?: "5") * NSEC_PER_SEC, begin, now;
	struct usage usage[QUARTERS] = { 0 };
	struct kstrobe_ioc_stats sum = { 0 };
	pid_t storm, bystander, noise;
	int status;
	size_t i;

	close(open_session());
	storm = start_workload("storm.sh", NULL);
	ASSERT_TRUE(await_storm(storm));
	bystander = start(stand_by, shared);
	noise = start(keep_making_noise, shared);
	/* The other CPU comes and goes, and has no events for a moment each time. */
	pin_to_cpu(0);
	for (begin = kstrobe_now(); (now = kstrobe_now()) < begin + length || sum.flags < 3;) {
		count_faults(_metadata, &sum);
		note_usage(&usage[MIN((now - begin) * QUARTERS / length, QUARTERS - 1)]);
	}
	shared->is_over = true;
	waitpid(bystander, NULL, 0);
	waitpid(noise, NULL, 0);
	write_file("calm", "", 0);
	waitpid(storm, &status, 0);
	EXPECT_EQ(0, status) TH_LOG("%s", read_file("lasting.log", NULL));

	EXPECT_STREQ("", read_file("complaints", NULL));
	EXPECT_LT(shared->longest_pause, LONGEST_PAUSE * NSEC_PER_SEC);
	EXPECT_GT(shared->noise, 0);
	EXPECT_TRUE(EVENTUALLY(!atol(read_file("/sys/class/misc/kstrobe/allocations", NULL))));
	if (length >= LEAST_FOR_MEMORY * NSEC_PER_SEC) {
		EXPECT_LT(usage[3].recorder_kb, MAX(usage[0].recorder_kb, usage[1].recorder_kb) * 5 / 4);
		EXPECT_LT(usage[3].allocations, MAX(usage[0].allocations, usage[1].allocations) * 3 / 2);
	}
	TH_LOG("%u counts of %d faults: %ju delivered, %ju lost; longest pause %.1f s; %ju random calls succeeded",
	       sum.flags, FAULTS, (uintmax_t)sum.delivered, (uintmax_t)sum.lost_ring,
	       (double)shared->longest_pause / NSEC_PER_SEC, (uintmax_t)shared->noise);
	for (i = 0; i < QUARTERS; i++)
		TH_LOG("quarter %zu: at most %ju allocations, and %ju kB in the recorder", i + 1,
		       (uintmax_t)usage[i].allocations, (uintmax_t)usage[i].recorder_kb);
	TH_LOG("rounds: %s", read_file("summary", NULL));
}

TEST_MAIN
