/* SPDX-License-Identifier: GPL-2.0-only */
/* Any generated code that no other runtime claims, as one of the recorder's runtimes. */
#ifndef KSTROBE_RUNTIME_JIT_JIT_H
#define KSTROBE_RUNTIME_JIT_JIT_H

#include "runtime/runtime.h"

extern const struct kstrobe_runtime kstrobe_jit_runtime;

#endif
