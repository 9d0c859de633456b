/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Allocates a ring's memory, and reads its records. sample/ring.h has the protocol, and the writer.
 */
#ifndef KSTROBE_BUFFER_RING_H
#define KSTROBE_BUFFER_RING_H

#include "sample/ring.h"

/* @size is a power of two, and at least a page. @ring starts out zeroed. Returns 0 or -ENOMEM. */
int kstrobe_ring_init(struct kstrobe_ring *ring, unsigned long size, int node);
void kstrobe_ring_deinit(struct kstrobe_ring *ring);

/* Copies out whole records. Returns their size, -EFAULT, or -EMSGSIZE if the first does not fit. */
ssize_t kstrobe_ring_read(struct kstrobe_ring *ring, char __user *buffer, size_t size);

#endif
