/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the frames that the user means by a function's name. */
#ifndef KSTROBE_ANNOTATE_MATCHING_H
#define KSTROBE_ANNOTATE_MATCHING_H

#include "profile/profile.h"

/*
 * Adds the numbers of the frames that have this name, which may end in a suffix such as "_[k]". If
 * none has, it adds those of the function's clones, such as "name.isra.0", and of code that it was
 * folded into. Returns 0, -ENOMEM, or -ENOENT with a message that offers similar names.
 */
int kstrobe_match_frames(struct kstrobe_numbers *frames, const struct kstrobe_profile *profile, const char *function);

#endif
