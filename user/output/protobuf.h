/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Packs protobuf messages a piece at a time. Messages of one type that follow one another read as one, so no
 * piece has to be kept.
 */
#ifndef KSTROBE_OUTPUT_PROTOBUF_H
#define KSTROBE_OUTPUT_PROTOBUF_H

#include <protobuf-c/protobuf-c.h>

#include "base/array.h"
#include "base/log.h"

/* Returns 0 or -ENOMEM. */
static inline int kstrobe_protobuf_append(struct kstrobe_buffer *to, const ProtobufCMessage *message)
{
	if (kstrobe_array_reserve(to, to->nr + protobuf_c_message_get_packed_size(message) + 1))
		return -ENOMEM;
	to->nr += protobuf_c_message_pack(message, to->at + to->nr);
	return 0;
}

#endif
