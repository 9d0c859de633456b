// SPDX-License-Identifier: GPL-2.0-only
/* Reads many small pieces of a file's code, in ascending order, with few system calls. */
#include <errno.h>

#include "table/window.h"

#define WINDOW_SIZE 65536U

int kstrobe_code_window_read(struct kstrobe_code_window *window, struct kstrobe_extent extent,
			     const uint8_t **code)
{
	if (extent.start < window->start || extent.end - window->start > window->bytes.nr) {
		size_t size = MIN(MAX(extent.end - extent.start, WINDOW_SIZE),
				  window->image->size - extent.start);
		int error;

		if (kstrobe_array_reserve(&window->bytes, size))
			return -ENOMEM;
		error = kstrobe_image_read(window->image, extent.start, window->bytes.at, size);
		if (error)
			return error;
		window->start = extent.start;
		window->bytes.nr = size;
	}
	*code = window->bytes.at + (extent.start - window->start);
	return 0;
}
