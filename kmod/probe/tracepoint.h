/* SPDX-License-Identifier: GPL-2.0-only */
/* Attaches handlers to the kernel's tracepoints by name, since none of those is exported. */
#ifndef KSTROBE_PROBE_TRACEPOINT_H
#define KSTROBE_PROBE_TRACEPOINT_H

#include <linux/errno.h>

/* A list of these ends with an empty one. */
struct kstrobe_tracepoint {
	const char *name;
	void *handler;		/* with the tracepoint's exact prototype */
};

#ifdef CONFIG_TRACEPOINTS
/* Attaches every handler of @list, or none of them. */
int kstrobe_tracepoints_attach(const struct kstrobe_tracepoint *list, void *data);
/* Detaches the handlers, and waits until none is running. */
void kstrobe_tracepoints_detach(const struct kstrobe_tracepoint *list, void *data);
#else
static inline int kstrobe_tracepoints_attach(const struct kstrobe_tracepoint *list, void *data)
{
	return -EOPNOTSUPP;
}

static inline void kstrobe_tracepoints_detach(const struct kstrobe_tracepoint *list, void *data)
{
}
#endif

#endif
