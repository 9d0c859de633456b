// SPDX-License-Identifier: GPL-2.0-only
/* Builds profiles by hand. */
#include <err.h>

#include "lib/profiles.h"
#include "lib/scratch.h"

struct kstrobe_bucket named_bucket(struct kstrobe_profile *profile, const char *path)
{
	char *rest = text_of("%s", path), *name = strsep(&rest, "|");
	struct kstrobe_bucket bucket = { .comm = kstrobe_profile_string(profile, name) };

	while ((name = strsep(&rest, "|"))) {
		bool kernel = kstrobe_starts_with(name, "k:");
		int frame = kstrobe_profile_frame(profile, kernel ? KSTROBE_CODE_KERNEL :
						  KSTROBE_CODE_NATIVE,
						  name + 2 * kernel, text_of("/lib/%s.so", name),
						  NULL, 0);

		bucket.stack = kstrobe_profile_push(profile, bucket.stack, frame);
	}
	return bucket;
}

void add_event_stack(struct kstrobe_profile *profile, const char *path,
		     struct kstrobe_bucket bucket, struct kstrobe_amount amount)
{
	bucket.stack = named_bucket(profile, path).stack;
	bucket.comm = named_bucket(profile, path).comm;
	kstrobe_buckets_add(&profile->buckets, &bucket, amount);
}

struct kstrobe_profile *timed_profile(uint64_t start, uint64_t length)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();

	profile->start = 100 * NSEC_PER_SEC + start;
	profile->end = profile->start + length;
	profile->origin = (struct kstrobe_origin) {
		1767225600 * NSEC_PER_SEC + start, profile->start, profile->start, "lab", "6.1",
		"aarch64", "one boot",
	};
	return profile;
}

void add_sample(struct kstrobe_profile *profile, const struct kstrobe_profile_sample *sample,
		const uint64_t *values)
{
	if (kstrobe_sample_list_add(&profile->samples, sample, values) ||
	    kstrobe_profile_count(profile, &profile->buckets, sample, values))
		errx(1, "out of memory");
}

void add_stack(struct kstrobe_profile *profile, const char *path, unsigned int end, uint64_t count)
{
	add_event_stack(profile, path, (struct kstrobe_bucket) { .end = end },
			(struct kstrobe_amount) { count });
}

static const char *write_out(const struct kstrobe_profile *profile, const char *format, uint64_t flags)
{
	struct kstrobe_write_opts opts = { .size = sizeof(opts), .flags = flags };
	FILE *file = fopen("out", "we");

	if (!file || kstrobe_profile_write(profile, format, &opts, file) || fclose(file))
		errx(1, "cannot write a profile: %s", kstrobe_last_error());
	return read_file("out", NULL);
}

const char *written(const struct kstrobe_profile *profile, const char *format)
{
	return write_out(profile, format, 0);
}

const char *counted(const struct kstrobe_profile *profile)
{
	return write_out(profile, "folded", KSTROBE_WRITE_BY_COUNT);
}
