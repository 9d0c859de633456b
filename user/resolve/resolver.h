/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The second stage of a recording: turns the drain's records into named samples. It runs on the thread
 * that calls the library.
 *
 * Every sample takes one path. Its stack becomes a node of the stack tree, and it is pending. The first pass
 * that finds names for all the locations on that stack counts the sample in the profile, and writes it to the
 * capture, if there is one. The tree lasts for one epoch, as the profile's stacks do.
 */
#ifndef KSTROBE_RESOLVE_RESOLVER_H
#define KSTROBE_RESOLVE_RESOLVER_H

#include "capture/writer.h"
#include "resolve/heap.h"
#include "resolve/off_cpu.h"
#include "resolve/pending.h"
#include "resolve/tasks.h"

/* What becomes of an epoch's samples when it ends. */
enum kstrobe_retention {
	KSTROBE_RETAIN_ALL,	/* They move to the profile's temporary files. */
	KSTROBE_RETAIN_EPOCH,	/* A capture has them, so they are dropped, and the names with them. */
	KSTROBE_RETAIN_BRIEFLY,	/* They are dropped too, and an epoch also ends with time. */
};

/* Sees each sample as it comes, before its stack has been named. */
typedef void (*kstrobe_observer_fn)(void *context, const struct kstrobe_profile_sample *sample);

struct kstrobe_source_use {
	uint32_t event;		/* among the profile's */
	enum kstrobe_role role;
};

struct kstrobe_resolver {
	/* The owner may set these between calls. */
	DECLARE_ARRAY(struct kstrobe_source_use, sources);	/* from source 1 on */
	uint32_t max_depth;
	uint8_t nr_arguments;			/* that a probe's sample has on this machine */
	enum kstrobe_retention retention;
	struct kstrobe_writer *writer;		/* or NULL */
	kstrobe_observer_fn observer;		/* or NULL */
	void *observer_context;

	struct kstrobe_profile *profile;
	struct kstrobe_symbolizer symbolizer;
	struct kstrobe_stack_tree tree;
	struct kstrobe_stack_names stacks;
	struct kstrobe_tasks tasks;
	struct kstrobe_off_cpu off_cpu;
	struct kstrobe_heap heap;
	struct kstrobe_pending pending;
	size_t nr_left_pending;			/* by the last pass over them */
	uint64_t next_pass;

	/* These belong to epoch.c. */
	uint64_t epoch_start;
	size_t nr_carried_nodes;
	uint64_t next_attempt;
};

int kstrobe_resolver_init(struct kstrobe_resolver *resolver, struct kstrobe_file_cache *cache,
			  struct kstrobe_profile *profile);
/* Frees the bulk of its memory once the recording has stopped, so that the outputs can have it. */
void kstrobe_resolver_release_stacks(struct kstrobe_resolver *resolver);
void kstrobe_resolver_deinit(struct kstrobe_resolver *resolver);

/* These return 0 or a negative errno. */

int kstrobe_resolver_add(struct kstrobe_resolver *resolver, const struct kstrobe_batch *batch);
/* Says that every record older than @time has been added. UINT64_MAX ends the recording, and counts what is left of the heap. */
int kstrobe_resolver_complete(struct kstrobe_resolver *resolver, uint64_t time);
/* Passes on the pending samples that can now be named, if it is time to look. */
int kstrobe_resolver_work(struct kstrobe_resolver *resolver, uint64_t now);
/* Passes them all on, unless some still wait at @deadline. It does not wait for a file that has stalled. */
int kstrobe_resolver_settle(struct kstrobe_resolver *resolver, uint64_t deadline);

#endif
