// SPDX-License-Identifier: GPL-2.0-only
/* Runs a store on a thread of its own, behind a bounded queue. */
#include "os/thread.h"
#include "sink/store_thread.h"

/* A request costs its bytes, and a save so much more that only a few can wait. */
#define MAX_COST	(2U << 20)
#define SAVE_COST	(MAX_COST / 3)

struct kstrobe_store_request {
	struct kstrobe_store_request *next;
	enum kstrobe_store_action action;
	uint64_t time;
	bool has_samples;
	size_t size;
	char data[];
};

static size_t cost_of(const struct kstrobe_store_request *request)
{
	bool is_save = request->action == KSTROBE_STORE_ROTATE || request->action == KSTROBE_STORE_SAVE_WINDOW;

	return sizeof(*request) + request->size + (is_save ? SAVE_COST : 0);
}

static void carry_out(struct kstrobe_store_thread *thread, const struct kstrobe_store_request *request)
{
	struct kstrobe_store *store = thread->store;

	switch (request->action) {
	case KSTROBE_STORE_WRITE:
		thread->capture_error = kstrobe_store_write(store, request->data, request->size);
		break;
	case KSTROBE_STORE_ROTATE:
		kstrobe_store_rotate(store, request->data, request->has_samples);
		break;
	case KSTROBE_STORE_SAVE_WINDOW:
		kstrobe_store_save_window(store, request->data, request->has_samples);
		break;
	case KSTROBE_STORE_TRIM_WINDOW:
		kstrobe_window_trim(&store->window, request->time - MIN(request->time, store->opts->window),
				    store->opts->max_size);
		break;
	}
}

static void *run(void *context)
{
	struct kstrobe_store_thread *thread = context;

	kstrobe_log_from_background();
	pthread_mutex_lock(&thread->lock);
	while (thread->first || !thread->is_closing) {
		struct kstrobe_store_request *request = thread->first;

		if (!request) {
			pthread_cond_wait(&thread->changed, &thread->lock);
			continue;
		}
		thread->first = request->next;
		pthread_mutex_unlock(&thread->lock);
		carry_out(thread, request);
		pthread_mutex_lock(&thread->lock);
		thread->cost -= cost_of(request);
		pthread_cond_broadcast(&thread->changed);
		free(request);
	}
	pthread_mutex_unlock(&thread->lock);
	return NULL;
}

int kstrobe_store_thread_start(struct kstrobe_store_thread *thread, struct kstrobe_store *store)
{
	int error;

	*thread = (struct kstrobe_store_thread) {
		.store = store, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER,
	};
	error = kstrobe_thread_start(&thread->thread, run, thread);
	thread->is_running = !error;
	return error;
}

void kstrobe_store_thread_stop(struct kstrobe_store_thread *thread)
{
	if (!thread->is_running)
		return;
	pthread_mutex_lock(&thread->lock);
	thread->is_closing = true;
	pthread_cond_broadcast(&thread->changed);
	pthread_mutex_unlock(&thread->lock);
	pthread_join(thread->thread, NULL);
	thread->is_running = false;
}

int kstrobe_store_thread_send(struct kstrobe_store_thread *thread, enum kstrobe_store_action action,
			      const void *data, size_t size, bool has_samples)
{
	struct kstrobe_store_request *request = malloc(sizeof(*request) + size);

	if (!request)
		return kstrobe_no_memory();
	*request = (struct kstrobe_store_request) {
		.action = action, .time = kstrobe_now(), .has_samples = has_samples, .size = size,
	};
	if (size)
		memcpy(request->data, data, size);

	pthread_mutex_lock(&thread->lock);
	while (thread->cost >= MAX_COST)
		pthread_cond_wait(&thread->changed, &thread->lock);
	if (thread->first)
		thread->last->next = request;
	else
		thread->first = request;
	thread->last = request;
	thread->cost += cost_of(request);
	pthread_mutex_unlock(&thread->lock);
	pthread_cond_broadcast(&thread->changed);
	return 0;
}
