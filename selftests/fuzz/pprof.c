// SPDX-License-Identifier: GPL-2.0-only
/* Reads a pprof file, and writes an output. A pprof file that comes of it has to be valid in turn. */
#include "capture/pprof.h"
#include "fuzz/fuzz.h"

#define MAX_STACKS 4000

static struct kstrobe_profile *load(const void *data, size_t size, enum kstrobe_group group, size_t max_stacks)
{
	const struct kstrobe_load_opts opts = { .size = sizeof(opts), .group = group };
	FILE *file = fmemopen((void *)data, size, "r");
	struct kstrobe_profile *profile = NULL;
	struct kstrobe_importer importer;
	int error = kstrobe_importer_init(&importer, &opts);

	importer.profile->max_stacks = max_stacks;
	if (!error)
		error = kstrobe_pprof_read(&importer, file);
	kstrobe_importer_finish(&importer, error, &profile);
	fclose(file);
	return profile;
}

static void write_again(const struct kstrobe_profile *profile, const char *format)
{
	char *bytes = NULL;
	size_t size = 0;
	FILE *memory = open_memstream(&bytes, &size);
	int error = kstrobe_profile_write(profile, format, NULL, memory);

	fclose(memory);
	if (!strcmp(format, "pprof")) {
		struct kstrobe_profile *again;

		assert(!error);
		again = load(bytes, size, KSTROBE_GROUP_COMM, KSTROBE_EPOCH_STACKS);
		/* Rounding, a longer name or one more frame may take it past a limit, but it is never malformed. */
		assert(again ? !again->nr_samples == !profile->nr_samples : !strstr(kstrobe_last_error(), "not a valid") ||
		       strstr(kstrobe_last_error(), "4 MiB"));
		kstrobe_profile_destroy(again);
	}
	free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const formats[] = { "pprof", "otlp", "text", "folded", "pprof", "svg", "html" };
	struct kstrobe_profile *profile;

	if (!size)
		return 0;
	/* Some inputs are read in many epochs, and from a temporary file. */
	profile = load(data, size, size % 5 ? KSTROBE_GROUP_COMM : KSTROBE_GROUP_PROCESS, size % 11 ? KSTROBE_EPOCH_STACKS : 64);
	if (profile && profile->past.stacks.nr + profile->stacks.nr < MAX_STACKS)
		write_again(profile, formats[size % ARRAY_SIZE(formats)]);
	kstrobe_profile_destroy(profile);
	return 0;
}
