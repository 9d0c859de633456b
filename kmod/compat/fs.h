/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in files and devices. */
#ifndef KSTROBE_COMPAT_FS_H
#define KSTROBE_COMPAT_FS_H

#include <linux/compat.h>
#include <linux/device.h>
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/poll.h>

#ifndef KSTROBE_HAS_inode_get_mtime
#define inode_get_mtime(inode) ((inode)->i_mtime)
#endif
#ifndef KSTROBE_HAS_inode_get_ctime
#define inode_get_ctime(inode) ((inode)->i_ctime)
#define inode_set_ctime(inode, seconds, nanoseconds) \
	((inode)->i_ctime = (typeof((inode)->i_ctime)) { seconds, nanoseconds })
#endif

#ifndef KSTROBE_HAS_inode_set_mtime
#define inode_set_mtime(inode, seconds, nanoseconds) \
	((inode)->i_mtime = (typeof((inode)->i_mtime)) { seconds, nanoseconds })
#endif

/* vfs_path_lookup() has always been exported, but before 6.4 only a private header declared it. */
#ifndef KSTROBE_HAS_vfs_path_lookup
int vfs_path_lookup(struct dentry *dentry, struct vfsmount *mnt, const char *name,
		    unsigned int flags, struct path *path);
#endif

/* Before 4.14, kernel_read() took the position by value, as its second parameter. */
#ifndef KSTROBE_HAS_KERNEL_READ_POSITION
static inline ssize_t kstrobe_kernel_read(struct file *file, void *to, size_t size,
					  loff_t *position)
{
	int got = kernel_read(file, *position, to, size);

	*position += max(got, 0);
	return got;
}

#define kernel_read kstrobe_kernel_read
#endif

/* Since 6.7, the f_path of a file that overlayfs has mapped is the underlying one. */
#ifndef KSTROBE_HAS_file_user_path
#define file_user_path(file) (&(file)->f_path)
#endif

#ifndef KSTROBE_HAS_stream_open
#define stream_open nonseekable_open
#endif

#ifndef KSTROBE_HAS___poll_t
#define __poll_t unsigned int
#endif
#ifndef EPOLLIN
#define EPOLLIN		POLLIN
#define EPOLLPRI	POLLPRI
#define EPOLLHUP	POLLHUP
#define EPOLLRDNORM	POLLRDNORM
#endif

/* On both architectures, a 32-bit pointer needs no conversion. */
#if !defined(KSTROBE_HAS_compat_ptr_ioctl) && !defined(compat_ptr_ioctl)
static inline long compat_ptr_ioctl(struct file *file, unsigned int number, unsigned long address)
{
	return file->f_op->unlocked_ioctl(file, number, (u32)address);
}
#endif

#ifndef KSTROBE_HAS_sysfs_emit
#define sysfs_emit(buffer, ...) scnprintf(buffer, PAGE_SIZE, __VA_ARGS__)
#endif
#ifndef DEVICE_ATTR_ADMIN_RO
#define DEVICE_ATTR_ADMIN_RO(name) DEVICE_ATTR(name, 0400, name##_show, NULL)
#endif

#endif
