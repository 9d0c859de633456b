/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks an ioctl's argument, and passes it on. */
#ifndef KSTROBE_IOCTL_H
#define KSTROBE_IOCTL_H

#include <linux/fs.h>

long kstrobe_ioctl(struct file *file, unsigned int number, unsigned long address);

#endif
