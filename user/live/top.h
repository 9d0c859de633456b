/* SPDX-License-Identifier: GPL-2.0-only */
/* The view in a terminal. */
#ifndef KSTROBE_LIVE_TOP_H
#define KSTROBE_LIVE_TOP_H

#include "live/feed.h"

/* Until the user or the feed quits. Returns 0 or a negative errno. */
int top_show(struct feed *feed);

#endif
