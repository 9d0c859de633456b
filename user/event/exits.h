/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the points at which a return probe needs its uprobes: a function's entry and its exits. */
#ifndef KSTROBE_EVENT_EXITS_H
#define KSTROBE_EVENT_EXITS_H

#include "base/pairs.h"
#include "event/jumps.h"
#include "event/program.h"

/* What is known of one function by itself. */
struct kstrobe_body {
	size_t first, nr;	/* in the pool; the first point is the entry */
	const char *objection;
};

/* It keeps what it has found, since many functions end by jumping to the same few. */
struct kstrobe_exits {
	const struct kstrobe_program *program;
	struct kstrobe_pairs starts;
	DECLARE_ARRAY(struct kstrobe_body, bodies);	/* one for each start */
	struct kstrobe_points pool;
	struct kstrobe_jumps jumps;	/* found when they are first needed */
	bool has_jumps;
};

/* The program's table has been loaded, and it must outlive @exits. */
void kstrobe_exits_init(struct kstrobe_exits *exits, const struct kstrobe_program *program);
void kstrobe_exits_deinit(struct kstrobe_exits *exits);

/*
 * Appends the points of the function at a file offset to @points, or else sets @objection to why
 * it can have no return probe. Fails only for want of memory.
 */
int kstrobe_exits_find(struct kstrobe_exits *exits, uint32_t start, struct kstrobe_points *points,
		       const char **objection);

#endif
