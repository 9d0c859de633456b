// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a capture or folded stacks, and writes an output. Checksums are mended, to get past them.
 */
#include "capture/folded.h"
#include "capture/format.h"
#include "capture/reader.h"
#include "fuzz/fuzz.h"

/* Folded stacks repeat each frame for every stack, so a long chain takes long. */
#define MAX_STACKS 4000

static void mend(uint8_t *data, size_t size)
{
	size_t at = sizeof(struct kstrobe_capture_header);
	struct kstrobe_capture_header header;
	struct kstrobe_chunk chunk;
	uint32_t crc;

	if (size < at)
		return;
	memcpy(&header, data, sizeof(header));
	crc = kstrobe_capture_header_crc(&header);
	header.crc = crc;
	memcpy(data, &header, sizeof(header));
	for (; size - at >= sizeof(chunk); at += sizeof(chunk) + chunk.size) {
		memcpy(&chunk, data + at, sizeof(chunk));
		chunk.size = MIN(chunk.size, size - at - sizeof(chunk));
		crc = kstrobe_chunk_crc(crc, &chunk, data + at + sizeof(chunk));
		chunk.crc = crc;
		memcpy(data + at, &chunk, sizeof(chunk));
	}
}

static void write_one(const struct kstrobe_profile *profile, size_t choice)
{
	struct kstrobe_write_opts opts = { .size = sizeof(opts) };
	FILE *sink = fopen("/dev/null", "we");
	unsigned int formats = 0;

	while (kstrobe_format_name(formats))
		formats++;
	opts.flags = choice / formats % 2 ? KSTROBE_WRITE_BUSIEST | KSTROBE_WRITE_TREE : 0;
	kstrobe_profile_write(profile, kstrobe_format_name(choice % formats), &opts, sink);
	fclose(sink);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_load_opts opts = {
		.size = sizeof(opts),
		.flags = KSTROBE_LOAD_EACH_SAMPLE,
		.group = size % (KSTROBE_GROUP_NONE + 1),
		.exclude = size % 5 ? NULL : "^x",
	};
	uint8_t *copy = memcpy(malloc(size + 1), data, size);
	FILE *file = fmemopen(copy, size, "r");
	struct kstrobe_profile *profile;
	struct kstrobe_importer importer;
	int error = kstrobe_importer_init(&importer, &opts);

	/* Some inputs are read in many epochs. */
	if (size % 11 == 0)
		importer.profile->max_stacks = 64;
	if (size && *copy == (uint8_t)KSTROBE_CAPTURE_MAGIC[0]) {
		mend(copy, size);
		error = kstrobe_capture_read(&importer, file, "fuzz");
	} else if (size) {
		error = kstrobe_folded_read(&importer, file);
	}
	if (!kstrobe_importer_finish(&importer, error, &profile)) {
		if (profile->past.stacks.nr + profile->stacks.nr < MAX_STACKS)
			write_one(profile, size);
		kstrobe_profile_destroy(profile);
	}
	if (file)
		fclose(file);
	free(copy);
	return 0;
}
