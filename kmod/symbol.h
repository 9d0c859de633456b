/* SPDX-License-Identifier: GPL-2.0-only */
/* Names kernel addresses for the reader. */
#ifndef KSTROBE_SYMBOL_H
#define KSTROBE_SYMBOL_H

#include "uapi/kstrobe.h"

int kstrobe_symbol_name(struct kstrobe_ioc_symbol *request);

#endif
