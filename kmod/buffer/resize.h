/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each CPU's ring and rule cache the size that its load calls for. */
#ifndef KSTROBE_BUFFER_RESIZE_H
#define KSTROBE_BUFFER_RESIZE_H

#include "buffer/buffer.h"

/* For all of these the session is running, and its lock is held by the caller or on its behalf. */

/* Gives this CPU the full size, for a caller that is about to write many records. */
void kstrobe_buffer_grow_here(struct kstrobe_buffers *buffers);
/*
 * Gives the full size to the CPUs that have asked for it. Returns false if one has to be tried
 * again.
 */
bool kstrobe_buffers_grow_wanted(struct kstrobe_buffers *buffers);
/*
 * Gives the CPUs that have been quiet their first sizes again, and a full cache to those that are sampled often.
 * Call this a few times a second.
 */
void kstrobe_buffers_follow_load(struct kstrobe_buffers *buffers);

#endif
