/* SPDX-License-Identifier: GPL-2.0-only */
/* Feeds a live view, from a recording or from files. */
#ifndef KSTROBE_CLI_WATCHING_H
#define KSTROBE_CLI_WATCHING_H

#include "cli/options.h"
#include "live/feed.h"

struct watcher {
	const char *usage, *examples;
	uint64_t length;		/* of the window, without --last */
	uint32_t load_flags;
	enum kstrobe_group group;	/* without --group */
	unsigned int child_flags;
	struct option_group group_of_options;	/* its own; may be zeroed */

	/* These return 0 or an exit status. The first runs before anything is recorded. */
	int (*prepare)(void *context);
	int (*show)(struct feed *feed, void *context);
};

int watching_run(const struct watcher *watcher, int argc, char **argv);

#endif
