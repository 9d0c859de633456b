// SPDX-License-Identifier: GPL-2.0-only
/* The capture that a recording is being written to. */
#include "record/capture_stream.h"

#define FLUSH_INTERVAL NSEC_PER_SEC

struct kstrobe_writer *kstrobe_capture_stream_begin(struct kstrobe_capture_stream *stream,
						    const struct kstrobe_profile *profile,
						    const struct kstrobe_origin *origin)
{
	if (!stream->output)
		return NULL;
	kstrobe_writer_init(&stream->writer, profile, origin, stream->output, stream->context);
	stream->writer.limit = stream->max_size;
	stream->is_open = true;
	stream->next_flush = origin->monotonic + FLUSH_INTERVAL;
	return &stream->writer;
}

static struct kstrobe_losses take_new_losses(struct kstrobe_capture_stream *stream, const struct kstrobe_losses *losses)
{
	struct kstrobe_losses old = stream->reported;

	stream->reported = *losses;
	return (struct kstrobe_losses) {
		.ring = losses->ring - old.ring,
		.nested = losses->nested - old.nested,
		.budget = losses->budget - old.budget,
		.unpaired = losses->unpaired - old.unpaired,
		.idle = losses->idle - old.idle,
	};
}

void kstrobe_capture_stream_flush(struct kstrobe_capture_stream *stream, uint64_t now,
				  const struct kstrobe_losses *losses)
{
	struct kstrobe_losses new_losses = take_new_losses(stream, losses);

	stream->next_flush = now + FLUSH_INTERVAL;
	kstrobe_writer_flush(&stream->writer, now, &new_losses);
}

void kstrobe_capture_stream_end(struct kstrobe_capture_stream *stream, uint64_t now,
				const struct kstrobe_losses *losses, bool is_whole)
{
	struct kstrobe_losses new_losses = take_new_losses(stream, losses);

	if (stream->is_open && is_whole)
		kstrobe_writer_finish(&stream->writer, now, &new_losses);
	else if (stream->is_open)
		kstrobe_writer_flush(&stream->writer, now, &new_losses);
	kstrobe_capture_stream_deinit(stream);
}

void kstrobe_capture_stream_deinit(struct kstrobe_capture_stream *stream)
{
	if (stream->is_open)
		kstrobe_writer_deinit(&stream->writer);
	stream->is_open = false;
}
