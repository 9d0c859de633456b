/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine that the tests were built for. */
#ifndef KSTROBE_TEST_NATIVE_H
#define KSTROBE_TEST_NATIVE_H

#include "unwind/machine.h"

#ifdef __x86_64__
#define NATIVE	(&kstrobe_x86_64)
#define FOREIGN	(&kstrobe_arm64)
#else
#define NATIVE	(&kstrobe_arm64)
#define FOREIGN	(&kstrobe_x86_64)
#endif

#endif
