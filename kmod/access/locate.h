/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the file that an entry stands for, in a process that maps it or by its name. */
#ifndef KSTROBE_ACCESS_LOCATE_H
#define KSTROBE_ACCESS_LOCATE_H

#include "access/access.h"

/*
 * A visitor is shown the file's path, which is valid only during the call. It must not wait for
 * anything, since a target's mmap_lock may be held.
 */
typedef void (*kstrobe_visit_t)(const struct path *path, void *data);

/*
 * These take the session's lock, but never hold it while they wait. If they succeed, they name the
 * file and call any @visit once. They fail with -ESTALE if the file has been written over, with
 * -ENOENT if it cannot be found, or with -EINTR.
 */

int kstrobe_locate(struct kstrobe_access *access, struct kstrobe_file *file,
		   kstrobe_visit_t visit, void *data);
/* This one reads a range that lies within the file, unless @to is NULL. It keeps off the file's mount if it can. */
int kstrobe_locate_and_read(struct kstrobe_access *access, struct kstrobe_file *file, void *to, loff_t from, size_t size);
/* This one looks only at mappings, and so waits for no file system and takes no reference. */
int kstrobe_locate_mapped(struct kstrobe_access *access, struct kstrobe_file *file,
			  kstrobe_visit_t visit, void *data);

#endif
