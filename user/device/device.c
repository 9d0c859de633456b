// SPDX-License-Identifier: GPL-2.0-only
/* Opens /dev/kstrobe, and wraps its ioctls. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/files.h"
#include "base/log.h"
#include "device/device.h"
#include "device/module.h"
#include "unwind/lookup.h"

/* Without devtmpfs, a daemon makes the node, a little after the module has loaded. */
#define NODE_TRIES 50

static bool is_admin(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, data) ||
	       data[CAP_TO_INDEX(CAP_SYS_ADMIN)].effective & CAP_TO_MASK(CAP_SYS_ADMIN);
}

static int open_node(void)
{
	int fd = open(KSTROBE_DEVICE, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd >= 0 ? fd : kstrobe_errno();
}

static bool is_missing(int error)
{
	return error == -ENOENT || error == -ENODEV || error == -ENXIO;
}

int kstrobe_device_open(void)
{
	int try, fd = open_node();

	if (fd < 0 && !is_admin())
		return kstrobe_fail(-EPERM, "recording needs root (CAP_SYS_ADMIN)");
	if (is_missing(fd)) {
		fd = kstrobe_module_load();
		if (fd)
			return fd;
		for (try = 0; is_missing(fd = open_node()) && try < NODE_TRIES; try++)
			usleep(10000);
	}

	if (is_missing(fd))
		return kstrobe_fail(-ENODEV,
				    "the module is loaded, but there is no " KSTROBE_DEVICE);
	if (fd == -EPERM || fd == -EACCES)
		return kstrobe_fail(-EPERM, KSTROBE_DEVICE
				    " refuses root in a user namespace, and on a locked-down kernel");
	return fd < 0 ? kstrobe_fail(fd, KSTROBE_DEVICE ": %s", strerror(-fd)) : fd;
}

int kstrobe_device_ioctl(int fd, unsigned int request, void *argument, size_t size)
{
	uint32_t field = size;
	int result;

	memcpy(argument, &field, sizeof(field));
	result = ioctl(fd, request, argument);
	return result >= 0 ? result : kstrobe_errno();
}

/* Returns the file's id. */
int kstrobe_device_file_add(int fd, const char *path)
{
	struct kstrobe_ioc_file_add request = { .fd = kstrobe_open_regular(path) };
	int error;

	if (request.fd < 0)
		return request.fd;
	error = kstrobe_device_call(fd, KSTROBE_IOC_FILE_ADD, &request);
	close(request.fd);
	return error ?: (int)request.file_id;
}

/* Returns the file's KSTROBE_FILE_* state. @path may be NULL. */
int kstrobe_device_file_path(int fd, uint32_t id, char *path, size_t size)
{
	struct kstrobe_ioc_file_info request = {
		.file_id = id, .path = (uintptr_t)path, .path_size = size,
	};

	return kstrobe_device_call(fd, KSTROBE_IOC_FILE_INFO, &request) ?: (int)request.state;
}

int kstrobe_device_table_load(int fd, uint32_t id, const struct kstrobe_table_header *table)
{
	struct kstrobe_ioc_table request = {
		.file_id = id, .data = (uintptr_t)table, .data_size = kstrobe_table_size(table),
	};

	return kstrobe_device_call(fd, KSTROBE_IOC_TABLE_LOAD, &request);
}
