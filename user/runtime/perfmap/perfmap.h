/* SPDX-License-Identifier: GPL-2.0-only */
/* Any JIT that writes a perf map, as one of the recorder's runtimes. */
#ifndef KSTROBE_RUNTIME_PERFMAP_PERFMAP_H
#define KSTROBE_RUNTIME_PERFMAP_PERFMAP_H

#include "runtime/runtime.h"

extern const struct kstrobe_runtime kstrobe_perfmap_runtime;

#endif
