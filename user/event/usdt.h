/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the notes in which a file lists its USDT probes. */
#ifndef KSTROBE_EVENT_USDT_H
#define KSTROBE_EVENT_USDT_H

#include "elf/image.h"

/* The strings stay valid until the image is closed. */
struct kstrobe_usdt {
	const char *provider, *name, *arguments;
	uint64_t offset, semaphore;	/* in the file; the second is zero if the probe has none */
};

typedef int (*kstrobe_usdt_fn)(void *context, const struct kstrobe_usdt *probe);

/* Goes through the probes until @visit returns an error. A damaged note is skipped. */
int kstrobe_usdt_visit(struct kstrobe_image *image, kstrobe_usdt_fn visit, void *context);

#endif
