/* SPDX-License-Identifier: GPL-2.0-only */
/* The little that the unwinder needs from its surroundings, in the kernel or out. */
#ifndef KSTROBE_UNWIND_PORT_H
#define KSTROBE_UNWIND_PORT_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/compiler.h>
#include <linux/stddef.h>
#include <linux/string.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/cdefs.h>

#define likely(x)	__builtin_expect(!!(x), 1)
#define unlikely(x)	__builtin_expect(!!(x), 0)
#endif

#endif
