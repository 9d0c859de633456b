// SPDX-License-Identifier: GPL-2.0-only
/* Named stacks and their counts. */
#include "base/log.h"
#include "profile/profile.h"

struct kstrobe_profile *kstrobe_profile_create(void)
{
	struct kstrobe_profile *profile = calloc(1, sizeof(*profile));

	if (profile && kstrobe_profile_string(profile, "") == KSTROBE_NO_STRING &&
	    kstrobe_pairs_add(&profile->stacks, UINT64_MAX, UINT64_MAX) == KSTROBE_EMPTY_STACK)
		return profile;
	kstrobe_profile_destroy(profile);
	return NULL;
}

void kstrobe_profile_destroy(struct kstrobe_profile *profile)
{
	if (!profile)
		return;
	free(profile->events.at);
	kstrobe_strings_deinit(&profile->strings);
	kstrobe_strings_deinit(&profile->frames);
	kstrobe_pairs_deinit(&profile->stacks);
	kstrobe_tally_deinit(&profile->buckets);
	free(profile);
}

int kstrobe_profile_frame(struct kstrobe_profile *profile, enum kstrobe_code_kind kind,
			  const char *name, const char *file, const char *source, uint32_t line)
{
	int name_string = kstrobe_profile_string(profile, name);
	int file_string = kstrobe_profile_string(profile, file);
	int source_string = kstrobe_profile_string(profile, source);
	struct kstrobe_named_frame frame = { name_string, file_string, source_string, line, kind };

	if (name_string < 0 || file_string < 0 || source_string < 0)
		return -ENOMEM;
	return kstrobe_strings_intern(&profile->frames, &frame, sizeof(frame));
}

int kstrobe_profile_count(struct kstrobe_profile *profile, const struct kstrobe_bucket *bucket,
			  uint64_t count)
{
	return kstrobe_tally_add(&profile->buckets, (uint64_t)bucket->stack << 32 | bucket->comm,
				 (uint64_t)bucket->event << 32 | bucket->end, count);
}

uint64_t kstrobe_profile_bucket(const struct kstrobe_profile *profile, size_t index,
				struct kstrobe_bucket *bucket)
{
	const struct kstrobe_pair *key = &profile->buckets.keys.at[index];

	*bucket = (struct kstrobe_bucket) { key->a >> 32, (uint32_t)key->a, key->b >> 32,
					    (uint32_t)key->b };
	return profile->buckets.counts.at[index];
}
