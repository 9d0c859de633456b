/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out what the name of an output leads to. */
#ifndef KSTROBE_SINK_DESTINATION_H
#define KSTROBE_SINK_DESTINATION_H

#include <limits.h>
#include <sys/stat.h>

#include "base/log.h"

struct kstrobe_destination {
	/* The symbolic links at the end of the name have been followed. */
	char path[PATH_MAX];
	/* A pipe, a device or a descriptor such as "-" can be written to, but not replaced. */
	bool is_stream;
};

/* Makes the text of a negative errno the library's last error, and returns the errno. */
static inline int kstrobe_fail_with(int error)
{
	return kstrobe_fail(error, "%s", strerror(-error));
}

static inline bool kstrobe_is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* Returns 0 or a negative errno, and sets the library's last error. The file need not exist. */
int kstrobe_destination_find(struct kstrobe_destination *destination, const char *name);
/* Whether two names lead to one entry of one directory. */
bool kstrobe_destination_is_same(const char *name, const char *other_name);
/* Whether @path is another user's entry in a directory that all share, such as /tmp. */
bool kstrobe_destination_is_planted(const char *path);

#endif
