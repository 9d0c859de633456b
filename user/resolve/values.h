/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes the values that a source's program has fetched into a profile. */
#ifndef KSTROBE_RESOLVE_VALUES_H
#define KSTROBE_RESOLVE_VALUES_H

#include "profile/profile.h"
#include "uapi/kstrobe.h"

/*
 * Fills @values, which has room for KSTROBE_MAX_SAMPLE_VALUES, and sets what @sample says of them. The last of a
 * return probe's values becomes its amount. Returns 0 or -ENOMEM.
 */
int kstrobe_values_take(struct kstrobe_profile *profile, const struct kstrobe_values *from,
			struct kstrobe_profile_sample *sample, uint64_t *values);

#endif
