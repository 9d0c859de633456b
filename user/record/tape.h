/* SPDX-License-Identifier: GPL-2.0-only */
/* Sends a recording's samples to a capture, as soon as their frames have names. */
#ifndef KSTROBE_RECORD_TAPE_H
#define KSTROBE_RECORD_TAPE_H

#include "capture/writer.h"

struct kstrobe_recorder;

/* A zeroed one has no capture. */
struct kstrobe_tape {
	kstrobe_output_fn output;
	void *context;
	uint64_t limit;
	bool is_writing;
	struct kstrobe_writer writer;
	struct kstrobe_losses reported;
	uint64_t next_flush;
};

/* Begins the capture that has been asked for, if any. */
void kstrobe_tape_begin(struct kstrobe_recorder *recorder, const struct kstrobe_origin *origin);

/* These return 0 or -ENOMEM. */

/* Writes what can be written, if it is time for that. */
int kstrobe_tape_work(struct kstrobe_recorder *recorder, uint64_t now);
/* Samples that still wait for a file stay for the next capture. */
int kstrobe_tape_end(struct kstrobe_recorder *recorder, uint64_t now);

#endif
