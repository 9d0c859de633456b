/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the path of a sample's cgroup. */
#ifndef KSTROBE_RECORD_CGROUPS_H
#define KSTROBE_RECORD_CGROUPS_H

#include "base/util.h"

/* A zeroed one is ready for use. */
struct kstrobe_cgroups {
	bool has_looked;
	bool has_v1;
	char *mount;		/* of the unified hierarchy, or NULL */
	int mount_fd;
	int (*open_by_id)(const struct kstrobe_cgroups *cgroups, uint64_t id);	/* or NULL */
};

void kstrobe_cgroups_deinit(struct kstrobe_cgroups *cgroups);

/*
 * By its id in the unified hierarchy, which holds even if the thread has gone. Returns false
 * if that does not tell, or if the thread may be in a cgroup of v1 instead.
 */
bool kstrobe_cgroup_by_id(struct kstrobe_cgroups *cgroups, uint64_t id, char path[PATH_MAX]);
/* Where the thread is now, or "". */
void kstrobe_cgroup_by_thread(uint32_t tid, char path[PATH_MAX]);

#endif
