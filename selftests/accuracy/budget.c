// SPDX-License-Identifier: GPL-2.0-only
/* A clock that has used up its share of the CPU. This relies on the number of its ticks. */
#include <stdlib.h>

#include "lib/session.h"
#include "lib/test.h"

#define RATE 20000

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

TEST_MAIN
