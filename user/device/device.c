// SPDX-License-Identifier: GPL-2.0-only
/* Opens /dev/kstrobe, and wraps its ioctls. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/log.h"
#include "device/device.h"
#include "device/module.h"
#include "os/files.h"
#include "unwind/lookup.h"

int kstrobe_device_open(void)
{
	return kstrobe_module_open("kstrobe");
}

int kstrobe_device_ioctl(int fd, unsigned int request, void *argument, size_t size)
{
	uint32_t field = size;
	int result;

	memcpy(argument, &field, sizeof(field));
	result = ioctl(fd, request, argument);
	return result >= 0 ? result : kstrobe_errno();
}

int kstrobe_device_machine(int fd, const struct kstrobe_machine **machine)
{
	struct kstrobe_ioc_info info = { 0 };
	int error = kstrobe_device_call(fd, KSTROBE_IOC_INFO, &info);

	if (error)
		return kstrobe_fail(error, "cannot query the module: %s", strerror(-error));
	*machine = kstrobe_machine_find(info.machine);
	if (!*machine)
		return kstrobe_fail(-ENOTSUP,
				    "the module is for a machine that this build does not know");
	return 0;
}

int kstrobe_device_file_add(int fd, const char *path)
{
	struct kstrobe_ioc_file_add request = { .fd = kstrobe_open_regular(path) };
	int error;

	if (request.fd < 0)
		return request.fd;
	error = kstrobe_device_call(fd, KSTROBE_IOC_FILE_ADD, &request);
	close(request.fd);
	if (error)
		return error;
	return (int)request.file_id;
}

int kstrobe_device_swap_for_proxy(int fd, int file)
{
	struct kstrobe_ioc_file opening = { .flags = KSTROBE_FILE_OPEN_PROXY };
	struct kstrobe_ioc_file_add adding = { .fd = file };
	int proxy, error = kstrobe_device_call(fd, KSTROBE_IOC_FILE_ADD, &adding);

	if (error)
		return error;
	opening.file_id = adding.file_id;
	proxy = kstrobe_device_call(fd, KSTROBE_IOC_FILE_OPEN, &opening);
	if (proxy < 0)
		return proxy;
	error = dup3(proxy, file, O_CLOEXEC) < 0 ? kstrobe_errno() : 0;
	close(proxy);
	return error;
}

int kstrobe_device_file_path(int fd, uint32_t id, char *path, size_t size)
{
	struct kstrobe_ioc_file_info request = {
		.file_id = id, .path = (uintptr_t)path, .path_size = size,
	};
	int error = kstrobe_device_call(fd, KSTROBE_IOC_FILE_INFO, &request);

	if (error)
		return error;
	return (int)request.state;
}

int kstrobe_device_table_load(int fd, uint32_t id, const struct kstrobe_table_header *table)
{
	struct kstrobe_ioc_table request = {
		.file_id = id, .data = (uintptr_t)table, .data_size = kstrobe_table_size(table),
	};

	return kstrobe_device_call(fd, KSTROBE_IOC_TABLE_LOAD, &request);
}
