// SPDX-License-Identifier: GPL-2.0-only
/* Sends a backlog's requests, and decides what becomes of each that fails. */
#include <inttypes.h>

#include "os/thread.h"
#include "push/sender.h"

#define NO_DEADLINE		UINT64_MAX
/* The wait between tries doubles from a second up to 2^6 seconds. */
#define MAX_DOUBLINGS		6U
#define MAX_RETRY_AFTER_SECONDS	3600
/* A request that the server keeps putting off may be at fault itself, so after this many tries the others get their turn. */
#define MAX_REFUSALS		4

static bool is_stopping(const struct kstrobe_sender *sender)
{
	return sender->deadline != NO_DEADLINE;
}

static bool is_past_deadline(void *context)
{
	const struct kstrobe_sender *sender = context;

	return kstrobe_now() >= sender->deadline;
}

/* A random wait of half to all of the step keeps the machines of a fleet from all coming back at once. */
static void back_off(struct kstrobe_sender *sender, const char *cause)
{
	uint64_t step = NSEC_PER_SEC << MIN(sender->nr_failures, MAX_DOUBLINGS), now = kstrobe_now();

	sender->nr_failures++;
	sender->next_try = now + step - kstrobe_hash(now, (uintptr_t)sender) % (step / 2);
	if (strncmp(cause, sender->cause, sizeof(sender->cause) - 1) != 0)
		kstrobe_warn("cannot push to %s: %s; the samples wait in the spool", sender->endpoint->url, cause);
	snprintf(sender->cause, sizeof(sender->cause), "%s", cause);
}

/* The first request has arrived, or will never. @cause is NULL if it has. */
static void settle(struct kstrobe_sender *sender, const char *cause)
{
	uint64_t samples = sender->backlog->entries.at->samples;

	if (cause) {
		kstrobe_backlog_count_drop(sender->backlog, samples, cause);
	} else {
		if (*sender->cause)
			kstrobe_notice("%s takes profiles again", sender->endpoint->url);
		*sender->cause = '\0';
		sender->delivered += samples;
	}
	kstrobe_backlog_remove_first(sender->backlog);
	sender->nr_failures = 0;
	sender->nr_refusals = 0;
}

static void put_off(struct kstrobe_sender *sender, const struct kstrobe_http_reply *reply, const char *cause)
{
	sender->not_before = kstrobe_now() + MIN(reply->retry_after, MAX_RETRY_AFTER_SECONDS) * NSEC_PER_SEC;
	back_off(sender, cause);
	if (++sender->nr_refusals == MAX_REFUSALS) {
		kstrobe_backlog_postpone_first(sender->backlog);
		sender->nr_refusals = 0;
	}
}

static void take_reply(struct kstrobe_sender *sender, const struct kstrobe_http_reply *reply)
{
	bool is_success = kstrobe_http_is_success(reply->status);
	struct kstrobe_complaint complaint = { 0 };
	char cause[KSTROBE_SENDER_CAUSE_SIZE];

	if (!reply->is_page && reply->body.nr)
		sender->protocol->read_reply(reply->status, reply->body.at, reply->body.nr, &complaint);
	snprintf(cause, sizeof(cause), "the server %s with status %ld%s%s", complaint.has_rejected ? "rejected some or all" : "answered",
		 reply->status, *complaint.text ? ": " : "", complaint.text);

	/* Parca, like many a server, has its front page at every path that it does not know. */
	if (is_success && reply->is_page) {
		put_off(sender, reply, "it answered with a web page, so the URL or the protocol is wrong");
	} else if (is_success && !complaint.has_rejected) {
		if (*complaint.text)
			kstrobe_notice("%s", cause);
		settle(sender, NULL);
	} else if (!is_success && sender->protocol->may_retry(reply->status)) {
		put_off(sender, reply, cause);
	} else {
		settle(sender, cause);
	}
}

/* Every protocol asks for another try after a lost connection, although the server may have the request already. */
static void take_silence(struct kstrobe_sender *sender, bool was_sent)
{
	const struct kstrobe_backlog_entry *first = sender->backlog->entries.at;

	if (was_sent && sender->last_unanswered != first->serial + 1) {
		sender->unanswered += first->samples;
		sender->last_unanswered = first->serial + 1;
	}
	back_off(sender, kstrobe_last_error());
}

/* This releases the lock while the request is on its way. Returns whether the server has answered. */
static bool post_first(struct kstrobe_sender *sender, const struct kstrobe_buffer *request)
{
	struct kstrobe_http_reply reply;
	int error;

	sender->backlog->is_first_taken = true;
	pthread_mutex_unlock(&sender->lock);
	error = kstrobe_http_post(sender->http, request, &reply);
	pthread_mutex_lock(&sender->lock);
	sender->backlog->is_first_taken = false;
	if (error)
		take_silence(sender, reply.was_sent);
	else
		take_reply(sender, &reply);
	free(reply.body.at);
	return !error;
}

/* Returns whether it is worth going on. */
static bool send_first(struct kstrobe_sender *sender)
{
	bool is_last_chance = is_stopping(sender), is_answered = true;
	struct kstrobe_buffer request = { 0 };

	if (kstrobe_backlog_read_first(sender->backlog, &request))
		settle(sender, kstrobe_last_error());
	else
		is_answered = post_first(sender, &request);
	free(request.at);
	return is_answered || !is_last_chance;
}

/* Waits until the first request is due. Returns false if the thread is to end instead. */
static bool await_turn(struct kstrobe_sender *sender)
{
	for (;;) {
		uint64_t now = kstrobe_now(), due = MAX(MAX(sender->next_try, sender->not_before), now);

		if (!sender->backlog->entries.nr)
			due = NO_DEADLINE;
		if (is_stopping(sender) && due >= sender->last_start)
			return false;
		if (due == now)
			return true;
		if (due == NO_DEADLINE)
			pthread_cond_wait(&sender->changed, &sender->lock);
		else
			kstrobe_cond_wait_until(&sender->changed, &sender->lock, due);
	}
}

static void *run(void *context)
{
	struct kstrobe_sender *sender = context;

	kstrobe_log_from_background();
	pthread_mutex_lock(&sender->lock);
	while (await_turn(sender) && send_first(sender))
		;
	pthread_mutex_unlock(&sender->lock);
	return NULL;
}

int kstrobe_sender_init(struct kstrobe_sender *sender, const struct kstrobe_protocol *protocol,
			const struct kstrobe_endpoint *endpoint, const char *certificates)
{
	const struct kstrobe_http_opts opts = {
		.endpoint = endpoint, .headers = protocol->headers, .certificates = certificates,
		.wants_stop = is_past_deadline, .context = sender,
	};

	*sender = (struct kstrobe_sender) {
		.protocol = protocol, .endpoint = endpoint, .deadline = NO_DEADLINE, .lock = PTHREAD_MUTEX_INITIALIZER,
	};
	kstrobe_cond_init(&sender->changed);
	return kstrobe_http_create(&opts, &sender->http);
}

void kstrobe_sender_deinit(struct kstrobe_sender *sender)
{
	kstrobe_sender_stop(sender, 0);
	kstrobe_http_destroy(sender->http);
}

int kstrobe_sender_start(struct kstrobe_sender *sender, struct kstrobe_backlog *backlog)
{
	int error;

	sender->backlog = backlog;
	error = kstrobe_thread_start(&sender->thread, run, sender);
	sender->is_running = !error;
	return error;
}

/* Our own backoff starts afresh, but the server's wish still holds. */
void kstrobe_sender_stop(struct kstrobe_sender *sender, uint64_t patience)
{
	if (!sender->is_running)
		return;
	pthread_mutex_lock(&sender->lock);
	sender->deadline = kstrobe_now() + patience;
	sender->last_start = sender->deadline - patience / 2;
	sender->next_try = 0;
	sender->nr_failures = 0;
	pthread_cond_signal(&sender->changed);
	pthread_mutex_unlock(&sender->lock);
	pthread_join(sender->thread, NULL);
	sender->is_running = false;
}

void kstrobe_sender_add(struct kstrobe_sender *sender, const void *request, size_t size, uint64_t samples)
{
	pthread_mutex_lock(&sender->lock);
	kstrobe_backlog_add(sender->backlog, request, size, samples);
	pthread_cond_signal(&sender->changed);
	pthread_mutex_unlock(&sender->lock);
}
