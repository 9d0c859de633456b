// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps a file within reach, without keeping its mount busy. A reference to the mount that
 * the file was mapped from would make umount fail, so a pin holds a private copy of that mount.
 */
#include <linux/dcache.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/mount.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "alloc.h"
#include "pin.h"

/* One serves all the files of a file system. */
struct kstrobe_mount {
	struct list_head link;
	struct vfsmount *copy;
	unsigned int users;
};

void kstrobe_pins_init(struct kstrobe_pins *pins)
{
	INIT_LIST_HEAD(&pins->mounts);
}

void kstrobe_pins_note_reader(struct kstrobe_pins *pins)
{
	struct path root;

	get_fs_root(current->fs, &root);
	pins->home = root.mnt;
	path_put(&root);
}

static struct kstrobe_mount *get_mount(struct kstrobe_pins *pins, struct vfsmount *original)
{
	struct path root = { .mnt = original, .dentry = original->mnt_root };
	struct kstrobe_mount *mount;

	list_for_each_entry(mount, &pins->mounts, link) {
		if (mount->copy->mnt_sb == original->mnt_sb) {
			mount->users++;
			return mount;
		}
	}
	mount = kstrobe_alloc(sizeof(*mount));
	if (!mount)
		return NULL;
	/* It refuses the kernel's internal mounts, and those of another namespace. */
	mount->copy = clone_private_mount(&root);
	if (IS_ERR(mount->copy)) {
		kstrobe_free(mount);
		return NULL;
	}
	mount->users = 1;
	list_add(&mount->link, &pins->mounts);
	return mount;
}

static void put_mount(struct kstrobe_mount *mount)
{
	if (--mount->users)
		return;
	list_del(&mount->link);
	kern_unmount(mount->copy);
	kstrobe_free(mount);
}

static char *copy_name(const struct path *path)
{
	char *buffer = kstrobe_alloc(PATH_MAX), *name, *copy = NULL;

	if (!buffer)
		return NULL;
	name = d_path(path, buffer, PATH_MAX);
	if (!IS_ERR(name))
		copy = kstrobe_alloc(strlen(name) + 1);
	if (copy)
		memcpy(copy, name, strlen(name));
	kstrobe_free(buffer);
	return copy;
}

/* The reader keeps its own root busy anyway. If no copy can be made, the original has to do. */
void kstrobe_pin_get(struct kstrobe_pins *pins, struct kstrobe_pin *pin, const struct path *path)
{
	char *name = path->mnt == pins->home ? NULL : copy_name(path);

	*pin = (struct kstrobe_pin) {
		.path = *path,
		.was_unlinked = d_unlinked(path->dentry),
		.mount = name ? get_mount(pins, path->mnt) : NULL,
	};
	if (pin->mount) {
		pin->path.mnt = pin->mount->copy;
		pin->name = name;
	} else {
		kstrobe_free(name);
	}
	path_get(&pin->path);
}

void kstrobe_pin_put(struct kstrobe_pin *pin)
{
	path_put(&pin->path);
	if (pin->mount)
		put_mount(pin->mount);
	kstrobe_free(pin->name);
}

const char *kstrobe_pin_name(const struct kstrobe_pin *pin, char *buffer)
{
	if (!pin->name)
		return d_path(&pin->path, buffer, PATH_MAX);
	snprintf(buffer, PATH_MAX, "%s%s", pin->name,
		 d_unlinked(pin->path.dentry) && !pin->was_unlinked ? " (deleted)" : "");
	return buffer;
}
