/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the parts of a record that the module wrote. */
#ifndef KSTROBE_DEVICE_RECORDS_H
#define KSTROBE_DEVICE_RECORDS_H

#include "base/util.h"
#include "uapi/kstrobe_record.h"

static inline const void *kstrobe_record_part(const void *record, uint32_t offset)
{
	return (const char *)record + offset;
}

static inline const __u64 *kstrobe_sample_frames(const struct kstrobe_sample *sample)
{
	return kstrobe_record_part(sample, sample->frames_offset);
}

/* Returns NULL unless the sample's walk is deferred, and the record still has that part. */
static inline const struct kstrobe_deferred *kstrobe_sample_deferred(const struct kstrobe_sample *sample)
{
	if (!sample->deferred_offset || sample->deferred_offset >= sample->header.size)
		return NULL;
	return kstrobe_record_part(sample, sample->deferred_offset);
}

/* Returns true if the rest of the sample's walk may meet generated code. */
static inline bool kstrobe_sample_needs_sites(const struct kstrobe_sample *sample)
{
	const struct kstrobe_deferred *deferred = kstrobe_sample_deferred(sample);

	return deferred && deferred->flags & KSTROBE_DEFERRED_HAS_JIT;
}

#endif
