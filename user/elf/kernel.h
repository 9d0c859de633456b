/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the running kernel's build id. */
#ifndef KSTROBE_ELF_KERNEL_H
#define KSTROBE_ELF_KERNEL_H

#include "elf/identity.h"

/* Writes the build id in hexadecimal, or "" if sysfs does not give one. */
void kstrobe_kernel_identify(char text[KSTROBE_BUILD_SIZE]);

#endif
