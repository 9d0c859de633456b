/* SPDX-License-Identifier: GPL-2.0-only */
/* Prepares the tables of another machine's files, for "record --tables". */
#ifndef KSTROBE_CLI_SYSROOT_H
#define KSTROBE_CLI_SYSROOT_H

/*
 * Writes tables to @directory for the files and directories in @paths, which lie within @root. The
 * list ends in NULL, and an empty list means all of @root. Returns the command's exit status.
 */
int sysroot_prepare(const char *root, char *const *paths, const char *directory);

#endif
