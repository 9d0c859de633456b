// SPDX-License-Identifier: GPL-2.0-only
/* Reaches the files and the address spaces that a session knows by their ids. */
#include "base/log.h"
#include "device/device.h"
#include "device/mapped.h"

#define DELETED " (deleted)"

char *kstrobe_mapped_path(int device, uint32_t id)
{
	char path[PATH_MAX];

	if (kstrobe_device_file_path(device, id, path, sizeof(path)) < 0)
		return NULL;
	if (kstrobe_ends_with(path, DELETED))
		path[strlen(path) - strlen(DELETED)] = '\0';
	return strdup(path);
}

int kstrobe_mapped_open(int device, uint32_t id, struct kstrobe_image **image)
{
	struct kstrobe_ioc_file request = { .flags = KSTROBE_FILE_OPEN_PROXY, .file_id = id };
	int fd;

	fd = kstrobe_device_call(device, KSTROBE_IOC_FILE_OPEN, &request);
	if (fd == -ENXIO)
		return kstrobe_image_open(KSTROBE_VDSO_PATH, image);
	if (fd == -ESTALE)
		return kstrobe_fail(fd, "it was rewritten or removed before it could be read");
	if (fd < 0)
		return kstrobe_fail(fd, "cannot open it: %s", strerror(-fd));
	if (id == KSTROBE_FILE_SIGPAGE || id == KSTROBE_FILE_VECTORS)
		return kstrobe_image_open_arm_page(fd, id == KSTROBE_FILE_VECTORS ? KSTROBE_VECTORS_ADDRESS :
						   KSTROBE_ARM_PAGE_SIZE, image);
	return kstrobe_image_open_fd(fd, image);
}

uint32_t kstrobe_space_thread(int device, uint64_t space)
{
	struct kstrobe_ioc_space request = { .space = space };

	if (kstrobe_device_call(device, KSTROBE_IOC_SPACE, &request))
		return 0;
	return request.tid;
}
