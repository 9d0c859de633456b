/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the running program's own code in its file, so that the program can probe itself. */
#ifndef KSTROBE_ELF_SELF_H
#define KSTROBE_ELF_SELF_H

#include <stdint.h>

/* Returns the file offset of the code at @address, or 0 if that is not the program's code. */
uint64_t kstrobe_own_offset(const void *address);

#endif
