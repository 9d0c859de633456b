/* SPDX-License-Identifier: GPL-2.0-only */
/* A source of events, which calls kstrobe_sample() for each. */
#ifndef KSTROBE_SOURCE_H
#define KSTROBE_SOURCE_H

#include <linux/list.h>

#include "uapi/kstrobe.h"

struct kstrobe_session;

struct kstrobe_source {
	const struct kstrobe_source_ops *ops;
	struct list_head link;
	u16 id;
};

/* All are called under the session's lock. */
struct kstrobe_source_ops {
	/* Checks the request, and claims what it needs. No event arrives yet. */
	struct kstrobe_source *(*create)(struct kstrobe_session *session,
					 struct kstrobe_ioc_source *request);
	/* It may fire only on a CPU for which kstrobe_cpu_create() has succeeded. */
	void (*start)(struct kstrobe_source *source);
	/* Called a few times a second while the session runs. */
	void (*tend)(struct kstrobe_source *source);
	void (*destroy)(struct kstrobe_source *source);
};

extern const struct kstrobe_source_ops kstrobe_perf_ops;

#endif
