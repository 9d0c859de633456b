/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens files that other users may control, and reads the kernel's. */
#ifndef KSTROBE_BASE_FILES_H
#define KSTROBE_BASE_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/* For reading. Returns a descriptor or a negative errno; the error does not name the path. */
int kstrobe_open_regular(const char *path);

/* Opens /proc/@tid/@name, unless /proc is another PID namespace's. Likewise, with no message. */
int kstrobe_open_proc(uint32_t tid, const char *name, int flags);

/* Whether the file still has the contents that it had at @then. */
bool kstrobe_file_unchanged(int fd, const struct stat *then);

/* Reads a number from the start of a small file, as in /proc and /sys. */
int kstrobe_read_number(const char *path, uint64_t *number);
/* Returns the size, or a negative errno. The caller frees @text, which has a NUL added. */
ssize_t kstrobe_read_whole(const char *path, char **text);

/* Where an address of the running program lies in its file. */
uint64_t kstrobe_own_offset(const void *address);

#endif
