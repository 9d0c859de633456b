/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps copies of deferred samples in little memory, and gives back the newest first.
 *
 * Such a sample ends with a copy of its thread's stack, whose outer frames seldom change from one sample to
 * the next. So a record is kept in blocks that are counted from its end, and it shares each block that equals
 * the one in the thread's previous record.
 */
#ifndef KSTROBE_DRAIN_KEPT_SAMPLES_H
#define KSTROBE_DRAIN_KEPT_SAMPLES_H

#include "base/array.h"
#include "uapi/kstrobe_record.h"

/* All zeros is an empty set. */
struct kstrobe_kept_samples {
	struct kstrobe_kept_sample *newest;
	size_t bytes;		/* of memory */
};

void kstrobe_kept_samples_deinit(struct kstrobe_kept_samples *samples);

/* Returns false without memory. */
bool kstrobe_kept_samples_push(struct kstrobe_kept_samples *samples, const struct kstrobe_sample *sample);
/* Moves the newest sample into @buffer, and returns it. Without memory, it returns NULL and keeps the sample. */
const struct kstrobe_sample *kstrobe_kept_samples_pop(struct kstrobe_kept_samples *samples, struct kstrobe_buffer *buffer);

#endif
