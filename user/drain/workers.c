// SPDX-License-Identifier: GPL-2.0-only
/* Runs jobs that may be slow, or may block for ever, without letting one hold up the others. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/log.h"
#include "drain/workers.h"
#include "os/thread.h"

#define MAX_THREADS	256
/* Other jobs no longer wait for one that has run this long. */
#define SLOW		(200 * NSEC_PER_MSEC)
/* A job has stalled once it has not run at all for this long, */
#define MAX_BLOCKED	(2 * NSEC_PER_SEC)
/* or once it has slept this long in all, as it does on a file system that only trickles. */
#define MAX_ASLEEP	(30 * NSEC_PER_SEC)

struct job_queue {
	struct kstrobe_job *first, *last;
	unsigned int nr;
};

/* A thread that has a job. This lies on that thread's stack. */
struct worker {
	struct worker *next;
	struct kstrobe_job *job;
	pid_t tid;
	clockid_t clock;
	uint64_t started;
	uint64_t cpu_time;	/* at the last check */
	uint64_t blocked;	/* since it last ran */
	uint64_t asleep;	/* since the job began */
};

struct kstrobe_workers {
	unsigned int max_busy;
	int event;

	pthread_mutex_t lock;	/* This guards the rest. */
	pthread_cond_t has_job, has_ended;
	struct job_queue waiting, finished;
	struct worker *running;
	unsigned int nr_threads, nr_running;
	uint64_t last_check;
	bool is_closing;
	bool is_abandoned;	/* The owner has gone, so the last thread frees this. */
};

static void enqueue(struct job_queue *queue, struct kstrobe_job *job)
{
	job->next = NULL;
	if (queue->nr++)
		queue->last->next = job;
	else
		queue->first = job;
	queue->last = job;
}

static struct kstrobe_job *dequeue(struct job_queue *queue)
{
	struct kstrobe_job *job = queue->first;

	if (job) {
		queue->first = job->next;
		queue->nr--;
	}
	return job;
}

static void free_workers(struct kstrobe_workers *workers)
{
	close(workers->event);
	pthread_cond_destroy(&workers->has_ended);
	pthread_cond_destroy(&workers->has_job);
	pthread_mutex_destroy(&workers->lock);
	free(workers);
}

/* The caller holds the lock, and this drops it while the job runs. */
static void run_job(struct kstrobe_workers *workers, struct worker *self, struct kstrobe_job *job)
{
	struct worker **link = &workers->running;

	*self = (struct worker) {
		.next = workers->running, .job = job, .tid = self->tid, .clock = self->clock,
		.started = kstrobe_now(),
	};
	workers->running = self;
	workers->nr_running++;
	pthread_mutex_unlock(&workers->lock);
	job->run(job);
	pthread_mutex_lock(&workers->lock);
	while (*link != self)
		link = &(*link)->next;
	*link = self->next;
	workers->nr_running--;

	if (workers->is_abandoned) {
		job->discard(job);
		return;
	}
	if (!workers->finished.nr)
		kstrobe_eventfd_set(workers->event);
	enqueue(&workers->finished, job);
}

static void *work(void *context)
{
	struct worker self = { .tid = (pid_t)syscall(SYS_gettid) };
	struct kstrobe_workers *workers = context;
	bool is_last;

	kstrobe_log_from_background();
	pthread_getcpuclockid(pthread_self(), &self.clock);
	pthread_mutex_lock(&workers->lock);
	while (!workers->is_closing) {
		struct kstrobe_job *job = dequeue(&workers->waiting);

		if (job)
			run_job(workers, &self, job);
		else if (workers->nr_threads - workers->nr_running == 1)
			pthread_cond_wait(&workers->has_job, &workers->lock);
		else
			break;	/* One idle thread is enough. */
	}
	workers->nr_threads--;
	is_last = workers->is_abandoned && !workers->nr_threads;
	pthread_cond_signal(&workers->has_ended);
	pthread_mutex_unlock(&workers->lock);
	if (is_last)
		free_workers(workers);
	return NULL;
}

static int add_thread(struct kstrobe_workers *workers)
{
	pthread_t thread;
	int error = kstrobe_thread_start(&thread, work, workers);

	if (error)
		return error;
	pthread_detach(thread);
	workers->nr_threads++;
	return 0;
}

int kstrobe_workers_create(unsigned int max_busy, struct kstrobe_workers **result)
{
	struct kstrobe_workers *workers;
	int event = kstrobe_eventfd_create();

	if (event < 0)
		return event;
	workers = malloc(sizeof(*workers));
	if (!workers) {
		close(event);
		return kstrobe_no_memory();
	}
	*workers = (struct kstrobe_workers) {
		.max_busy = max_busy, .event = event, .lock = PTHREAD_MUTEX_INITIALIZER,
		.has_job = PTHREAD_COND_INITIALIZER,
	};
	kstrobe_cond_init(&workers->has_ended);
	*result = workers;
	return 0;
}

int kstrobe_workers_submit(struct kstrobe_workers *workers, struct kstrobe_job *job)
{
	int error = 0;

	pthread_mutex_lock(&workers->lock);
	if (!workers->nr_threads)
		error = add_thread(workers);
	if (!error)
		enqueue(&workers->waiting, job);
	pthread_mutex_unlock(&workers->lock);
	pthread_cond_signal(&workers->has_job);
	return error;
}

bool kstrobe_workers_hasten(struct kstrobe_workers *workers, struct kstrobe_job *job)
{
	struct job_queue *queue = &workers->waiting;
	struct kstrobe_job *before = NULL, *found;

	pthread_mutex_lock(&workers->lock);
	for (found = queue->first; found && found != job; found = found->next)
		before = found;
	if (found && before) {
		before->next = job->next;
		if (queue->last == job)
			queue->last = before;
		job->next = queue->first;
		queue->first = job;
	}
	pthread_mutex_unlock(&workers->lock);
	return found;
}

int kstrobe_workers_fd(const struct kstrobe_workers *workers)
{
	return workers->event;
}

struct kstrobe_job *kstrobe_workers_take(struct kstrobe_workers *workers)
{
	struct kstrobe_job *job;

	pthread_mutex_lock(&workers->lock);
	job = dequeue(&workers->finished);
	if (job && !workers->finished.nr)
		kstrobe_eventfd_clear(workers->event);
	pthread_mutex_unlock(&workers->lock);
	return job;
}

/* On a busy machine, a thread that has had no CPU time may only be waiting for a CPU. */
static bool is_runnable(pid_t tid)
{
	char text[64], *name_end;
	ssize_t size;
	int fd;

	snprintf(text, sizeof(text), "/proc/self/task/%d/stat", tid);
	fd = open(text, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	text[MAX(size, 0)] = '\0';
	name_end = strrchr(text, ')');
	return name_end && kstrobe_starts_with(name_end, ") R");
}

static void examine(struct worker *worker, uint64_t interval)
{
	struct timespec time = { 0 };
	bool is_asleep = !is_runnable(worker->tid);
	uint64_t cpu_time;

	clock_gettime(worker->clock, &time);
	cpu_time = time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
	if (is_asleep)
		worker->asleep += interval;
	if (is_asleep && cpu_time == worker->cpu_time)
		worker->blocked += interval;
	else
		worker->blocked = 0;
	worker->cpu_time = cpu_time;
	worker->job->is_stalled = worker->blocked >= MAX_BLOCKED || worker->asleep >= MAX_ASLEEP;
}

/* Each blocked job brings one more thread, so that a whole hung file system is soon passed. */
static void add_threads(struct kstrobe_workers *workers, uint64_t now)
{
	unsigned int nr_blocked = 0, wanted;
	const struct worker *worker;

	if (workers->nr_threads > workers->nr_running)
		return;
	for (worker = workers->running; worker; worker = worker->next) {
		if (worker->started + SLOW > now)
			return;
		nr_blocked += worker->blocked || worker->job->is_stalled;
	}
	if (workers->nr_running - nr_blocked >= workers->max_busy)
		return;
	wanted = MIN(MAX(nr_blocked, 1), workers->waiting.nr);
	while (wanted-- && workers->nr_threads < MAX_THREADS) {
		if (add_thread(workers))
			return;
	}
}

static bool have_all_stalled(const struct kstrobe_workers *workers)
{
	const struct worker *worker;

	for (worker = workers->running; worker; worker = worker->next) {
		if (!worker->job->is_stalled)
			return false;
	}
	return workers->nr_threads == workers->nr_running;
}

static void examine_all(struct kstrobe_workers *workers, uint64_t now)
{
	/* Time in which the owner did not look, as when the process was stopped, proves nothing. */
	uint64_t interval = MIN(now - workers->last_check, 3 * KSTROBE_WORKERS_CHECK_INTERVAL);
	struct kstrobe_job *job;
	struct worker *worker;
	bool is_stuck;

	workers->last_check = now;
	for (worker = workers->running; worker; worker = worker->next) {
		if (worker->started + KSTROBE_WORKERS_CHECK_INTERVAL <= now)
			examine(worker, interval);
	}
	if (!workers->is_closing)
		add_threads(workers, now);
	is_stuck = have_all_stalled(workers);
	for (job = workers->waiting.first; job; job = job->next)
		job->is_stalled = is_stuck;
}

static enum kstrobe_workload find_workload(const struct kstrobe_workers *workers)
{
	const struct worker *worker;

	if (workers->finished.nr || (workers->waiting.nr && !workers->waiting.last->is_stalled))
		return KSTROBE_WORKLOAD_BUSY;
	for (worker = workers->running; worker; worker = worker->next) {
		if (!worker->job->is_stalled)
			return KSTROBE_WORKLOAD_BUSY;
	}
	return workers->running || workers->waiting.nr ? KSTROBE_WORKLOAD_STALLED : KSTROBE_WORKLOAD_NONE;
}

enum kstrobe_workload kstrobe_workers_check(struct kstrobe_workers *workers, uint64_t now)
{
	enum kstrobe_workload workload;

	pthread_mutex_lock(&workers->lock);
	if (now >= workers->last_check + KSTROBE_WORKERS_CHECK_INTERVAL)
		examine_all(workers, now);
	workload = find_workload(workers);
	pthread_mutex_unlock(&workers->lock);
	return workload;
}

static void discard_all(struct job_queue *queue)
{
	struct kstrobe_job *job;

	while ((job = dequeue(queue)))
		job->discard(job);
}

void kstrobe_workers_destroy(struct kstrobe_workers *workers)
{
	bool is_last;

	if (!workers)
		return;
	pthread_mutex_lock(&workers->lock);
	workers->is_closing = true;
	pthread_cond_broadcast(&workers->has_job);
	while (!have_all_stalled(workers)) {
		uint64_t deadline = kstrobe_now() + KSTROBE_WORKERS_CHECK_INTERVAL;

		kstrobe_cond_wait_until(&workers->has_ended, &workers->lock, deadline);
		examine_all(workers, kstrobe_now());
	}
	discard_all(&workers->waiting);
	discard_all(&workers->finished);
	workers->is_abandoned = true;
	is_last = !workers->nr_threads;
	pthread_mutex_unlock(&workers->lock);
	if (is_last)
		free_workers(workers);
}
