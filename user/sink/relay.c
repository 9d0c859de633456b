// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes to a pipe, a terminal or a socket from a thread, so that its reader cannot hold us up.
 * O_NONBLOCK cannot do that job, because the flag would also apply to every other process that
 * shares the descriptor, such as the command and the user's shell.
 */
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/array.h"
#include "base/log.h"
#include "os/thread.h"
#include "sink/relay.h"

#define MAX_BACKLOG		(8U << 20)
#define MAX_MESSAGE_BACKLOG	(64U << 10)
#define MESSAGE_WAIT		(250 * NSEC_PER_MSEC)
#define SIGNAL_CHECK_INTERVAL	(50 * NSEC_PER_MSEC)

struct relay {
	pthread_t thread;
	char path[PATH_MAX];	/* The thread opens this, unless it is empty. */
	int fd;

	pthread_mutex_t lock;	/* This guards the rest. */
	pthread_cond_t changed;
	struct kstrobe_buffer queue;
	size_t sent;		/* The reader has had this much of the queue. */
	uint64_t last_progress;
	bool is_closing, has_ended;
	int error;		/* Nothing is sent after the first one. */
};

static atomic_ullong deadline = UINT64_MAX;

void kstrobe_relay_set_deadline(uint64_t time)
{
	unsigned long long old = deadline;

	while (time < old && !atomic_compare_exchange_weak(&deadline, &old, time))
		;
}

static size_t backlog(const struct relay *relay)
{
	return relay->queue.nr - relay->sent;
}

/* The relay's thread */

/* Returns a count, which may be zero, or a negative errno. */
static ssize_t write_some(int fd, const void *data, size_t size)
{
	ssize_t written = write(fd, data, size);

	if (written >= 0)
		return written;
	if (errno != EAGAIN && errno != EINTR)
		return kstrobe_errno();
	poll(&(struct pollfd) { .fd = fd, .events = POLLOUT }, 1, -1);
	return 0;
}

/* The pieces are small, so that a slow reader is seen to make progress. */
static void send_piece(struct relay *relay)
{
	uint8_t piece[PIPE_BUF];
	size_t size = MIN(backlog(relay), sizeof(piece));
	ssize_t written;

	memcpy(piece, relay->queue.at + relay->sent, size);
	pthread_mutex_unlock(&relay->lock);
	written = write_some(relay->fd, piece, size);
	pthread_mutex_lock(&relay->lock);
	if (written < 0) {
		relay->error = (int)written;
	} else if (written) {
		relay->sent += written;
		relay->last_progress = kstrobe_now();
	}
	pthread_cond_broadcast(&relay->changed);
}

static void *send_all(void *context)
{
	struct relay *relay = context;
	int error = 0;

	/* Opening a FIFO waits for its reader. */
	if (*relay->path) {
		relay->fd = open(relay->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
		if (relay->fd < 0)
			error = kstrobe_errno();
	}

	pthread_mutex_lock(&relay->lock);
	if (error)
		relay->error = error;
	while (!relay->error && (backlog(relay) || !relay->is_closing)) {
		if (backlog(relay))
			send_piece(relay);
		else
			pthread_cond_wait(&relay->changed, &relay->lock);
	}
	relay->has_ended = true;
	pthread_cond_broadcast(&relay->changed);
	pthread_mutex_unlock(&relay->lock);
	return NULL;
}

/* The writer's thread */

bool kstrobe_stop_signal_is_pending(void)
{
	sigset_t pending;

	sigpending(&pending);
	return sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM) ||
	       sigismember(&pending, SIGHUP);
}

/* Waits for a moment, with the lock held, and gives up on a reader whose time has run out. */
static void wait_for_reader(struct relay *relay)
{
	uint64_t since, now = kstrobe_now();

	if (kstrobe_stop_signal_is_pending())
		kstrobe_relay_set_deadline(now);
	since = MAX(deadline, relay->last_progress);
	if (now > since && now - since > KSTROBE_RELAY_PATIENCE_SECONDS * NSEC_PER_SEC)
		relay->error = -KSTROBE_RELAY_STALLED;
	else
		kstrobe_cond_wait_until(&relay->changed, &relay->lock, now + SIGNAL_CHECK_INTERVAL);
}

static void enqueue(struct relay *relay, const char *data, size_t size)
{
	if (relay->error)
		return;
	/* The reader is not late while there is nothing for it to read. */
	if (!backlog(relay))
		relay->last_progress = kstrobe_now();
	if (relay->sent > backlog(relay)) {
		memmove(relay->queue.at, relay->queue.at + relay->sent, backlog(relay));
		relay->queue.nr -= relay->sent;
		relay->sent = 0;
	}
	relay->error = kstrobe_array_append(&relay->queue, (const uint8_t *)data, size);
	pthread_cond_broadcast(&relay->changed);
}

/* The limit doubles at the deadline, so that a recorder that waits here can go on to stop. */
static size_t backlog_limit(void)
{
	return kstrobe_now() < deadline ? MAX_BACKLOG : 2 * MAX_BACKLOG;
}

static ssize_t write_data(void *context, const char *data, size_t size)
{
	struct relay *relay = context;
	int error;

	pthread_mutex_lock(&relay->lock);
	while (!relay->error && backlog(relay) > backlog_limit())
		wait_for_reader(relay);
	enqueue(relay, data, size);
	error = relay->error;
	pthread_mutex_unlock(&relay->lock);
	if (!error)
		return (ssize_t)size;
	errno = -error;
	return 0;
}

/* While the reader keeps up, a brief wait keeps each message in order with other output. */
static ssize_t write_message(void *context, const char *data, size_t size)
{
	uint64_t until = kstrobe_now() + MESSAGE_WAIT;
	struct relay *relay = context;
	bool keeps_up;

	pthread_mutex_lock(&relay->lock);
	keeps_up = !backlog(relay);
	if (backlog(relay) < MAX_MESSAGE_BACKLOG)
		enqueue(relay, data, size);
	while (keeps_up && !relay->error && backlog(relay) && kstrobe_now() < until)
		wait_for_reader(relay);
	pthread_mutex_unlock(&relay->lock);
	return (ssize_t)size;
}

static void destroy(struct relay *relay)
{
	if (*relay->path && relay->fd >= 0)
		close(relay->fd);
	pthread_cond_destroy(&relay->changed);
	pthread_mutex_destroy(&relay->lock);
	free(relay->queue.at);
	free(relay);
}

static int finish(void *context)
{
	struct relay *relay = context;
	bool is_stuck;
	int error;

	pthread_mutex_lock(&relay->lock);
	relay->is_closing = true;
	if (!backlog(relay))
		relay->last_progress = kstrobe_now();
	pthread_cond_broadcast(&relay->changed);
	while (!relay->has_ended && !relay->error)
		wait_for_reader(relay);
	is_stuck = !relay->has_ended;
	error = relay->error;
	pthread_mutex_unlock(&relay->lock);

	/* A thread that is stuck in a system call keeps its relay until the process exits. */
	if (is_stuck) {
		pthread_detach(relay->thread);
	} else {
		pthread_join(relay->thread, NULL);
		destroy(relay);
	}
	errno = -error;
	return error ? EOF : 0;
}

static FILE *create(const char *path, int fd, cookie_write_function_t *write_function)
{
	const cookie_io_functions_t functions = { .write = write_function, .close = finish };
	struct relay *relay = calloc(1, sizeof(*relay));
	FILE *stream;
	int error;

	if (!relay)
		return NULL;
	snprintf(relay->path, sizeof(relay->path), "%s", path);
	relay->fd = fd;
	pthread_mutex_init(&relay->lock, NULL);
	kstrobe_cond_init(&relay->changed);
	error = kstrobe_thread_start(&relay->thread, send_all, relay);
	if (error) {
		destroy(relay);
		errno = -error;
		return NULL;
	}
	stream = fopencookie(relay, "w", functions);
	if (!stream) {
		finish(relay);
		errno = ENOMEM;
	}
	return stream;
}

FILE *kstrobe_relay_open(const char *path)
{
	if (!strcmp(path, "-"))
		return create("", STDOUT_FILENO, write_data);
	return create(path, -1, write_data);
}

FILE *kstrobe_relay_open_messages(void)
{
	return create("", STDERR_FILENO, write_message);
}
