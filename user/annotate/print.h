/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a function's samples by source line and by instruction, as text. */
#ifndef KSTROBE_ANNOTATE_PRINT_H
#define KSTROBE_ANNOTATE_PRINT_H

#include "annotate/options.h"
#include "profile/profile.h"

/*
 * Writes a section for each event that has samples in the function, and gives a notice for each part
 * that it has to leave out. Returns how many tables it has written, or a negative errno.
 */
int kstrobe_annotate(const struct kstrobe_profile *profile, const struct kstrobe_annotate_opts *opts, FILE *to);

#endif
