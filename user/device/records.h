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

#endif
