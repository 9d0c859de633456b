/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the path of a sample's cgroup. */
#ifndef KSTROBE_RESOLVE_CGROUPS_H
#define KSTROBE_RESOLVE_CGROUPS_H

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
 * Finds the path by an id of the unified hierarchy, which works even if the thread has gone. Returns
 * false if the id does not tell, or if the thread may be in a cgroup of v1 instead.
 */
bool kstrobe_cgroup_by_id(struct kstrobe_cgroups *cgroups, uint64_t id, char path[PATH_MAX]);
/* Stores the path of the cgroup that the thread is in now, or "". */
void kstrobe_cgroup_by_thread(uint32_t tid, char path[PATH_MAX]);

#endif
