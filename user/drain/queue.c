// SPDX-License-Identifier: GPL-2.0-only
/* The bounded queue from the drain's thread to the resolver, and what each tells the other. */
#include <unistd.h>

#include "drain/queue.h"
#include "os/thread.h"

/* A new batch costs a page fault for each of its pages, so enough are kept for a quarter of a usual ring. */
#define MAX_SPARES		6
/* The small ones that are kept take as much memory as this many others. */
#define MAX_SMALL_SPARES	2

int kstrobe_queue_init(struct kstrobe_queue *queue, size_t max_bytes, size_t batch_room)
{
	*queue = (struct kstrobe_queue) {
		.max_bytes = max_bytes, .batch_room = batch_room, .lock = PTHREAD_MUTEX_INITIALIZER,
		.has_work = kstrobe_eventfd_create(), .has_request = kstrobe_eventfd_create(),
	};
	if (queue->has_work < 0)
		return queue->has_work;
	return queue->has_request < 0 ? queue->has_request : 0;
}

static void destroy_list(struct kstrobe_batch *batch)
{
	while (batch) {
		struct kstrobe_batch *next = batch->next;

		kstrobe_batch_destroy(batch);
		batch = next;
	}
}

void kstrobe_queue_deinit(struct kstrobe_queue *queue)
{
	destroy_list(queue->first);
	destroy_list(queue->spares.first);
	destroy_list(queue->small_spares.first);
	if (queue->has_work >= 0)
		close(queue->has_work);
	if (queue->has_request >= 0)
		close(queue->has_request);
	pthread_mutex_destroy(&queue->lock);
}

struct kstrobe_queue_state kstrobe_queue_get_state(struct kstrobe_queue *queue, size_t held_bytes)
{
	struct kstrobe_queue_state state;

	pthread_mutex_lock(&queue->lock);
	state = (struct kstrobe_queue_state) {
		.is_short = queue->bytes < queue->batch_room,
		.is_full = queue->bytes + held_bytes >= queue->max_bytes,
		.is_awaited = queue->wanted,
		.resolved_before = queue->resolved_before,
	};
	queue->drain_waits_for_room = state.is_full;
	pthread_mutex_unlock(&queue->lock);
	return state;
}

/* Returns an empty batch that has at least @room, or NULL without memory. */
static struct kstrobe_batch *get_batch(struct kstrobe_queue *queue, struct kstrobe_spares *spares, size_t room)
{
	struct kstrobe_batch *batch;

	pthread_mutex_lock(&queue->lock);
	batch = spares->first;
	if (batch) {
		spares->first = batch->next;
		spares->bytes -= batch->records.room;
	}
	pthread_mutex_unlock(&queue->lock);
	if (!batch)
		batch = calloc(1, sizeof(*batch));
	if (batch && !kstrobe_array_reserve(&batch->records, room))
		return batch;
	kstrobe_batch_destroy(batch);
	kstrobe_no_memory();
	return NULL;
}

struct kstrobe_batch *kstrobe_queue_new_batch(struct kstrobe_queue *queue)
{
	return get_batch(queue, &queue->spares, queue->batch_room);
}

struct kstrobe_batch *kstrobe_queue_batch_for(struct kstrobe_queue *queue, size_t size)
{
	if (size > queue->batch_room / 2)
		return kstrobe_queue_new_batch(queue);
	return size ? get_batch(queue, &queue->small_spares, size) : calloc(1, sizeof(struct kstrobe_batch));
}

void kstrobe_queue_push(struct kstrobe_queue *queue, struct kstrobe_batch *batch)
{
	batch->next = NULL;
	pthread_mutex_lock(&queue->lock);
	if (queue->first)
		queue->last->next = batch;
	else
		queue->first = batch;
	queue->last = batch;
	queue->bytes += batch->records.room;
	pthread_mutex_unlock(&queue->lock);
}

bool kstrobe_queue_publish(struct kstrobe_queue *queue, const struct kstrobe_drain_status *status, bool is_due)
{
	bool wakes;

	pthread_mutex_lock(&queue->lock);
	queue->status = *status;
	wakes = queue->wanted || status->has_ended || (queue->first && (is_due || queue->bytes >= queue->batch_room));
	pthread_mutex_unlock(&queue->lock);
	if (wakes)
		kstrobe_eventfd_set(queue->has_work);
	return wakes;
}

struct kstrobe_batch *kstrobe_queue_take(struct kstrobe_queue *queue, struct kstrobe_drain_status *status)
{
	struct kstrobe_batch *first;

	kstrobe_eventfd_clear(queue->has_work);
	pthread_mutex_lock(&queue->lock);
	first = queue->first;
	queue->first = NULL;
	*status = queue->status;
	pthread_mutex_unlock(&queue->lock);
	return first;
}

void kstrobe_queue_release(struct kstrobe_queue *queue, struct kstrobe_batch *batch)
{
	size_t room = batch->records.room;
	bool wakes, is_small = room < queue->batch_room;
	struct kstrobe_spares *spares = is_small ? &queue->small_spares : &queue->spares;

	kstrobe_code_table_put(batch->code);
	batch->code = NULL;
	pthread_mutex_lock(&queue->lock);
	queue->bytes -= room;
	wakes = queue->drain_waits_for_room;
	queue->drain_waits_for_room = false;
	if (spares->bytes + room <= (is_small ? MAX_SMALL_SPARES : MAX_SPARES) * queue->batch_room) {
		batch->records.nr = 0;
		batch->next = spares->first;
		spares->first = batch;
		spares->bytes += room;
		batch = NULL;
	}
	pthread_mutex_unlock(&queue->lock);
	kstrobe_batch_destroy(batch);
	if (wakes)
		kstrobe_eventfd_set(queue->has_request);
}

void kstrobe_queue_set_resolved(struct kstrobe_queue *queue, uint64_t before)
{
	pthread_mutex_lock(&queue->lock);
	queue->resolved_before = before;
	pthread_mutex_unlock(&queue->lock);
}

void kstrobe_queue_request(struct kstrobe_queue *queue, uint64_t time)
{
	pthread_mutex_lock(&queue->lock);
	queue->wanted = time;
	pthread_mutex_unlock(&queue->lock);
	if (time)
		kstrobe_eventfd_set(queue->has_request);
}
