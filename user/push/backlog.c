// SPDX-License-Identifier: GPL-2.0-only
/* The requests that wait to be sent, each as a file named SERIAL-SAMPLES.request. */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "push/backlog.h"

#define BLOCK_SIZE	4096
#define NAME_SIZE	64
#define WHOLE_SUFFIX	".request"
#define DRAFT_SUFFIX	".part"
#define PRIVATE_MODE	0600
#define DIRECTORY_MODE	0700
#define OTHERS_MODE	0077

static int fail_with_errno(void)
{
	return kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
}

static const char *name_of(const struct kstrobe_backlog_entry *entry, const char *suffix, char name[NAME_SIZE])
{
	snprintf(name, NAME_SIZE, "%010" PRIu64 "-%" PRIu64 "%s", entry->serial, entry->samples, suffix);
	return name;
}

static uint64_t space_for(const struct kstrobe_backlog_entry *entry)
{
	return roundup(entry->size, BLOCK_SIZE);
}

void kstrobe_backlog_count_drop(struct kstrobe_backlog *backlog, uint64_t samples, const char *reason)
{
	backlog->dropped += samples;
	kstrobe_warn("%" PRIu64 " samples were dropped and not pushed, %" PRIu64 " so far: %s", samples, (uint64_t)backlog->dropped, reason);
}

/* The array has room for it. */
static void list_entry(struct kstrobe_backlog *backlog, const struct kstrobe_backlog_entry *entry)
{
	backlog->entries.at[backlog->entries.nr++] = *entry;
	backlog->size += space_for(entry);
	backlog->waiting += entry->samples;
}

static struct kstrobe_backlog_entry unlist_entry(struct kstrobe_backlog *backlog, size_t index)
{
	struct kstrobe_backlog_entry *place = &backlog->entries.at[index], entry = *place;

	memmove(place, place + 1, (--backlog->entries.nr - index) * sizeof(*place));
	backlog->size -= space_for(&entry);
	backlog->waiting -= entry.samples;
	return entry;
}

/* Returns how many samples the entry had. */
static uint64_t remove_entry(struct kstrobe_backlog *backlog, size_t index)
{
	struct kstrobe_backlog_entry entry = unlist_entry(backlog, index);
	char name[NAME_SIZE];

	if (unlinkat(backlog->directory, name_of(&entry, WHOLE_SUFFIX, name), 0) && errno != ENOENT)
		kstrobe_notice("cannot remove %s/%s, which the next run would send: %s", backlog->path, name, strerror(errno));
	return entry.samples;
}

/* Returns whether there is room for @space more bytes, once the oldest entries have been dropped. */
static bool make_room(struct kstrobe_backlog *backlog, uint64_t space)
{
	size_t i, first = backlog->is_first_taken;
	uint64_t dropped = 0;

	if (space + (first ? space_for(backlog->entries.at) : 0) > backlog->max_size)
		return false;
	while (backlog->size + space > backlog->max_size) {
		size_t oldest = first;

		for (i = first; i < backlog->entries.nr; i++) {
			if (backlog->entries.at[i].serial < backlog->entries.at[oldest].serial)
				oldest = i;
		}
		dropped += remove_entry(backlog, oldest);
	}
	if (dropped)
		kstrobe_backlog_count_drop(backlog, dropped, "they were the oldest in a full spool (push-spool-size)");
	return true;
}

/* A file that is not named as ours are is left alone. */
static int adopt(struct kstrobe_backlog *backlog, const char *name)
{
	struct kstrobe_backlog_entry entry = { 0 };
	char ours[NAME_SIZE], *rest;
	struct stat status;

	entry.serial = strtoull(name, &rest, 10);
	if (*rest == '-')
		entry.samples = strtoull(rest + 1, NULL, 10);
	if (!strcmp(name, name_of(&entry, DRAFT_SUFFIX, ours)) && !unlinkat(backlog->directory, name, 0))
		kstrobe_backlog_count_drop(backlog, entry.samples, "an earlier run was killed as it wrote them to the spool");
	if (strcmp(name, name_of(&entry, WHOLE_SUFFIX, ours)) != 0 || fstatat(backlog->directory, name, &status, 0))
		return 0;
	if (kstrobe_array_reserve(&backlog->entries, backlog->entries.nr + 1))
		return -ENOMEM;
	entry.size = status.st_size;
	list_entry(backlog, &entry);
	backlog->next_serial = MAX(backlog->next_serial, entry.serial + 1);
	return 0;
}

static int oldest_first(const void *a, const void *b)
{
	const struct kstrobe_backlog_entry *left = a, *right = b;

	return COMPARE(left->serial, right->serial);
}

static int adopt_all(struct kstrobe_backlog *backlog)
{
	DIR *directory = opendir(backlog->path);
	const struct dirent *entry;
	int error = 0;

	if (!directory)
		return fail_with_errno();
	while (!error && (entry = readdir(directory)))
		error = adopt(backlog, entry->d_name);
	closedir(directory);
	if (error)
		return error;
	kstrobe_array_sort(&backlog->entries, oldest_first);
	make_room(backlog, 0);
	return 0;
}

/* Whoever can write to the directory can have anything sent with our credentials. */
static int open_directory(struct kstrobe_backlog *backlog, const char *parent)
{
	struct stat status;

	if ((mkdir(parent, DIRECTORY_MODE) && errno != EEXIST) || (mkdir(backlog->path, DIRECTORY_MODE) && errno != EEXIST))
		return fail_with_errno();
	backlog->directory = open(backlog->path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (backlog->directory < 0 || fstat(backlog->directory, &status))
		return fail_with_errno();
	if (status.st_uid != geteuid() || status.st_mode & OTHERS_MODE)
		return kstrobe_fail(-EPERM, "it belongs to another user, or is open to others");
	if (flock(backlog->directory, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK)
		return kstrobe_fail(-EBUSY, "another kstrobe is using it");
	return faccessat(backlog->directory, ".", W_OK, 0) ? fail_with_errno() : 0;
}

int kstrobe_backlog_init(struct kstrobe_backlog *backlog, const char *parent, const char *name, uint64_t max_size)
{
	int error;

	*backlog = (struct kstrobe_backlog) { .directory = -1, .max_size = max_size };
	if (asprintf(&backlog->path, "%s/%s", parent, name) < 0) {
		backlog->path = NULL;
		return kstrobe_no_memory();
	}
	error = open_directory(backlog, parent);
	if (!error)
		error = adopt_all(backlog);
	return error ? kstrobe_fail(error, "cannot keep unsent profiles in %s (push-spool): %s", backlog->path, kstrobe_last_error()) : 0;
}

void kstrobe_backlog_deinit(struct kstrobe_backlog *backlog)
{
	if (backlog->path && backlog->directory >= 0)
		close(backlog->directory);
	free(backlog->entries.at);
	free(backlog->path);
}

/* The request reaches the disk before it gets its name, so that a power cut cannot leave a part of one to be sent. */
static int write_draft(int fd, const uint8_t *request, size_t size)
{
	while (size) {
		ssize_t written = write(fd, request, size);

		if (written <= 0)
			return fail_with_errno();
		request += written;
		size -= written;
	}
	return fdatasync(fd) ? fail_with_errno() : 0;
}

static int write_entry(struct kstrobe_backlog *backlog, const struct kstrobe_backlog_entry *entry, const void *request)
{
	char draft[NAME_SIZE], name[NAME_SIZE];
	int fd = openat(backlog->directory, name_of(entry, DRAFT_SUFFIX, draft), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, PRIVATE_MODE);
	int error;

	if (fd < 0)
		return fail_with_errno();
	error = write_draft(fd, request, entry->size);
	close(fd);
	if (!error && renameat(backlog->directory, draft, backlog->directory, name_of(entry, WHOLE_SUFFIX, name)))
		error = fail_with_errno();
	if (error)
		unlinkat(backlog->directory, draft, 0);
	return error;
}

void kstrobe_backlog_add(struct kstrobe_backlog *backlog, const void *request, size_t size, uint64_t samples)
{
	const struct kstrobe_backlog_entry entry = { .serial = backlog->next_serial++, .samples = samples, .size = size };

	if (!make_room(backlog, space_for(&entry))) {
		kstrobe_backlog_count_drop(backlog, samples, "they do not fit in the spool (push-spool-size)");
	} else if (kstrobe_array_reserve(&backlog->entries, backlog->entries.nr + 1) || write_entry(backlog, &entry, request)) {
		kstrobe_set_error("cannot write to %s: %s", backlog->path, kstrobe_last_error());
		kstrobe_backlog_count_drop(backlog, samples, kstrobe_last_error());
	} else {
		list_entry(backlog, &entry);
	}
}

int kstrobe_backlog_read_first(const struct kstrobe_backlog *backlog, struct kstrobe_buffer *request)
{
	const struct kstrobe_backlog_entry *entry = backlog->entries.at;
	char name[NAME_SIZE];
	ssize_t size = -1;
	int fd, error = 0;

	if (kstrobe_array_reserve(request, entry->size))
		return -ENOMEM;
	fd = openat(backlog->directory, name_of(entry, WHOLE_SUFFIX, name), O_RDONLY | O_CLOEXEC);
	if (fd >= 0)
		size = read(fd, request->at, entry->size);
	if (size <= 0 || (uint64_t)size != entry->size)
		error = kstrobe_fail(-EIO, "cannot read %s/%s: %s", backlog->path, name, size < 0 ? strerror(errno) : "it was cut short");
	if (fd >= 0)
		close(fd);
	request->nr = error ? 0 : entry->size;
	return error;
}

/* Once the removal is on the disk, a power cut cannot bring back a request that has arrived. */
void kstrobe_backlog_remove_first(struct kstrobe_backlog *backlog)
{
	remove_entry(backlog, 0);
	fsync(backlog->directory);
}

void kstrobe_backlog_postpone_first(struct kstrobe_backlog *backlog)
{
	struct kstrobe_backlog_entry entry = unlist_entry(backlog, 0);

	list_entry(backlog, &entry);
}
