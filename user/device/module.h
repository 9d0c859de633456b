/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads kstrobe.ko. */
#ifndef KSTROBE_DEVICE_MODULE_H
#define KSTROBE_DEVICE_MODULE_H

/* It is no error if it is loaded already. */
int kstrobe_module_load(void);

#endif
