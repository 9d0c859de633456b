/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a counter or a timer by its name. */
#ifndef KSTROBE_EVENT_COUNTER_H
#define KSTROBE_EVENT_COUNTER_H

#include "base/util.h"
#include "uapi/kstrobe.h"

struct kstrobe_counter {
	char name[48];
	uint32_t type;
	uint64_t config;
};

/* Stores the counter numbered @index among those that perf names. Returns false past the last. */
bool kstrobe_counter_get(size_t index, struct kstrobe_counter *counter);

/*
 * Sets the kind, type and config of @source, and adds the flags that a ":u" or ":k" asks for. @name
 * is one of perf's names, a raw code as rNNN, or a name that this CPU's vendor gives.
 */
int kstrobe_counter_parse(const char *name, struct kstrobe_ioc_source *source);
bool kstrobe_counter_is_clock(const struct kstrobe_ioc_source *source);

#endif
