// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps compiled tables in a directory from one recording to the next.
 *
 * Any user can give a program another's build id, and a patched copy keeps its own. So a table serves only the
 * very file that it was compiled from, and only the program that compiled it.
 */
#include <dirent.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/log.h"
#include "table/cache.h"
#include "unwind/validate.h"

#define EXTENSION	".table"
/* The cache is trimmed whenever one step has been written, to two steps below its limit. No table is over a step. */
#define MAX_BYTES	(128U << 20)
#define STEP_BYTES	(MAX_BYTES / 8)
#define DISK_BLOCK	4096
/* A file that has changed this lately could change again, and keep its times. */
#define SETTLING_SECONDS 3

struct file_identity {
	uint64_t device, number, size;
	int64_t modified, changed;
};

/* All that a table depends on */
struct key {
	struct file_identity compiler, file, debug;
	uint64_t max_rows;
};

/* An entry's file has this, the table's functions, and the table. */
struct header {
	uint32_t crc;			/* of all that follows */
	uint32_t lacks_cfi;
	struct key key;
	uint32_t nr_functions, table_size;
	uint64_t bytes_from[KSTROBE_NR_ORIGINS], bytes_unknown;
};

enum { HEADER, FUNCTIONS, TABLE, NR_PARTS };

struct entry {
	char name[NAME_MAX + 1];
	time_t last_used;
	uint64_t size;
};

static atomic_ullong bytes_since_trim = STEP_BYTES;

static bool is_roots_alone(const struct stat *status)
{
	return !status->st_uid && !(status->st_mode & 0022);
}

static int open_directory(const char *path)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat status;

	if (fd < 0)
		return kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	if (!fstat(fd, &status) && is_roots_alone(&status))
		return fd;
	close(fd);
	return kstrobe_fail(-EPERM, "a user other than root can write to it");
}

int kstrobe_table_cache_check(const char *directory)
{
	int fd;

	if (mkdir(directory, 0700) && errno != EEXIST)
		return kstrobe_fail(-EIO, "%s", strerror(errno));
	fd = open_directory(directory);
	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

/* Keys */

/* The module's proxy of a file gives that file's device as st_rdev. */
static struct file_identity identity_of(const struct stat *status)
{
	return (struct file_identity) {
		.device = status->st_rdev ?: status->st_dev, .number = status->st_ino, .size = status->st_size,
		.modified = (int64_t)(status->st_mtim.tv_sec * NSEC_PER_SEC + status->st_mtim.tv_nsec),
		.changed = (int64_t)(status->st_ctim.tv_sec * NSEC_PER_SEC + status->st_ctim.tv_nsec),
	};
}

/* A proxy's size becomes zero once a read has failed. */
static bool identify(const struct kstrobe_image *image, struct file_identity *identity)
{
	struct stat status;

	if (fstat(image->fd, &status) || !status.st_size || llabs(time(NULL) - status.st_ctime) <= SETTLING_SECONDS)
		return false;
	*identity = identity_of(&status);
	return true;
}

static bool make_key(const struct kstrobe_table_input *input, struct key *key)
{
	struct stat compiler;

	if (stat("/proc/self/exe", &compiler))
		return false;
	*key = (struct key) { .compiler = identity_of(&compiler), .max_rows = input->max_rows };
	return identify(input->image, &key->file) && (!input->debug || identify(input->debug, &key->debug));
}

/* Entries */

static size_t size_of(const struct header *header)
{
	return sizeof(*header) + header->nr_functions * sizeof(struct kstrobe_extent) + header->table_size;
}

static void list_parts(struct header *header, const struct kstrobe_table *table, struct iovec parts[NR_PARTS])
{
	parts[HEADER] = (struct iovec) { header, sizeof(*header) };
	parts[FUNCTIONS] = (struct iovec) { table->functions.at, header->nr_functions * sizeof(*table->functions.at) };
	parts[TABLE] = (struct iovec) { table->data, header->table_size };
}

static uint32_t checksum(const struct iovec parts[NR_PARTS])
{
	uint32_t crc = 0;
	size_t i, skipped = sizeof(crc);

	for (i = 0; i < NR_PARTS; i++, skipped = 0) {
		if (parts[i].iov_len)
			crc = crc32_z(crc, (const Bytef *)parts[i].iov_base + skipped, parts[i].iov_len - skipped);
	}
	return crc;
}

static bool is_valid(const struct kstrobe_table *table, size_t size, const struct kstrobe_machine *machine)
{
	uint32_t at = 0;
	size_t i;

	for (i = 0; i < table->functions.nr; i++) {
		if (table->functions.at[i].start < at || table->functions.at[i].end <= table->functions.at[i].start)
			return false;
		at = table->functions.at[i].end;
	}
	return !kstrobe_table_validate(table->data, size, machine, &at);
}

static bool read_entry(int fd, const struct key *key, const struct kstrobe_machine *machine, struct kstrobe_table *table)
{
	struct iovec parts[NR_PARTS];
	struct header header;
	struct stat status;

	if (fstat(fd, &status) || !is_roots_alone(&status) || read(fd, &header, sizeof(header)) != sizeof(header) ||
	    memcmp(&header.key, key, sizeof(*key)) != 0 || header.table_size > STEP_BYTES ||
	    header.nr_functions > STEP_BYTES / sizeof(*table->functions.at))
		return false;
	table->data = malloc(header.table_size);
	if (!table->data || kstrobe_array_reserve(&table->functions, header.nr_functions))
		return false;
	table->functions.nr = header.nr_functions;
	table->lacks_cfi = header.lacks_cfi;
	table->bytes_unknown = header.bytes_unknown;
	memcpy(table->bytes_from, header.bytes_from, sizeof(table->bytes_from));
	list_parts(&header, table, parts);
	return readv(fd, parts + FUNCTIONS, NR_PARTS - FUNCTIONS) == (ssize_t)(size_of(&header) - sizeof(header)) &&
	       checksum(parts) == header.crc && is_valid(table, header.table_size, machine);
}

/* Returns NULL if the cache has no such table that is sound. */
static struct kstrobe_table *load(int directory, const char *name, const struct key *key, const struct kstrobe_machine *machine)
{
	int fd = openat(directory, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	struct kstrobe_table *table;

	if (fd < 0)
		return NULL;
	table = calloc(1, sizeof(*table));
	if (table && !read_entry(fd, key, machine, table)) {
		kstrobe_table_destroy(table);
		table = NULL;
	}
	close(fd);
	return table;
}

static int newest_first(const void *a, const void *b)
{
	const struct entry *left = a, *right = b;

	return COMPARE(right->last_used, left->last_used);
}

/* Removes the entries that have gone unused for longest. */
static void trim(int directory)
{
	DECLARE_ARRAY(struct entry, entries) = { 0 };
	int fd = openat(directory, ".", O_RDONLY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);
	const struct dirent *found;
	uint64_t total = 0;
	struct stat status;
	struct entry entry;
	size_t i;

	while (listing && (found = readdir(listing))) {
		if (!kstrobe_ends_with(found->d_name, EXTENSION) || fstatat(directory, found->d_name, &status, AT_SYMLINK_NOFOLLOW))
			continue;
		entry = (struct entry) { .last_used = MAX(status.st_atime, status.st_mtime), .size = roundup(status.st_size, DISK_BLOCK) };
		snprintf(entry.name, sizeof(entry.name), "%s", found->d_name);
		if (kstrobe_array_push(&entries, entry))
			break;
	}
	kstrobe_array_sort(&entries, newest_first);
	for (i = 0; i < entries.nr; i++) {
		total += entries.at[i].size;
		if (total > MAX_BYTES - 2 * STEP_BYTES)
			unlinkat(directory, entries.at[i].name, 0);
	}
	free(entries.at);
	if (listing)
		closedir(listing);
	else if (fd >= 0)
		close(fd);
}

/* A reader that meets an entry half written, even after a power cut, finds its checksum wrong. */
static void store(int directory, const char *name, const struct key *key, const struct kstrobe_table *table)
{
	struct header header = {
		.lacks_cfi = table->lacks_cfi, .key = *key, .nr_functions = table->functions.nr,
		.table_size = kstrobe_table_size(table->data), .bytes_unknown = table->bytes_unknown,
	};
	struct iovec parts[NR_PARTS];
	size_t size = size_of(&header);
	int fd;

	if (size > STEP_BYTES)
		return;
	if (atomic_fetch_add(&bytes_since_trim, roundup(size, DISK_BLOCK)) >= STEP_BYTES) {
		bytes_since_trim = roundup(size, DISK_BLOCK);
		trim(directory);
	}
	unlinkat(directory, name, 0);
	fd = openat(directory, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return;
	memcpy(header.bytes_from, table->bytes_from, sizeof(header.bytes_from));
	list_parts(&header, table, parts);
	header.crc = checksum(parts);
	if (writev(fd, parts, NR_PARTS) != (ssize_t)size)
		unlinkat(directory, name, 0);
	close(fd);
}

int kstrobe_table_cache_get(const char *path, const struct kstrobe_table_input *input, const char *build,
			    struct kstrobe_table **table)
{
	struct key key, key_after;
	int error = 0, directory = make_key(input, &key) ? open_directory(path) : -1;
	char name[NAME_MAX + 1];

	if (directory < 0)
		return kstrobe_table_compile(input, table);
	/* Each copy of a build has an entry of its own. */
	snprintf(name, sizeof(name), "%s-%08lx" EXTENSION, build, crc32_z(0, (const Bytef *)&key.file, sizeof(key.file)));
	*table = load(directory, name, &key, kstrobe_image_machine(input->image));
	if (!*table) {
		error = kstrobe_table_compile(input, table);
		if (!error && make_key(input, &key_after) && !memcmp(&key, &key_after, sizeof(key)))
			store(directory, name, &key, *table);
	}
	close(directory);
	return error;
}
