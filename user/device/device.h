/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens /dev/kstrobe, and wraps its ioctls. */
#ifndef KSTROBE_DEVICE_DEVICE_H
#define KSTROBE_DEVICE_DEVICE_H

#include "base/util.h"
#include "uapi/kstrobe.h"

/* Returns a new session's descriptor, non-blocking. It loads the module if need be. */
int kstrobe_device_open(void);

/* Fills in the size. Returns the ioctl's result or a negative errno, with no message. */
#define kstrobe_device_call(fd, request, argument) \
	kstrobe_device_ioctl(fd, request, argument, sizeof(*(argument)))
int kstrobe_device_ioctl(int fd, unsigned int request, void *argument, size_t size);

/* Each of these is kstrobe_device_call() for one request. */
int kstrobe_device_file_add(int fd, const char *path);
int kstrobe_device_swap_for_proxy(int fd, int file);
int kstrobe_device_file_path(int fd, uint32_t id, char *path, size_t size);
int kstrobe_device_table_load(int fd, uint32_t id, const struct kstrobe_table_header *table);

#endif
