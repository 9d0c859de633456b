/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads kstrobe's modules, and opens their devices. */
#ifndef KSTROBE_DEVICE_MODULE_H
#define KSTROBE_DEVICE_MODULE_H

#include "base/util.h"

/* Returns true if this process has CAP_SYS_ADMIN, in whichever user namespace. */
bool kstrobe_is_admin(void);
/*
 * Stores the path of the module @name for the running kernel. Returns false if it is not installed.
 */
bool kstrobe_module_find(const char *name, char path[PATH_MAX]);
/* Returns a non-blocking descriptor of /dev/@name. It loads the module @name if need be. */
int kstrobe_module_open(const char *name);

#endif
