/* SPDX-License-Identifier: GPL-2.0-only */
/* The latest stretch of a recording, in memory, as captures that each stand alone. */
#ifndef KSTROBE_SINK_WINDOW_H
#define KSTROBE_SINK_WINDOW_H

#include "base/array.h"
#include "kstrobe/kstrobe.h"

struct kstrobe_segment {
	struct kstrobe_buffer bytes;
	uint64_t ended;
};

/* A zeroed one is empty. */
struct kstrobe_window {
	DECLARE_ARRAY(struct kstrobe_segment, segments);	/* finished, and oldest first */
	struct kstrobe_buffer open;
	size_t size;			/* of the finished ones */
};

void kstrobe_window_deinit(struct kstrobe_window *window);

/* A kstrobe_output_fn, whose context is a window. */
int kstrobe_window_take(const void *data, size_t size, void *window);
/* Drops the captures that ended before a time, then the oldest until @size bytes are left. */
void kstrobe_window_trim(struct kstrobe_window *window, uint64_t before, size_t size);

/* As for kstrobe_profile_load(), of the finished captures. */
int kstrobe_window_load(const struct kstrobe_window *window, const struct kstrobe_load_opts *opts,
			struct kstrobe_profile **profile);

#endif
