// SPDX-License-Identifier: GPL-2.0-only
/* Pushes profiles to a server: cuts each into requests, and hands those to the sender. */
#include <inttypes.h>
#include <sys/random.h>
#include <zlib.h>

#include "base/sized.h"
#include "push/pusher.h"
#include "push/sender.h"

/*
 * Pyroscope, which takes OTLP too, has the lowest limits by default: 16,000 samples in a profile, and bursts of 2 MB
 * before compression.
 */
#define MAX_REQUEST_SUMS	10000
#define MAX_REQUEST_BYTES	(1UL << 20)
#define PATIENCE		(10 * NSEC_PER_SEC)
#define DIRECTORY_NAME_SIZE	32

struct kstrobe_pusher {
	const struct kstrobe_protocol *protocol;
	struct kstrobe_endpoint endpoint;
	struct kstrobe_backlog backlog;
	struct kstrobe_sender sender;
};

/* Each URL and file of headers has a directory of its own, so that no request goes to another server or tenant than it was meant for. */
static int open_backlog(struct kstrobe_pusher *pusher, const struct kstrobe_push_opts *opts)
{
	const char *url = pusher->endpoint.url;
	uLong checksum = crc32(0, (const Bytef *)url, strlen(url) + 1);
	char name[DIRECTORY_NAME_SIZE];

	if (opts->headers) {
		const char *file = opts->headers;

		checksum = crc32(checksum, (const Bytef *)file, strlen(file));
	}
	snprintf(name, sizeof(name), "%s-%08lx", pusher->protocol->name, checksum);
	return kstrobe_backlog_init(&pusher->backlog, opts->spool ? opts->spool : KSTROBE_PUSH_SPOOL, name,
				    opts->spool_size ? opts->spool_size : KSTROBE_PUSH_SPOOL_SIZE);
}

static int start(struct kstrobe_pusher *pusher, const struct kstrobe_push_opts *opts)
{
	int error;

	if (!opts->url)
		return kstrobe_fail(-EINVAL, "pushing needs a URL");
	pusher->protocol = kstrobe_protocol_find(opts->protocol, opts->url);
	if (!pusher->protocol)
		return -EINVAL;
	error = kstrobe_endpoint_init(&pusher->endpoint, opts->url, pusher->protocol->path, opts->headers);
	if (!error)
		error = kstrobe_sender_init(&pusher->sender, pusher->protocol, &pusher->endpoint, opts->certificates);
	if (!error)
		error = open_backlog(pusher, opts);
	if (error)
		return error;
	if (pusher->backlog.waiting)
		kstrobe_notice("an earlier run has left %" PRIu64 " samples to push", (uint64_t)pusher->backlog.waiting);
	return kstrobe_sender_start(&pusher->sender, &pusher->backlog);
}

int kstrobe_pusher_create(const struct kstrobe_push_opts *their_opts, struct kstrobe_pusher **result)
{
	struct kstrobe_push_opts opts;
	int error = kstrobe_sized_import(&opts, sizeof(opts), their_opts);
	struct kstrobe_pusher *pusher;

	if (error)
		return error;
	pusher = calloc(1, sizeof(*pusher));
	if (!pusher)
		return kstrobe_no_memory();
	error = start(pusher, &opts);
	if (error)
		kstrobe_pusher_destroy(pusher);
	else
		*result = pusher;
	return error;
}

void kstrobe_pusher_destroy(struct kstrobe_pusher *pusher)
{
	if (!pusher)
		return;
	kstrobe_sender_deinit(&pusher->sender);
	kstrobe_backlog_deinit(&pusher->backlog);
	kstrobe_endpoint_deinit(&pusher->endpoint);
	free(pusher);
}

/* Makes a UUID of version 4. GRND_NONBLOCK fails only early in a boot, and the clocks then have to do. */
static void make_id(const struct kstrobe_profile *profile, uint8_t id[KSTROBE_PART_ID_SIZE])
{
	const uint64_t times[] = { kstrobe_now(), profile->origin.wall };

	if (getrandom(id, KSTROBE_PART_ID_SIZE, GRND_NONBLOCK) != KSTROBE_PART_ID_SIZE)
		memcpy(id, times, KSTROBE_PART_ID_SIZE);
	id[6] = (id[6] & 0x0f) | 0x40;
	id[8] = (id[8] & 0x3f) | 0x80;
}

/* The cutting of one profile into requests */
struct batch {
	struct kstrobe_pusher *pusher;
	struct kstrobe_view view;
	uint64_t nr_added;	/* the samples that the sender has been given */
};

static int add_request(struct batch *batch, struct kstrobe_task_sums *sums)
{
	uint8_t id[KSTROBE_PART_ID_SIZE];
	struct kstrobe_part part = {
		.view = &batch->view, .sums = sums, .max_sums = MAX_REQUEST_SUMS, .max_bytes = MAX_REQUEST_BYTES, .id = id,
	};
	char *request = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&request, &size);
	int error;

	if (!memory)
		return kstrobe_no_memory();
	make_id(batch->view.profile, id);
	error = batch->pusher->protocol->write(&part, memory);
	if (ferror(memory))
		error = kstrobe_no_memory();
	if (fclose(memory))
		error = kstrobe_no_memory();
	if (!error) {
		kstrobe_sender_add(&batch->pusher->sender, request, size, part.nr_samples);
		batch->nr_added += part.nr_samples;
	}
	free(request);
	return error;
}

/* @event_name is as for kstrobe_task_sums_init(). */
static int add_requests(struct batch *batch, const uint32_t *event_name)
{
	struct kstrobe_task_sums sums;
	int error = kstrobe_task_sums_init(&sums, batch->view.profile, event_name);

	while (!error && sums.has_current)
		error = add_request(batch, &sums);
	kstrobe_task_sums_deinit(&sums);
	return error;
}

static int add_each_event(struct batch *batch)
{
	const struct kstrobe_profile *profile = batch->view.profile;
	struct kstrobe_pairs done = { 0 };
	int error = 0;
	size_t i;

	for (i = 0; i < profile->events.nr && !error; i++) {
		const struct kstrobe_event *event = &profile->events.at[i];

		if (event->nr_samples && kstrobe_pairs_find(&done, event->name, 0) < 0)
			error = kstrobe_pairs_add(&done, event->name, 0) < 0 ? -ENOMEM : add_requests(batch, &event->name);
	}
	kstrobe_pairs_deinit(&done);
	return error;
}

void kstrobe_pusher_add(struct kstrobe_pusher *pusher, const struct kstrobe_profile *profile, const struct kstrobe_write_opts *opts)
{
	struct batch batch = { .pusher = pusher };
	int error = kstrobe_profile_check_whole(profile);
	struct kstrobe_view view;

	kstrobe_view_init(&view, profile, opts);
	kstrobe_measure_view(&batch.view, &view);
	if (!error)
		error = pusher->protocol->has_one_event ? add_each_event(&batch) : add_requests(&batch, NULL);
	if (error)
		kstrobe_backlog_count_drop(&pusher->backlog, kstrobe_profile_samples(profile) - batch.nr_added, kstrobe_last_error());
}

struct kstrobe_push_counts kstrobe_pusher_count(const struct kstrobe_pusher *pusher)
{
	return (struct kstrobe_push_counts) {
		.delivered = pusher->sender.delivered, .dropped = pusher->backlog.dropped, .waiting = pusher->backlog.waiting,
	};
}

void kstrobe_pusher_finish(struct kstrobe_pusher *pusher)
{
	struct kstrobe_push_counts counts;

	kstrobe_sender_stop(&pusher->sender, PATIENCE);
	kstrobe_deliver_messages();
	counts = kstrobe_pusher_count(pusher);
	kstrobe_notice("pushed %" PRIu64 " samples to %s, and dropped %" PRIu64, counts.delivered, pusher->endpoint.url, counts.dropped);
	if (pusher->sender.unanswered)
		kstrobe_notice("%" PRIu64 " samples were sent and had no reply, so the server may get them twice",
			       (uint64_t)pusher->sender.unanswered);
	if (counts.waiting)
		kstrobe_notice("%" PRIu64 " samples wait in %s for the next run", counts.waiting, pusher->backlog.path);
}
