/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Fetches files by build id from the servers in $DEBUGINFOD_URLS, through libdebuginfod and its
 * cache. A request tells the server what was running, and may take long, so no recorder makes one.
 */
#ifndef KSTROBE_ELF_DEBUGINFOD_H
#define KSTROBE_ELF_DEBUGINFOD_H

#include <stdbool.h>

#define KSTROBE_DEBUGINFOD_URLS "DEBUGINFOD_URLS"

enum kstrobe_artifact {
	KSTROBE_ARTIFACT_DEBUGINFO,
	KSTROBE_ARTIFACT_EXECUTABLE,
	KSTROBE_ARTIFACT_SOURCE,
};

/* Whether the user has named any server. */
bool kstrobe_debuginfod_is_set(void);

/*
 * Returns the path of the file in the cache, which the caller frees, or NULL. It warns of any failure
 * but a file that no server has. @name is the full path of a source file. For the other artifacts,
 * it is only for messages. The caller has to check that an ELF file is of the build that it asked for.
 */
char *kstrobe_debuginfod_fetch(enum kstrobe_artifact artifact, const char *build, const char *name);

#endif
