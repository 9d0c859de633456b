/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the name of an event. */
#ifndef KSTROBE_PROBE_EVENT_H
#define KSTROBE_PROBE_EVENT_H

#include "uapi/kstrobe.h"

/* Sets the kind, type and config, and adds the flags that a ":u" or ":k" asks for. */
int kstrobe_event_parse(const char *name, struct kstrobe_ioc_source *source);

#endif
