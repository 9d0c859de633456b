/* SPDX-License-Identifier: GPL-2.0-only */
/* Names generated code from the /tmp/perf-PID.map that its JIT writes as it goes. */
#ifndef KSTROBE_RUNTIME_PERFMAP_MAP_H
#define KSTROBE_RUNTIME_PERFMAP_MAP_H

#include <sys/types.h>

#include "base/intern.h"

struct kstrobe_perfmap_entry {
	uint64_t start, size;
	const char *name;
};

/* One entry in one page. Links count from one. */
struct kstrobe_perfmap_link {
	uint32_t entry, older;
};

struct kstrobe_perfmap {
	int directory, fd;
	char name[32];
	uid_t owner;
	time_t born;
	const char *refusal;		/* why a file that is there is not used, or NULL */
	bool is_finished;		/* the process has ended, so its last line needs no newline */
	off_t done;			/* how much of it has been read */

	struct kstrobe_strings names;
	DECLARE_ARRAY(struct kstrobe_perfmap_entry, entries);
	struct kstrobe_tally pages;	/* with the newest link of each */
	DECLARE_ARRAY(struct kstrobe_perfmap_link, links);
};

#define KSTROBE_NO_PERFMAP ((struct kstrobe_perfmap) { .directory = -1, .fd = -1 })

/* Finds where the map of a thread's process will be. If the thread has gone, the map stays empty. */
void kstrobe_perfmap_init(struct kstrobe_perfmap *map, uint32_t tid);
void kstrobe_perfmap_deinit(struct kstrobe_perfmap *map);

/* Takes in what has been written since the last call. Returns 0 or -ENOMEM. */
int kstrobe_perfmap_read(struct kstrobe_perfmap *map);
/* A JIT reuses addresses. Returns the number of the newest or the oldest entry for one, or -1. */
int kstrobe_perfmap_find(const struct kstrobe_perfmap *map, uint64_t address, bool oldest);

#endif
