// SPDX-License-Identifier: GPL-2.0-only
/* Writes a profile's samples as one capture, in the order of time. */
#include "base/log.h"
#include "capture/writer.h"
#include "output/format.h"
#include "profile/readers.h"

#define CACHE_SIZE (1UL << 16)

struct cached_stack {
	uint64_t id;
	uint32_t stack;
};

/* In the order of time, the samples of different epochs mix, so their stacks get a table anew. */
struct exporter {
	struct kstrobe_writer writer;
	struct kstrobe_stack_reader reader;
	struct kstrobe_pairs stacks;
	struct cached_stack *cache;
};

static int put(const void *data, size_t size, void *to)
{
	if (fwrite(data, 1, size, to) != size)
		return kstrobe_fail(kstrobe_errno(), "%s", strerror(errno));
	return 0;
}

static int forget_stacks(struct exporter *exporter)
{
	kstrobe_writer_forget_stacks(&exporter->writer);
	memset(exporter->cache, 0, CACHE_SIZE * sizeof(*exporter->cache));
	kstrobe_pairs_deinit(&exporter->stacks);
	return kstrobe_stack_table_init(&exporter->stacks);
}

/* Returns the number in exporter->stacks of the stack that has this id, or a negative errno. */
static int need_stack(struct exporter *exporter, uint64_t id)
{
	struct cached_stack *cached = &exporter->cache[id % CACHE_SIZE];
	int result;

	if (exporter->stacks.nr >= KSTROBE_EPOCH_STACKS && forget_stacks(exporter))
		return -ENOMEM;
	if (cached->id == id)
		return (int)cached->stack;
	result = kstrobe_stack_reader_unroll(&exporter->reader, id);
	if (result)
		return result;
	result = kstrobe_stack_table_push_all(&exporter->stacks, &exporter->reader.frames);
	if (result >= 0)
		*cached = (struct cached_stack) { .id = id, .stack = result };
	return result;
}

static int write_samples(struct exporter *exporter, const struct kstrobe_profile *profile)
{
	struct kstrobe_sample_reader samples;
	struct kstrobe_logged_sample *logged = &samples.current;
	int result;

	kstrobe_sample_reader_init(&samples, &profile->samples, NULL);
	result = kstrobe_sample_reader_sort(&samples, kstrobe_profile_spill_limit(profile));
	while (!result && (result = kstrobe_sample_reader_next(&samples)) > 0) {
		result = need_stack(exporter, logged->stack_id);
		if (result < 0)
			break;
		logged->sample.bucket.stack = result;
		kstrobe_writer_add(&exporter->writer, &logged->sample, logged->values);
		result = exporter->writer.error;
	}
	kstrobe_sample_reader_deinit(&samples);
	return result;
}

static int write_capture(const struct kstrobe_view *view, FILE *to)
{
	const struct kstrobe_profile *profile = view->profile;
	uint64_t later = profile->start - MIN(profile->start, profile->origin.monotonic);
	struct exporter exporter = { .cache = calloc(CACHE_SIZE, sizeof(*exporter.cache)) };
	struct kstrobe_origin origin = profile->origin;
	int error;

	if (!exporter.cache)
		return kstrobe_no_memory();
	origin.wall += later;
	origin.monotonic += later;
	origin.boot += later;
	kstrobe_writer_init(&exporter.writer, profile, &origin, put, to);
	exporter.writer.stack_table = &exporter.stacks;
	kstrobe_stack_reader_init(&exporter.reader, profile);

	error = kstrobe_stack_table_init(&exporter.stacks);
	if (!error)
		error = write_samples(&exporter, profile);
	if (!error)
		error = kstrobe_writer_finish(&exporter.writer, profile->end, &profile->losses);

	kstrobe_stack_reader_deinit(&exporter.reader);
	kstrobe_writer_deinit(&exporter.writer);
	kstrobe_pairs_deinit(&exporter.stacks);
	free(exporter.cache);
	return error;
}

const struct kstrobe_format kstrobe_capture_format = {
	.name = "capture",
	.extensions = { ".kstrobe", ".data" },
	.write = write_capture,
	.traits = KSTROBE_FORMAT_TIME | KSTROBE_FORMAT_SAMPLES,
};
