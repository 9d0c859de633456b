/* SPDX-License-Identifier: GPL-2.0-only */
/* Return probes that leave the return address alone. */
#ifndef KSTROBE_SOURCE_RETURNS_H
#define KSTROBE_SOURCE_RETURNS_H

#include "source/source.h"

/* Says what became of a source's calls. The caller holds the session's lock. */
int kstrobe_returns_stats(struct kstrobe_sources *sources, struct kstrobe_ioc_call_stats *stats);

#endif
