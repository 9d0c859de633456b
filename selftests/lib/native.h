/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine that the tests were built for. */
#ifndef KSTROBE_TEST_NATIVE_H
#define KSTROBE_TEST_NATIVE_H

#include "unwind/machine.h"

#ifdef __x86_64__
#define NATIVE	(&kstrobe_x86_64)
#define FOREIGN	(&kstrobe_arm64)
#elif defined(__i386__)
#define NATIVE	(&kstrobe_i386)
#define FOREIGN	(&kstrobe_arm64)
#elif defined(__arm__)
#define NATIVE	(&kstrobe_aarch32)
#define FOREIGN	(&kstrobe_x86_64)
#else
#define NATIVE	(&kstrobe_arm64)
#define FOREIGN	(&kstrobe_x86_64)
#endif

#define IS_32_BIT	(sizeof(long) == 4)
#define OWN_VDSO	(IS_32_BIT ? KSTROBE_FILE_VDSO_32 : KSTROBE_FILE_VDSO)
/* This is the kernel's machine. */
#define NATIVE_64	(NATIVE->link == KSTROBE_NO_REG ? &kstrobe_x86_64 : &kstrobe_arm64)

#endif
