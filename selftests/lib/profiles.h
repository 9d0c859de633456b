/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds profiles by hand. */
#ifndef KSTROBE_TEST_PROFILES_H
#define KSTROBE_TEST_PROFILES_H

#include "profile/profile.h"
#include "uapi/kstrobe_record.h"

/* @path is a thread's name and then frames, with "|" between. "k:" marks the kernel's. */
void add_stack(struct kstrobe_profile *profile, const char *path, unsigned int end, uint64_t count);
/* Writes it to the file "out", and returns what was written. */
const char *written(const struct kstrobe_profile *profile, const char *format);

#endif
