/* SPDX-License-Identifier: GPL-2.0-only */
/* CPython, as one of the recorder's runtimes. */
#ifndef KSTROBE_RUNTIME_PYTHON_PYTHON_H
#define KSTROBE_RUNTIME_PYTHON_PYTHON_H

#include "runtime/runtime.h"

extern const struct kstrobe_runtime kstrobe_python_runtime;

#endif
