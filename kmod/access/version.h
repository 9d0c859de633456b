/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells one file from another, and from one that was written over it, without holding either. */
#ifndef KSTROBE_ACCESS_VERSION_H
#define KSTROBE_ACCESS_VERSION_H

#include <linux/fs.h>

struct kstrobe_version {
	dev_t device;
	u32 generation;
	u64 number;
	loff_t size;
	s64 modified;
	s64 changed;
	unsigned int links;
	kuid_t owner;
};

/* The type of an inode's times depends on the kernel. */
#define KSTROBE_NANOSECONDS(time) \
	({ __auto_type at = (time); (u64)at.tv_sec * NSEC_PER_SEC + at.tv_nsec; })

/* Any context. */
static inline struct kstrobe_version kstrobe_version_of(struct inode *inode)
{
	return (struct kstrobe_version) {
		.device = inode->i_sb->s_dev,
		.generation = inode->i_generation,
		.number = inode->i_ino,
		.size = i_size_read(inode),
		.modified = KSTROBE_NANOSECONDS(inode_get_mtime(inode)),
		.changed = KSTROBE_NANOSECONDS(inode_get_ctime(inode)),
		.links = inode->i_nlink,
		.owner = inode->i_uid,
	};
}

static inline bool kstrobe_same_inode(const struct kstrobe_version *a,
				      const struct kstrobe_version *b)
{
	return a->device == b->device && a->number == b->number && a->generation == b->generation;
}

/*
 * Writing over a file can keep its size and its modification time, but not its change time. That
 * also moves when the file is deleted or renamed over, which the count of links shows.
 */
static inline bool kstrobe_same_contents(const struct kstrobe_version *a,
					 const struct kstrobe_version *b)
{
	return kstrobe_same_inode(a, b) && a->size == b->size && a->modified == b->modified &&
	       (a->changed == b->changed || a->links != b->links);
}

static inline bool kstrobe_inode_matches(struct inode *inode, const struct kstrobe_version *version)
{
	struct kstrobe_version now = kstrobe_version_of(inode);

	return kstrobe_same_contents(&now, version);
}

#endif
