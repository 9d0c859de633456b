/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads kstrobe's modules, and opens their devices. */
#ifndef KSTROBE_DEVICE_MODULE_H
#define KSTROBE_DEVICE_MODULE_H

/* Returns a non-blocking descriptor of /dev/NAME. It loads the module NAME if need be. */
int kstrobe_module_open(const char *name);

#endif
