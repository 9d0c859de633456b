// SPDX-License-Identifier: GPL-2.0-only
/* Finds cgroups in the mounted hierarchies. */
#include <fcntl.h>
#include <fts.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cli/cgroup.h"
#include "cli/cli.h"

typedef int (*finder_fn)(const char *mount, const char *name);

static int open_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	if (fd < 0 || (!fstatfs(fd, &system) &&
		       (system.f_type == CGROUP_SUPER_MAGIC ||
			system.f_type == CGROUP2_SUPER_MAGIC)))
		return fd;
	close(fd);
	return -1;
}

/* The unified hierarchy goes first. */
static int search_mounts(finder_fn find, const char *name)
{
	static const char *const types[] = { "cgroup2", "cgroup" };
	const struct mntent *mount;
	int fd = -1;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(types) && fd < 0; i++) {
		FILE *mounts = setmntent("/proc/self/mounts", "re");

		while (mounts && fd < 0 && (mount = getmntent(mounts))) {
			if (!strcmp(mount->mnt_type, types[i]))
				fd = find(mount->mnt_dir, name);
		}
		if (mounts)
			endmntent(mounts);
	}
	return fd;
}

static int find_by_path(const char *mount, const char *path)
{
	char whole[PATH_MAX];

	if (snprintf(whole, sizeof(whole), "%s/%s", mount, path) >= PATH_MAX)
		return -1;
	return open_directory(whole);
}

/* A container may run a unit of the same name, further down. */
static int find_by_name(const char *mount, const char *name)
{
	FTS *tree = fts_open((char *[]) { (char *)mount, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
	int level = INT_MAX, fd = -1;
	const FTSENT *entry;

	while (tree && (entry = fts_read(tree))) {
		if (entry->fts_info != FTS_D || entry->fts_level >= level ||
		    strcmp(entry->fts_name, name) != 0)
			continue;
		if (fd >= 0)
			close(fd);
		fd = open_directory(entry->fts_path);
		level = entry->fts_level;
	}
	if (tree)
		fts_close(tree);
	return fd;
}

int cgroup_open(const char *path)
{
	int fd = open_directory(path);

	if (fd < 0 && *path)
		fd = search_mounts(find_by_path, path);
	if (fd < 0)
		say("%s is not a cgroup; give a directory under /sys/fs/cgroup", path);
	return fd;
}

int cgroup_open_unit(const char *unit)
{
	static const char *const types[] = {
		".service", ".scope", ".slice", ".socket", ".mount", ".swap",
	};
	const char *suffix = types[0];
	char name[PATH_MAX];
	size_t i;
	int fd;

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		if (kstrobe_ends_with(unit, types[i]))
			suffix = "";
	}
	snprintf(name, sizeof(name), "%s%s", unit, suffix);
	fd = search_mounts(find_by_name, name);
	if (fd < 0)
		say("no cgroup belongs to the unit %s; check its name, and that it is running",
		    name);
	return fd;
}
