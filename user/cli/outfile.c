// SPDX-License-Identifier: GPL-2.0-only
/* Writes a file whole or not at all, so that a failure leaves the old one as it was. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/caller.h"
#include "cli/outfile.h"

#define CAPTURE_MODE 0600

/* A device, a pipe or the file behind /dev/stdout cannot be replaced. */
static bool is_written_in_place(const char *path)
{
	struct stat status;

	return !lstat(path, &status) && !S_ISREG(status.st_mode);
}

static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

static int open_temporary(struct outfile *file, const char *path)
{
	int fd, error, directory = (int)(kstrobe_basename(path) - path);

	if (!path[directory])
		return *path ? -EISDIR : -ENOENT;
	if (access(path, W_OK) && errno != ENOENT)
		return -errno;
	if (asprintf(&file->temporary, "%.*s.kstrobe-XXXXXX", directory, path) < 0)
		return -ENOMEM;
	fd = mkostemp(file->temporary, O_CLOEXEC);
	if (fd >= 0) {
		fchmod(fd, file->is_capture ? CAPTURE_MODE : mode_for(path));
		caller_give(fd);
		file->stream = fdopen(fd, "w");
	}
	if (file->stream) {
		file->final = path;
		return 0;
	}

	error = -errno;
	if (fd >= 0) {
		close(fd);
		unlink(file->temporary);
	}
	free(file->temporary);
	file->temporary = NULL;
	return error;
}

/* An empty one must not push out the one before it. */
static int keep_old(const char *path)
{
	char old[PATH_MAX + sizeof(OLD_SUFFIX)];
	struct stat status;

	if (lstat(path, &status))
		return 0;
	snprintf(old, sizeof(old), "%s" OLD_SUFFIX, path);
	return (status.st_size ? rename(path, old) : unlink(path)) ? -errno : 0;
}

int outfile_open_capture(const char *path)
{
	bool in_place = is_written_in_place(path);
	int fd;

	if (!strcmp(path, "-")) {
		fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
		return fd < 0 ? -errno : fd;
	}
	fd = in_place ? 0 : keep_old(path);
	if (fd)
		return fd;
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | (in_place ? O_TRUNC : O_EXCL),
		  CAPTURE_MODE);
	if (fd < 0)
		return -errno;
	if (!in_place)
		caller_give(fd);
	return fd;
}

int outfile_open(struct outfile *file, const char *path, bool is_capture)
{
	*file = (struct outfile) { .is_capture = is_capture };
	if (!strcmp(path, "-"))
		file->stream = stdout;
	else if (is_written_in_place(path))
		file->stream = fopen(path, "we");
	else
		return open_temporary(file, path);
	return file->stream ? 0 : -errno;
}

int outfile_close(struct outfile *file, bool keep)
{
	int error = 0;

	if (fflush(file->stream) || ferror(file->stream))
		error = errno ? -errno : -EIO;
	if (file->stream != stdout && fclose(file->stream) && !error)
		error = -errno;
	if (!file->temporary)
		return error;

	if (keep && !error && file->is_capture)
		error = keep_old(file->final);
	if (keep && !error && rename(file->temporary, file->final))
		error = -errno;
	if (!keep || error)
		unlink(file->temporary);
	free(file->temporary);
	return error;
}

int outfile_check(const char *path)
{
	struct outfile file;
	struct stat status;
	int error;

	if (!strcmp(path, "-"))
		return 0;
	if (!stat(path, &status) && S_ISDIR(status.st_mode))
		return -EISDIR;
	if (is_written_in_place(path))
		return access(path, W_OK) && errno != ENOENT ? -errno : 0;

	/* One byte shows a disk that is full already. */
	error = outfile_open(&file, path, false);
	if (error)
		return error;
	fputc('\n', file.stream);
	return outfile_close(&file, false);
}
