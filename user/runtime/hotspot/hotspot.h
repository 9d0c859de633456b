/* SPDX-License-Identifier: GPL-2.0-only */
/* HotSpot, as one of the recorder's runtimes. */
#ifndef KSTROBE_RUNTIME_HOTSPOT_HOTSPOT_H
#define KSTROBE_RUNTIME_HOTSPOT_HOTSPOT_H

#include "runtime/runtime.h"

extern const struct kstrobe_runtime kstrobe_hotspot_runtime;

#endif
