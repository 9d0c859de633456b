/* SPDX-License-Identifier: GPL-2.0-only */
/* V8, as one of the recorder's runtimes. */
#ifndef KSTROBE_RUNTIME_V8_V8_H
#define KSTROBE_RUNTIME_V8_V8_H

#include "runtime/runtime.h"

extern const struct kstrobe_runtime kstrobe_v8_runtime;

#endif
