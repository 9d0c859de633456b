// SPDX-License-Identifier: GPL-2.0-only
/* What a session delivers, and how. */
#include <execinfo.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "lib/session.h"
#include "lib/test.h"

/* A 32-bit C library makes the call from a second function, or from the vDSO. */
#define FRAMES_IN_IOCTL (IS_32_BIT ? 2 : 1)

TEST(the_layouts_are_fixed)
{
	EXPECT_EQ(16, sizeof(struct kstrobe_record));
	EXPECT_EQ(96, offsetof(struct kstrobe_sample, outer_link));
	EXPECT_EQ(112, sizeof(struct kstrobe_sample));
	EXPECT_EQ(32, sizeof(struct kstrobe_lost));
	EXPECT_EQ(336, sizeof(struct kstrobe_deferred));
	EXPECT_EQ(24, sizeof(struct kstrobe_range));
	EXPECT_EQ(72, sizeof(struct kstrobe_ioc_config));
	EXPECT_EQ(80, offsetof(struct kstrobe_ioc_source, program));
	EXPECT_EQ(104, sizeof(struct kstrobe_ioc_source));
	EXPECT_EQ(56, sizeof(struct kstrobe_fetch));
	EXPECT_EQ(16, sizeof(struct kstrobe_test));
	EXPECT_EQ(2568, sizeof(struct kstrobe_program));
	EXPECT_EQ(16, sizeof(struct kstrobe_values));
	EXPECT_EQ(16, sizeof(struct kstrobe_waker));
	EXPECT_EQ(32, sizeof(struct kstrobe_switch));
	EXPECT_EQ(64, sizeof(struct kstrobe_ioc_check_arm));
	EXPECT_EQ(56, sizeof(struct kstrobe_ioc_check_read));
	EXPECT_EQ(88, offsetof(struct kstrobe_ioc_stats, nr_sources));
	EXPECT_EQ(96, sizeof(struct kstrobe_ioc_stats));
	EXPECT_EQ(40, sizeof(struct kstrobe_ioc_space));
	EXPECT_EQ(104, offsetof(struct kstrobe_ioc_jvm, layout.continuations));
	EXPECT_EQ(216, sizeof(struct kstrobe_ioc_jvm));
	EXPECT_EQ(0xd300, KSTROBE_IOC_INFO);
}

TEST(the_defaults_are_written_back)
{
	struct kstrobe_ioc_config config = { 0 };
	struct kstrobe_ioc_info info = { 0 };
	int fd = start_session(&config);

	EXPECT_EQ(512, config.max_depth);
	EXPECT_EQ(32768, config.stack_copy);
	EXPECT_EQ(16384, config.max_ranges);
	EXPECT_EQ(25000, config.max_rate);
	EXPECT_EQ(25, config.cpu_share);
	EXPECT_LE(config.ring_size, 4 << 20);
	ASSERT_EQ(0, CALL(fd, INFO, &info));
	EXPECT_EQ(NATIVE_64->elf_machine, info.machine);
	EXPECT_TRUE(info.features & KSTROBE_FEATURE_PERF);
}

static const struct kstrobe_sample *sample_now(int fd)
{
	PLAIN(fd, SAMPLE_NOW);
	return next_sample(fd, NULL);
}

static int pin_to_last_cpu(void)
{
	int cpu = sysconf(_SC_NPROCESSORS_ONLN) - 1;

	pin_to_cpu(cpu);
	return cpu;
}

TEST(a_sample_says_who_where_and_when)
{
	int cpu = pin_to_last_cpu(), fd = start_session(NULL);
	const struct kstrobe_sample *sample;
	uint64_t before;

	load_own_tables(fd);
	prctl(PR_SET_NAME, "a-long-old-name");
	prctl(PR_SET_NAME, "short");
	before = kstrobe_now();
	sample = sample_now(fd);
	ASSERT_NE(NULL, sample);

	EXPECT_GE(sample->header.time, before);
	EXPECT_LE(sample->header.time, kstrobe_now());
	EXPECT_EQ(getpid(), sample->pid);
	EXPECT_EQ(gettid(), sample->tid);
	EXPECT_EQ(cpu, sample->cpu);
	EXPECT_EQ(SYS_ioctl, sample->syscall);
	EXPECT_EQ(KSTROBE_SOURCE_NOW, sample->source);
	EXPECT_EQ(KSTROBE_END_ROOT, sample->end);
	EXPECT_EQ(0, sample->nr_kernel);
	EXPECT_EQ(0, memcmp(sample->comm, (char[16]) { "short" }, 16));
	EXPECT_EQ(sample->frames_offset + 8 * sample->nr_user, sample->header.size);
}

TEST(the_depth_limit_keeps_the_innermost_frames)
{
	int fd = start_session(ARGUMENT(config, .max_depth = FRAMES_IN_IOCTL + 1));
	const struct kstrobe_sample *sample;

	load_own_tables(fd);
	sample = sample_now(fd);
	EXPECT_EQ(KSTROBE_END_DEPTH, sample->end);
	ASSERT_EQ(FRAMES_IN_IOCTL + 1, sample->nr_user);
	EXPECT_EQ(load_table(fd, "/proc/self/exe"),
		  KSTROBE_FRAME_FILE_ID(kstrobe_sample_frames(sample)[FRAMES_IN_IOCTL]));
}

TEST(a_sample_with_no_table_carries_its_stack)
{
	const struct kstrobe_deferred *deferred;
	const struct kstrobe_sample *sample;
	const struct kstrobe_range *range;
	uint64_t marker = 0x1122334455667788, offset;
	int fd = start_session(NULL);

	__asm__ volatile("" : : "r" (&marker) : "memory");
	sample = sample_now(fd);
	ASSERT_EQ(KSTROBE_END_DEFERRED, sample->end);
	ASSERT_EQ(1, sample->nr_user);
	deferred = kstrobe_record_part(sample, sample->deferred_offset);

	offset = (uintptr_t)&marker - deferred->stack_start;
	ASSERT_LT(offset, deferred->stack_size);
	EXPECT_EQ(marker,
		  *(uint64_t *)kstrobe_record_part(sample, deferred->stack_offset + offset));
	EXPECT_EQ(KSTROBE_REGS_INTERRUPTED, deferred->regs.flags);

	range = kstrobe_record_part(sample, deferred->ranges_offset);
	for (offset = 0; deferred->regs.pc >= range->end ||
	     deferred->regs.pc < range->start; range++)
		ASSERT_LT(++offset, deferred->nr_ranges);
	EXPECT_EQ(KSTROBE_FRAME_IN_FILE(range->file_id,
					deferred->regs.pc - range->start + range->offset),
		  kstrobe_sample_frames(sample)[0]);
}

TEST(a_dropped_table_leaves_no_cached_rule)
{
	int fd = start_session(ARGUMENT(config, .flags = KSTROBE_CONFIG_NO_DEFER));
	uint32_t id = load_table(fd, "/proc/self/exe");
	const struct kstrobe_sample *sample;

	pin_to_last_cpu();
	load_own_tables(fd);
	EXPECT_EQ(KSTROBE_END_ROOT, sample_now(fd)->end);
	ASSERT_EQ(0, CALL(fd, TABLE_DROP, ARGUMENT(file, .file_id = id)));
	sample = sample_now(fd);
	EXPECT_EQ(KSTROBE_END_NO_TABLE, sample->end);
	EXPECT_EQ(FRAMES_IN_IOCTL + 1, sample->nr_user);
	EXPECT_EQ(0, sample->deferred_offset);
}

TEST(a_full_ring_counts_every_loss)
{
	int i, fd = start_session(ARGUMENT(config, .ring_size = 65536));
	uint64_t samples = 0, lost = 0, over_budget = 0;
	const struct kstrobe_sample *sample;
	struct kstrobe_ioc_stats stats;

	/* The first fills the ring and drains it; the second leaves its loss to the stop. */
	for (i = 1; i <= 4000; i++) {
		ASSERT_EQ(0, PLAIN(fd, SAMPLE_NOW));
		if (i == 4000)
			ASSERT_EQ(0, PLAIN(fd, STOP));
		while (i % 2000 == 0 && (sample = next_sample(fd, &lost))) {
			samples++;
			over_budget += sample->end == KSTROBE_END_DEFER_LIMIT;
		}
	}
	stats = stats_of(fd);
	EXPECT_EQ(4000, stats.taken);
	EXPECT_EQ(4000, samples + lost);
	EXPECT_EQ(samples, stats.delivered);
	EXPECT_EQ(lost, stats.lost_ring);
	EXPECT_GT(lost, 0);
	EXPECT_GT(over_budget, 0);
	EXPECT_EQ(samples - over_budget, stats.deferred);
}

TEST(read_returns_whole_records_and_loses_none)
{
	int fd = start_session(ARGUMENT(config, .flags = KSTROBE_CONFIG_NO_DEFER));
	const ssize_t size = sizeof(struct kstrobe_sample) + 8;
	char buffer[1024];
	int i;

	pin_to_last_cpu();
	EXPECT_EQ(-1, read(fd, buffer, sizeof(buffer)));
	EXPECT_EQ(EAGAIN, errno);
	for (i = 0; i < 3; i++)
		PLAIN(fd, SAMPLE_NOW);

	EXPECT_EQ(-1, read(fd, buffer, size - 1));
	EXPECT_EQ(EMSGSIZE, errno);
	EXPECT_EQ(-1, syscall(SYS_read, fd, NULL, sizeof(buffer)));
	EXPECT_EQ(EFAULT, errno);
	EXPECT_EQ(size, read(fd, buffer, 2 * size - 1));
	PLAIN(fd, STOP);
	EXPECT_EQ(2 * size, read(fd, buffer, sizeof(buffer)));
	EXPECT_EQ(0, read(fd, buffer, sizeof(buffer)));
}

static void *stop_soon(void *fd)
{
	usleep(100000);
	PLAIN(*(int *)fd, STOP);
	return NULL;
}

TEST(poll_follows_the_records_and_stop_wakes_a_reader)
{
	struct pollfd watch = { start_session(NULL), POLLIN };
	pthread_t thread;
	char byte;

	EXPECT_EQ(0, poll(&watch, 1, 0));
	PLAIN(watch.fd, SAMPLE_NOW);
	ASSERT_EQ(1, poll(&watch, 1, 0));
	EXPECT_EQ(POLLIN, watch.revents);
	next_sample(watch.fd, NULL);

	fcntl(watch.fd, F_SETFL, 0);
	pthread_create(&thread, NULL, stop_soon, &watch.fd);
	EXPECT_EQ(0, read(watch.fd, &byte, 1));
	ASSERT_EQ(1, poll(&watch, 1, 0));
	EXPECT_EQ(POLLIN | POLLHUP, watch.revents);
}

static int sample_self(struct kstrobe_ioc_config *config, uint64_t frequency)
{
	int fd = open_session();

	CALL(fd, CONFIG, config);
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	add_clock(fd, frequency);
	PLAIN(fd, START);
	return fd;
}

TEST(a_slow_source_still_wakes_its_reader)
{
	struct pollfd watch = { sample_self(ARGUMENT(config), 50), POLLIN };

	load_own_tables(watch.fd);
	if (!fork()) {
		usleep(200000);
		burn(200);
		_exit(0);
	}
	while (next_sample(watch.fd, NULL))
		;
	EXPECT_EQ(1, poll(&watch, 1, 60000));
}

TEST(sessions_run_side_by_side)
{
	int cpu = pin_to_last_cpu();
	uint64_t other_cpus = (1ULL << cpu) - 1;
	int plain = sample_self(ARGUMENT(config), 999);
	int without_self = sample_self(ARGUMENT(config, .flags = KSTROBE_CONFIG_EXCLUDE_SELF), 999);
	int elsewhere = cpu ? sample_self(ARGUMENT(config, .cpus = (uintptr_t)&other_cpus,
						   .cpus_size = 8), 999) : without_self;

	/* A busy host takes ticks from its guest. */
	for (int i = 0; i < 50 && stats_of(plain).taken <= 50; i++)
		burn(200);
	EXPECT_GT(stats_of(plain).taken, 50);
	EXPECT_EQ(0, stats_of(without_self).taken);
	EXPECT_EQ(0, stats_of(elsewhere).taken);
}

/* Each of these faults is deferred, with the largest copy: far more than 1% of the CPU. */
TEST(samples_past_the_time_budget_are_counted_as_lost)
{
	int fd = open_session();
	struct kstrobe_ioc_stats stats;
	uint64_t samples = 0, lost = 0;

	ASSERT_EQ(0, CALL(fd, CONFIG, ARGUMENT(config, .cpu_share = 1)));
	ASSERT_EQ(0, CALL(fd, TARGET,
			  ARGUMENT(target, .type = KSTROBE_TARGET_THREAD, .id = gettid())));
	ASSERT_EQ(0, add_clock(fd, 20000));
	ASSERT_EQ(0, PLAIN(fd, START));
	for (int i = 0; i < 50 && !stats_of(fd).lost_budget; i++)
		burn(200);
	PLAIN(fd, STOP);
	while (next_sample(fd, &lost))
		samples++;

	stats = stats_of(fd);
	EXPECT_GT(stats.lost_budget, 0);
	EXPECT_GT(samples, 0);
	EXPECT_EQ(stats.taken, samples + lost);
}

static void take_faults(int count)
{
	while (count--) {
		volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		*page = 1;
		munmap((void *)page, 1);
	}
}

static long own_faults(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

/* Another process takes as many faults on the same CPU, in turn with this one. */
TEST(a_software_counter_counts_only_the_targets_events)
{
	const struct kstrobe_sample *sample;
	long total = 0, largest = 0, count = 0, faults;
	uint64_t begin = kstrobe_now();
	int i, fd, turns[2];
	char byte = 0;

	pin_to_cpu(0);
	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_STREAM, 0, turns));
	if (!fork()) {
		close(turns[0]);
		while (read(turns[1], &byte, 1) == 1) {
			take_faults(20);
			if (write(turns[1], &byte, 1) != 1)
				break;
		}
		_exit(0);
	}
	fd = open_session();
	CALL(fd, CONFIG, ARGUMENT(config, .flags = KSTROBE_CONFIG_NO_DEFER, .max_depth = 4));
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	ASSERT_EQ(0, CALL(fd, SOURCE, ARGUMENT(source, .flags = KSTROBE_SOURCE_FREQUENCY, .period = 99,
					       .kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE,
					       .config = PERF_COUNT_SW_PAGE_FAULTS)));
	faults = -own_faults();
	ASSERT_EQ(0, PLAIN(fd, START));
	for (i = 0; i < 200; i++) {
		ASSERT_TRUE(write(turns[0], &byte, 1) == 1 && read(turns[0], &byte, 1) == 1);
		take_faults(20);
	}
	PLAIN(fd, STOP);
	faults += own_faults();

	for (; (sample = next_sample(fd, NULL)); count++) {
		total += sample->period;
		largest = MAX(largest, (long)sample->period);
	}
	TH_LOG("%ld samples stand for %ld of %ld faults", count, total, faults);
	/* Only the last period is missing, and that is at most twice as long as the one before. */
	EXPECT_LE(total, faults);
	EXPECT_GT(total + 2 * largest, 200 * 20);
	/* A period doubles only after eight samples, so none can hide much of the total. */
	EXPECT_LT(largest, faults / 4);
	/* The period is a whole number, and takes some windows to find its level. */
	EXPECT_LT(count, 2 * 99 * (kstrobe_now() - begin) / NSEC_PER_SEC + 100);
}

TEST(the_manuals_c_harness_finds_its_exact_stack)
{
	EXPECT_EQ(0, shell("kstrobe table -o tables $W/harness $(ldd $W/harness | grep -o '/[^ ]*') >out &&"
			   "$W/harness tables >out"));
	EXPECT_TRUE(matches(read_file("out", NULL), "the stack is exact: 7 frames\n$"));
	/* It can fail. */
	EXPECT_EQ(1, shell("rm tables/libc* && $W/harness tables >out 2>&1"));
}

TEST(the_manuals_python_harness_finds_its_exact_stack)
{
	EXPECT_EQ(0, shell("python3 $W/harness.py >out"));
	EXPECT_TRUE(matches(read_file("out", NULL), "the stack is exact: [0-9]{2} frames\n$"));
}

TEST_MAIN
