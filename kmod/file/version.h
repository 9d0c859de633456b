/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells one file from another, and from one that was written over it, without holding either. */
#ifndef KSTROBE_FILE_VERSION_H
#define KSTROBE_FILE_VERSION_H

#include <linux/fs.h>

struct kstrobe_version {
	dev_t device;
	u32 generation;
	u64 number;
	loff_t size;
	s64 modified;
	s64 changed;
	unsigned int links;
	umode_t mode;
	kuid_t owner;
	kgid_t group;

	/* Only a file's entry has these two. */
	bool is_unsettled;	/* another write could have left the times as they are */
	u32 head_digest;	/* of the first page, once known, if that has a build id */
};

/* The type of an inode's times depends on the kernel. */
#define KSTROBE_NANOSECONDS(time) \
	({ __auto_type at = (time); (u64)at.tv_sec * NSEC_PER_SEC + at.tv_nsec; })

/* Any context may call the functions from here to kstrobe_version_is_current(). */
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
		.mode = inode->i_mode,
		.owner = inode->i_uid,
		.group = inode->i_gid,
	};
}

static inline bool kstrobe_same_inode(const struct kstrobe_version *a,
				      const struct kstrobe_version *b)
{
	return a->device == b->device && a->number == b->number && a->generation == b->generation;
}

/* Returns the nanoseconds for which a write may still leave the inode's times as they are. */
u64 kstrobe_inode_unsettled_for(struct inode *inode);
/* Returns whether the file has changed in the last five minutes. */
bool kstrobe_version_is_fresh(const struct kstrobe_version *version);

/* An installed file is likely to stay as it is, and to run again. */
static inline bool kstrobe_version_is_installed(const struct kstrobe_version *version)
{
	return version->links && !kstrobe_version_is_fresh(version);
}

/* Returns whether a new mapping of @inode may share the entry that has @version. */
bool kstrobe_version_is_current(const struct kstrobe_version *version, struct inode *inode,
				bool may_sleep);

/* These two are for process context. Neither reads from the disk. */
void kstrobe_version_note_head(struct kstrobe_version *version, struct inode *inode);
/* Returns whether @inode has the contents that it had at @version. */
bool kstrobe_inode_matches(struct inode *inode, const struct kstrobe_version *version);

#endif
