/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads user memory that is in RAM, even where touching it would fault. */
#ifndef KSTROBE_SAMPLE_RESIDENT_H
#define KSTROBE_SAMPLE_RESIDENT_H

#include <linux/types.h>

/* Reads from current->mm, and returns false if a page of the range is not in RAM. */
bool kstrobe_resident_read(void *to, unsigned long address, size_t size);

#endif
