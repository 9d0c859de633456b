/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads kstrobe's modules, and opens their devices. */
#ifndef KSTROBE_DEVICE_MODULE_H
#define KSTROBE_DEVICE_MODULE_H

#include "base/util.h"

/* Whether we have CAP_SYS_ADMIN, in whichever user namespace. */
bool kstrobe_is_admin(void);
/* Whether the module NAME is installed for the running kernel, and where. */
bool kstrobe_module_find(const char *name, char path[PATH_MAX]);
/* Returns a non-blocking descriptor of /dev/NAME. It loads the module NAME if need be. */
int kstrobe_module_open(const char *name);

#endif
