// SPDX-License-Identifier: GPL-2.0-only
/* Names generated code from the /tmp/perf-PID.map that its JIT writes as it goes. */
#include <ctype.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/log.h"
#include "os/files.h"
#include "runtime/jit/perfmap.h"

#define MAX_FILE_SIZE	(256 << 20)
#define CHUNK		16384
/* In /proc/PID/stat, counted from the end of the name */
#define START_TIME_FIELD 20

static char *read_proc(uint32_t tid, const char *name, char to[CHUNK])
{
	int fd = kstrobe_open_proc(tid, name, O_RDONLY);
	ssize_t size = fd < 0 ? 0 : read(fd, to, CHUNK - 1);

	if (fd >= 0)
		close(fd);
	to[MAX(size, 0)] = '\0';
	return to;
}

/* The last number on the line that starts with @key, or -1. */
static long last_number(const char *status, const char *key)
{
	const char *at = strstr(status, key);

	if (!at)
		return -1;
	at = strchrnul(at + 1, '\n');
	while (isdigit((unsigned char)at[-1]))
		at--;
	return strtol(at, NULL, 10);
}

/* Returns when a process began, by the wall clock. It errs early, since files get their times from a coarse clock. */
static time_t find_birth(uint32_t pid)
{
	char text[CHUNK], *field = strrchr(read_proc(pid, "stat", text), ')');
	struct timespec now, uptime;
	double age;
	int i;

	for (i = 0; field && i < START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	clock_gettime(CLOCK_BOOTTIME, &uptime);
	clock_gettime(CLOCK_REALTIME, &now);
	age = (double)uptime.tv_sec + (double)(uptime.tv_nsec - now.tv_nsec) / NSEC_PER_SEC -
	      (field ? strtod(field, NULL) / (double)sysconf(_SC_CLK_TCK) : 0);
	return (time_t)((double)now.tv_sec - age - 0.02);
}

/* A link would be followed in our root, and not in the process's, so none is. */
void kstrobe_perfmap_init(struct kstrobe_perfmap *map, uint32_t tid)
{
	char status[CHUNK];
	long pid = last_number(read_proc(tid, "status", status), "\nTgid:");
	long inner = last_number(status, "\nNStgid:");

	*map = KSTROBE_NO_PERFMAP;
	if (pid <= 0)
		return;
	map->pid = inner > 0 ? inner : pid;
	snprintf(map->name, sizeof(map->name), "perf-%ld.map", map->pid);
	map->owner = last_number(status, "\nUid:");
	map->born = find_birth(pid);
	map->directory = kstrobe_open_proc(tid, "root/tmp", O_PATH | O_DIRECTORY | O_NOFOLLOW);
}

void kstrobe_perfmap_deinit(struct kstrobe_perfmap *map)
{
	if (map->directory >= 0)
		close(map->directory);
	if (map->fd >= 0)
		close(map->fd);
	kstrobe_jit_listing_deinit(&map->listing);
}

static const char *refuse(const struct kstrobe_perfmap *map, const struct stat *status)
{
	if (!S_ISREG(status->st_mode))
		return "is not a regular file";
	if (status->st_uid && status->st_uid != map->owner)
		return "belongs to another user";
	return status->st_mtime < map->born ? "is older than the process" : NULL;
}

static void open_file(struct kstrobe_perfmap *map)
{
	int handle = openat(map->directory, map->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct stat status;
	char alias[32];

	if (handle < 0)
		return;
	map->refusal = fstat(handle, &status) ? "cannot be examined" : refuse(map, &status);
	snprintf(alias, sizeof(alias), "/proc/self/fd/%d", handle);
	if (!map->refusal)
		map->fd = kstrobe_open_regular(alias);
	close(handle);
}

/* "START SIZE NAME", with both numbers in hex. Any other line is passed over. */
static int add_line(struct kstrobe_perfmap *map, char *line)
{
	char *after_start, *name;
	struct kstrobe_jit_entry entry = {
		.start = strtoull(line, &after_start, 16), .since = map->last_read, .sure_since = map->last_written,
	};

	entry.size = strtoull(after_start, &name, 16);
	if (!isblank((unsigned char)*name))
		return 0;
	name += strspn(name, " \t");
	if (kstrobe_ends_with(name, "\r"))
		name[strlen(name) - 1] = '\0';
	entry.name = name;
	return kstrobe_jit_listing_add(&map->listing, entry) < 0 ? -ENOMEM : 0;
}

/* A line with no end may be half written, and waits. One that fills the chunk is dropped. */
static ssize_t add_lines(struct kstrobe_perfmap *map, char *chunk, size_t size)
{
	char *line = chunk, *end;

	for (; (end = memchr(line, '\n', chunk + size - line)); line = end + 1) {
		*end = '\0';
		if (add_line(map, line))
			return -ENOMEM;
	}
	return line == chunk && size == CHUNK ? CHUNK : line - chunk;
}

/* Returns a time, by the monotonic clock, at which the file's last write was done. A file's own can be two ticks early. */
static uint64_t find_last_write(const struct kstrobe_perfmap *map)
{
	struct timespec wall, tick;
	struct stat status;
	double age;

	if (fstat(map->fd, &status))
		return 0;
	clock_getres(CLOCK_REALTIME_COARSE, &tick);
	clock_gettime(CLOCK_REALTIME, &wall);
	age = ((double)wall.tv_sec - (double)status.st_mtim.tv_sec) * NSEC_PER_SEC +
	      (double)(wall.tv_nsec - status.st_mtim.tv_nsec - 2 * tick.tv_nsec);
	return (uint64_t)MAX((double)kstrobe_now() - MAX(age, 0), 0);
}

int kstrobe_perfmap_read(struct kstrobe_perfmap *map)
{
	uint64_t now = kstrobe_now();
	char chunk[CHUNK];
	ssize_t size = 0;

	if (map->fd < 0 && map->directory >= 0)
		open_file(map);
	while (map->fd >= 0 && map->done < MAX_FILE_SIZE) {
		size = pread(map->fd, chunk, sizeof(chunk), map->done);
		if (map->is_finished && size > 0 && size < CHUNK && chunk[size - 1] != '\n')
			chunk[size++] = '\n';
		if (size <= 0)
			break;
		map->last_written = find_last_write(map);
		size = add_lines(map, chunk, size);
		if (size <= 0)
			break;
		map->done += size;
	}
	map->last_read = now;
	return size == -ENOMEM ? -ENOMEM : 0;
}
