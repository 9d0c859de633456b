/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs one of the C library's tools that list libraries. */
#ifndef KSTROBE_ELF_LISTING_H
#define KSTROBE_ELF_LISTING_H

#include "base/intern.h"

/* Sets the credentials of the tool's process before its exec. Returns 0 or a negative errno. */
typedef int (*kstrobe_become_fn)(void);

/*
 * Adds the path from each line that the tool prints, as in "ld.so --list" and "ldconfig -p". A tool
 * that cannot run adds nothing. @become may be NULL. Returns 0 or a negative errno.
 */
int kstrobe_list_libraries(const char *const *argv, kstrobe_become_fn become,
			   struct kstrobe_strings *paths);

#endif
