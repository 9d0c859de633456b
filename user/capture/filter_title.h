/* SPDX-License-Identifier: GPL-2.0-only */
/* Says in a profile's title which tasks and stacks the filters have kept. */
#ifndef KSTROBE_CAPTURE_FILTER_TITLE_H
#define KSTROBE_CAPTURE_FILTER_TITLE_H

#include "profile/profile.h"

/* Gives a title such as "Only comm web (from All processes)". Returns 0 or -ENOMEM. */
int kstrobe_filter_retitle(struct kstrobe_profile *profile, const struct kstrobe_load_opts *opts);

#endif
