/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a library by its short name, for a target that has yet to load it. */
#ifndef KSTROBE_EVENT_LIBRARIES_H
#define KSTROBE_EVENT_LIBRARIES_H

#include "event/finder.h"

/* "libc", "c" and "libc.so.6" all stand for libc.so.6, and "libc" for libc-2.31.so. */
bool kstrobe_file_goes_by(const char *path, const char *name);

/* Adds the real path of every copy that a target might load. Returns 0 or a negative errno. */
int kstrobe_libraries_find(const struct kstrobe_finder *finder, const char *name,
			   struct kstrobe_strings *paths);

#endif
