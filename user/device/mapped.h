/* SPDX-License-Identifier: GPL-2.0-only */
/* Reaches the files and the address spaces that a session knows by their ids. */
#ifndef KSTROBE_DEVICE_MAPPED_H
#define KSTROBE_DEVICE_MAPPED_H

#include "elf/image.h"

/* Returns the file's path for free(), or NULL if that is unknown. */
char *kstrobe_mapped_path(int device, uint32_t id);
/* Opens the file through a proxy. This can block for as long as its file system does. */
int kstrobe_mapped_open(int device, uint32_t id, struct kstrobe_image **image);
/* Returns a thread that has the address space, or zero if none is left. */
uint32_t kstrobe_space_thread(int device, uint64_t space);

#endif
