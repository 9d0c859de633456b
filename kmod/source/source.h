/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's sources of events, each of which hands its events to the sample path. */
#ifndef KSTROBE_SOURCE_H
#define KSTROBE_SOURCE_H

#include <linux/list.h>
#include <linux/workqueue.h>

#include "hit.h"
#include "probe/spot.h"
#include "uapi/kstrobe.h"

struct kstrobe_session;

struct kstrobe_source {
	const struct kstrobe_source_ops *ops;
	struct kstrobe_session *session;
	struct list_head link;
	u16 id;
	u64 period;
	u64 __percpu *hits;	/* only if some hits of a probe are to be skipped */
};

/*
 * All but stop are called under the session's lock, and any but create and start may be NULL. A
 * source may fire from its start on, and kstrobe_sample_wanted() lets its events through from
 * "opened" to "closing".
 */
struct kstrobe_source_ops {
	size_t size;		/* of a structure that starts with the struct kstrobe_source */
	/* Checks the request, and claims what it needs. */
	int (*create)(struct kstrobe_source *source, struct kstrobe_ioc_source *request,
		      const struct kstrobe_spot *spot);
	int (*start)(struct kstrobe_source *source);
	int (*opened)(struct kstrobe_source *source);
	/* Called a few times a second while the session runs. */
	void (*tend)(struct kstrobe_source *source);
	void (*closing)(struct kstrobe_source *source);
	/* Undoes create, and start if that was called. A grace period follows. */
	void (*stop)(struct kstrobe_source *source);
	void (*count)(const struct kstrobe_source *source, struct kstrobe_ioc_source_stats *stats);
};

extern const struct kstrobe_source_ops kstrobe_perf_ops, kstrobe_kprobe_ops, kstrobe_uprobe_ops,
	kstrobe_off_cpu_ops, kstrobe_return_ops;

struct kstrobe_sources {
	struct list_head list;
	unsigned int count;
	atomic_t nr_present;		/* those that have not yet been removed from the kernel */
	struct work_struct removal;
	struct list_head kprobes;	/* so that they can be unregistered together */
	struct list_head uprobes;	/* likewise */
	struct kstrobe_calls *calls;	/* NULL until there is a uretprobe */
	struct kstrobe_returns *returns;	/* what the user return sources share, or NULL */
};

void kstrobe_sources_init(struct kstrobe_sources *sources);
/* They have been removed. */
void kstrobe_sources_deinit(struct kstrobe_sources *sources);

/* These need the session's lock. */
int kstrobe_source_add(struct kstrobe_session *session, struct kstrobe_ioc_source *request,
		       const struct kstrobe_spot *spot);
int kstrobe_source_stats(struct kstrobe_session *session, struct kstrobe_ioc_source_stats *stats);
/* Stop them even if this fails. */
int kstrobe_sources_start(struct kstrobe_session *session);
void kstrobe_sources_tend(struct kstrobe_session *session);
/* No event gets through after the next grace period. */
void kstrobe_sources_stop(struct kstrobe_session *session);

/*
 * Takes stopped sources out of the kernel, which can take seconds. It needs no lock, since a
 * stopped session does not change them. Either call it once, or queue @sources->removal.
 */
void kstrobe_sources_remove(struct kstrobe_sources *sources);
/* Waits for a removal that was queued, or does it here if no worker has begun it. */
void kstrobe_sources_finish_removal(struct kstrobe_sources *sources);

/* For create: checks the fields that a probe has in common with the others. */
int kstrobe_source_init_probe(struct kstrobe_source *source, struct kstrobe_ioc_source *request);

/*
 * Any context. Samples the current task, if it is a target and the hit is due. It fills in the
 * hit's task, period and source. The recorder leaves a function with this prefix out.
 */
void kstrobe_hook_probe(struct kstrobe_source *source, struct kstrobe_hit *hit);

#endif
