/* SPDX-License-Identifier: GPL-2.0-only */
/* Names generated code from the /tmp/perf-PID.map that its JIT writes as it goes. */
#ifndef KSTROBE_RUNTIME_JIT_PERFMAP_H
#define KSTROBE_RUNTIME_JIT_PERFMAP_H

#include <sys/types.h>

#include "runtime/jit/listing.h"

struct kstrobe_perfmap {
	int directory, fd;
	long pid;			/* as the process itself knows it */
	char name[32];
	uid_t owner;
	time_t born;
	const char *refusal;		/* why a file that is there is not used, or NULL */
	bool is_finished;		/* the process has ended, so its last line needs no newline */
	off_t done;			/* how much of it has been read */
	uint64_t last_read, last_written;	/* a new line was written between these two times */
	struct kstrobe_jit_listing listing;
};

#define KSTROBE_NO_PERFMAP ((struct kstrobe_perfmap) { .directory = -1, .fd = -1 })

/* Finds where the map of a thread's process will be. If the thread has gone, the map stays empty. */
void kstrobe_perfmap_init(struct kstrobe_perfmap *map, uint32_t tid);
void kstrobe_perfmap_deinit(struct kstrobe_perfmap *map);

/* Takes in what has been written since the last call. Returns 0 or -ENOMEM. */
int kstrobe_perfmap_read(struct kstrobe_perfmap *map);

#endif
