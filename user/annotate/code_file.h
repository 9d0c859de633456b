/* SPDX-License-Identifier: GPL-2.0-only */
/* The program, library or vmlinux that holds a frame's code, with its symbols and its DWARF. */
#ifndef KSTROBE_ANNOTATE_CODE_FILE_H
#define KSTROBE_ANNOTATE_CODE_FILE_H

#include "annotate/options.h"
#include "profile/profile.h"
#include "symbol/object.h"

struct kstrobe_code_file {
	const char *path, *build;	/* These are as they were recorded. */
	bool is_kernel;
	struct kstrobe_image *image;	/* This is NULL if no file of that build has the code. */
	char *absence;			/* It then says why. */
	/* The first is that of @image, and the second is a copy with more names. Each may be NULL. */
	struct kstrobe_object *objects[2];
};

/* The code of one function, by the addresses at which it was linked. */
struct kstrobe_code_range {
	uint64_t start;			/* This is 0 if it is unknown. */
	uint64_t base;			/* The offsets of its frames count from here. */
	uint64_t last_sampled;		/* This is an address within an instruction. */
	uint64_t end;			/* This is 0 if it is unknown. */
};

/* Looks for the file of @frame. Returns NULL only if memory ran out. The file must not outlive the profile. */
struct kstrobe_code_file *kstrobe_code_file_create(const struct kstrobe_profile *profile,
						   const struct kstrobe_named_frame *frame,
						   const struct kstrobe_annotate_opts *opts);
void kstrobe_code_file_destroy(struct kstrobe_code_file *file);

/*
 * Finds the function that holds @frame, and whose samples lie up to @max_offset from its start.
 * Returns 0, or a negative errno with a message.
 */
int kstrobe_code_file_locate(const struct kstrobe_code_file *file, const struct kstrobe_profile *profile,
			     const struct kstrobe_named_frame *frame, uint64_t max_offset,
			     struct kstrobe_code_range *range);

/* Returns the mangled name of the function that holds @address and stores where that starts, or returns NULL. */
const char *kstrobe_code_file_symbol(const struct kstrobe_code_file *file, uint64_t address, uint64_t *start);
/* Returns NULL if no copy has DWARF. */
struct kstrobe_lines *kstrobe_code_file_lines(const struct kstrobe_code_file *file);

#endif
