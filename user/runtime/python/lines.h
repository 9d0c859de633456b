/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a code object's table of lines, in any of CPython's three formats. */
#ifndef KSTROBE_RUNTIME_PYTHON_LINES_H
#define KSTROBE_RUNTIME_PYTHON_LINES_H

#include "base/bytes.h"

/*
 * Returns the line of a frame at @position, as kstrobe_python.h defines that. Returns zero if the
 * instruction has no line, or lies beyond a table that @is_cut.
 */
uint32_t kstrobe_python_find_line(unsigned int minor, struct kstrobe_bytes table, bool is_cut,
				  uint32_t first_line, uint32_t position);

#endif
