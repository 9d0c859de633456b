/* SPDX-License-Identifier: GPL-2.0-only */
/* Names kernel addresses for the reader, and shows it the kernel's functions. */
#ifndef KSTROBE_PROBE_SYMBOL_H
#define KSTROBE_PROBE_SYMBOL_H

#include "uapi/kstrobe.h"

/*
 * Returns "function" or "function [module]", for kstrobe_free(), or an error. All of this may
 * sleep.
 */
char *kstrobe_symbol_describe(unsigned long address, u32 *offset, u32 *size);
/* Returns whether a call arrives at @address. A function's cold part has a symbol too, but is entered by a jump. */
bool kstrobe_symbol_is_entry(unsigned long address);

/* These serve KSTROBE_IOC_SYMBOL and KSTROBE_IOC_FUNCTION. */
int kstrobe_symbol_name(struct kstrobe_ioc_symbol *request);
int kstrobe_symbol_function(struct kstrobe_ioc_function *request);

#endif
