// SPDX-License-Identifier: GPL-2.0-only
/* Opens files that other users may control. */
#include <fcntl.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"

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
