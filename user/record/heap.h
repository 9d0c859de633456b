/* SPDX-License-Identifier: GPL-2.0-only */
/* Sets up the sources of a heap profile. */
#ifndef KSTROBE_RECORD_HEAP_H
#define KSTROBE_RECORD_HEAP_H

#include "record/recorder.h"

/* @period is in bytes, or in page faults for resident memory. Zero asks for the default. */
int kstrobe_recorder_add_heap(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec, uint64_t period);

#endif
