/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a capture, as far as its chunks are whole. */
#ifndef KSTROBE_CAPTURE_READER_H
#define KSTROBE_CAPTURE_READER_H

#include "capture/intake.h"

/* By its next byte, which stays unread. */
bool kstrobe_is_capture(FILE *from);
/* The wall-clock time at which it claims to have begun, or UINT64_MAX. It moves @from on. */
uint64_t kstrobe_capture_began(FILE *from);
/* Also reads any captures that follow it. @name is for warnings; an error does not have it. */
int kstrobe_capture_read(struct kstrobe_intake *intake, FILE *from, const char *name);

#endif
