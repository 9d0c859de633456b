/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a file in such a way that the target's calls wait for the read, and do not fail. */
#ifndef KSTROBE_FILE_READ_H
#define KSTROBE_FILE_READ_H

#include "file/pin.h"
#include "file/version.h"

struct kstrobe_file;

/* A hold keeps a file readable. It has either the inode and its superblock's lock, or the path. */
struct kstrobe_hold {
	struct inode *inode;
	bool may_fill;		/* pages that are not cached can be read through the inode */
	struct path path;
};

struct file *kstrobe_open_path(const struct path *path);

/* Returns the name of the file system's type, which lasts, if it is one of the usual local ones; or else NULL. */
const char *kstrobe_local_type(const struct super_block *sb);

/* None of these three waits for anything. Follow each with a read or a drop, without delay. */
void kstrobe_hold_range(struct kstrobe_hold *hold, const struct path *path, loff_t from,
			size_t size);
/* Holds nothing, and returns false, if the range cannot be read without a path. */
bool kstrobe_hold_inode_range(struct kstrobe_hold *hold, struct inode *inode, loff_t from, size_t size);
/* Holds nothing, and returns false, if reading the file would wait for a disk or a server. */
bool kstrobe_hold_if_cached(struct kstrobe_hold *hold, const struct path *path);

/*
 * Reads all of a range that lies within the file, and drops @hold. It fails with -ESTALE if the
 * file has changed by the end.
 */
int kstrobe_hold_read(struct kstrobe_hold *hold, const struct kstrobe_file *file, void *to,
		      loff_t from, size_t size);
/* Likewise, but pins all the file's pages, or none. @hold comes from kstrobe_hold_if_cached(). */
int kstrobe_hold_pin(struct kstrobe_hold *hold, const struct kstrobe_file *file, struct kstrobe_pin *pins);
void kstrobe_hold_drop(struct kstrobe_hold *hold);

#endif
