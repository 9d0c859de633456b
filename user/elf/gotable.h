/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads pclntab, the table of functions that a Go program keeps even when it is stripped. */
#ifndef KSTROBE_ELF_GOTABLE_H
#define KSTROBE_ELF_GOTABLE_H

#include "elf/relocations.h"

/* These are the flags of a function. */
#define KSTROBE_GO_TOP_FRAME	(1U << 0)
#define KSTROBE_GO_WRITES_SP	(1U << 1)
#define KSTROBE_GO_ASSEMBLY	(1U << 2)

struct kstrobe_gotable {
	struct kstrobe_image *image;
	struct kstrobe_bytes names, values, functions;
	uint64_t text;		/* the address from which the functions' starts count */
	size_t nr;
	uint8_t quantum;	/* the unit in which the table counts code, in bytes */
	uint8_t flags_at;	/* the offset of the flags in a function's entry */

	/* Before Go 1.18, a function's start is a pointer, and only its source file shows that it is assembly. */
	bool is_before_1_18;
	uint64_t functions_address;
	struct kstrobe_relocations relative;
	struct kstrobe_bytes units, files;
};

struct kstrobe_go_function {
	const char *name;
	struct kstrobe_extent extent;
	struct kstrobe_bytes frame_sizes;
	uint8_t flags;
	bool has_own_flags;	/* the table gave some of them, which Go 1.16 never does */
};

/* Returns true if any version of Go has built the file, even one whose table cannot be read. */
bool kstrobe_image_is_go(struct kstrobe_image *image);

/*
 * Reads the table of a 64-bit program from Go 1.16 or later. Any other file gives a table with no
 * functions. These two functions fail with -EBADMSG if the table is damaged.
 */
int kstrobe_gotable_init(struct kstrobe_gotable *table, struct kstrobe_image *image);
int kstrobe_gotable_get(const struct kstrobe_gotable *table, size_t index,
			struct kstrobe_go_function *function);
/* Looks through the whole table. Returns false if it has no such function, or is damaged. */
bool kstrobe_gotable_find(const struct kstrobe_gotable *table, const char *name,
			  struct kstrobe_go_function *function);
/* Call this even after an error. */
void kstrobe_gotable_deinit(struct kstrobe_gotable *table);

#endif
