/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The requests that wait to be sent, each as a file in a directory that outlasts the process. A file's name says how many
 * samples it has, so those can be counted even if it cannot be read. The owner serializes all calls.
 */
#ifndef KSTROBE_PUSH_BACKLOG_H
#define KSTROBE_PUSH_BACKLOG_H

#include <stdatomic.h>

#include "base/array.h"

struct kstrobe_backlog_entry {
	uint64_t serial;	/* A later request has a higher one. */
	uint64_t samples, size;
};

struct kstrobe_backlog {
	char *path;
	/* These count samples, and any thread may read them. */
	atomic_uint_least64_t waiting, dropped;
	DECLARE_ARRAY(struct kstrobe_backlog_entry, entries);	/* in the order in which they are to be sent */
	bool is_first_taken;		/* The owner sets this while the first is on its way, which keeps that from being dropped. */

	int directory;
	uint64_t size, max_size;	/* in whole blocks of a disk */
	uint64_t next_serial;
};

/*
 * Opens or makes the directory @name in @parent, and takes over the requests that an earlier process has left there.
 * Returns 0 or a negative errno. Call kstrobe_backlog_deinit() even after an error.
 */
int kstrobe_backlog_init(struct kstrobe_backlog *backlog, const char *parent, const char *name, uint64_t max_size);
void kstrobe_backlog_deinit(struct kstrobe_backlog *backlog);

/* Counts samples as dropped, and warns of that. */
void kstrobe_backlog_count_drop(struct kstrobe_backlog *backlog, uint64_t samples, const char *reason);

/* Drops the oldest requests to make room, or else the new one. */
void kstrobe_backlog_add(struct kstrobe_backlog *backlog, const void *request, size_t size, uint64_t samples);

/* Each of these needs an entry. */

/* Returns 0 or a negative errno. */
int kstrobe_backlog_read_first(const struct kstrobe_backlog *backlog, struct kstrobe_buffer *request);
void kstrobe_backlog_remove_first(struct kstrobe_backlog *backlog);
/* Moves the first entry behind all others. */
void kstrobe_backlog_postpone_first(struct kstrobe_backlog *backlog);

#endif
