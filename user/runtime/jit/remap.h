/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Recognizes anonymous code that is a copy of a file's, at the address where the file had it. Servers
 * and BOLT replace their own text in this way, to have it in huge pages.
 */
#ifndef KSTROBE_RUNTIME_JIT_REMAP_H
#define KSTROBE_RUNTIME_JIT_REMAP_H

#include "base/pairs.h"
#include "runtime/remote.h"
#include "uapi/kstrobe_record.h"

struct kstrobe_remap {
	struct kstrobe_range copy;	/* as if the file were mapped there; its file_id is zero if it is no copy */
	uint64_t next_look;
	unsigned int nr_mismatches;
};

struct kstrobe_file_mapping {
	uint64_t start, end, offset;
};

struct kstrobe_remaps {
	int device;
	uint64_t space;
	struct kstrobe_remote *remote;

	struct kstrobe_pairs ranges;			/* Each is the start and the end of anonymous code. */
	DECLARE_ARRAY(struct kstrobe_remap, all);	/* one for each of those */
	/* The process's private mappings of files, in order. The owner clears @has_mappings to have them read again. */
	DECLARE_ARRAY(struct kstrobe_file_mapping, mappings);
	bool has_mappings;
	uint32_t tid;
};

void kstrobe_remaps_deinit(struct kstrobe_remaps *remaps);
/* If the anonymous @range is such a copy, this makes it a range of the file. Returns 0 or -ENOMEM. */
int kstrobe_remaps_apply(struct kstrobe_remaps *remaps, struct kstrobe_range *range, uint64_t now);

#endif
