// SPDX-License-Identifier: GPL-2.0-only
/* A series of files that are named by their times. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/series.h"

#define STAMP_SHAPE "-00000000T000000.000Z"

void series_stamp(char stamp[SERIES_STAMP_SIZE])
{
	struct timespec now;
	struct tm parts;
	size_t length;

	clock_gettime(CLOCK_REALTIME, &now);
	length =
		strftime(stamp, SERIES_STAMP_SIZE, "-%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &parts));
	snprintf(stamp + length, SERIES_STAMP_SIZE - length, ".%03uZ",
		 (unsigned int)(now.tv_nsec / NSEC_PER_MSEC) % 1000);
}

static const char *extension_of(const char *path)
{
	const char *name = kstrobe_basename(path), *dot = strrchr(name, '.');

	if (dot && dot - name >= 3 && !strcasecmp(dot - 3, ".pb.gz"))
		return dot - 3;
	return dot ?: name + strlen(name);
}

char *series_path(const char *path, const char *stamp)
{
	const char *extension = extension_of(path);
	char *stamped;

	return asprintf(&stamped, "%.*s%s%s", (int)(extension - path), path, stamp, extension) < 0 ?
	       NULL : stamped;
}

static bool is_member(const char *name, const char *path)
{
	const char *shape, *extension = extension_of(path);
	size_t stem = extension - kstrobe_basename(path);

	if (strncmp(name, kstrobe_basename(path), stem) != 0)
		return false;
	for (name += stem, shape = STAMP_SHAPE; *shape; name++, shape++) {
		if (*shape == '0' ? !isdigit((unsigned char)*name) : *name != *shape)
			return false;
	}
	return !strcmp(name, extension);
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

/*
 * Goes back in time from @latest, and then on from the last name. A file that seems later than @latest was
 * written before the clock was set back, as it is at each boot of a board that has no battery.
 */
void series_prune(const char *path, const char *latest, size_t keep)
{
	int length = (int)(kstrobe_basename(path) - path), nr, earlier = 0, i;
	struct dirent **entries = NULL;
	char other[PATH_MAX];
	size_t seen = 1;

	snprintf(other, sizeof(other), "%.*s.", length, path);
	nr = scandir(other, &entries, NULL, by_name);
	while (earlier < nr && strcmp(entries[earlier]->d_name, kstrobe_basename(latest)) < 0)
		earlier++;
	for (i = 1; i <= nr; i++) {
		struct dirent *entry = entries[(earlier + nr - i) % nr];

		snprintf(other, sizeof(other), "%.*s%s", length, path, entry->d_name);
		if (is_member(entry->d_name, path) && strcmp(other, latest) != 0 && ++seen > keep &&
		    unlink(other))
			say("cannot remove %s: %s", other, strerror(errno));
		free(entry);
	}
	free(entries);
}
