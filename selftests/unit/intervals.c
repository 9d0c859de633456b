// SPDX-License-Identifier: GPL-2.0-only
/* Time off the CPU is paired rightly, in whatever order its records come, and whichever are lost. */
#include "lib/test.h"
#include "resolve/intervals.h"

#define THREADS		7
#define SWITCHES	3000

struct truth {
	uint64_t asleep, waiting;
	bool spoilt, seen;
};

static struct truth truths[THREADS * SWITCHES];
static uint64_t wrong;

static int take(void *context, const struct kstrobe_interval *interval)
{
	struct truth *truth = &truths[interval->out->bucket.stack];

	wrong += truth->seen || truth->spoilt || truth->asleep != interval->asleep ||
		 truth->waiting != interval->waiting;
	truth->seen = true;
	return 0;
}

struct rings {
	DECLARE_ARRAY(struct kstrobe_edge, cpu[3]);
	uint64_t seed, lose_one_in;
};

static bool emit(struct rings *rings, struct kstrobe_edge edge, uint16_t type, uint64_t time)
{
	edge.type = type;
	edge.time = time;
	if (next_random(&rings->seed) % rings->lose_one_in == 0)
		return false;
	kstrobe_array_push(&rings->cpu[next_random(&rings->seed) % 3], edge);
	return true;
}

/* Returns how many switch-outs came without the rest. */
static uint64_t make_history(struct rings *rings)
{
	uint64_t i, orphans = 0, now = 1;

	for (i = 0; i < ARRAY_SIZE(truths); i++) {
		struct kstrobe_edge edge = {
			.number = i / THREADS, .tid = i % THREADS, .bucket.stack = i,
			.preempted = next_random(&rings->seed) % 3 == 0,
		};
		struct truth *truth = &truths[i];
		bool out = emit(rings, edge, KSTROBE_RECORD_SAMPLE, now);

		truth->asleep = edge.preempted ? 0 : 1 + next_random(&rings->seed) % 100;
		truth->waiting = next_random(&rings->seed) % 10;
		now += truth->asleep;
		truth->spoilt = !out | (!edge.preempted &&
					!emit(rings, edge, KSTROBE_RECORD_WAKE, now));
		now += truth->waiting;
		truth->spoilt |= !emit(rings, edge, KSTROBE_RECORD_SWITCH_IN, now++);
		orphans += out && truth->spoilt;
	}
	return orphans;
}

static void expect_paired(TEST_CONTEXT, uint64_t lose_one_in)
{
	struct rings rings = { .seed = 9, .lose_one_in = lose_one_in };
	struct kstrobe_intervals intervals = { .take = take };
	uint64_t orphans = make_history(&rings), horizon, most = 0;
	size_t i, at[3] = { 0 };

	for (horizon = 20000; at[0] < rings.cpu[0].nr; horizon += 20000) {
		for (i = 0; i < 3; i++) {
			for (; at[i] < rings.cpu[i].nr &&
			     rings.cpu[i].at[at[i]].time < horizon + i * 9000;
			     at[i]++)
				kstrobe_intervals_add(&intervals, &rings.cpu[i].at[at[i]]);
		}
		kstrobe_intervals_pair(&intervals, horizon);
		most = MAX(most, intervals.edges.nr);
	}
	kstrobe_intervals_pair(&intervals, UINT64_MAX);

	for (i = 0; i < ARRAY_SIZE(truths); i++)
		wrong += truths[i].seen == truths[i].spoilt;
	EXPECT_EQ(0, wrong);
	EXPECT_EQ(orphans, intervals.dropped);
	EXPECT_LT(most, 2000);
	kstrobe_intervals_deinit(&intervals);
	for (i = 0; i < 3; i++)
		free(rings.cpu[i].at);
}

TEST(with_no_loss)
{
	expect_paired(_metadata, UINT64_MAX);
}

TEST(a_loss_drops_its_own_interval_alone)
{
	expect_paired(_metadata, 5);
}

TEST(a_sleep_of_any_length_lasts_until_the_stop)
{
	struct kstrobe_intervals intervals = { .take = take };

	truths[0].asleep = 990;
	kstrobe_intervals_add(&intervals, &(struct kstrobe_edge) { 5, 10, 1,
			      KSTROBE_RECORD_SAMPLE });
	kstrobe_intervals_pair(&intervals, 900);
	kstrobe_intervals_add(&intervals,
			      &(struct kstrobe_edge) { 5, 1000, 1, KSTROBE_RECORD_STILL_ASLEEP });
	kstrobe_intervals_pair(&intervals, UINT64_MAX);
	EXPECT_TRUE(truths[0].seen);
	EXPECT_EQ(0, wrong);
	kstrobe_intervals_deinit(&intervals);
}

TEST_MAIN
