/* SPDX-License-Identifier: GPL-2.0-only */
/* A session: everything that belongs to one open of the device. */
#ifndef KSTROBE_SESSION_H
#define KSTROBE_SESSION_H

#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/timekeeping.h>

#include "check.h"
#include "file.h"
#include "hooks.h"
#include "reader.h"
#include "source/source.h"
#include "space.h"
#include "target.h"
#include "uapi/kstrobe.h"
#include "worker.h"

/* A session passes through these in order. Each is a bit, so that they form sets. */
enum kstrobe_state {
	KSTROBE_NEW = BIT(0),		/* it can be configured */
	KSTROBE_SETUP = BIT(1),		/* it has a target or a source */
	KSTROBE_RUNNING = BIT(2),
	KSTROBE_STOPPED = BIT(3),
};

#define KSTROBE_UNSTARTED	(KSTROBE_NEW | KSTROBE_SETUP)
#define KSTROBE_UNSTOPPED	(KSTROBE_UNSTARTED | KSTROBE_RUNNING)
#define KSTROBE_ANY_STATE	(KSTROBE_UNSTOPPED | KSTROBE_STOPPED)

struct kstrobe_session {
	/* Constant once the session has left KSTROBE_NEW */
	struct kstrobe_ioc_config config;
	cpumask_var_t cpu_mask;
	u32 first_ring_size;		/* less than the configured size if rings grow with their load */
	struct pid_namespace *pid_ns;
	s64 clock_offset;		/* of the opener's time namespace */
	struct file *device;		/* the open file whose release ends the session */

	/* By CPU number. An entry is set once, under the lock. */
	struct kstrobe_cpu **cpus;
	/* Changes when a table that rules may have been cached from goes away */
	unsigned int table_epoch;
	/* Every source has started, and none has stopped */
	bool live;

	/*
	 * Serializes the ioctls and the worker, and nests outside mmap_lock. It is
	 * never held over a copy from or to user memory, which can stall for ever.
	 */
	struct mutex lock;
	enum kstrobe_state state;
	u64 table_bytes;

	struct kstrobe_sources sources;
	struct kstrobe_checks checks;
	struct kstrobe_reader reader;
	struct kstrobe_worker worker;
	struct kstrobe_hooks hooks;
	struct kstrobe_targets targets;
	struct kstrobe_spaces spaces;
	struct kstrobe_files files;
};

/* The opener's CLOCK_MONOTONIC. Any context. */
static inline u64 kstrobe_session_now(const struct kstrobe_session *session)
{
	return ktime_get_mono_fast_ns() + session->clock_offset;
}

struct kstrobe_session *kstrobe_session_create(struct file *device);
void kstrobe_session_destroy(struct kstrobe_session *session);

/* Takes the lock, unless killed (-EINTR) or in none of @states (-EBADFD). */
int kstrobe_session_lock(struct kstrobe_session *session, unsigned int states);

/* These need the lock. */
int kstrobe_session_add_target(struct kstrobe_session *session,
			       const struct kstrobe_ioc_target *request);
int kstrobe_session_add_source(struct kstrobe_session *session, struct kstrobe_ioc_source *request,
			       const struct kstrobe_spot *spot);
int kstrobe_session_start(struct kstrobe_session *session);
/* Without @wait, a worker removes the sources from the kernel afterwards. */
void kstrobe_session_stop(struct kstrobe_session *session, bool wait);
int kstrobe_session_sample_now(struct kstrobe_session *session);
void kstrobe_session_stats(struct kstrobe_session *session, struct kstrobe_ioc_stats *stats);

#endif
