/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens files that other users may control. */
#ifndef KSTROBE_BASE_FILES_H
#define KSTROBE_BASE_FILES_H

#include <stdbool.h>
#include <sys/stat.h>

/* For reading. Returns a descriptor or a negative errno; the error does not name the path. */
int kstrobe_open_regular(const char *path);

/* Whether the file still has the contents that it had at @then. */
bool kstrobe_file_unchanged(int fd, const struct stat *then);

#endif
