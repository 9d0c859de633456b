// SPDX-License-Identifier: GPL-2.0-only
/*
 * A source's program, as the module gets it. After a byte of flags come the program's counts, as many fetches and
 * tests as those say, and its patterns. The rest is the event.
 */
#include <sanitizer/asan_interface.h>

#include "fuzz/fuzz.h"
#include "fuzz/program.h"

static void take(struct kstrobe_bytes *input, void *to, size_t size)
{
	size = MIN(size, kstrobe_bytes_left(input));
	memcpy(to, input->at, size);
	input->at += size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	/* This offers more than any one kind of source does. */
	static const struct kstrobe_program_offer offer = {
		.bases = KSTROBE_BASES_OF_RETURN | KSTROBE_BASES_OF_TRACEPOINT | KSTROBE_BASES_OF_COUNTER,
		.entry_bases = KSTROBE_BASES_OF_PROBE,
		.nr_regs = 32,
	};
	struct kstrobe_program *program = calloc(1, sizeof(*program));
	struct kstrobe_bytes input = kstrobe_bytes(data, size);
	size_t fetches, tests;
	uint8_t flags = 0;

	take(&input, &flags, sizeof(flags));
	take(&input, program, offsetof(struct kstrobe_program, fetches));
	fetches = MIN(program->nr_fetches, KSTROBE_MAX_FETCHES) * sizeof(*program->fetches);
	tests = MIN(program->nr_tests, KSTROBE_MAX_TESTS) * sizeof(*program->tests);
	take(&input, program->fetches, fetches);
	take(&input, program->tests, tests);
	take(&input, program->patterns, sizeof(program->patterns));

	/* Nothing has checked the unused fetches and tests, so nothing may read them. */
	ASAN_POISON_MEMORY_REGION((char *)program->fetches + fetches, sizeof(program->fetches) - fetches);
	ASAN_POISON_MEMORY_REGION((char *)program->tests + tests, sizeof(program->tests) - tests);
	if (kstrobe_program_is_valid(program, &offer))
		fuzz_program(program, flags, input.at, kstrobe_bytes_left(&input));
	free(program);
	return 0;
}
