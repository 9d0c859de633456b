/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the parts of a program that were split off when it was stripped. */
#ifndef KSTROBE_ELF_DEBUGFILE_H
#define KSTROBE_ELF_DEBUGFILE_H

#include "elf/image.h"

/*
 * Looks by build id, then by debuglink, and takes only a file that provably belongs
 * to @image. @path is the image's own, as seen from @root, which is "" for ours.
 * Returns NULL if there is none.
 */
struct kstrobe_image *kstrobe_debugfile_find(struct kstrobe_image *image, const char *root,
					     const char *path);

/* Opens the file that dwz has moved common DWARF to. @shared is NULL if @image needs none. */
int kstrobe_debugfile_shared(struct kstrobe_image *image, struct kstrobe_image **shared);

/* Unpacks the symbols that MiniDebugInfo embeds. Returns NULL if there are none. */
struct kstrobe_image *kstrobe_debugfile_embedded(struct kstrobe_image *image);

#endif
