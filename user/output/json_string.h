/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes one JSON string, for a writer that prints the rest of its JSON itself. */
#ifndef KSTROBE_OUTPUT_JSON_STRING_H
#define KSTROBE_OUTPUT_JSON_STRING_H

#include "output/json.h"

/* @bytes are made safe to show. This does nothing if *@error is set, and otherwise may set it. */
static inline void kstrobe_json_write_string(const char *bytes, FILE *to, int *error)
{
	struct kstrobe_json json;

	if (!*error)
		*error = kstrobe_json_init(&json, to);
	if (*error)
		return;
	kstrobe_json_string(&json, bytes);
	*error = kstrobe_json_finish(&json);
}

#endif
