// SPDX-License-Identifier: GPL-2.0-only
/* Named stacks and their counts. */
#include "base/log.h"
#include "profile/profile.h"

const char *kstrobe_code_suffix(unsigned int kind)
{
	static const char *const suffixes[] = {
		[KSTROBE_CODE_NATIVE] = "",
		[KSTROBE_CODE_INLINED] = "_[i]",
		[KSTROBE_CODE_KERNEL] = "_[k]",
		[KSTROBE_CODE_JIT] = "_[j]",
	};

	return kind < ARRAY_SIZE(suffixes) ? suffixes[kind] : "";
}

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
	size_t i;

	if (!profile)
		return;
	for (i = 0; i < profile->events.nr; i++)
		kstrobe_event_deinit(&profile->events.at[i]);
	free(profile->events.at);
	kstrobe_strings_deinit(&profile->strings);
	kstrobe_strings_deinit(&profile->frames);
	kstrobe_pairs_deinit(&profile->stacks);
	kstrobe_buckets_deinit(&profile->buckets);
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

int kstrobe_profile_add_event(struct kstrobe_profile *profile, const char *name,
			      enum kstrobe_measure measure)
{
	int string = kstrobe_profile_string(profile, name);

	if (string < 0 ||
	    kstrobe_array_push(&profile->events, (struct kstrobe_event) { string, measure }))
		return -ENOMEM;
	return (int)profile->events.nr - 1;
}

uint64_t kstrobe_profile_samples(const struct kstrobe_profile *profile)
{
	uint64_t count = 0;
	size_t i;

	for (i = 0; i < profile->buckets.amounts.nr; i++)
		count += profile->buckets.amounts.at[i].count;
	return count;
}
