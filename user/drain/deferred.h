/* SPDX-License-Identifier: GPL-2.0-only */
/* Finishes the walks that the module has deferred, once their tables have been compiled. */
#ifndef KSTROBE_DRAIN_DEFERRED_H
#define KSTROBE_DRAIN_DEFERRED_H

#include "drain/batch.h"
#include "drain/copy_walk.h"
#include "drain/file_cache.h"
#include "drain/kept_samples.h"

/* Takes a finished sample, which holds only during the call. Returns 0 or a negative errno. */
typedef int (*kstrobe_finished_fn)(void *context, const struct kstrobe_sample *sample);

/* The samples that wait for one file. */
struct kstrobe_wait_list {
	struct kstrobe_file *file;
	struct kstrobe_kept_samples samples;
	uint64_t oldest;
	bool is_being_read;	/* The file's job is known to have started. */
};

struct kstrobe_deferred_walks {
	struct kstrobe_file_cache *files;
	struct kstrobe_copy_walker walker;
	kstrobe_finished_fn take;
	void *context;
	uint64_t now;
	struct kstrobe_file *last_file;		/* that a walk has asked for; this holds a reference */
	struct kstrobe_buffer resumed, cut, finished;	/* Each holds one sample. */

	DECLARE_ARRAY(struct kstrobe_wait_list, lists);
	size_t bytes, max_bytes;
};

void kstrobe_deferred_walks_init(struct kstrobe_deferred_walks *walks, struct kstrobe_file_cache *files,
				 uint32_t max_depth, size_t max_bytes, kstrobe_finished_fn take, void *context);
void kstrobe_deferred_walks_deinit(struct kstrobe_deferred_walks *walks);

/* These return 0 or a negative errno. */

/* Finishes a sample's walk now, or keeps a copy of the sample until the file that it needs is ready. */
int kstrobe_deferred_walks_add(struct kstrobe_deferred_walks *walks, const struct kstrobe_sample *sample,
			       uint64_t now);
/* Goes on with the samples whose files have become ready. */
int kstrobe_deferred_walks_resume(struct kstrobe_deferred_walks *walks, uint64_t now);
/* Ends every waiting sample at the file that it waits for. */
int kstrobe_deferred_walks_give_up(struct kstrobe_deferred_walks *walks);

/* Returns the time of the oldest waiting sample, or UINT64_MAX. */
uint64_t kstrobe_deferred_walks_oldest(const struct kstrobe_deferred_walks *walks, bool with_stalled_files);

#endif
