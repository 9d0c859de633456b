/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a capture, as far as its chunks are whole. */
#ifndef KSTROBE_CAPTURE_READER_H
#define KSTROBE_CAPTURE_READER_H

#include "capture/importer.h"

/* Tells by the next byte, which stays unread, whether a capture follows. */
bool kstrobe_is_capture(FILE *from);
/* Reads where and when a capture began, and moves @from on. Returns false if it is no capture. */
bool kstrobe_capture_origin(FILE *from, struct kstrobe_origin *origin);
/* Reads a capture, and any that follow it. Warnings mention @name, but an error does not. */
int kstrobe_capture_read(struct kstrobe_importer *importer, FILE *from, const char *name);

#endif
