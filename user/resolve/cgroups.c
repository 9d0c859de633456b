// SPDX-License-Identifier: GPL-2.0-only
/* Finds the path of a sample's cgroup. */
#include <fcntl.h>
#include <fts.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/files.h"
#include "resolve/cgroups.h"

/* The type of kernfs's file handles, since Linux 5.5 */
#define HANDLE_TYPE 0xfe
#define ROOT_ID 1

void kstrobe_cgroups_deinit(struct kstrobe_cgroups *cgroups)
{
	if (cgroups->mount && cgroups->mount_fd >= 0)
		close(cgroups->mount_fd);
	free(cgroups->mount);
}

static int open_by_handle(const struct kstrobe_cgroups *cgroups, uint64_t id)
{
	union {
		struct file_handle handle;
		char room[sizeof(struct file_handle) + sizeof(id)];
	} named = { .handle = { .handle_bytes = sizeof(id), .handle_type = HANDLE_TYPE } };

	memcpy(named.room + offsetof(struct file_handle, f_handle), &id, sizeof(id));
	return open_by_handle_at(cgroups->mount_fd, &named.handle, O_PATH | O_CLOEXEC);
}

/* The lower half of an id is that of its directory's inode number. */
static int open_by_inode(const struct kstrobe_cgroups *cgroups, uint64_t id)
{
	FTS *tree = fts_open((char *[]) { cgroups->mount, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV | FTS_NOSTAT, NULL);
	const FTSENT *entry;
	int fd = -1;

	while (tree && fd < 0 && (entry = fts_read(tree))) {
		if (entry->fts_info == FTS_D && (uint32_t)entry->fts_ino == (uint32_t)id)
			fd = open(entry->fts_path, O_PATH | O_CLOEXEC);
	}
	if (tree)
		fts_close(tree);
	return fd;
}

/*
 * Handles are quicker, but need CONFIG_FHANDLE. Before Linux 4.14, which also brought cgroup.stat,
 * a new cgroup takes the inode number of the last one that was removed.
 */
static void choose_opener(struct kstrobe_cgroups *cgroups)
{
	int root = open_by_handle(cgroups, ROOT_ID);

	if (root >= 0) {
		cgroups->open_by_id = open_by_handle;
		close(root);
	} else if (!faccessat(cgroups->mount_fd, "cgroup.stat", F_OK, 0)) {
		cgroups->open_by_id = open_by_inode;
	}
}

static void find_mounts(struct kstrobe_cgroups *cgroups)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char strings[2 * PATH_MAX];
	struct mntent mount;

	cgroups->has_looked = true;
	while (mounts && getmntent_r(mounts, &mount, strings, sizeof(strings))) {
		cgroups->has_v1 |= !strcmp(mount.mnt_type, "cgroup");
		if (!cgroups->mount && !strcmp(mount.mnt_type, "cgroup2"))
			cgroups->mount = strdup(mount.mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	if (!cgroups->mount)
		return;
	cgroups->mount_fd = open(cgroups->mount, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	choose_opener(cgroups);
}

bool kstrobe_cgroup_by_id(struct kstrobe_cgroups *cgroups, uint64_t id, char path[PATH_MAX])
{
	char link[32], whole[PATH_MAX] = "";
	const char *rest;
	ssize_t length;
	int fd;

	if (!cgroups->has_looked)
		find_mounts(cgroups);
	fd = cgroups->open_by_id && id ? cgroups->open_by_id(cgroups, id) : -1;
	if (fd < 0)
		return false;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	length = readlink(link, whole, sizeof(whole) - 1);
	close(fd);
	if (length < 0 || !kstrobe_starts_with(whole, cgroups->mount))
		return false;
	rest = whole + strlen(cgroups->mount);
	snprintf(path, PATH_MAX, "%s", *rest ? rest : "/");
	return *rest || !cgroups->has_v1;
}

/* Each line is "NUMBER:CONTROLLERS:PATH". Of those below a root, systemd's own say most. */
void kstrobe_cgroup_by_thread(uint32_t tid, char path[PATH_MAX])
{
	int best = 0, fd = kstrobe_open_proc(tid, "cgroup", O_RDONLY);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	char line[PATH_MAX];

	*path = '\0';
	while (file && fgets(line, sizeof(line), file)) {
		const char *found = strstr(line, ":/");
		int worth;

		line[strcspn(line, "\n")] = '\0';
		if (!found)
			continue;
		worth = !found[2] ? 1 : 2 + (*line == '0' || strstr(line, ":name=systemd:"));
		if (worth > best)
			snprintf(path, PATH_MAX, "%s", found + 1);
		best = MAX(best, worth);
	}
	if (file)
		fclose(file);
	else if (fd >= 0)
		close(fd);
}
