/* SPDX-License-Identifier: GPL-2.0-only */
/* Starts the library's own threads, and lets threads wait for one another. */
#ifndef KSTROBE_OS_THREAD_H
#define KSTROBE_OS_THREAD_H

#include <pthread.h>

#include "base/util.h"

/* The thread takes no signals, since those are the program's. Returns 0 or a negative errno. */
int kstrobe_thread_start(pthread_t *thread, void *(*run)(void *context), void *context);

/* The condition's deadlines are those of kstrobe_now(). */
void kstrobe_cond_init(pthread_cond_t *cond);
void kstrobe_cond_wait_until(pthread_cond_t *cond, pthread_mutex_t *lock, uint64_t deadline);

/* Returns a non-blocking eventfd, or a negative errno. */
int kstrobe_eventfd_create(void);
void kstrobe_eventfd_set(int fd);
void kstrobe_eventfd_clear(int fd);

static inline struct timespec kstrobe_timespec(uint64_t nanoseconds)
{
	return (struct timespec) {
		.tv_sec = (time_t)(nanoseconds / NSEC_PER_SEC),
		.tv_nsec = (long)(nanoseconds % NSEC_PER_SEC),
	};
}

#endif
