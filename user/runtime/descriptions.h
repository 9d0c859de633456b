/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the descriptions of one process's functions, and reads their texts. */
#ifndef KSTROBE_RUNTIME_DESCRIPTIONS_H
#define KSTROBE_RUNTIME_DESCRIPTIONS_H

#include "base/bytes.h"
#include "base/pairs.h"
#include "runtime/code.h"
#include "uapi/kstrobe_record.h"

/* A zeroed set is empty. */
struct kstrobe_descriptions {
	struct kstrobe_pairs keys;	/* a frame's word and its stamp */
	DECLARE_ARRAY(struct kstrobe_description *, all);
	size_t bytes;
	struct kstrobe_buffer name, source;	/* of the function that was named last */
};

void kstrobe_descriptions_deinit(struct kstrobe_descriptions *descriptions);
/* Forgets all of them, if they have come to take much memory. */
void kstrobe_descriptions_trim(struct kstrobe_descriptions *descriptions);

/* Keeps a copy, unless there is one already that says as much. Returns 0 or -ENOMEM. */
int kstrobe_descriptions_add(struct kstrobe_descriptions *descriptions, const struct kstrobe_description *description);
/* Returns NULL if there is none. The result holds until the set next changes. */
const struct kstrobe_description *kstrobe_descriptions_find(const struct kstrobe_descriptions *descriptions,
							    uint64_t frame, uint64_t stamp);

struct kstrobe_bytes kstrobe_description_text(const struct kstrobe_description *description, size_t index);
/* Returns that text in UTF-8, in @buffer, or NULL without memory. */
const char *kstrobe_description_string(const struct kstrobe_description *description, size_t index,
				       struct kstrobe_buffer *buffer);
/* Gives @scope the function's name and source, which hold until the next call. Returns false without memory. */
bool kstrobe_descriptions_name(struct kstrobe_descriptions *descriptions, const struct kstrobe_description *description,
			       struct kstrobe_scope *scope);

#endif
