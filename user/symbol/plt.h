/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a file's PLT stubs, and what each leads to. */
#ifndef KSTROBE_SYMBOL_PLT_H
#define KSTROBE_SYMBOL_PLT_H

#include "elf/image.h"

struct kstrobe_stub {
	struct kstrobe_extent extent;
	const char *name;	/* valid until the image is closed; NULL for an IFUNC's stub */
	uint32_t resolver;	/* the file offset of that IFUNC's resolver */
};

struct kstrobe_stubs {
	struct kstrobe_stub *at;
	size_t nr, room;
};

/* Adds the file's stubs to @stubs. Returns 0 or -ENOMEM. */
int kstrobe_plt_find(struct kstrobe_image *image, struct kstrobe_stubs *stubs);

#endif
