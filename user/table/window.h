/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads many small pieces of a file's code, in ascending order, with few system calls. */
#ifndef KSTROBE_TABLE_WINDOW_H
#define KSTROBE_TABLE_WINDOW_H

#include "elf/image.h"

/* A window starts out zeroed but for @image. Its owner frees @bytes.at. */
struct kstrobe_code_window {
	const struct kstrobe_image *image;
	struct kstrobe_buffer bytes;
	uint32_t start;
};

/* Points @code at the bytes of @extent. They stay there until the next call. */
int kstrobe_code_window_read(struct kstrobe_code_window *window, struct kstrobe_extent extent,
			     const uint8_t **code);

#endif
