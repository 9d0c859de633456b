/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies the API's size-led structures, for callers built against any release. */
#ifndef KSTROBE_BASE_SIZED_H
#define KSTROBE_BASE_SIZED_H

#include <stddef.h>

/*
 * Copies the caller's structure into ours, and zeroes the fields that the caller's lacks. @theirs
 * may be NULL. Fails if the caller has set a field that this release does not have.
 */
int kstrobe_sized_import(void *ours, size_t size, const void *theirs);
/* Copies as much of our structure as the caller's has room for, and zeroes the rest of theirs. */
int kstrobe_sized_export(void *theirs, const void *ours, size_t size);

#endif
