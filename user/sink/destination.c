// SPDX-License-Identifier: GPL-2.0-only
/* Finds out what the name of an output leads to. */
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "sink/destination.h"
#include "sink/owner.h"

#define MAX_LINKS	40
/* The directory is sticky, and anyone can write to it. */
#define SHARED_MODE	01002

static int stat_directory(const char *path, struct stat *status)
{
	char directory[PATH_MAX + 1];

	snprintf(directory, sizeof(directory), "%.*s.", (int)(kstrobe_basename(path) - path), path);
	return stat(directory, status);
}

/*
 * Anyone can put a link or a FIFO in a directory such as /tmp, and so choose which file we replace
 * or who reads the profile. This is the rule of the kernel's fs.protected_symlinks.
 */
static bool is_planted(const char *path, const struct stat *entry)
{
	struct stat directory;

	if (kstrobe_owner_is(entry->st_uid))
		return false;
	if (stat_directory(path, &directory))
		return true;
	return (directory.st_mode & SHARED_MODE) == SHARED_MODE &&
	       directory.st_uid != entry->st_uid;
}

bool kstrobe_destination_is_planted(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && is_planted(path, &status);
}

/* Replaces @path, which names the link that is open as @link, with that of its target. */
static int follow_link(char path[PATH_MAX], int link)
{
	size_t kept = kstrobe_basename(path) - path;
	char target[PATH_MAX];
	ssize_t length = readlinkat(link, "", target, sizeof(target));

	if (length <= 0)
		return kstrobe_fail_with(kstrobe_errno());
	if (target[0] == '/')
		kept = 0;
	if (kept + length >= PATH_MAX)
		return kstrobe_fail_with(-ENAMETOOLONG);
	memcpy(path + kept, target, length);
	path[kept + length] = '\0';
	return 0;
}

/* Returns 1 if @entry was a link, which has been followed. */
static int examine(struct kstrobe_destination *destination, int entry)
{
	struct statfs file_system;
	struct stat status;
	int error;

	if (fstat(entry, &status) || fstatfs(entry, &file_system))
		return kstrobe_fail_with(kstrobe_errno());
	if (S_ISREG(status.st_mode))
		return 0;
	if (S_ISDIR(status.st_mode))
		return kstrobe_fail_with(-EISDIR);
	if (is_planted(destination->path, &status))
		return kstrobe_fail(-EACCES, "it is another user's %s in a shared directory",
				    S_ISLNK(status.st_mode) ? "symbolic link" : "special file");

	/* A link in /proc, such as the one behind /dev/stdout, stands for an open descriptor. */
	if (!S_ISLNK(status.st_mode) || file_system.f_type == PROC_SUPER_MAGIC) {
		destination->is_stream = true;
		return 0;
	}
	error = follow_link(destination->path, entry);
	return error ? error : 1;
}

int kstrobe_destination_find(struct kstrobe_destination *destination, const char *name)
{
	int links;

	if (snprintf(destination->path, PATH_MAX, "%s", name) >= PATH_MAX)
		return kstrobe_fail_with(-ENAMETOOLONG);
	destination->is_stream = !strcmp(name, "-");
	if (destination->is_stream)
		return 0;

	for (links = 0; links < MAX_LINKS; links++) {
		int result, entry = open(destination->path, O_PATH | O_NOFOLLOW | O_CLOEXEC);

		if (entry < 0 && errno == ENOENT && *kstrobe_basename(destination->path))
			return 0;
		if (entry < 0)
			return kstrobe_fail_with(kstrobe_errno());
		result = examine(destination, entry);
		close(entry);
		if (result <= 0)
			return result;
	}
	return kstrobe_fail_with(-ELOOP);
}

bool kstrobe_destination_is_same(const char *name, const char *other_name)
{
	struct stat directory, other_directory;
	struct kstrobe_destination one, other;

	if (kstrobe_destination_find(&one, name) || kstrobe_destination_find(&other, other_name))
		return false;
	if (strcmp(kstrobe_basename(one.path), kstrobe_basename(other.path)) != 0)
		return false;
	if (stat_directory(one.path, &directory) || stat_directory(other.path, &other_directory))
		return false;
	return kstrobe_is_same_file(&directory, &other_directory);
}
