/* SPDX-License-Identifier: GPL-2.0-only */
/* Answers the reader's requests for a file's path and contents. */
#ifndef KSTROBE_ACCESS_REQUEST_H
#define KSTROBE_ACCESS_REQUEST_H

#include "access/access.h"

/* Serves KSTROBE_IOC_FILE_INFO. It waits for no file system. */
int kstrobe_file_info(struct kstrobe_access *access, struct kstrobe_ioc_file_info *request);
/* Serves KSTROBE_IOC_FILE_OPEN, and returns a new descriptor. */
int kstrobe_file_open(struct kstrobe_access *access, const struct kstrobe_ioc_file *request);

#endif
