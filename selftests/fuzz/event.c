// SPDX-License-Identifier: GPL-2.0-only
/* After a byte that chooses the site come an event's name with its fetches, a filter and USDT operands, with NULs between. */
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "fuzz/program.h"
#include "lib/scratch.h"

static char directory[PATH_MAX], *format;

static void remove_tracepoint(void)
{
	unlink(format);
	rmdir(directory);
}

static const char *tracepoint_directory(void)
{
	if (!format) {
		snprintf(directory, sizeof(directory), "%s/kstrobe-fuzz-XXXXXX", getenv("TMPDIR") ?: "/tmp");
		assert(mkdtemp(directory));
		format = text_of("%s/format", directory);
		write_file(format, MADE_FORMAT, strlen(MADE_FORMAT));
		atexit(remove_tracepoint);
	}
	return directory;
}

/* Each text has memory of its own, so that a read beyond its end is caught. */
static char *take_text(struct kstrobe_bytes *input)
{
	char *text = strndup((const char *)input->at, kstrobe_bytes_left(input));

	input->at += MIN(strlen(text) + 1, kstrobe_bytes_left(input));
	return text;
}

/* The C library takes exponential time to compile some regular expressions. */
static bool may_have_slow_regex(const char *text)
{
	return strchr(text, '/') != strrchr(text, '/') && strpbrk(text, "{(*+?\\");
}

/* Whatever compiles must be a program that the module accepts, and whatever does not must say where it is wrong. */
static void compile(uint8_t choice, const char *fetches, const char *filter, const char *operands, struct kstrobe_bytes rest)
{
	static const struct kstrobe_machine *const machines[] = { &kstrobe_x86_64, &kstrobe_arm64, &kstrobe_i386 };
	static const enum kstrobe_source_kind kinds[FUZZ_NR_SITES] = {
		KSTROBE_SOURCE_KPROBE, KSTROBE_SOURCE_KRETPROBE, KSTROBE_SOURCE_UPROBE, KSTROBE_SOURCE_PERF,
	};
	static struct kstrobe_compiled compiled;
	const struct kstrobe_match match = {
		.arguments = choice % FUZZ_NR_SITES == FUZZ_USDT ? operands : NULL,
		.directory = choice % FUZZ_NR_SITES == FUZZ_TRACEPOINT ? tracepoint_directory() : NULL,
	};
	const struct kstrobe_probe_site site = {
		.kind = kinds[choice % FUZZ_NR_SITES],
		.match = &match,
		.machine = machines[choice / FUZZ_NR_SITES % ARRAY_SIZE(machines)],
	};
	const struct kstrobe_program_offer offer = offer_at(&site);
	int error = kstrobe_program_compile(&compiled, &site, fetches, *filter ? filter : NULL);

	if (error) {
		assert(error == -E2BIG || (error == -EINVAL && kstrobe_starts_with(kstrobe_last_error(), "at column ")));
		return;
	}
	assert(kstrobe_program_is_valid(&compiled.program, &offer));
	assert(compiled.program.nr_values == compiled.nr_fields + kstrobe_kind_is_return(site.kind));
	fuzz_program(&compiled.program, site.machine->word_size == 4 ? FUZZ_32_BIT : 0, rest.at, kstrobe_bytes_left(&rest));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kstrobe_bytes input = kstrobe_bytes(data + !!size, size - !!size);
	char *name = take_text(&input), *filter = take_text(&input), *operands = take_text(&input), *list = name;
	struct kstrobe_spec spec;

	if (size && !may_have_slow_regex(name)) {
		if (!kstrobe_spec_init(&spec, kstrobe_spec_split(&list))) {
			assert(spec.form == kstrobe_spec_family(spec.text) || spec.form > KSTROBE_FORM_FUNCTION);
			compile(data[0], spec.fetches, filter, operands, input);
		}
		kstrobe_spec_deinit(&spec);
	}
	free(name);
	free(filter);
	free(operands);
	return 0;
}
