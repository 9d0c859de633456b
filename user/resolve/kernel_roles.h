/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells by its name what part a kernel function plays in a stack. */
#ifndef KSTROBE_RESOLVE_KERNEL_ROLES_H
#define KSTROBE_RESOLVE_KERNEL_ROLES_H

#include "resolve/locations.h"

/* Returns whether a kretprobe returns through the function. */
bool kstrobe_is_trampoline(const char *name);
/* @location lies in the function with this @name. */
void kstrobe_location_set_roles(struct kstrobe_location *location, const char *name);

#endif
