/* SPDX-License-Identifier: GPL-2.0-only */
/* Demangles C++ and Rust names, through libiberty. */
#ifndef KSTROBE_SYMBOL_DEMANGLE_H
#define KSTROBE_SYMBOL_DEMANGLE_H

#define KSTROBE_NAME_SIZE 8192

/* Without parameters, as perf shows them. Returns @buffer, or @name if it cannot. */
const char *kstrobe_demangle(const char *name, char buffer[KSTROBE_NAME_SIZE]);
/* With them. */
const char *kstrobe_demangle_in_full(const char *name, char buffer[KSTROBE_NAME_SIZE]);

#endif
