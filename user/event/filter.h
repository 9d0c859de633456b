/* SPDX-License-Identifier: GPL-2.0-only */
/* Compiles a filter, which is written as in perf and tracefs, into a program's tests. */
#ifndef KSTROBE_EVENT_FILTER_H
#define KSTROBE_EVENT_FILTER_H

#include "event/fields.h"

/* Adds the tests, and any fetches that only they need. */
int kstrobe_filter_compile(struct kstrobe_program *program, const struct kstrobe_probe_fields *fields, const char *text);

#endif
