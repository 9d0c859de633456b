/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A session is everything that belongs to one open of the device.
 *
 * Only the files of this folder know the whole of it. Each part is given pointers to what it needs
 * of the others, and changes only its own fields. tools/layers has the order of the folders.
 */
#ifndef KSTROBE_SESSION_H
#define KSTROBE_SESSION_H

#include <linux/cpumask.h>
#include <linux/mutex.h>

#include "access/access.h"
#include "buffer/buffer.h"
#include "file/file.h"
#include "probe/check.h"
#include "reader.h"
#include "sample/sampler.h"
#include "source/source.h"
#include "track/hooks.h"
#include "track/space.h"
#include "track/target.h"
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
	/* These are constant once the session has left KSTROBE_NEW. */
	struct kstrobe_ioc_config config;
	cpumask_var_t cpu_mask;
	struct pid_namespace *pid_ns;

	/*
	 * The lock serializes the ioctls and the worker, and nests outside mmap_lock. It is never
	 * held over a copy from or to user memory, or over a read through a proxy, which can stall
	 * for ever.
	 */
	struct mutex lock;
	enum kstrobe_state state;

	struct kstrobe_sampler sampler;
	struct kstrobe_buffers buffers;
	struct kstrobe_sources sources;
	struct kstrobe_checks checks;
	struct kstrobe_reader reader;
	struct kstrobe_worker worker;
	struct kstrobe_access access;
	struct kstrobe_hooks hooks;
	struct kstrobe_targets targets;
	struct kstrobe_spaces spaces;
	struct kstrobe_files files;
};

/* Returns NULL if memory is short. */
struct kstrobe_session *kstrobe_session_create(void);
/* Ends the session. Its files and its spaces stay for as long as a proxy needs them. */
void kstrobe_session_close(struct kstrobe_session *session);

/*
 * Takes the lock, unless the task is killed (-EINTR) or the session is in none of @states
 * (-EBADFD).
 */
int kstrobe_session_lock(struct kstrobe_session *session, unsigned int states);
/*
 * Returns whether the session has stopped. If so, every record is in its ring. This needs no lock.
 */
bool kstrobe_session_has_stopped(struct kstrobe_session *session);

/* These two serve KSTROBE_IOC_CONFIG and KSTROBE_IOC_SOURCE, and take the lock. */
int kstrobe_session_configure(struct kstrobe_session *session, struct kstrobe_ioc_config *config);
int kstrobe_session_add_source(struct kstrobe_session *session, struct kstrobe_ioc_source *request);

/* The rest needs the lock. */

int kstrobe_session_add_target(struct kstrobe_session *session,
			       const struct kstrobe_ioc_target *request);
int kstrobe_session_start(struct kstrobe_session *session);
/* Without @wait, a worker removes the sources from the kernel afterwards. */
void kstrobe_session_stop(struct kstrobe_session *session, bool wait);
int kstrobe_session_sample_now(struct kstrobe_session *session);
void kstrobe_session_stats(struct kstrobe_session *session, struct kstrobe_ioc_stats *stats);

#endif
