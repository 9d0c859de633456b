/* SPDX-License-Identifier: GPL-2.0-only */
/* Shortens demangled C++ and Rust names for people to read. */
#ifndef KSTROBE_SYMBOL_SHORT_NAME_H
#define KSTROBE_SYMBOL_SHORT_NAME_H

#include "symbol/demangle.h"

#define KSTROBE_ELLIPSIS "..."

/*
 * Puts KSTROBE_ELLIPSIS in place of each long list of template arguments or of parameters. Returns
 * @buffer, or @name if that has no such list.
 */
const char *kstrobe_short_name(const char *name, char buffer[KSTROBE_NAME_SIZE]);

#endif
