/* SPDX-License-Identifier: GPL-2.0-only */
/* Return probes that leave the return address alone. */
#ifndef KSTROBE_SOURCE_RETURNS_H
#define KSTROBE_SOURCE_RETURNS_H

#include "uapi/kstrobe.h"

struct kstrobe_session;

/* Says what became of a source's calls. The caller holds the session's lock. */
int kstrobe_returns_stats(struct kstrobe_session *session, struct kstrobe_ioc_call_stats *stats);

#endif
