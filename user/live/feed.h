/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a live view gets its profile from. */
#ifndef KSTROBE_LIVE_FEED_H
#define KSTROBE_LIVE_FEED_H

#include "base/util.h"
#include "kstrobe/kstrobe.h"

#define FEED_WORK_MS 250

struct feed {
	struct kstrobe_profile *profile;
	uint64_t length;	/* The stretch of a recording that is kept, or 0 for files. */
	bool is_running;
	bool is_stale;		/* A load would bring something new. */
	bool wants_quit;
	int fds[2];		/* The view waits for these. One that is unused is -1. */

	/* These return 0 or a negative errno. */

	/* Call this when a descriptor is readable, and every FEED_WORK_MS. */
	int (*work)(struct feed *feed);
	/* Replaces the profile. */
	int (*load)(struct feed *feed);
	/* Drops what has been recorded so far. */
	int (*reset)(struct feed *feed);
};

#endif
