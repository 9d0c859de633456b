/* SPDX-License-Identifier: GPL-2.0-only */
/* The bounded queue from the drain's thread to the resolver, and what each tells the other. */
#ifndef KSTROBE_DRAIN_QUEUE_H
#define KSTROBE_DRAIN_QUEUE_H

#include <pthread.h>

#include "drain/batch.h"

/* How far the drain has come. It holds for the batches that were queued before it. */
struct kstrobe_drain_status {
	/* Every older record has been queued, unless it waits for a file or for a process that has stalled. */
	uint64_t caught_up;
	/* Every older record has been queued, without exception. */
	uint64_t complete_before;
	/* No job is worth waiting for. */
	bool is_idle;
	/* The session has stopped, or the drain has failed, and nothing more will come. */
	bool has_ended;
	int error;
	uint64_t nr_unnamed_processes;
};

/* Empty batches whose pages are in memory */
struct kstrobe_spares {
	struct kstrobe_batch *first;
	size_t bytes;
};

struct kstrobe_queue {
	size_t max_bytes;
	size_t batch_room;	/* of the batches that the rings are read into */
	int has_work;		/* an eventfd that wakes the resolver */
	int has_request;	/* an eventfd that wakes the drain */

	pthread_mutex_t lock;	/* This guards the rest. */
	struct kstrobe_batch *first, *last;
	struct kstrobe_spares spares, small_spares;
	size_t bytes;		/* of the batches that are queued, or that the resolver has */
	struct kstrobe_drain_status status;
	uint64_t wanted;	/* The resolver waits to hear that the drain has caught up with this time. */
	uint64_t resolved_before;
	bool drain_waits_for_room;
};

int kstrobe_queue_init(struct kstrobe_queue *queue, size_t max_bytes, size_t batch_room);
void kstrobe_queue_deinit(struct kstrobe_queue *queue);

/* For the drain */

/* What the drain learns from the queue at the start of each round. */
struct kstrobe_queue_state {
	bool is_short;			/* The resolver is keeping up. */
	bool is_full;
	bool is_awaited;
	uint64_t resolved_before;	/* The resolver has taken in every older record. */
};

/* @held_bytes of records wait elsewhere, and count against the bound. */
struct kstrobe_queue_state kstrobe_queue_get_state(struct kstrobe_queue *queue, size_t held_bytes);
/* Returns an empty batch that has at least queue->batch_room, or NULL without memory. */
struct kstrobe_batch *kstrobe_queue_new_batch(struct kstrobe_queue *queue);
/* Likewise, for one that is to grow to about @size bytes. */
struct kstrobe_batch *kstrobe_queue_batch_for(struct kstrobe_queue *queue, size_t size);
/* This takes the batch even if the queue is full. */
void kstrobe_queue_push(struct kstrobe_queue *queue, struct kstrobe_batch *batch);
/* Wakes the resolver if it is waiting, or has much to do, or if it @is_due and has anything. Returns true if so. */
bool kstrobe_queue_publish(struct kstrobe_queue *queue, const struct kstrobe_drain_status *status, bool is_due);

/* For the resolver */

/* Returns all the batches as a list, oldest first. */
struct kstrobe_batch *kstrobe_queue_take(struct kstrobe_queue *queue, struct kstrobe_drain_status *status);
void kstrobe_queue_release(struct kstrobe_queue *queue, struct kstrobe_batch *batch);
void kstrobe_queue_set_resolved(struct kstrobe_queue *queue, uint64_t before);
/* Asks the drain to report each step until it has caught up with @time. Zero withdraws that. */
void kstrobe_queue_request(struct kstrobe_queue *queue, uint64_t time);

#endif
