// SPDX-License-Identifier: GPL-2.0-only
/* A whole ELF file, read as the recorder and the finder of probes read it. */
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_image *image;
	void *copy = malloc(size + 1);

	if (!kstrobe_image_open_memory(memcpy(copy, data, size), size, &image))
		fuzz_image(image);
	copy = malloc(size + 1);
	if (!kstrobe_image_open_memory(memcpy(copy, data, size), size, &image))
		fuzz_probes(image);
	return 0;
}
