/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out what the name of an output leads to. */
#ifndef KSTROBE_CLI_DESTINATION_H
#define KSTROBE_CLI_DESTINATION_H

#include <limits.h>
#include <sys/stat.h>

#include "base/log.h"

struct destination {
	/* The symbolic links at the end of the name have been followed. */
	char path[PATH_MAX];
	/* A pipe, a device or a descriptor such as "-" can be written to, but not replaced. */
	bool is_stream;
};

/* Makes the text of a negative errno the library's last error, and returns the errno. */
static inline int fail_with(int error)
{
	return kstrobe_fail(error, "%s", strerror(-error));
}

static inline bool is_same_file(const struct stat *one, const struct stat *other)
{
	return one->st_dev == other->st_dev && one->st_ino == other->st_ino;
}

/* Returns 0 or a negative errno, and sets the library's last error. The file need not exist. */
int destination_find(struct destination *destination, const char *name);
/* Whether two names lead to one entry of one directory. */
bool destination_is_same(const char *name, const char *other_name);
/* Whether @path is another user's entry in a directory that all share, such as /tmp. */
bool destination_is_planted(const char *path);

#endif
