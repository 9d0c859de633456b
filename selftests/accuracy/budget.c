// SPDX-License-Identifier: GPL-2.0-only
/* A clock that has used up its share of the CPU. This relies on the number of its ticks. */
#include <stdlib.h>

#include "lib/session.h"
#include "lib/test.h"

#define RATE 20000
/* No sample takes fewer nanoseconds. */
#define LEAST_COST 250

static uint64_t interrupts_so_far(void)
{
	return strtoull(strstr(read_file("/proc/stat", NULL), "\nintr ") + 6, NULL, 10);
}

TEST(a_clock_past_the_time_budget_interrupts_less_and_counts_what_it_skips)
{
	uint64_t begin = kstrobe_now(), interrupts = interrupts_so_far();
	struct kstrobe_ioc_stats stats;
	int fd = open_session();

	CALL(fd, CONFIG, ARGUMENT(config, .cpu_share = 1));
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	add_clock(fd, RATE);
	PLAIN(fd, START);
	burn(300);
	PLAIN(fd, STOP);
	interrupts = interrupts_so_far() - interrupts;
	stats = stats_of(fd);

	/* Each hit that fits the budget has its interrupt. */
	EXPECT_GT(stats.lost_budget, stats.taken / 4);
	EXPECT_LT(interrupts, stats.taken - stats.lost_budget / 2);
	/* One tick may be early, and a tick counts its skips beforehand. */
	EXPECT_LE(stats.taken, (kstrobe_now() - begin) / (NSEC_PER_SEC / RATE) + 2 * 21);
}

/* The module times few of such cheap samples. The loop stays out of the kernel, where it times them all. */
TEST(samples_that_are_not_timed_count_against_the_budget)
{
	const uint64_t begin = kstrobe_now(), window = 100 * NSEC_PER_MSEC;
	int fd = open_session();

	CALL(fd, CONFIG, ARGUMENT(config, .cpu_share = 1, .max_rate = 100000, .max_depth = 1,
				  .flags = KSTROBE_CONFIG_NO_DEFER));
	CALL(fd, TARGET, ARGUMENT(target, .type = KSTROBE_TARGET_PROCESS, .id = getpid()));
	add_clock(fd, 100000);
	PLAIN(fd, START);
	for (volatile long i = 0; i < 40000000; i++)
		;
	PLAIN(fd, STOP);
	EXPECT_LT(stats_of(fd).delivered * LEAST_COST, ((kstrobe_now() - begin) / window + 1) * window / 100);
}

TEST_MAIN
