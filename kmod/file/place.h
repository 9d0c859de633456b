/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a file that nothing maps any more in its file system's caches, without touching a mount. */
#ifndef KSTROBE_FILE_PLACE_H
#define KSTROBE_FILE_PLACE_H

#include "file/file.h"

typedef void (*kstrobe_visit_inode_t)(struct inode *inode, void *data);

/* Notes where @inode, which is that of @file, lies in its file system, if that is a local one. This may sleep. */
void kstrobe_place_note(struct kstrobe_file *file, struct inode *inode);
/*
 * Calls @visit with the inode that is cached at the file's place now, if there is any. That may be another
 * file's. An umount waits for @visit, which must hold nothing of the file system once it returns.
 */
void kstrobe_place_visit(struct kstrobe_file *file, kstrobe_visit_inode_t visit, void *data);

#endif
