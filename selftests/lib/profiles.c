// SPDX-License-Identifier: GPL-2.0-only
/* Builds profiles by hand. */
#include <err.h>

#include "lib/profiles.h"
#include "lib/scratch.h"

void add_event_stack(struct kstrobe_profile *profile, const char *path,
		     struct kstrobe_bucket bucket, struct kstrobe_amount amount)
{
	char *rest = text_of("%s", path), *name = strsep(&rest, "|");

	bucket.comm = kstrobe_profile_string(profile, name);
	while ((name = strsep(&rest, "|"))) {
		bool kernel = kstrobe_starts_with(name, "k:");
		int frame = kstrobe_profile_frame(profile, kernel ? KSTROBE_CODE_KERNEL :
						  KSTROBE_CODE_NATIVE,
						  name + 2 * kernel, text_of("/lib/%s.so", name),
						  NULL, 0);

		bucket.stack = kstrobe_profile_push(profile, bucket.stack, frame);
	}
	kstrobe_buckets_add(&profile->buckets, &bucket, amount);
}

void add_stack(struct kstrobe_profile *profile, const char *path, unsigned int end, uint64_t count)
{
	add_event_stack(profile, path, (struct kstrobe_bucket) { .end = end },
			(struct kstrobe_amount) { count });
}

const char *written(const struct kstrobe_profile *profile, const char *format)
{
	FILE *file = fopen("out", "we");

	if (!file || kstrobe_profile_write(profile, format, NULL, file) || fclose(file))
		errx(1, "cannot write a profile: %s", kstrobe_last_error());
	return read_file("out", NULL);
}
