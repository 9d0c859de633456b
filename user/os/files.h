/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens files that other users may control, and reads the kernel's. */
#ifndef KSTROBE_OS_FILES_H
#define KSTROBE_OS_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <sys/types.h>

/*
 * Opens a file for reading, if it is a regular file. Returns a descriptor, or a negative errno with
 * a message that does not name the path.
 */
int kstrobe_open_regular(const char *path);

/*
 * Opens /proc/@tid/@name, unless /proc belongs to another PID namespace. Returns a descriptor, or a
 * negative errno with no message.
 */
int kstrobe_open_proc(uint32_t tid, const char *name, int flags);

/* Opens the regular file that a thread's process has mapped at just this range. Returns as above. */
int kstrobe_open_mapping(uint32_t tid, uint64_t start, uint64_t end);

/* Returns true if the file's size and modification time are still those in @then. */
bool kstrobe_file_unchanged(int fd, const struct stat *then);

/* Reads a number from the start of a small file, as in /proc and /sys. */
int kstrobe_read_number(const char *path, uint64_t *number);
/*
 * Reads a whole file into @text, with a NUL added. The caller frees @text. Returns the file's size,
 * or a negative errno with no message.
 */
ssize_t kstrobe_read_whole(const char *path, char **text);

#endif
