/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens /dev/kstrobe, and wraps its ioctls. */
#ifndef KSTROBE_DEVICE_DEVICE_H
#define KSTROBE_DEVICE_DEVICE_H

#include "base/util.h"
#include "uapi/kstrobe.h"
#include "unwind/machine.h"

/* Returns a new session's descriptor, non-blocking. It loads the module if need be. */
int kstrobe_device_open(void);

/* Sets the argument's size field, and makes the ioctl. Returns its result, or a negative errno. */
#define kstrobe_device_call(fd, request, argument) \
	kstrobe_device_ioctl(fd, request, argument, sizeof(*(argument)))
int kstrobe_device_ioctl(int fd, unsigned int request, void *argument, size_t size);

/* The rest wrap particular requests. Each returns a negative errno if it fails. */

/* Finds the machine that the kernel runs on. */
int kstrobe_device_machine(int fd, const struct kstrobe_machine **machine);
/* Makes a file known to the session, and returns its id. */
int kstrobe_device_file_add(int fd, const char *path);
/* Replaces the descriptor @file, under the same number, by a proxy that keeps no mount busy. */
int kstrobe_device_swap_for_proxy(int fd, int file);
/* Stores a file's path, unless @path is NULL, and returns the file's KSTROBE_FILE_* state. */
int kstrobe_device_file_path(int fd, uint32_t id, char *path, size_t size);
int kstrobe_device_table_load(int fd, uint32_t id, const struct kstrobe_table_header *table);

#endif
