// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a file that nothing maps any more in its file system's caches, without touching a mount.
 *
 * A lookup by path holds the file's mount for a moment, and an umount in that moment fails. The reader
 * wants a program's file just after the program has exited, which is also when a script unmounts it.
 * So this starts from the superblock, under the lock for which an umount waits.
 */
#include <linux/dcache.h>
#include <linux/module.h>

#include "file/place.h"
#include "file/read.h"
#include "lib/alloc.h"

struct kstrobe_place {
	const char *type;	/* the name of the file system's type */
	char path[];		/* from the file system's own root */
};

struct search {
	const struct kstrobe_place *place;
	dev_t device;
	kstrobe_visit_inode_t visit;
	void *data;
};

static struct kstrobe_place *make_place(struct dentry *dentry, const char *type)
{
	struct kstrobe_place *place = NULL;
	char *path, *buffer = kstrobe_alloc(PATH_MAX);

	if (!buffer)
		return NULL;
	path = dentry_path_raw(dentry, buffer, PATH_MAX);
	if (!IS_ERR(path))
		place = kstrobe_alloc(sizeof(*place) + strlen(path) + 1);
	if (place) {
		place->type = type;
		memcpy(place->path, path, strlen(path));
	}
	kstrobe_free(buffer);
	return place;
}

void kstrobe_place_note(struct kstrobe_file *file, struct inode *inode)
{
	const char *type = kstrobe_local_type(inode->i_sb);
	struct dentry *dentry = type ? d_find_alias(inode) : NULL;
	struct kstrobe_place *place;

	if (!dentry)
		return;
	place = make_place(dentry, type);
	dput(dentry);
	if (cmpxchg(&file->place, NULL, place))
		kstrobe_free(place);
}

/* Returns the cached child with a reference, or NULL. */
static struct dentry *find_child(struct dentry *parent, const char *name, unsigned int length)
{
	struct qstr key = QSTR_INIT(name, length);

	key.hash = full_name_hash(parent, name, length);
	if (!d_can_lookup(parent) || (parent->d_flags & DCACHE_OP_HASH && parent->d_op->d_hash(parent, &key)))
		return NULL;
	return d_lookup(parent, &key);
}

/* On a frozen file system, dropping a deleted inode would wait for the thaw, which would wait for our lock. */
static void search_superblock(struct super_block *sb, void *data)
{
	const struct search *search = data;
	const char *rest = search->place->path;
	struct dentry *dentry;

	if (sb->s_dev != search->device || sb->s_writers.frozen != SB_UNFROZEN)
		return;
	for (dentry = dget(sb->s_root); dentry && *rest++;) {
		struct dentry *parent = dentry;
		unsigned int length = strcspn(rest, "/");

		dentry = find_child(parent, rest, length);
		dput(parent);
		rest += length;
	}
	if (dentry && d_is_reg(dentry) && d_inode(dentry))
		search->visit(d_inode(dentry), search->data);
	dput(dentry);
}

void kstrobe_place_visit(struct kstrobe_file *file, kstrobe_visit_inode_t visit, void *data)
{
	struct search search = { .place = READ_ONCE(file->place), .device = file->version.device, .visit = visit, .data = data };
	struct file_system_type *type = search.place ? get_fs_type(search.place->type) : NULL;

	if (!type)
		return;
	iterate_supers_type(type, search_superblock, &search);
	module_put(type->owner);
}
