/* SPDX-License-Identifier: GPL-2.0-only */
/* libkstrobe: its version, errors, warnings and progress. Programs include <kstrobe/kstrobe.h>. */
#ifndef KSTROBE_KSTROBE_COMMON_H
#define KSTROBE_KSTROBE_COMMON_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KSTROBE_API __attribute__((visibility("default")))

/**
 * kstrobe_version() - get the library's version
 *
 * Return: a static string, such as "0.1.0".
 */
KSTROBE_API const char *kstrobe_version(void);

/**
 * kstrobe_last_error() - describe the calling thread's last failure
 *
 * Return: one line that is safe to print. It holds until the thread's next failure.
 */
KSTROBE_API const char *kstrobe_last_error(void);

typedef void (*kstrobe_warning_fn)(const char *message, void *context);

/**
 * kstrobe_set_warning_handler() - receive the library's warnings
 * @handler: gets each warning as one line that is safe to print, on the thread that called the library
 * @context: is passed to @handler
 */
KSTROBE_API void kstrobe_set_warning_handler(kstrobe_warning_fn handler, void *context);

/**
 * kstrobe_set_notice_handler() - hear what a sink has done with each file
 * @handler: gets each notice, such as "wrote FILE", in the same way as a warning
 * @context: is passed to @handler
 */
KSTROBE_API void kstrobe_set_notice_handler(kstrobe_warning_fn handler, void *context);

typedef void (*kstrobe_progress_fn)(const char *work, uint64_t done, uint64_t total, void *context);

/**
 * kstrobe_set_progress_handler() - follow work that may take long
 * @handler: is called often during the work, and last with done equal to total
 * @context: is passed to @handler
 */
KSTROBE_API void kstrobe_set_progress_handler(kstrobe_progress_fn handler, void *context);

#ifdef __cplusplus
}
#endif

#endif
