/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads folded stacks, ours or another tool's. */
#ifndef KSTROBE_PROFILE_FOLDED_H
#define KSTROBE_PROFILE_FOLDED_H

#include "profile/profile.h"

/* Adds them to @profile. An error's message has the line's number. */
int kstrobe_folded_read(struct kstrobe_profile *profile, FILE *from);

#endif
