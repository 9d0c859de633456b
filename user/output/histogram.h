/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes an event's durations and return values as text. */
#ifndef KSTROBE_OUTPUT_HISTOGRAM_H
#define KSTROBE_OUTPUT_HISTOGRAM_H

#include <stdio.h>

#include "profile/event.h"

/* Writes nothing for an event that has neither. */
void kstrobe_histogram_write(const struct kstrobe_event *event, FILE *to);

/* Formats a duration with three digits and its unit. */
#define KSTROBE_TIME_SIZE 24
const char *kstrobe_time_text(double nanoseconds, char text[KSTROBE_TIME_SIZE]);

#endif
