// SPDX-License-Identifier: GPL-2.0-only
/* A series of files that are named by their times. */
#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "output/format.h"
#include "sink/outfile.h"
#include "sink/series.h"

#define STAMP_SHAPE "-00000000T000000.000Z"

void kstrobe_series_stamp(char stamp[KSTROBE_SERIES_STAMP_SIZE])
{
	struct timespec now;
	struct tm parts;
	size_t length;

	clock_gettime(CLOCK_REALTIME, &now);
	length =
		strftime(stamp, KSTROBE_SERIES_STAMP_SIZE, "-%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &parts));
	snprintf(stamp + length, KSTROBE_SERIES_STAMP_SIZE - length, ".%03uZ",
		 (unsigned int)(now.tv_nsec / NSEC_PER_MSEC) % 1000);
}

static const char *extension_of(const char *path)
{
	const char *name = kstrobe_basename(path), *dot = strrchr(name, '.');

	if (kstrobe_format_extension_of(name))
		return kstrobe_format_extension_of(name);
	return dot ? dot : name + strlen(name);
}

char *kstrobe_series_path(const char *path, const char *stamp)
{
	const char *extension = extension_of(path);
	char *stamped;

	return asprintf(&stamped, "%.*s%s%s", (int)(extension - path), path, stamp, extension) < 0 ?
	       NULL : stamped;
}

struct member {
	char stamp[KSTROBE_SERIES_STAMP_SIZE];
	bool is_whole;
	bool is_from_future;
};

struct members {
	struct member *at;
	size_t nr, room;
};

static bool parse_member(const char *name, const char *path, struct member *member)
{
	const char *extension = extension_of(path);
	size_t i, stem = extension - kstrobe_basename(path);

	if (strncmp(name, kstrobe_basename(path), stem) != 0)
		return false;
	name += stem;
	for (i = 0; STAMP_SHAPE[i]; i++, name++) {
		if (STAMP_SHAPE[i] == '0' ? !isdigit((unsigned char)*name) : *name != STAMP_SHAPE[i])
			return false;
		member->stamp[i] = *name;
	}
	member->stamp[i] = '\0';
	if (!kstrobe_starts_with(name, extension))
		return false;
	name += strlen(extension);
	member->is_whole = !*name;
	return member->is_whole || !strcmp(name, KSTROBE_PART_SUFFIX);
}

/*
 * A file from the future was written before the clock was set back, as it is at each boot of a
 * board that has no battery. It is therefore older than the others.
 */
static int newest_first(const void *a, const void *b)
{
	const struct member *left = a, *right = b;

	if (left->is_from_future != right->is_from_future)
		return COMPARE(left->is_from_future, right->is_from_future);
	return strcmp(right->stamp, left->stamp);
}

static void list_members(const char *path, const char *since, struct members *members)
{
	char place[PATH_MAX], now[KSTROBE_SERIES_STAMP_SIZE];
	const struct dirent *entry;
	struct member member;
	DIR *directory;

	snprintf(place, sizeof(place), "%.*s.", (int)(kstrobe_basename(path) - path), path);
	directory = opendir(place);
	if (!directory) {
		kstrobe_notice("cannot look for old files in %s: %s", place, strerror(errno));
		return;
	}
	while ((entry = readdir(directory))) {
		if (!parse_member(entry->d_name, path, &member))
			continue;
		kstrobe_series_stamp(now);
		member.is_from_future = strcmp(member.stamp, now) > 0;
		if (since && (member.is_from_future || strcmp(member.stamp, since) < 0))
			continue;
		if (kstrobe_array_push(members, member))
			break;
	}
	closedir(directory);
	kstrobe_array_sort(members, newest_first);
}

static bool reaches_disk(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	bool is_safe = fd >= 0 && !fdatasync(fd);

	if (!is_safe)
		kstrobe_notice("keeping the older files, since %s may not be on the disk: %s", path,
		    strerror(errno));
	if (fd >= 0)
		close(fd);
	return is_safe;
}

void kstrobe_series_prune(const char *path, const char *latest, size_t keep, const char *since)
{
	const char *extension = extension_of(path);
	struct members members = { 0 };
	size_t i, kept = 1;
	char name[PATH_MAX];

	list_members(path, since, &members);
	/* A power cut must not find the old files gone and the new one still in memory. */
	if (members.nr > keep && !reaches_disk(latest))
		members.nr = 0;
	for (i = 0; i < members.nr; i++) {
		const struct member *member = &members.at[i];

		snprintf(name, sizeof(name), "%.*s%s%s%s", (int)(extension - path), path,
			 member->stamp, extension, member->is_whole ? "" : KSTROBE_PART_SUFFIX);
		/* Another user's file is not ours to remove, and must not push out one that is. */
		if (!strcmp(name, latest) || kstrobe_destination_is_planted(name))
			continue;
		if (kept < keep)
			kept += member->is_whole;
		else if (!kstrobe_outfile_is_in_use(name) && unlink(name) && errno != ENOENT)
			kstrobe_notice("cannot remove %s: %s", name, strerror(errno));
	}
	free(members.at);
}
