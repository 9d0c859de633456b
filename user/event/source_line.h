/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the code of a probe that names a source line, in one file or in several. */
#ifndef KSTROBE_EVENT_SOURCE_LINE_H
#define KSTROBE_EVENT_SOURCE_LINE_H

#include "event/spec.h"
#include "symbol/object.h"

struct kstrobe_line_search {
	struct kstrobe_line_starts starts;
	const struct kstrobe_spec *spec;
	bool has_dwarf;			/* one of the files so far has had DWARF */
};

void kstrobe_line_search_init(struct kstrobe_line_search *search, const struct kstrobe_spec *spec);
void kstrobe_line_search_deinit(struct kstrobe_line_search *search);

/* Adds the file offsets at which the line's code begins in @object. Returns 0 or -ENOMEM. */
int kstrobe_line_search_in(struct kstrobe_line_search *search, struct kstrobe_object *object,
			   struct kstrobe_numbers *offsets);
/* Returns -ENOENT, with a message that says why the line was not found in @where. */
int kstrobe_line_search_fail(const struct kstrobe_line_search *search, const char *where);

#endif
