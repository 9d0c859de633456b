// SPDX-License-Identifier: GPL-2.0-only
/* Opens files that other users may control, and reads the kernel's. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "os/files.h"

/* O_NONBLOCK is only for the open, which could wait for a lease. On 9p it cuts reads short. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* Opening a device or a FIFO has effects, so the type is checked on a bare path first. */
int kstrobe_open_regular(const char *path)
{
	int fd, handle = open(path, O_PATH | O_CLOEXEC);
	struct stat status;
	char alias[32];

	if (handle < 0)
		return kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	if (fstat(handle, &status) || !S_ISREG(status.st_mode)) {
		close(handle);
		return kstrobe_fail(-EINVAL, "it is not a regular file");
	}

	snprintf(alias, sizeof(alias), "/proc/self/fd/%d", handle);
	fd = open(alias, OPEN_FLAGS);
	if (fd < 0 && errno == ENOENT)
		fd = open(path, OPEN_FLAGS);
	if (fd < 0)
		fd = kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	else
		fcntl(fd, F_SETFL, 0);
	close(handle);
	return fd;
}

int kstrobe_open_proc(uint32_t tid, const char *name, int flags)
{
	char path[96] = "";
	int fd;

	if (readlink("/proc/self", path, sizeof(path) - 1) < 0 ||
	    strtol(path, NULL, 10) != getpid())
		return -ESRCH;
	snprintf(path, sizeof(path), "/proc/%" PRIu32 "/%s", tid, name);
	fd = open(path, flags | O_CLOEXEC);
	return fd < 0 ? kstrobe_errno() : fd;
}

int kstrobe_open_mapping(uint32_t tid, uint64_t start, uint64_t end)
{
	char name[64], alias[32];
	int fd, handle;

	snprintf(name, sizeof(name), "map_files/%" PRIx64 "-%" PRIx64, start, end);
	handle = kstrobe_open_proc(tid, name, O_PATH);
	if (handle < 0)
		return handle;
	snprintf(alias, sizeof(alias), "/proc/self/fd/%d", handle);
	fd = kstrobe_open_regular(alias);
	close(handle);
	return fd;
}

bool kstrobe_file_unchanged(int fd, const struct stat *then)
{
	struct stat now;

	return !fstat(fd, &now) && now.st_size == then->st_size &&
	       now.st_mtim.tv_sec == then->st_mtim.tv_sec &&
	       now.st_mtim.tv_nsec == then->st_mtim.tv_nsec;
}

int kstrobe_read_number(const char *path, uint64_t *number)
{
	FILE *file = fopen(path, "re");
	char line[32] = "", *end = line;

	if (!file)
		return kstrobe_errno();
	if (fgets(line, sizeof(line), file))
		*number = strtoull(line, &end, 10);
	fclose(file);
	return end > line ? 0 : -EINVAL;
}

ssize_t kstrobe_read_whole(const char *path, char **text)
{
	FILE *file = fopen(path, "re"), *copy;
	size_t size = 0, got;
	char part[16384];
	int error;

	if (!file)
		return kstrobe_errno();
	copy = open_memstream(text, &size);
	while (copy && (got = fread(part, 1, sizeof(part), file)))
		fwrite(part, 1, got, copy);
	error = ferror(file) ? kstrobe_errno() : 0;
	fclose(file);
	if (!copy || fclose(copy))
		return -ENOMEM;
	if (error)
		return error;
	return (ssize_t)size;
}
