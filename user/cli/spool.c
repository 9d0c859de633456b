// SPDX-License-Identifier: GPL-2.0-only
/* Takes a recorder's capture to files as it comes, and to memory for the outputs that need it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "cli/outfile.h"
#include "cli/series.h"
#include "cli/spool.h"

static const char *name_of(const struct spool_file *file)
{
	return !strcmp(file->path, "-") ? "the capture" : file->partial ?: file->path;
}

static void set_error(struct spool_file *file, int error)
{
	file->error = error;
	say("cannot write %s: %s%s", name_of(file), strerror(-error),
	    file->fd >= 0 ? "; what is there so far can be read" : "");
}

static int add_file(struct spool *spool, const char *path, const char *stamp)
{
	struct spool_file file = { series_path(path, stamp ?: "") };

	if (!file.path || kstrobe_array_reserve(&spool->files, spool->files.nr + 1) ||
	    (stamp && asprintf(&file.partial, "%s.part", file.path) < 0)) {
		free(file.path);
		say("out of memory");
		return EXIT_FAILURE;
	}
	file.fd = outfile_open_capture(file.partial ?: file.path);
	if (file.fd < 0)
		set_error(&file, file.fd);
	spool->files.at[spool->files.nr++] = file;
	return file.error ? EXIT_FAILURE : 0;
}

int spool_open(struct spool *spool, const struct outputs *outputs, const char *stamp)
{
	int status = 0;
	size_t i;

	for (i = 0; i < outputs->nr; i++) {
		if (output_is_capture(&outputs->at[i]))
			status = add_file(spool, outputs->at[i].path, stamp) ?: status;
	}
	return status;
}

/* It starts the disk's work without waiting, so that a power cut costs little. */
static int write_all(int fd, const char *data, size_t size)
{
	while (size) {
		ssize_t written = write(fd, data, size);

		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd) { fd, POLLOUT }, 1, -1);
		else if (written < 0 && errno != EINTR)
			return -errno;
		data += MAX(written, 0);
		size -= MAX(written, 0);
	}
	sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
	return 0;
}

int spool_take(const void *data, size_t size, void *context)
{
	struct spool *spool = context;
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		struct spool_file *file = &spool->files.at[i];
		int error = file->error ? 0 : write_all(file->fd, data, size);

		if (error)
			set_error(file, error);
	}
	return spool->keeps_copy ? kstrobe_window_take(data, size, &spool->copy) : 0;
}

int spool_error(const struct spool *spool)
{
	size_t i = 0;

	while (i < spool->files.nr && spool->files.at[i].error)
		i++;
	return i && i == spool->files.nr ? spool->files.at[0].error : 0;
}

/* A file of a series takes its name even after an error, so that it is pruned in its turn. */
static void close_file(struct spool_file *file)
{
	if (file->fd < 0)
		return;
	if (close(file->fd) && !file->error)
		set_error(file, -errno);
	if (file->partial && rename(file->partial, file->path) && !file->error)
		set_error(file, -errno);
	if (!file->error && strcmp(file->path, "-") != 0)
		say("wrote %s", file->path);
}

int spool_close(struct spool *spool, bool *has_saved)
{
	int status = 0;
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		struct spool_file *file = &spool->files.at[i];

		close_file(file);
		status = file->error ? EXIT_FAILURE : status;
		*has_saved |= !file->error;
		free(file->path);
		free(file->partial);
	}
	spool->files.nr = 0;
	return status;
}

void spool_deinit(struct spool *spool)
{
	size_t i;

	for (i = 0; i < spool->files.nr; i++) {
		if (spool->files.at[i].fd >= 0)
			close(spool->files.at[i].fd);
		free(spool->files.at[i].path);
		free(spool->files.at[i].partial);
	}
	free(spool->files.at);
	kstrobe_window_deinit(&spool->copy);
}
