/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the native frames of CPython's evaluation loop, and puts the Python frames in their places. */
#ifndef KSTROBE_RUNTIME_PYTHON_LOOP_H
#define KSTROBE_RUNTIME_PYTHON_LOOP_H

#include "runtime/python/build.h"

/* Returns the file offsets of the cold part of the function at @address, or an empty extent. */
struct kstrobe_extent kstrobe_python_find_cold_part(struct kstrobe_image *image, uint64_t address, uint64_t size);

/*
 * These two rewrite the @nr words of a stack at @words, and return how many are left.
 *
 * The first is for a version before 3.11, whose frames the module stores together. It puts each in the place
 * of the loop's frame that runs it. @spare has room for @nr words.
 */
size_t kstrobe_python_spread_frames(const struct kstrobe_python_build *build, uint32_t file_id, __u64 *words,
				    size_t nr, __u64 *spare);
/* The second drops the stubs through which -X perf calls the loop, each of which has its function's name once more. */
size_t kstrobe_python_drop_stubs(__u64 *words, size_t nr);

#endif
