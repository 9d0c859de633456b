/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps the resolver's memory bounded, by starting its stacks afresh whenever they have grown too many. */
#ifndef KSTROBE_RESOLVE_EPOCH_H
#define KSTROBE_RESOLVE_EPOCH_H

#include "resolve/resolver.h"

/* Call this between batches. Returns 0 or a negative errno. */
int kstrobe_epoch_end_if_due(struct kstrobe_resolver *resolver, uint64_t now);

#endif
