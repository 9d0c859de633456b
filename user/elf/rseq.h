/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the critical sections of a file's restartable sequences. */
#ifndef KSTROBE_ELF_RSEQ_H
#define KSTROBE_ELF_RSEQ_H

#include "elf/image.h"

/* Adds their file offsets to @sections, in no particular order. Returns 0 or -ENOMEM. */
int kstrobe_rseq_list(struct kstrobe_image *image, struct kstrobe_extents *sections);

#endif
