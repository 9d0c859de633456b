/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes a code object from the running process, where the module's description is missing or partial. */
#ifndef KSTROBE_RUNTIME_PYTHON_FETCH_H
#define KSTROBE_RUNTIME_PYTHON_FETCH_H

#include "runtime/remote.h"
#include "uapi/kstrobe_record.h"
#include "unwind/runtime/python/interpreter.h"

/* Returns the description for free(), or NULL if the object is no longer the one that had @stamp. */
struct kstrobe_description *kstrobe_python_fetch(const struct kstrobe_python *python, struct kstrobe_remote *remote,
						 uint64_t frame, uint64_t stamp);

#endif
