/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a capture, as far as its chunks are whole. */
#ifndef KSTROBE_CAPTURE_READER_H
#define KSTROBE_CAPTURE_READER_H

#include "capture/intake.h"

/* By its next byte, which stays unread. */
bool kstrobe_is_capture(FILE *from);
/* Reads where and when it began, and moves @from on. Returns false if it is no sound capture. */
bool kstrobe_capture_origin(FILE *from, struct kstrobe_origin *origin);
/* Also reads any captures that follow it. @name is for warnings; an error does not have it. */
int kstrobe_capture_read(struct kstrobe_intake *intake, FILE *from, const char *name);

#endif
