// SPDX-License-Identifier: GPL-2.0-only
/* A whole ELF file, read as the recorder and the finder of probes read it. */
#include "event/usdt.h"
#include "fuzz/fuzz.h"

/* A USDT probe's three strings follow one another in its note. */
static int check_usdt(void *context, const struct kstrobe_usdt *probe)
{
	const struct kstrobe_image *image = context;

	assert(probe->name == probe->provider + strlen(probe->provider) + 1);
	assert(probe->arguments == probe->name + strlen(probe->name) + 1 && strlen(probe->arguments) < image->size);
	return 0;
}

static void fuzz_usdt(struct kstrobe_image *image)
{
	assert(!kstrobe_usdt_visit(image, check_usdt, image));
	kstrobe_image_close(image);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_image *image;
	void *copy = malloc(size + 1);

	if (!kstrobe_image_open_memory(memcpy(copy, data, size), size, &image))
		fuzz_image(image);
	copy = malloc(size + 1);
	if (!kstrobe_image_open_memory(memcpy(copy, data, size), size, &image))
		fuzz_probes(image);
	copy = malloc(size + 1);
	if (!kstrobe_image_open_memory(memcpy(copy, data, size), size, &image))
		fuzz_usdt(image);
	return 0;
}
