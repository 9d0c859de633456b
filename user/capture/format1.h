/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out what a capture of format 1 leaves unsaid. */
#ifndef KSTROBE_CAPTURE_FORMAT1_H
#define KSTROBE_CAPTURE_FORMAT1_H

#include "profile/profile.h"

#define KSTROBE_FORMAT1_MAX_VALUES 8

/* Returns the type of the events that have this measure, or NULL if there is no such measure. */
const struct kstrobe_event_type *kstrobe_format1_event_type(uint64_t measure);
/* Returns how many calls each sample of an event stands for, which its name tells. */
uint64_t kstrobe_format1_period(const char *name);
/* Returns the language of a frame, which its kind and its file tell. */
enum kstrobe_language kstrobe_format1_language(enum kstrobe_code_kind kind, const char *file);

#endif
