// SPDX-License-Identifier: GPL-2.0-only
/* Starts the library's own threads, and lets threads wait for one another. */
#include <signal.h>
#include <sys/eventfd.h>

#include "base/log.h"
#include "os/thread.h"

int kstrobe_thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
	sigset_t all, old;
	int error;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	error = pthread_create(thread, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (error)
		return kstrobe_fail(-error, "cannot start a thread: %s", strerror(error));
	return 0;
}

void kstrobe_cond_init(pthread_cond_t *cond)
{
	pthread_condattr_t attributes;

	pthread_condattr_init(&attributes);
	pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
	pthread_cond_init(cond, &attributes);
	pthread_condattr_destroy(&attributes);
}

void kstrobe_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t deadline)
{
	struct timespec time = kstrobe_timespec(deadline);

	pthread_cond_timedwait(cond, lock, &time);
}

int kstrobe_eventfd_create(void)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (fd < 0)
		return kstrobe_fail(kstrobe_errno(), "cannot make an eventfd: %s", strerror(errno));
	return fd;
}

void kstrobe_eventfd_set(int fd)
{
	eventfd_write(fd, 1);
}

void kstrobe_eventfd_clear(int fd)
{
	eventfd_t count;

	eventfd_read(fd, &count);
}
