// SPDX-License-Identifier: GPL-2.0-only
/*
 * A descriptor that reads like a file, and holds nothing of it between two reads.
 *
 * Libraries such as libelf want a regular file, whose size fstat() gives. Anonymous inodes are
 * shared and have no size, so each proxy takes the inode of an empty shmem file.
 */
#include <linux/file.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/shmem_fs.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "access/locate.h"
#include "access/proxy.h"
#include "file/copy.h"
#include "file/read.h"
#include "file/special.h"
#include "lib/alloc.h"

/* umount waits for at most one read of this size. */
#define CHUNK_SIZE SZ_512K

struct proxy {
	struct kstrobe_access *access;
	struct kstrobe_file *file;
};

static int read_chunk(struct proxy *proxy, void *to, loff_t from, size_t size)
{
	int error;

	if (kstrobe_is_special(proxy->file->id)) {
		memcpy(to, kstrobe_special_code(proxy->file) + from, size);
		return 0;
	}
	if (kstrobe_copy_read(proxy->file, to, from, size))
		return 0;
	error = kstrobe_locate_and_read(proxy->access, proxy->file, to, from, size);
	return error == -ENOENT ? -ESTALE : error;
}

static int read_range(struct proxy *proxy, char __user *to, loff_t from, size_t size)
{
	void *buffer = kstrobe_alloc(min_t(size_t, size, CHUNK_SIZE));
	int error = buffer ? 0 : -ENOMEM;
	size_t done, length;

	for (done = 0; done < size && !error; done += length) {
		length = min_t(size_t, size - done, CHUNK_SIZE);
		error = fatal_signal_pending(current) ? -EINTR :
			read_chunk(proxy, buffer, from + done, length);
		if (!error && copy_to_user(to + done, buffer, length))
			error = -EFAULT;
	}
	kstrobe_free(buffer);
	return error;
}

static ssize_t proxy_read(struct file *opened, char __user *to, size_t size, loff_t *position)
{
	struct proxy *proxy = opened->private_data;
	loff_t left = proxy->file->version.size - *position;
	int error;

	if (left <= 0 || !size)
		return 0;
	size = min_t(u64, size, left);
	error = read_range(proxy, to, *position, size);
	/* A reader whose library hides errors can then still tell, with fstat(). */
	if (error && error != -EFAULT)
		i_size_write(file_inode(opened), 0);
	if (error)
		return error;
	*position += size;
	return size;
}

static int proxy_release(struct inode *inode, struct file *opened)
{
	struct proxy *proxy = opened->private_data;

	i_size_write(inode, 0);
	kstrobe_copy_remove_reader(proxy->file);
	kstrobe_file_unref(proxy->file);
	kstrobe_access_put(proxy->access);
	kstrobe_free(proxy);
	return 0;
}

static const struct file_operations proxy_fops = {
	.owner = THIS_MODULE,
	.read = proxy_read,
	.llseek = generic_file_llseek,
	.release = proxy_release,
};

static struct file *open_empty(void)
{
	struct file *opened, *shmem = shmem_file_setup("kstrobe", 0, KSTROBE_SHMEM_NORESERVE);

	if (IS_ERR(shmem))
		return shmem;
	opened = kstrobe_open_path(&shmem->f_path);
	fput(shmem);
	return opened;
}

/* st_dev has to stay that of shmem, so the file's device goes into st_rdev. */
static void describe(struct inode *inode, const struct kstrobe_version *version)
{
	struct timespec64 modified = ns_to_timespec64(version->modified), changed = ns_to_timespec64(version->changed);

	inode->i_mode = S_IFREG | 0400;
	inode->i_uid = version->owner;
	inode->i_rdev = version->device;
	inode->i_ino = version->number;
	inode_set_mtime(inode, modified.tv_sec, modified.tv_nsec);
	inode_set_ctime(inode, changed.tv_sec, changed.tv_nsec);
	i_size_write(inode, version->size);
}

struct file *kstrobe_proxy_open(struct kstrobe_access *access, struct kstrobe_file *file)
{
	struct proxy *proxy = kstrobe_alloc(sizeof(*proxy));
	struct file *opened = proxy ? open_empty() : ERR_PTR(-ENOMEM);

	if (IS_ERR(opened)) {
		kstrobe_free(proxy);
		return opened;
	}
	*proxy = (struct proxy) { .access = access, .file = file };
	kstrobe_access_get(access);
	kref_get(&file->refs);
	kstrobe_copy_add_reader(file);

	describe(file_inode(opened), &file->version);
	opened->private_data = proxy;
	__module_get(THIS_MODULE);
	replace_fops(opened, &proxy_fops);
	return opened;
}
