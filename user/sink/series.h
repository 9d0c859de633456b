/* SPDX-License-Identifier: GPL-2.0-only */
/* A series of files that are named by their times: a.svg gives a-20260131T235959.123Z.svg. */
#ifndef KSTROBE_SINK_SERIES_H
#define KSTROBE_SINK_SERIES_H

#include "base/util.h"

#define KSTROBE_SERIES_STAMP_SIZE sizeof("-20260131T235959.123Z")

/* Stores the stamp for the present time. */
void kstrobe_series_stamp(char stamp[KSTROBE_SERIES_STAMP_SIZE]);
/* Returns the path with the stamp before its extension, for free(), or NULL without memory. */
char *kstrobe_series_path(const char *path, const char *stamp);
/*
 * Removes all but the newest @keep whole files, and the unfinished ones that are older than those.
 * @latest, which has just been written, stays in any case. Files of earlier runs are removed too,
 * unless @since is given: then only those with that stamp or a later one count.
 */
void kstrobe_series_prune(const char *path, const char *latest, size_t keep, const char *since);

#endif
