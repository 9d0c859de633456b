// SPDX-License-Identifier: GPL-2.0-only
/* A .dwo file, beside the program "split" that tools/fuzz has built; and a bare line program. */
#include "fuzz/fuzz.h"
#include "symbol/line_table.h"

static void fuzz_line_program(const uint8_t *data, size_t size)
{
	struct kstrobe_line_table table = { 0 };
	size_t i;

	assert(!kstrobe_line_table_read(&table, kstrobe_bytes(data, size)));
	for (i = 0; i < table.sequences.nr; i++) {
		const struct kstrobe_line_sequence *sequence = &table.sequences.at[i];

		assert(sequence->first_row + sequence->nr_rows <= table.rows.nr);
		kstrobe_line_table_find(&table, sequence->end - 1);
	}
	kstrobe_line_table_deinit(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_image *image;
	FILE *file;

	if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0) {
		fuzz_line_program(data, size);
		return 0;
	}
	file = fopen("split.dwo", "we");
	assert(file && fwrite(data, 1, size, file) == size && !fclose(file));
	assert(!kstrobe_image_open("split", &image));
	fuzz_image(image);
	return 0;
}
