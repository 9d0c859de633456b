/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The first stage of a recording: a thread that empties the rings, and never waits for anything else.
 *
 * It finishes deferred walks, has the frames of generated code named before they can vanish, and feeds
 * the module its tables. All that could block runs in jobs. The records then go into a bounded queue. If
 * the resolver lets that fill, the rings fill next, and the module counts what is lost.
 */
#ifndef KSTROBE_DRAIN_DRAIN_H
#define KSTROBE_DRAIN_DRAIN_H

#include "drain/deferred.h"
#include "drain/interpreters.h"
#include "drain/processes.h"
#include "uapi/kstrobe.h"

enum kstrobe_drain_phase {
	KSTROBE_DRAIN_PREPARING,	/* Files are read and runtimes attached, and the session has yet to start. */
	KSTROBE_DRAIN_RUNNING,
	KSTROBE_DRAIN_QUITTING,
};

struct kstrobe_drain {
	/* Other threads may use these. */
	struct kstrobe_loader *loader;
	struct kstrobe_file_cache files;
	struct kstrobe_queue queue;
	atomic_int phase;		/* enum kstrobe_drain_phase */
	pthread_t thread;
	bool has_thread;
	char error_message[256];	/* This is written before a status that has an error is published. */

	/* The rest belongs to the drain's thread. */
	int wake_ups;				/* an epoll descriptor that has the device, by edge */
	uint32_t max_record;
	size_t busy_bytes;			/* A round that reads this much may have missed a wake-up. */
	uint16_t runtime_flags;
	struct kstrobe_deferred_walks deferred;
	struct kstrobe_processes processes;
	struct kstrobe_interpreter_search interpreters;
	struct kstrobe_batch *from_rings;	/* These two are being filled. Each may be NULL. */
	struct kstrobe_batch *from_walks;
	struct kstrobe_drain_status status;
	uint64_t drained;			/* when the rings were last found empty */
	uint64_t last_generated;		/* the time of the newest sample that had generated code */
	uint64_t next_push, next_prune;
	bool has_read_all;			/* The session has stopped, and its rings are empty. */
};

int kstrobe_drain_create(int device, const struct kstrobe_ioc_config *config, const struct kstrobe_object_opts *opts,
			 struct kstrobe_drain **drain);
/* @drain may be NULL. */
void kstrobe_drain_destroy(struct kstrobe_drain *drain);

/* Starts the thread, which finds the runtimes that are running already. The status says when it is idle. */
int kstrobe_drain_prepare(struct kstrobe_drain *drain);
/* Call this once the session has started. The drain ends by itself after the session has stopped. */
void kstrobe_drain_run(struct kstrobe_drain *drain);

#endif
