// SPDX-License-Identifier: GPL-2.0-only
/* Builds profiles by hand, and writes them. */
#include <err.h>

#include "capture/writer.h"
#include "lib/profiles.h"
#include "lib/scratch.h"

struct kstrobe_bucket named_bucket(struct kstrobe_profile *profile, const char *path)
{
	char *rest = text_of("%s", path), *name = strsep(&rest, "|");
	struct kstrobe_bucket bucket = { .comm = kstrobe_profile_string(profile, name) };

	while ((name = strsep(&rest, "|"))) {
		bool kernel = kstrobe_starts_with(name, "k:");
		int frame = kstrobe_profile_frame(profile, &(struct kstrobe_frame_texts) {
			.language = kernel ? KSTROBE_LANGUAGE_KERNEL : KSTROBE_LANGUAGE_NATIVE,
			.name = name + 2 * kernel,
			.file = text_of("/lib/%s.so", name),
		});

		bucket.stack = kstrobe_profile_push(profile, bucket.stack, frame);
	}
	return bucket;
}

void add_event_stack(struct kstrobe_profile *profile, const char *path,
		     struct kstrobe_bucket bucket, struct kstrobe_amount amount)
{
	bucket.stack = named_bucket(profile, path).stack;
	bucket.comm = named_bucket(profile, path).comm;
	kstrobe_profile_add_sum(profile, &bucket, amount);
}

struct kstrobe_profile *timed_profile(uint64_t start, uint64_t length)
{
	struct kstrobe_profile *profile = kstrobe_profile_create();

	profile->keeps_samples = true;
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
	struct kstrobe_profile_sample counted = *sample;

	counted.count = MAX(counted.count, 1);
	if (kstrobe_profile_count(profile, &counted, values))
		errx(1, "cannot count a sample: %s", kstrobe_last_error());
}

void add_stack(struct kstrobe_profile *profile, const char *path, unsigned int end, uint64_t count)
{
	add_event_stack(profile, path, (struct kstrobe_bucket) { .end = end },
			(struct kstrobe_amount) { .count = count });
}

static const char *write_out(const struct kstrobe_profile *profile, const char *format,
			     uint64_t flags)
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

static const struct kstrobe_field typed_fields[] = {
	{ .name = "path", .type = KSTROBE_VALUE_STRING },
	{ .name = "fd", .type = KSTROBE_VALUE_SIGNED },
	{ .name = "size", .type = KSTROBE_VALUE_UNSIGNED },
	{ .name = "address", .type = KSTROBE_VALUE_HEX },
};

/* No code of the product knows this type, which only the capture describes. */
static const struct kstrobe_event_type typed_event = {
	.flags = KSTROBE_EVENT_PROBE | KSTROBE_EVENT_WEIGHED,
	.unit = "bytes",
	.noun = "writes",
	.fields = typed_fields,
	.nr_fields = ARRAY_SIZE(typed_fields),
};

static const struct kstrobe_event_type *const random_types[] = {
	&kstrobe_counter_event, &kstrobe_clock_event, &kstrobe_hit_event, &kstrobe_call_event,
	&kstrobe_sleep_event, &kstrobe_wait_event, &typed_event,
};

static uint32_t random_stack(struct kstrobe_profile *profile, uint64_t *seed)
{
	uint32_t depth = next_random(seed) % 6, stack = KSTROBE_EMPTY_STACK;

	while (depth--) {
		uint64_t pick = next_random(seed) % 9;
		int name = kstrobe_profile_string(profile, text_of("f%d\n\xff", (int)pick % 7));
		enum kstrobe_language language = pick % KSTROBE_NR_LANGUAGES;
		struct kstrobe_named_frame frame = {
			.name = name, .file = name, .source = name, .build = name, .line = pick,
			.kind = pick == 8 ? KSTROBE_CODE_INLINED : kstrobe_languages[language].kind,
			.language = language, .address = -pick, .offset = pick << 30,
		};

		stack = kstrobe_profile_push(profile, stack,
					     kstrobe_profile_intern_frame(profile, &frame));
	}
	return stack;
}

static struct kstrobe_profile_sample random_sample(struct kstrobe_profile *profile, uint64_t *seed,
						   uint64_t *values)
{
	uint32_t name =
		kstrobe_profile_string(profile, text_of("t%d", (int)(next_random(seed) % 3)));
	struct kstrobe_task task = {
		.pid = next_random(seed) % 2, .tid = UINT32_MAX, .name = name,
	};
	struct kstrobe_profile_sample sample = { .bucket.comm = name };
	const struct kstrobe_event_type *type;
	size_t i;

	sample.amount = 1 + next_random(seed) % 2 * 1499;
	sample.bucket.stack = random_stack(profile, seed);
	sample.bucket.event = next_random(seed) % ARRAY_SIZE(random_types);
	sample.bucket.end = 1 + next_random(seed) % 4;
	sample.task = kstrobe_profile_task(profile, &task);
	sample.cpu = next_random(seed) % 3 * 300;
	sample.count = next_random(seed) % 4 ? 1 : 300;
	sample.syscall = (int)(next_random(seed) % 3) - 1;

	type = random_types[sample.bucket.event];
	sample.nr_values = next_random(seed) % (type->nr_fields + 1);
	if (sample.nr_values && next_random(seed) % 4 == 0)
		sample.unreadable = 1U << (sample.nr_values - 1);
	for (i = 0; i < sample.nr_values; i++) {
		values[i] = next_random(seed) >> 8 * i;
		if (type->fields[i].type == KSTROBE_VALUE_STRING)
			values[i] = kstrobe_profile_string(profile, text_of("/p%d\033",
									    (int)(values[i] % 5)));
		if (type->fields[i].type == KSTROBE_VALUE_SIGNED)
			values[i] = values[i] % 9 - 4;
		if (sample.unreadable >> i & 1)
			values[i] = 0;
	}
	return sample;
}

static struct kstrobe_profile *random_profile(size_t samples)
{
	struct kstrobe_profile *profile = timed_profile(0, samples * NSEC_PER_SEC);
	size_t i;

	for (i = 0; i < ARRAY_SIZE(random_types); i++)
		kstrobe_profile_add_event(profile, text_of("event%zu", i), random_types[i],
					  random_types[i] == &kstrobe_call_event ? 10 : 1);
	return profile;
}

static int append(const void *data, size_t size, void *buffer)
{
	return kstrobe_array_append((struct kstrobe_buffer *)buffer, data, size);
}

/* Like a recorder, it flushes every few samples, and now and then ends an epoch or forgets all. */
uint8_t *random_capture(uint64_t seed, size_t samples, uint64_t limit, size_t *size,
			struct kstrobe_profile **counted)
{
	struct kstrobe_profile *profile __scoped = random_profile(samples);
	uint64_t values[KSTROBE_MAX_SAMPLE_VALUES], second_seed = seed;
	const struct kstrobe_losses no_losses = { 0 };
	struct kstrobe_buffer bytes = { 0 };
	struct kstrobe_profile_sample sample;
	struct kstrobe_writer writer;
	size_t i;

	kstrobe_writer_init(&writer, profile, &profile->origin, append, &bytes);
	writer.limit = limit;
	for (i = 0; i < samples; i++) {
		sample = random_sample(profile, &seed, values);
		sample.time = profile->start + i * NSEC_PER_SEC;
		kstrobe_writer_add(&writer, &sample, values);
		if (i % 7 == 6)
			kstrobe_writer_flush(&writer, sample.time, &no_losses);
		if (i % 200 == 9) {
			kstrobe_profile_end_epoch(profile);
			kstrobe_writer_forget_stacks(&writer);
		}
		if (i % 200 == 19) {
			kstrobe_writer_forget_all(&writer);
			kstrobe_profile_forget(profile, NULL);
		}
	}
	kstrobe_writer_finish(&writer, profile->end, &no_losses);
	kstrobe_writer_deinit(&writer);

	if (counted)
		*counted = random_profile(samples);
	for (i = 0; counted && i < samples; i++) {
		sample = random_sample(*counted, &second_seed, values);
		sample.time = profile->start + i * NSEC_PER_SEC;
		add_sample(*counted, &sample, values);
	}
	*size = bytes.nr;
	return bytes.at;
}

/* Values and times are of every length that a number can have in a capture. */
static uint64_t random_number(uint64_t *seed)
{
	return (next_random(seed) << 32 ^ next_random(seed)) >> next_random(seed) % 64;
}

static void vary_item(struct kstrobe_profile *profile, const struct kstrobe_profile_sample *shared, uint64_t *seed,
		      struct kstrobe_run_item *item, uint64_t *values)
{
	const struct kstrobe_field *fields = random_types[shared->bucket.event]->fields;
	size_t i;

	*item = (struct kstrobe_run_item) {
		.time = item[-1].time + 1 + random_number(seed) % NSEC_PER_SEC,
		.amount = next_random(seed) % 8 ? item[-1].amount : 1 + next_random(seed) % 3000,
		.stack = random_stack(profile, seed),
	};
	memcpy(values, values - shared->nr_values, shared->nr_values * sizeof(*values));
	for (i = 0; i < shared->nr_values; i++) {
		if (fields[i].type != KSTROBE_VALUE_STRING && !(shared->unreadable >> i & 1) && next_random(seed) % 3 == 0)
			values[i] = random_number(seed);
	}
}

uint8_t *random_runs(uint64_t seed, size_t nr_runs, size_t longest, bool by_runs, size_t *size, struct kstrobe_profile **counted)
{
	uint64_t *values = calloc(longest, KSTROBE_MAX_SAMPLE_VALUES * sizeof(*values)), time;
	struct kstrobe_profile *profile = random_profile(nr_runs * longest);
	struct kstrobe_run_item *items = calloc(longest, sizeof(*items));
	struct kstrobe_buffer bytes = { 0 };
	struct kstrobe_writer writer;
	size_t i;

	profile->keeps_samples = !by_runs;
	kstrobe_writer_init(&writer, profile, &profile->origin, append, &bytes);
	for (time = profile->start; nr_runs--;) {
		struct kstrobe_sample_run run = { .shared = random_sample(profile, &seed, values), .items = items, .values = values };

		run.nr = 1 + next_random(&seed) % longest;
		items[0] = (struct kstrobe_run_item) { .time = time, .amount = run.shared.amount, .stack = run.shared.bucket.stack };
		for (i = 1; i < run.nr; i++)
			vary_item(profile, &run.shared, &seed, &items[i], values + i * run.shared.nr_values);
		time = items[run.nr - 1].time + 1;
		if (by_runs) {
			kstrobe_writer_add_run(&writer, &run);
			kstrobe_profile_count_run(profile, &run);
		}
		for (i = 0; i < run.nr && !by_runs; i++) {
			struct kstrobe_profile_sample sample = kstrobe_run_sample(&run, i);

			kstrobe_writer_add(&writer, &sample, kstrobe_run_values(&run, i));
			kstrobe_profile_count(profile, &sample, kstrobe_run_values(&run, i));
		}
	}
	kstrobe_writer_finish(&writer, profile->end, &(struct kstrobe_losses) { 0 });
	kstrobe_writer_deinit(&writer);
	free(items);
	free(values);
	*counted = profile;
	*size = bytes.nr;
	return bytes.at;
}
