/* SPDX-License-Identifier: GPL-2.0-only */
/* Prepares the tables of another machine's files, for "record --tables". */
#ifndef KSTROBE_CLI_SYSROOT_H
#define KSTROBE_CLI_SYSROOT_H

/* @paths, up to a NULL, are files or directories within @root; none means all. Returns a status. */
int sysroot_prepare(const char *root, char *const *paths, const char *directory);

#endif
