/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes the items in a capture's chunks. */
#ifndef KSTROBE_CAPTURE_DECODER_H
#define KSTROBE_CAPTURE_DECODER_H

#include "base/bytes.h"
#include "capture/importer.h"

/* What is needed to decode the samples of one of the capture's events. */
struct kstrobe_decoded_event {
	uint32_t number;	/* The profile's number for it, or KSTROBE_UNWANTED. */
	bool is_interval;
	uint8_t nr_fields;
	uint8_t types[KSTROBE_MAX_SAMPLE_VALUES];
};

/* Says which of the profile's stacks stands for one of the capture's. */
struct kstrobe_stack_mapping {
	uint32_t recorded, ours;
};

struct kstrobe_decoder {
	struct kstrobe_importer *importer;
	uint32_t version;	/* The reader sets this to the format of each capture. */
	uint8_t nr_arguments;	/* In format 1, any further values of a sample mean nothing. */

	DECLARE_ARRAY(struct kstrobe_decoded_event, events);
	/* These have the profile's numbers for the capture's items, from item 1 on. */
	struct kstrobe_numbers strings, tasks;
	/* A recorded frame may become several frames, or none. Each ends a stretch of @frames. */
	struct kstrobe_numbers frame_ends, frames;

	/*
	 * The capture's stacks may outnumber what an epoch holds, so they are stored as they are.
	 * One becomes a stack of the profile when a sample needs it, and @mappings caches that.
	 */
	struct kstrobe_stack_store stacks;
	struct kstrobe_stack_cache stack_cache;
	DECLARE_ARRAY(struct kstrobe_stack_mapping, mappings);
	uint64_t mapped_epoch;
	struct kstrobe_numbers path;
};

void kstrobe_decoder_init(struct kstrobe_decoder *decoder, struct kstrobe_importer *importer);
void kstrobe_decoder_deinit(struct kstrobe_decoder *decoder);

/* Reads the payload of a start chunk. Returns the title, which lies in that payload. */
const char *kstrobe_decode_start(struct kstrobe_bytes *bytes, struct kstrobe_origin *origin);

/*
 * Decodes one chunk, or skips it if its type is unknown. Returns 0, -EBADMSG if the chunk is
 * damaged, or another negative errno.
 */
int kstrobe_decoder_take(struct kstrobe_decoder *decoder, uint32_t type,
			 struct kstrobe_bytes bytes);

#endif
