/* SPDX-License-Identifier: GPL-2.0-only */
/* Names kernel addresses for the reader, and shows it the kernel's functions. */
#ifndef KSTROBE_SYMBOL_H
#define KSTROBE_SYMBOL_H

#include "uapi/kstrobe.h"

/* Returns "function" or "function [module]", for kstrobe_free(), or an error. May sleep. */
char *kstrobe_symbol_describe(unsigned long address, u32 *offset, u32 *size);
/* How far @address lies into its symbol, and how far that reaches. May sleep. */
int kstrobe_symbol_extent(unsigned long address, u32 *offset, u32 *size);

int kstrobe_symbol_name(struct kstrobe_ioc_symbol *request);
int kstrobe_symbol_function(struct kstrobe_ioc_function *request);

#endif
