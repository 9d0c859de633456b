/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads folded stacks, ours or another tool's. */
#ifndef KSTROBE_CAPTURE_FOLDED_H
#define KSTROBE_CAPTURE_FOLDED_H

#include "capture/importer.h"

/* Returns 0, or a negative errno whose message has the line's number. */
int kstrobe_folded_read(struct kstrobe_importer *importer, FILE *from);

#endif
