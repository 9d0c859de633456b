/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the items of a capture's chunks. */
#ifndef KSTROBE_CAPTURE_ITEMS_H
#define KSTROBE_CAPTURE_ITEMS_H

#include "capture/intake.h"

/* Set the first field, and zero the rest. Each list has the profile's numbers, from item 1 on. */
struct kstrobe_decoder {
	struct kstrobe_intake *intake;
	struct kstrobe_numbers events, strings, stacks, tasks;
	/* A recorded frame may become several, or none: these end each one's part of @parts. */
	struct kstrobe_numbers frames, parts;
	uint8_t max_values;	/* any further ones of a sample are no arguments */
};

void kstrobe_decoder_deinit(struct kstrobe_decoder *decoder);

/* Reads the payload of a start chunk. Returns the title, which lies in it. */
const char *kstrobe_decode_start(struct kstrobe_bytes *bytes, struct kstrobe_origin *origin);

/* Returns 0, -EBADMSG or -ENOMEM. It skips a type that it does not know. */
int kstrobe_decoder_take(struct kstrobe_decoder *decoder, uint32_t type,
			 struct kstrobe_bytes bytes);

#endif
