/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the points at which a return probe needs its uprobes: a function's entry and its exits. */
#ifndef KSTROBE_EVENT_EXITS_H
#define KSTROBE_EVENT_EXITS_H

#include "base/pairs.h"
#include "event/finder.h"
#include "event/jumps.h"
#include "event/functions.h"

/* The points of one function by itself, without those of the functions that it jumps to. */
struct kstrobe_function_points {
	size_t first, nr;	/* its points among @points; the first is the entry */
	const char *objection;
};

/* The results for one file are cached, since many functions end by jumping to the same few. */
struct kstrobe_exits {
	const struct kstrobe_object *object;
	struct kstrobe_pairs starts;	/* numbers the functions that have been scanned */
	DECLARE_ARRAY(struct kstrobe_function_points, functions);
	struct kstrobe_points points;
	struct kstrobe_jumps jumps;	/* found when they are first needed */
	bool has_jumps;
};

/* kstrobe_load_cfi() has been called for @object, which must outlive @exits. */
void kstrobe_exits_init(struct kstrobe_exits *exits, const struct kstrobe_object *object);
void kstrobe_exits_deinit(struct kstrobe_exits *exits);

/*
 * Appends the points of the function at a file offset to @points, or else sets @objection to why
 * it can have no return probe. Returns 0 or -ENOMEM.
 */
int kstrobe_exits_find(struct kstrobe_exits *exits, uint32_t start, struct kstrobe_points *points,
		       const char **objection);

#endif
