/* SPDX-License-Identifier: GPL-2.0-only */
/* A series of files that are named by their times: a.svg gives a-20260131T235959.123Z.svg. */
#ifndef KSTROBE_CLI_SERIES_H
#define KSTROBE_CLI_SERIES_H

#include "base/util.h"

#define SERIES_STAMP_SIZE sizeof("-20260131T235959.123Z")

/* For now. */
void series_stamp(char stamp[SERIES_STAMP_SIZE]);
/* For free(). NULL without memory. */
char *series_path(const char *path, const char *stamp);
/* Removes all but the newest @keep, those of earlier runs too. @latest stays in any case. */
void series_prune(const char *path, const char *latest, size_t keep);

#endif
