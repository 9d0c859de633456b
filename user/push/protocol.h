/* SPDX-License-Identifier: GPL-2.0-only */
/* The protocols by which profiles are pushed: what a request holds, and what a reply means. */
#ifndef KSTROBE_PUSH_PROTOCOL_H
#define KSTROBE_PUSH_PROTOCOL_H

#include "output/part.h"

#define KSTROBE_COMPLAINT_SIZE 256

/* What a server has said in the body of a reply */
struct kstrobe_complaint {
	bool has_rejected;	/* It has refused a part of a request that it answered with success. */
	char text[KSTROBE_COMPLAINT_SIZE];
};

struct kstrobe_protocol {
	const char *name;
	const char *path;
	const char *const *headers;	/* The list ends with NULL. */
	bool has_one_event;		/* A request holds the events of only one name. */

	/* Writes the body of one request. Returns 0 or a negative errno. */
	int (*write)(struct kstrobe_part *part, FILE *to);
	/* Whether a request that has failed with this status may be sent again. */
	bool (*may_retry)(long status);
	/* Fills a zeroed @complaint. */
	void (*read_reply)(long status, const uint8_t *body, size_t size, struct kstrobe_complaint *complaint);
};

/* Without @name, a URL that ends in a protocol's path has that protocol, and any other has OTLP. Returns NULL for an error. */
const struct kstrobe_protocol *kstrobe_protocol_find(const char *name, const char *url);

#endif
