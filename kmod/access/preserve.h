/* SPDX-License-Identifier: GPL-2.0-only */
/* Copies the files that have been sampled, in case they go before the reader has read them. */
#ifndef KSTROBE_ACCESS_PRESERVE_H
#define KSTROBE_ACCESS_PRESERVE_H

#include "access/access.h"

/*
 * Serves the requests of kstrobe_copy_soon(). This is for the worker, and waits for no file system.
 */
void kstrobe_preserve_sampled(struct kstrobe_access *access);

#endif
