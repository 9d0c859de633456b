/* SPDX-License-Identifier: GPL-2.0-only */
/* The capture that a recording is being written to. */
#ifndef KSTROBE_RECORD_CAPTURE_STREAM_H
#define KSTROBE_RECORD_CAPTURE_STREAM_H

#include "capture/writer.h"

/* A zeroed one has no capture. */
struct kstrobe_capture_stream {
	/* The owner sets these for the next capture. */
	kstrobe_output_fn output;
	void *context;
	uint64_t max_size;

	bool is_open;
	struct kstrobe_writer writer;
	struct kstrobe_losses reported;
	uint64_t next_flush;
};

/* Returns the writer, or NULL if no capture has been asked for. */
struct kstrobe_writer *kstrobe_capture_stream_begin(struct kstrobe_capture_stream *stream,
						    const struct kstrobe_profile *profile,
						    const struct kstrobe_origin *origin);

static inline bool kstrobe_capture_stream_is_due(const struct kstrobe_capture_stream *stream, uint64_t now)
{
	return stream->is_open && now >= stream->next_flush;
}

/* In both of these, @losses are the recording's so far. */
void kstrobe_capture_stream_flush(struct kstrobe_capture_stream *stream, uint64_t now,
				  const struct kstrobe_losses *losses);
/* A capture that is not whole gets no end, so that it reads as one that was cut short. */
void kstrobe_capture_stream_end(struct kstrobe_capture_stream *stream, uint64_t now,
				const struct kstrobe_losses *losses, bool is_whole);
void kstrobe_capture_stream_deinit(struct kstrobe_capture_stream *stream);

#endif
