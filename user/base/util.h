/* SPDX-License-Identifier: GPL-2.0-only */
/* The small macros and helpers that all of user/ shares. */
#ifndef KSTROBE_BASE_UTIL_H
#define KSTROBE_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#include "unwind/port.h"

#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#endif
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define __printf(string, first) __attribute__((format(printf, string, first)))

/* Gives a negative number, zero or a positive number, as a comparison for qsort() does. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define NSEC_PER_SEC 1000000000ULL
#define NSEC_PER_MSEC 1000000ULL

static inline uint64_t kstrobe_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline bool kstrobe_starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static inline bool kstrobe_ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	return length >= tail && !strcmp(text + length - tail, suffix);
}

static inline const char *kstrobe_basename(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

#endif
