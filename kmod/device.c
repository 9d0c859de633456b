// SPDX-License-Identifier: GPL-2.0-only
/* Registers /dev/kstrobe. The module hooks nothing until a session needs it to. */
#include <linux/capability.h>
#include <linux/device.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/security.h>

#include "arch/arch.h"
#include "file/name.h"
#include "ioctl.h"
#include "lib/alloc.h"
#include "lib/workqueue.h"
#include "session.h"

static int kstrobe_open(struct inode *inode, struct file *file)
{
	int error;

	/* A session sees every process's stack and files, and the kernel's addresses. */
	if (!capable(CAP_SYS_ADMIN))
		return -EPERM;
	/* The kernel applies lockdown to perf's system call, but not to its own interface. */
	error = security_locked_down(LOCKDOWN_PERF);
	if (error)
		return error;

	file->private_data = kstrobe_session_create();
	return file->private_data ? stream_open(inode, file) : -ENOMEM;
}

static int kstrobe_release(struct inode *inode, struct file *file)
{
	kstrobe_session_close(file->private_data);
	return 0;
}

static const struct file_operations kstrobe_fops = {
	.owner = THIS_MODULE,
	.open = kstrobe_open,
	.release = kstrobe_release,
	.read = kstrobe_reader_read,
	.poll = kstrobe_reader_poll,
	.unlocked_ioctl = kstrobe_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static ssize_t allocations_show(struct device *device, struct device_attribute *attribute,
				char *buffer)
{
	return sysfs_emit(buffer, "%ld\n", kstrobe_allocations());
}
static DEVICE_ATTR_ADMIN_RO(allocations);

static ssize_t memory_show(struct device *device, struct device_attribute *attribute, char *buffer)
{
	return sysfs_emit(buffer, "%ld\n", kstrobe_allocated_bytes());
}
static DEVICE_ATTR_ADMIN_RO(memory);

static ssize_t peak_memory_show(struct device *device, struct device_attribute *attribute, char *buffer)
{
	return sysfs_emit(buffer, "%ld\n", kstrobe_peak_bytes());
}
static DEVICE_ATTR_ADMIN_RO(peak_memory);

static struct attribute *kstrobe_attrs[] = {
	&dev_attr_allocations.attr,
	&dev_attr_memory.attr,
	&dev_attr_peak_memory.attr,
	NULL,
};
ATTRIBUTE_GROUPS(kstrobe);

static struct miscdevice kstrobe_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "kstrobe",
	.fops = &kstrobe_fops,
	.groups = kstrobe_groups,
	.mode = 0600,
};

static int __init kstrobe_init(void)
{
	int error;

	kstrobe_arch_init();
	error = kstrobe_workqueue_create();
	if (error)
		return error;
	error = kstrobe_naming_init();
	if (error)
		goto destroy_workqueue;
	error = misc_register(&kstrobe_device);
	if (error)
		goto stop_naming;
	return 0;

stop_naming:
	kstrobe_naming_exit();
destroy_workqueue:
	kstrobe_workqueue_destroy();
	return error;
}

static void __exit kstrobe_exit(void)
{
	misc_deregister(&kstrobe_device);
	kstrobe_naming_exit();
	kstrobe_workqueue_destroy();
	rcu_barrier();
	WARN(kstrobe_allocations(), "kstrobe leaked %ld allocations\n", kstrobe_allocations());
}

module_init(kstrobe_init);
module_exit(kstrobe_exit);

MODULE_DESCRIPTION("Profiler that unwinds user stacks by table");
MODULE_LICENSE("GPL");
MODULE_VERSION(KSTROBE_VERSION);
