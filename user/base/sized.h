/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies the API's size-led structures, for callers built against any release. */
#ifndef KSTROBE_BASE_SIZED_H
#define KSTROBE_BASE_SIZED_H

#include <stddef.h>

/* @theirs may be NULL. Fails if it sets a field that this release does not have. */
int kstrobe_sized_import(void *ours, size_t size, const void *theirs);
int kstrobe_sized_export(void *theirs, const void *ours, size_t size);

#endif
