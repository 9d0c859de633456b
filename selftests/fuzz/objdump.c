// SPDX-License-Identifier: GPL-2.0-only
/* What objdump prints. Each line is also tried behind an address, which the fuzzer would take long to find. */
#include "annotate/objdump.h"
#include "fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct kstrobe_code_range range = { .start = 1, .last_sampled = 0x80, .end = size % 2 ? 0x100 : 0 };
	char *text = strndup((const char *)data, size), *rest = text, *line, *addressed;
	struct kstrobe_instructions instructions = { 0 };
	size_t i = 0;

	while ((line = strsep(&rest, "\n"))) {
		assert(kstrobe_instructions_parse(&instructions, &range, line) >= 0);
		assert(asprintf(&addressed, "  %zx:\t%s\n", ++i, line) > 0);
		assert(kstrobe_instructions_parse(&instructions, &range, addressed) == 1);
		free(addressed);
	}
	for (i = 0; i < instructions.nr; i++) {
		const struct kstrobe_instruction *instruction = &instructions.at[i];

		assert(instruction->address >= range.start && instruction->address < 0x100);
		assert(!i || instruction->address > instruction[-1].address);
		assert(instruction->label_start <= instruction->label_end && instruction->label_end <= strlen(instruction->text));
	}
	kstrobe_instructions_deinit(&instructions);
	free(text);
	return 0;
}
