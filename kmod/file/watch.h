/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells the reader of the new files whose names it has asked for, such as an interpreter's. */
#ifndef KSTROBE_FILE_WATCH_H
#define KSTROBE_FILE_WATCH_H

#include "file/file.h"

/* These serve KSTROBE_IOC_FILE_WATCH and KSTROBE_IOC_FILE_NEXT. The caller holds the lock. */
int kstrobe_watch_add(struct kstrobe_files *files, const struct kstrobe_ioc_file_watch *request);
int kstrobe_watch_next(struct kstrobe_files *files, struct kstrobe_ioc_file *request);

/* Wakes the reader if it wants @file, which has just got its id. A hook may call this. */
void kstrobe_watch_check(struct kstrobe_files *files, struct kstrobe_file *file, const char *name);

#endif
