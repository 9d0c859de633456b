// SPDX-License-Identifier: GPL-2.0-only
/* Jobs that are quick, slow or hung, and the threads that run them. */
#include <poll.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "drain/workers.h"
#include "lib/test.h"

struct test_job {
	struct kstrobe_job job;
	sem_t gate;		/* A blocked job waits for this. */
	atomic_bool may_end;	/* A busy one computes until this is set. */
	atomic_bool has_begun;
	sem_t discarded;
};

static void do_nothing(struct kstrobe_job *job)
{
}

static void block(struct kstrobe_job *job)
{
	sem_wait(&container_of(job, struct test_job, job)->gate);
}

static void compute(struct kstrobe_job *base)
{
	struct test_job *job = container_of(base, struct test_job, job);

	job->has_begun = true;
	while (!job->may_end)
		;
}

static void discard(struct kstrobe_job *job)
{
	sem_post(&container_of(job, struct test_job, job)->discarded);
}

static void submit(TEST_CONTEXT, struct kstrobe_workers *workers, struct test_job *job,
		   void (*run)(struct kstrobe_job *job))
{
	*job = (struct test_job) { .job = { .run = run, .discard = discard } };
	sem_init(&job->gate, 0, 0);
	sem_init(&job->discarded, 0, 0);
	ASSERT_EQ(0, kstrobe_workers_submit(workers, &job->job));
}

static enum kstrobe_workload wait_and_check(struct kstrobe_workers *workers)
{
	poll(&(struct pollfd) { .fd = kstrobe_workers_fd(workers), .events = POLLIN }, 1,
	     KSTROBE_WORKERS_CHECK_INTERVAL / NSEC_PER_MSEC);
	return kstrobe_workers_check(workers, kstrobe_now());
}

static struct kstrobe_job *await_job(struct kstrobe_workers *workers)
{
	struct kstrobe_job *job;

	while (!(job = kstrobe_workers_take(workers)))
		wait_and_check(workers);
	return job;
}

TEST(a_quick_job_passes_many_hung_ones_which_are_then_left_behind)
{
	static struct test_job hung[20], quick;
	struct kstrobe_workers *workers;
	size_t i;

	ASSERT_EQ(0, kstrobe_workers_create(1, &workers));
	for (i = 0; i < ARRAY_SIZE(hung); i++)
		submit(_metadata, workers, &hung[i], block);
	submit(_metadata, workers, &quick, do_nothing);
	EXPECT_EQ(&quick.job, await_job(workers));
	while (wait_and_check(workers) == KSTROBE_WORKLOAD_BUSY)
		;
	for (i = 0; i < ARRAY_SIZE(hung); i++)
		EXPECT_TRUE(hung[i].job.is_stalled);

	sem_post(&hung[0].gate);
	EXPECT_EQ(&hung[0].job, await_job(workers));
	EXPECT_EQ(KSTROBE_WORKLOAD_STALLED, wait_and_check(workers));

	kstrobe_workers_destroy(workers);
	for (i = 1; i < ARRAY_SIZE(hung); i++) {
		sem_post(&hung[i].gate);
		EXPECT_EQ(0, sem_wait(&hung[i].discarded));
	}
}

/* The checks span longer than a blocked job would take to stall. */
TEST(a_job_that_computes_never_stalls_and_only_so_many_run_at_once)
{
	static struct test_job busy[3];
	struct kstrobe_workers *workers;
	size_t i;

	ASSERT_EQ(0, kstrobe_workers_create(2, &workers));
	for (i = 0; i < ARRAY_SIZE(busy); i++)
		submit(_metadata, workers, &busy[i], compute);
	for (i = 0; i < 25 || !busy[1].has_begun; i++)
		ASSERT_EQ(KSTROBE_WORKLOAD_BUSY, wait_and_check(workers));
	EXPECT_FALSE(busy[0].job.is_stalled);
	EXPECT_FALSE((bool)busy[2].has_begun);

	for (i = ARRAY_SIZE(busy); i--;)
		busy[i].may_end = true;
	for (i = 0; i < ARRAY_SIZE(busy); i++)
		await_job(workers);
	EXPECT_EQ(KSTROBE_WORKLOAD_NONE, kstrobe_workers_check(workers, kstrobe_now()));
	kstrobe_workers_destroy(workers);
}

TEST(a_hastened_job_starts_next_and_the_others_keep_their_order)
{
	static struct test_job first, jobs[5];
	static const size_t order[] = { 1, 3, 0, 2, 4 };
	struct kstrobe_workers *workers;
	size_t i;

	ASSERT_EQ(0, kstrobe_workers_create(1, &workers));
	submit(_metadata, workers, &first, compute);
	while (!first.has_begun)
		wait_and_check(workers);
	for (i = 0; i < 4; i++)
		submit(_metadata, workers, &jobs[i], do_nothing);
	EXPECT_TRUE(kstrobe_workers_hasten(workers, &jobs[3].job));
	EXPECT_TRUE(kstrobe_workers_hasten(workers, &jobs[3].job));
	EXPECT_FALSE(kstrobe_workers_hasten(workers, &first.job));
	submit(_metadata, workers, &jobs[4], do_nothing);
	EXPECT_TRUE(kstrobe_workers_hasten(workers, &jobs[1].job));

	first.may_end = true;
	EXPECT_EQ(&first.job, await_job(workers));
	for (i = 0; i < ARRAY_SIZE(order); i++)
		EXPECT_EQ(&jobs[order[i]].job, await_job(workers));
	kstrobe_workers_destroy(workers);
}

TEST_MAIN
