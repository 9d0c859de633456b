/* SPDX-License-Identifier: GPL-2.0-only */
/* Demangles C++ and Rust names, through libiberty. */
#ifndef KSTROBE_SYMBOL_DEMANGLE_H
#define KSTROBE_SYMBOL_DEMANGLE_H

#include <stdbool.h>

#define KSTROBE_NAME_SIZE 8192

static inline bool kstrobe_is_mangled(const char *name)
{
	return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
}

/*
 * Demangles a name without its parameters, as perf shows it. Returns @buffer, or @name if that
 * cannot be demangled. Any number of threads may call this at once.
 */
const char *kstrobe_demangle(const char *name, char buffer[KSTROBE_NAME_SIZE]);
/* Does the same, but keeps the parameters. */
const char *kstrobe_demangle_in_full(const char *name, char buffer[KSTROBE_NAME_SIZE]);

#endif
