/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the parts of a program that were split off when it was stripped. */
#ifndef KSTROBE_ELF_DEBUGFILE_H
#define KSTROBE_ELF_DEBUGFILE_H

#include "elf/image.h"

/*
 * Looks for the debug file of @image by its build id, and then by its debuglink. Only a file that
 * provably belongs to @image is taken. @path is the image's own path below @root, and @root is ""
 * for this process's root. Returns NULL if there is no debug file.
 */
struct kstrobe_image *kstrobe_debugfile_find(struct kstrobe_image *image, const char *root,
					     const char *path);

/* Opens the file that dwz has moved common DWARF to. @shared is NULL if @image needs none. */
int kstrobe_debugfile_shared(struct kstrobe_image *image, struct kstrobe_image **shared);

/* Unpacks the symbols that MiniDebugInfo embeds. Returns NULL if there are none. */
struct kstrobe_image *kstrobe_debugfile_embedded(struct kstrobe_image *image);

#endif
