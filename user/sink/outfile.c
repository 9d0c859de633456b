// SPDX-License-Identifier: GPL-2.0-only
/* Writes a file so that the one that it replaces stays until the new one is whole. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "capture/survey.h"
#include "sink/outfile.h"
#include "sink/owner.h"
#include "sink/relay.h"

#define PRIVATE_MODE	0600
#define OLD_PATH_SIZE	(PATH_MAX + sizeof(KSTROBE_OLD_SUFFIX))

static int fail_with_errno(void)
{
	if (errno == KSTROBE_RELAY_STALLED)
		return kstrobe_fail(-KSTROBE_RELAY_STALLED, "nothing has read from it for %d seconds",
				    KSTROBE_RELAY_PATIENCE_SECONDS);
	return kstrobe_fail_with(kstrobe_errno());
}

static bool has_contents(const char *path)
{
	return kstrobe_capture_survey(path).has_contents;
}

/* Opening */

static int open_stream(struct kstrobe_outfile *file)
{
	const char *path = file->destination.path;

	if (file->flags & KSTROBE_OUTFILE_RELAYED)
		file->stream = kstrobe_relay_open(path);
	else if (!strcmp(path, "-"))
		file->stream = stdout;
	else
		file->stream = fopen(path, "ae");
	return file->stream ? 0 : fail_with_errno();
}

/* Only another holder is a reason to fail, since some file systems have no locks. */
static bool take_lock(int fd)
{
	return !flock(fd, LOCK_EX | LOCK_NB) || errno != EWOULDBLOCK;
}

/* NFS gives an exclusive lock only to a writer. */
static int open_for_lock(const char *path)
{
	return open(path, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
}

bool kstrobe_outfile_is_in_use(const char *path)
{
	int fd = open_for_lock(path);
	bool is_in_use;

	if (fd < 0)
		return false;
	is_in_use = !take_lock(fd);
	close(fd);
	return is_in_use;
}

/* A recorder locks whichever file has its capture's name: the old one, or else its own. */
static int lock_old_capture(struct kstrobe_outfile *file)
{
	file->lock = open_for_lock(file->destination.path);
	if (file->lock < 0 || take_lock(file->lock))
		return 0;
	return kstrobe_fail(-EBUSY, "another kstrobe is writing it");
}

static int create(const char *path)
{
	return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
}

/* What a killed recorder has left may be the only record of a crash, so it is not reused. */
static int create_part(struct kstrobe_outfile *file)
{
	const char *path = file->destination.path;
	unsigned int number = 1;
	int fd;

	snprintf(file->draft, sizeof(file->draft), "%s" KSTROBE_PART_SUFFIX, path);
	while ((fd = create(file->draft)) < 0 && errno == EEXIST)
		snprintf(file->draft, sizeof(file->draft), "%s.%u" KSTROBE_PART_SUFFIX, path, ++number);
	return fd;
}

/* Returns a descriptor, or -1 with errno set. */
static int create_draft(struct kstrobe_outfile *file)
{
	const char *path = file->destination.path;

	if (!(file->flags & KSTROBE_OUTFILE_GROWING)) {
		snprintf(file->draft, sizeof(file->draft), "%.*s.kstrobe-XXXXXX",
			 (int)(kstrobe_basename(path) - path), path);
		return mkostemp(file->draft, O_CLOEXEC);
	}
	if (file->flags & KSTROBE_OUTFILE_PART || file->lock >= 0)
		return create_part(file);
	snprintf(file->draft, sizeof(file->draft), "%s", path);
	return create(path);
}

static mode_t public_mode(const char *path)
{
	mode_t mask = umask(0);
	struct stat status;

	umask(mask);
	return stat(path, &status) ? 0666 & ~mask : status.st_mode & 0777;
}

static int open_draft(struct kstrobe_outfile *file)
{
	const char *path = file->destination.path;
	int fd, error;

	if (access(path, W_OK) && errno != ENOENT)
		return fail_with_errno();
	error = file->flags & KSTROBE_OUTFILE_CAPTURE ? lock_old_capture(file) : 0;
	if (error)
		return error;
	fd = create_draft(file);
	if (fd < 0)
		return fail_with_errno();

	if (file->flags & KSTROBE_OUTFILE_GROWING)
		take_lock(fd);
	if (file->flags & KSTROBE_OUTFILE_PUBLIC)
		fchmod(fd, public_mode(path));
	kstrobe_owner_give(fd);
	file->stream = fdopen(fd, "w");
	if (file->stream)
		return 0;
	close(fd);
	unlink(file->draft);
	return kstrobe_no_memory();
}

static void unlock(struct kstrobe_outfile *file)
{
	if (file->lock >= 0)
		close(file->lock);
	file->lock = -1;
}

int kstrobe_outfile_open(struct kstrobe_outfile *file, const char *path, unsigned int flags)
{
	int error;

	*file = (struct kstrobe_outfile) { .flags = flags, .lock = -1 };
	error = kstrobe_destination_find(&file->destination, path);
	if (error)
		return error;
	if (file->destination.is_stream)
		return open_stream(file);
	error = open_draft(file);
	if (error) {
		unlock(file);
		file->draft[0] = '\0';
	}
	return error;
}

/* Closing */

int kstrobe_outfile_flush(struct kstrobe_outfile *file)
{
	if (fflush(file->stream) || ferror(file->stream))
		return fail_with_errno();
	/* This starts the disk's work without waiting, so that a power cut costs little. */
	if (!file->destination.is_stream)
		sync_file_range(fileno(file->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
	return 0;
}

static int close_stream(struct kstrobe_outfile *file)
{
	FILE *stream = file->stream;

	file->stream = NULL;
	if (stream != stdout && fclose(stream))
		return fail_with_errno();
	return 0;
}

void kstrobe_outfile_discard(struct kstrobe_outfile *file)
{
	if (file->stream && file->stream != stdout)
		fclose(file->stream);
	file->stream = NULL;
	if (*file->draft && !(file->flags & KSTROBE_OUTFILE_GROWING && has_contents(file->draft))) {
		unlink(file->draft);
		file->draft[0] = '\0';
	}
	unlock(file);
}

bool kstrobe_outfile_would_displace(const struct kstrobe_outfile *file)
{
	return *file->draft && strcmp(file->draft, file->destination.path) != 0 &&
	       has_contents(file->destination.path);
}

static int take_name(struct kstrobe_outfile *file)
{
	const char *path = file->destination.path;
	bool displaces = kstrobe_outfile_would_displace(file);
	char old[OLD_PATH_SIZE];
	int error;

	/* The new file reaches the disk before the old one goes, or a power cut could take both. */
	if (displaces && fdatasync(fileno(file->stream)))
		return fail_with_errno();
	error = close_stream(file);
	if (error)
		return error;

	snprintf(old, sizeof(old), "%s" KSTROBE_OLD_SUFFIX, path);
	if (displaces && file->flags & KSTROBE_OUTFILE_CAPTURE && rename(path, old))
		return kstrobe_fail(kstrobe_errno(), "the one before it cannot be kept as %s: %s",
				    old, strerror(errno));
	if (rename(file->draft, path))
		return fail_with_errno();
	file->draft[0] = '\0';
	return 0;
}

int kstrobe_outfile_commit(struct kstrobe_outfile *file)
{
	int error = kstrobe_outfile_flush(file);

	if (!error)
		error = file->destination.is_stream ? close_stream(file) : take_name(file);
	kstrobe_outfile_discard(file);
	return error;
}

int kstrobe_outfile_set_aside(struct kstrobe_outfile *file)
{
	char *path = file->destination.path;
	size_t length = strlen(path);

	if (length + sizeof(KSTROBE_FAILED_SUFFIX) > sizeof(file->destination.path))
		return kstrobe_fail_with(-ENAMETOOLONG);
	memcpy(path + length, KSTROBE_FAILED_SUFFIX, sizeof(KSTROBE_FAILED_SUFFIX));
	file->flags &= ~KSTROBE_OUTFILE_CAPTURE;
	return 0;
}

/* Checking */

int kstrobe_outfile_check(const char *path, unsigned int flags)
{
	struct kstrobe_outfile file;
	int error = kstrobe_destination_find(&file.destination, path);

	if (error || !strcmp(path, "-"))
		return error;
	if (file.destination.is_stream)
		return access(path, W_OK) ? fail_with_errno() : 0;

	/* One byte shows a disk that is full already. */
	error = kstrobe_outfile_open(&file, path, flags);
	if (error)
		return error;
	fputc('\n', file.stream);
	if (fflush(file.stream))
		error = fail_with_errno();
	kstrobe_outfile_discard(&file);
	return error;
}

bool kstrobe_outfile_would_destroy(const char *path, unsigned int flags, const struct stat *victim)
{
	struct kstrobe_destination destination;
	char doomed[OLD_PATH_SIZE];
	struct stat status;

	if (kstrobe_destination_find(&destination, path) || destination.is_stream ||
	    !has_contents(destination.path))
		return false;
	snprintf(doomed, sizeof(doomed), "%s%s", destination.path,
		 flags & KSTROBE_OUTFILE_CAPTURE ? KSTROBE_OLD_SUFFIX : "");
	return !lstat(doomed, &status) && kstrobe_is_same_file(&status, victim);
}
