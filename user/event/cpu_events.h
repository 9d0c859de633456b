/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hardware events of this CPU's model, by the names that its vendor gives them, such as
 * mem_load_retired.l3_miss. They come from libpfm4. A build or a machine without that has none.
 */
#ifndef KSTROBE_EVENT_CPU_EVENTS_H
#define KSTROBE_EVENT_CPU_EVENTS_H

#include "base/intern.h"
#include "uapi/kstrobe.h"

/*
 * Sets the type and the config of @source. Returns -ENOENT, with no message, if this CPU has no
 * such event, and -EOPNOTSUPP, with a message, if the module cannot sample it.
 */
int kstrobe_cpu_event_find(const char *name, struct kstrobe_ioc_source *source);

/* Adds the names of those that the module can sample, in lower case. Returns 0 or -ENOMEM. */
int kstrobe_cpu_events_list(struct kstrobe_strings *names);

#endif
