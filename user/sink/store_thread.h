/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a store on a thread of its own, behind a bounded queue, so that a slow disk does not hold up naming. */
#ifndef KSTROBE_SINK_STORE_THREAD_H
#define KSTROBE_SINK_STORE_THREAD_H

#include <pthread.h>
#include <stdatomic.h>

#include "sink/store.h"

enum kstrobe_store_action {
	KSTROBE_STORE_WRITE,		/* The data is a part of a capture. */
	KSTROBE_STORE_ROTATE,		/* The data is the next interval's stamp. */
	KSTROBE_STORE_SAVE_WINDOW,	/* The data is the save's stamp. */
	KSTROBE_STORE_TRIM_WINDOW,	/* There is no data. */
};

struct kstrobe_store_thread {
	struct kstrobe_store *store;
	pthread_t thread;
	bool is_running;
	atomic_int capture_error;	/* what kstrobe_store_write() last returned */

	pthread_mutex_t lock;		/* This guards the rest. */
	pthread_cond_t changed;
	struct kstrobe_store_request *first, *last;
	size_t cost;			/* of the requests that have not been finished */
	bool is_closing;
};

int kstrobe_store_thread_start(struct kstrobe_store_thread *thread, struct kstrobe_store *store);
/* Waits until every request has been carried out. The store is then the caller's again. */
void kstrobe_store_thread_stop(struct kstrobe_store_thread *thread);

/* Waits while the queue is full. Returns 0 or -ENOMEM. */
int kstrobe_store_thread_send(struct kstrobe_store_thread *thread, enum kstrobe_store_action action,
			      const void *data, size_t size, bool has_samples);

#endif
