/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Sends a backlog's requests one at a time, on a thread of its own. Nothing else waits for the network: the lock is held
 * while the backlog's files are used, but never during a request.
 */
#ifndef KSTROBE_PUSH_SENDER_H
#define KSTROBE_PUSH_SENDER_H

#include <pthread.h>

#include "push/backlog.h"
#include "push/http.h"
#include "push/protocol.h"

#define KSTROBE_SENDER_CAUSE_SIZE 384

struct kstrobe_sender {
	/* These count samples, and any thread may read them. */
	atomic_uint_least64_t delivered;
	atomic_uint_least64_t unanswered;	/* They left but had no reply, and so may arrive twice. */

	const struct kstrobe_protocol *protocol;
	const struct kstrobe_endpoint *endpoint;
	struct kstrobe_http *http;
	pthread_t thread;
	bool is_running;
	atomic_uint_least64_t deadline;		/* when the thread has to end, or UINT64_MAX */

	pthread_mutex_t lock;			/* This guards the backlog and the rest. */
	pthread_cond_t changed;
	struct kstrobe_backlog *backlog;
	unsigned int nr_failures;		/* since the last request that was settled */
	unsigned int nr_refusals;		/* of the first request, by statuses that allow a retry */
	uint64_t next_try;			/* by our own backoff */
	uint64_t not_before;			/* by the server's Retry-After */
	/* No request begins after this once the sender is stopping, since one that the deadline cuts off may arrive twice. */
	uint64_t last_start;
	uint64_t last_unanswered;		/* the serial of that request, plus one */
	char cause[KSTROBE_SENDER_CAUSE_SIZE];	/* of the last failure that was reported, or "" */
};

/*
 * @certificates is as in struct kstrobe_http_opts. Returns 0 or a negative errno. Call kstrobe_sender_deinit() even after
 * an error.
 */
int kstrobe_sender_init(struct kstrobe_sender *sender, const struct kstrobe_protocol *protocol,
			const struct kstrobe_endpoint *endpoint, const char *certificates);
void kstrobe_sender_deinit(struct kstrobe_sender *sender);

/* Returns 0 or a negative errno. */
int kstrobe_sender_start(struct kstrobe_sender *sender, struct kstrobe_backlog *backlog);
/* Goes on for at most @patience nanoseconds while there is something to send and the server answers, and then stops. */
void kstrobe_sender_stop(struct kstrobe_sender *sender, uint64_t patience);

/* Adds a request to the backlog. */
void kstrobe_sender_add(struct kstrobe_sender *sender, const void *request, size_t size, uint64_t samples);

#endif
