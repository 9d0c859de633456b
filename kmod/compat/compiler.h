/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in the compiler's attributes. */
#ifndef KSTROBE_COMPAT_COMPILER_H
#define KSTROBE_COMPAT_COMPILER_H

#include <linux/compiler.h>

/* This keeps the compiler from clearing a large variable. The kernel has had it since 6.10. */
#if !defined(__uninitialized) && (defined(CONFIG_INIT_STACK_ALL_ZERO) || defined(CONFIG_INIT_STACK_ALL_PATTERN))
#define __uninitialized __attribute__((__uninitialized__))
#elif !defined(__uninitialized)
#define __uninitialized
#endif

#endif
