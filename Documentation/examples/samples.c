// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints the time, the thread and the innermost function of each sample in some captures.
 *
 *	cc samples.c $(pkg-config --cflags --libs kstrobe)
 */
#include <inttypes.h>
#include <kstrobe/kstrobe.h>

static int print_samples(const struct kstrobe_profile *profile)
{
	struct kstrobe_sample_info sample = { .size = sizeof(sample) };
	struct kstrobe_frame_info leaf = { .size = sizeof(leaf) };
	struct kstrobe_iterator *iterator;
	int result = kstrobe_iterator_create(profile, 0, &iterator);

	if (result)
		return result;
	while ((result = kstrobe_iterator_next(iterator, &sample)) > 0) {
		if (!kstrobe_iterator_frame(iterator, 0, &leaf))
			printf("%" PRIu64 " %s %s\n", sample.time, sample.thread, leaf.name);
	}
	kstrobe_iterator_destroy(iterator);
	return result;
}

int main(int argc, const char *const *argv)
{
	struct kstrobe_load_opts opts = { .size = sizeof(opts), .flags = KSTROBE_LOAD_EACH_SAMPLE };
	struct kstrobe_profile *profile = NULL;
	int error = kstrobe_profile_load(argv + 1, argc - 1, &opts, &profile);

	if (!error)
		error = print_samples(profile);
	if (error)
		fprintf(stderr, "%s\n", kstrobe_last_error());
	kstrobe_profile_destroy(profile);
	return error ? 1 : 0;
}
