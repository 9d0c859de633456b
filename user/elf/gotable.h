/* SPDX-License-Identifier: GPL-2.0-only */
/* The table of functions that a Go program keeps even when stripped, from Go 1.18 on. */
#ifndef KSTROBE_ELF_GOTABLE_H
#define KSTROBE_ELF_GOTABLE_H

#include "elf/image.h"

#define KSTROBE_GO_TOP_FRAME	(1U << 0)
#define KSTROBE_GO_WRITES_SP	(1U << 1)
#define KSTROBE_GO_ASSEMBLY	(1U << 2)

struct kstrobe_gotable {
	struct kstrobe_image *image;
	struct kstrobe_bytes names, values, functions;
	uint64_t text;
	size_t nr;
	uint8_t quantum;	/* of a step in the pc */
	uint8_t flags_at;	/* in a function's entry */
};

struct kstrobe_go_function {
	const char *name;
	struct kstrobe_extent extent;
	struct kstrobe_bytes frame_sizes;
	uint8_t flags;
};

/* Whether any version of Go has built it, even one whose table cannot be read here. */
bool kstrobe_image_is_go(struct kstrobe_image *image);

/* Another kind of file has no functions. Fails with -EBADMSG for damage. */
int kstrobe_gotable_init(struct kstrobe_gotable *table, struct kstrobe_image *image);
int kstrobe_gotable_get(const struct kstrobe_gotable *table, size_t index,
			struct kstrobe_go_function *function);

#endif
