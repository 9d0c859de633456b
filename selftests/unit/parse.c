// SPDX-License-Identifier: GPL-2.0-only
/* The values of options, as people type them. Zero stands for a refusal. */
#include "cli/parse.h"
#include "event/counter.h"
#include "lib/test.h"

struct example {
	const char *text;
	uint64_t value;
};

static void expect_values(TEST_CONTEXT, bool (*parse)(const char *, uint64_t *),
			  const struct example *example)
{
	for (; example->text; example++) {
		uint64_t value;

		EXPECT_EQ(example->value, parse(example->text, &value) ? value : 0)
			TH_LOG("for '%s'", example->text);
	}
}

TEST(durations)
{
	expect_values(_metadata, parse_duration, (const struct example[]) {
		{ "10", 10000000000 }, { "0.5", 500000000 }, { "500ms", 500000000 },
		{ "1m30s", 90000000000 }, { "2min", 120000000000 }, { "1h", 3600000000000 },
		{ "" }, { "0" }, { "-1" }, { "1x" }, { "s" }, { "1e3" }, { "nan" }, { "1.2.3" },
		{ "99999999999999999999" }, { NULL } });
}

TEST(sizes_and_counts)
{
	expect_values(_metadata, parse_size, (const struct example[]) {
		{ "4096", 4096 }, { "32k", 32768 }, { "4MB", 4 << 20 }, { "1GiB", 1 << 30 },
		{ "" }, { "0K" }, { "K" }, { "1T" }, { "99999999999G" }, { NULL } });
	expect_values(_metadata, parse_count, (const struct example[]) {
		{ "999", 999 }, { "010", 10 }, { "0" }, { "-5" }, { "9.5" }, { " 1" },
		{ "18446744073709551616" }, { NULL } });
}

static bool parse_cpu_bits(const char *text, uint64_t *bits)
{
	cpu_set_t *cpus = calloc(1, CPU_ALLOC_SIZE(MAX_CPUS));
	bool parsed = parse_cpus(text, cpus);

	memcpy(bits, cpus, sizeof(*bits));
	free(cpus);
	return parsed;
}

static bool parse_id_digits(const char *text, uint64_t *digits)
{
	struct id_list ids = { 0 };
	bool parsed = parse_ids(text, &ids);
	size_t i;

	for (i = 0, *digits = 0; i < ids.nr; i++)
		*digits = *digits * 100 + ids.at[i];
	free(ids.at);
	return parsed;
}

TEST(lists)
{
	expect_values(_metadata, parse_cpu_bits, (const struct example[]) {
		{ "0", 1 }, { "0-3,6", 0x4f }, { "" }, { "3-1" }, { "1-" }, { "8192" }, { "a" },
			{ NULL } });
	expect_values(_metadata, parse_id_digits, (const struct example[]) {
		{ "12,34", 1234 }, { "12 34\n", 1234 }, { "" }, { "0" }, { "1,x" },
			{ "4294967297" },
		{ NULL } });
}

/* The type, the config and the flags, a byte for each but the config */
static bool parse_event(const char *text, uint64_t *packed)
{
	struct kstrobe_ioc_source source = { 0 };
	int error = kstrobe_counter_parse(text, &source);

	*packed = source.config << 16 | source.type << 8 | source.flags;
	return !error;
}

TEST(events)
{
	expect_values(_metadata, parse_event, (const struct example[]) {
		{ "cpu-clock", 0x0100 }, { "page-faults:u", 0x20104 },
		{ "instructions:k", 0x10002 }, { "L1-icache-load-misses", 0x100010300 },
		{ "r1a8:uk", 0x1a80400 }, { "cpu-cloc" }, { "r" }, { "rxyz" }, { "instructions:p" },
		{ NULL } });
}

TEST_MAIN
