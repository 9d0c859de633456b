// SPDX-License-Identifier: GPL-2.0-only
/* The options that change a recording's limits. */
#include "cli/record_options.h"
#include "uapi/kstrobe.h"

static const char help[] =
"\n"
"Limits\n"
"      --max-depth N        frames in a stack (512)\n"
"      --stack-copy SIZE    stack kept while a table compiles (32K)\n"
"      --ring-size SIZE     buffer for each CPU (up to 4M)\n"
"      --table-memory SIZE  kernel memory for tables (1/16 of RAM)\n"
"      --max-rows N         rows in one table (by RAM, up to 16000000)\n"
"      --max-ranges N       executable mappings in one process (16384)\n"
"      --max-files N        mapped files at one time (32768)\n"
"      --max-rate HZ        the highest -F (25000)\n"
"      --cpu-share PERCENT  of a CPU that sampling may take (25)\n"
"      --max-active N       open calls of a function that a return probe follows\n"
"  -r, --realtime PRIORITY  record under SCHED_FIFO, to keep up beside real-time tasks\n";

enum {
	OPT_MAX_DEPTH = FIRST_LONG_OPTION, OPT_STACK_COPY, OPT_RING_SIZE, OPT_TABLE_MEMORY,
	OPT_MAX_ROWS, OPT_MAX_RANGES, OPT_MAX_FILES, OPT_MAX_RATE, OPT_CPU_SHARE, OPT_MAX_ACTIVE,
};

static const struct option long_options[] = {
	{ "max-depth", required_argument, NULL, OPT_MAX_DEPTH },
	{ "stack-copy", required_argument, NULL, OPT_STACK_COPY },
	{ "ring-size", required_argument, NULL, OPT_RING_SIZE },
	{ "table-memory", required_argument, NULL, OPT_TABLE_MEMORY },
	{ "max-rows", required_argument, NULL, OPT_MAX_ROWS },
	{ "max-ranges", required_argument, NULL, OPT_MAX_RANGES },
	{ "max-files", required_argument, NULL, OPT_MAX_FILES },
	{ "max-rate", required_argument, NULL, OPT_MAX_RATE },
	{ "cpu-share", required_argument, NULL, OPT_CPU_SHARE },
	{ "max-active", required_argument, NULL, OPT_MAX_ACTIVE },
	{ "realtime", required_argument, NULL, 'r' },
	{ NULL },
};

static const char *take_count(const char *text, uint32_t *limit, uint32_t most, const char *wanted)
{
	uint64_t count;

	if (!parse_count(text, &count) || count > most)
		return wanted;
	*limit = count;
	return NULL;
}

static const char *take_limit(struct kstrobe_recorder_opts *opts, int option, const char *text)
{
	uint64_t size = 0;
	bool is_size = parse_size(text, &size);

	switch (option) {
	case OPT_MAX_DEPTH:
		return take_count(text, &opts->max_depth, 16384, "a number from 1 to 16384");
	case OPT_MAX_ROWS:
		return take_count(text, &opts->max_rows, 1U << 28, "a number from 1 to 268435456");
	case OPT_MAX_RANGES:
		return take_count(text, &opts->max_ranges, 1U << 20, "a number from 1 to 1048576");
	case OPT_MAX_FILES:
		return take_count(text, &opts->max_files, 1U << 20, "a number from 1 to 1048576");
	case OPT_MAX_RATE:
		return take_count(text, &opts->max_rate, 100000, "a number from 1 to 100000");
	case OPT_CPU_SHARE:
		return take_count(text, &opts->cpu_share, 90, "a number from 1 to 90");
	case OPT_STACK_COPY:
		opts->stack_copy = roundup(size, 8);
		return is_size && size <= 128 << 10 ? NULL : "a size of up to 128K";
	case OPT_RING_SIZE:
		opts->ring_size = size;
		return is_size && powerof2(size) && size <= 1 << 30 ? NULL :
		       "a power of two, such as 512K or 4M";
	default:
		opts->table_bytes = size;
		return is_size ? NULL : "a size, such as 64M";
	}
}

static const char *take(void *context, int option, char *text)
{
	struct record_options *options = context;

	if (option == 'r')
		return take_count(text, &options->priority, 99, "a number from 1 to 99");
	if (option != OPT_MAX_ACTIVE)
		return take_limit(&options->recorder, option, text);
	if (parse_count(text, &options->event.max_active) &&
	    options->event.max_active <= KSTROBE_MAX_ACTIVE_MAX)
		return NULL;
	return "a number from 1 to 65536";
}

struct option_group limits_group(struct record_options *options)
{
	return (struct option_group) { .options = long_options, .take = take, .context = options, .help = help };
}
