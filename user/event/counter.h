/* SPDX-License-Identifier: GPL-2.0-only */
/* perf's counters and timers, by perf's names. */
#ifndef KSTROBE_EVENT_COUNTER_H
#define KSTROBE_EVENT_COUNTER_H

#include "base/util.h"
#include "uapi/kstrobe.h"

struct kstrobe_counter {
	char name[48];
	uint32_t type;
	uint64_t config;
};

/* Gives each in turn, then false. */
bool kstrobe_counter_get(size_t index, struct kstrobe_counter *counter);

/* Sets the kind, type and config, and adds the flags that a ":u" or ":k" asks for. */
int kstrobe_counter_parse(const char *name, struct kstrobe_ioc_source *source);
bool kstrobe_counter_is_clock(const struct kstrobe_ioc_source *source);

#endif
