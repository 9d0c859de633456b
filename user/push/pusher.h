/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Pushes profiles to a server. A profile becomes requests in a backlog on disk, from which a sender takes them. Every
 * sample that is added is at all times counted as delivered, as dropped or as waiting.
 */
#ifndef KSTROBE_PUSH_PUSHER_H
#define KSTROBE_PUSH_PUSHER_H

#include "base/log.h"

#define KSTROBE_PUSH_SPOOL	"/var/spool/kstrobe"
#define KSTROBE_PUSH_SPOOL_SIZE	(64ULL << 20)

/* These count samples, with those that an earlier run has left in the backlog. */
struct kstrobe_push_counts {
	uint64_t delivered, dropped, waiting;
};

struct kstrobe_pusher;

/* Returns 0 or a negative errno. All that @opts points at has to outlive the pusher. */
int kstrobe_pusher_create(const struct kstrobe_push_opts *opts, struct kstrobe_pusher **pusher);
/* @pusher may be NULL. */
void kstrobe_pusher_destroy(struct kstrobe_pusher *pusher);

/* This waits for the disk, but never for the server. The profile should have kept each sample. */
void kstrobe_pusher_add(struct kstrobe_pusher *pusher, const struct kstrobe_profile *profile, const struct kstrobe_write_opts *opts);
/* Sends what it can within a few seconds, and gives a notice of the counts. */
void kstrobe_pusher_finish(struct kstrobe_pusher *pusher);
/* Any thread may call this, and it never waits. */
struct kstrobe_push_counts kstrobe_pusher_count(const struct kstrobe_pusher *pusher);

#endif
