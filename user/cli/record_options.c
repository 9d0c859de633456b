// SPDX-License-Identifier: GPL-2.0-only
/* The command line of "kstrobe record". */
#include <getopt.h>

#include "cli/record_options.h"
#include "probe/spec.h"

static const char help[] =
"usage: kstrobe record [OPTION]... [--] [COMMAND [ARG]...]\n"
"\n"
"Samples whole stacks. With no target, COMMAND is the target; with one, COMMAND only\n"
"sets the duration. A target's new threads and children are followed.\n"
"\n"
"Targets\n"
"  -p, --pid PID[,PID]    these processes\n"
"  -t, --tid TID[,TID]    these threads\n"
"      --cgroup PATH      this cgroup and those below it\n"
"      --unit NAME        the cgroup of this systemd unit\n"
"  -a, --all-cpus         everything\n"
"  -C, --cpu LIST         only on these CPUs, as in 0-3,6\n"
"\n"
"Events\n"
"  -e, --event NAME       may be repeated; 'kstrobe list' shows what there is\n"
"      cpu-clock (the default), cycles, page-faults, rNNN; with :u or :k for one mode\n"
"      kprobe:FN[+OFF]  kretprobe:FN  tracepoint:GROUP:NAME\n"
"      uprobe:[FILE:]FN[+OFF]  uretprobe:[FILE:]FN\n"
"      FN is a name, a glob, a /regex/, or SOURCE:LINE\n"
"  -F, --freq HZ          samples a second (999); probes take every hit\n"
"  -c, --count PERIOD     or one sample in so many events or hits\n"
"      --off-cpu          the time that threads sleep, or wait for a CPU; with -F or\n"
"                         -e cpu-clock, their wall-clock time\n"
"      --min-block TIME   leave out shorter times off the CPU, as in 100us\n"
"      --max-block TIME   or longer ones\n"
"  -d, --duration TIME    stop after 10, 500ms or 1m30s\n"
"      --unwind auto|fp   by table (the default), or by frame pointer\n"
"      --idle             sample the idle task too\n"
"  -g                     nothing: stacks are always taken\n"
"\n"
"Output\n"
"  -o, --output FILE      FILE.svg, .folded or .txt; may be repeated (kstrobe.folded)\n"
"      --format NAME      " FORMAT_NAMES ", for a file with another name, or - for stdout\n"
"      --weight time|count  weigh stacks in microseconds, as for a return probe, or by number\n"
"      --lines            tell frames apart by source line\n"
"      --no-inline        read no DWARF: no inlined frames, and no lines\n"
"\n"
"Limits\n"
"      --max-depth N        frames in a stack (512)\n"
"      --stack-copy SIZE    stack kept while a table compiles (32K)\n"
"      --ring-size SIZE     buffer for each CPU (up to 4M)\n"
"      --table-memory SIZE  kernel memory for tables (1/16 of RAM)\n"
"      --max-rows N         rows in one table (16000000)\n"
"      --max-ranges N       executable mappings in one process (16384)\n"
"      --max-files N        mapped files at one time (32768)\n"
"      --max-rate HZ        the highest -F (25000)\n"
"      --cpu-share PERCENT  of a CPU that sampling may take (25)\n"
"      --max-active N       calls that a kretprobe follows at one time (up to 2048)\n"
"\n"
"Examples\n"
"  kstrobe record -o xz.svg -- xz -9 FILE\n"
"  kstrobe record -p 1234 -d 30s -o app.svg -o app.folded\n"
"  kstrobe record -e kretprobe:vfs_fsync_range --weight time -a -d 10 -o fsync.txt\n"
"  kstrobe record --off-cpu -F 99 -p 1234 -d 30s -o wall.svg\n";

enum {
	OPT_UNWIND = 256, OPT_IDLE, OPT_FORMAT, OPT_LINES, OPT_NO_INLINE, OPT_VERSION,
	OPT_MAX_DEPTH, OPT_STACK_COPY, OPT_RING_SIZE, OPT_TABLE_MEMORY, OPT_MAX_ROWS,
	OPT_MAX_RANGES, OPT_MAX_FILES, OPT_MAX_RATE, OPT_CPU_SHARE, OPT_CGROUP, OPT_UNIT,
	OPT_OFF_CPU, OPT_MIN_BLOCK, OPT_MAX_BLOCK, OPT_WEIGHT, OPT_MAX_ACTIVE,
};

static const struct option long_options[] = {
	{ "pid", required_argument, NULL, 'p' },
	{ "tid", required_argument, NULL, 't' },
	{ "cgroup", required_argument, NULL, OPT_CGROUP },
	{ "unit", required_argument, NULL, OPT_UNIT },
	{ "all-cpus", no_argument, NULL, 'a' },
	{ "cpu", required_argument, NULL, 'C' },
	{ "event", required_argument, NULL, 'e' },
	{ "freq", required_argument, NULL, 'F' },
	{ "count", required_argument, NULL, 'c' },
	{ "off-cpu", no_argument, NULL, OPT_OFF_CPU },
	{ "min-block", required_argument, NULL, OPT_MIN_BLOCK },
	{ "max-block", required_argument, NULL, OPT_MAX_BLOCK },
	{ "max-active", required_argument, NULL, OPT_MAX_ACTIVE },
	{ "weight", required_argument, NULL, OPT_WEIGHT },
	{ "duration", required_argument, NULL, 'd' },
	{ "unwind", required_argument, NULL, OPT_UNWIND },
	{ "idle", no_argument, NULL, OPT_IDLE },
	{ "output", required_argument, NULL, 'o' },
	{ "format", required_argument, NULL, OPT_FORMAT },
	{ "lines", no_argument, NULL, OPT_LINES },
	{ "no-inline", no_argument, NULL, OPT_NO_INLINE },
	{ "max-depth", required_argument, NULL, OPT_MAX_DEPTH },
	{ "stack-copy", required_argument, NULL, OPT_STACK_COPY },
	{ "ring-size", required_argument, NULL, OPT_RING_SIZE },
	{ "table-memory", required_argument, NULL, OPT_TABLE_MEMORY },
	{ "max-rows", required_argument, NULL, OPT_MAX_ROWS },
	{ "max-ranges", required_argument, NULL, OPT_MAX_RANGES },
	{ "max-files", required_argument, NULL, OPT_MAX_FILES },
	{ "max-rate", required_argument, NULL, OPT_MAX_RATE },
	{ "cpu-share", required_argument, NULL, OPT_CPU_SHARE },
	{ "version", no_argument, NULL, OPT_VERSION },
	{ "help", no_argument, NULL, 'h' },
	{ NULL, 0, NULL, 0 },
};

/* A function that takes an option returns NULL, or what the option should have been given. */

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

static const char *take_events(struct record_options *options, char *list)
{
	char *name;

	while ((name = kstrobe_spec_split(&list))) {
		if (!strcmp(name, KSTROBE_OFF_CPU_NAME))
			options->off_cpu = true;
		else if (kstrobe_array_push(&options->events, name))
			return "more memory";
	}
	return NULL;
}

static const char *take_cpus(struct record_options *options, const char *list)
{
	options->cpus = options->cpus ?: calloc(1, CPU_ALLOC_SIZE(MAX_CPUS));
	options->recorder.cpus = options->cpus;
	options->recorder.cpus_size = CPU_ALLOC_SIZE(MAX_CPUS);
	return options->cpus && parse_cpus(list, options->cpus) ? NULL : "a list, such as 0-3,6";
}

static const char *take_unwind(struct kstrobe_recorder_opts *opts, const char *method)
{
	opts->flags &= ~KSTROBE_CONFIG_FRAME_POINTERS;
	if (!strcmp(method, "fp"))
		opts->flags |= KSTROBE_CONFIG_FRAME_POINTERS;
	return !strcmp(method, "fp") || !strcmp(method, "auto") ? NULL : "auto or fp";
}

static const char *take_weight(struct kstrobe_write_opts *opts, const char *weight)
{
	opts->flags &= ~(uint64_t)(KSTROBE_WRITE_BY_TIME | KSTROBE_WRITE_BY_COUNT);
	opts->flags |= !strcmp(weight, "time") ? KSTROBE_WRITE_BY_TIME : KSTROBE_WRITE_BY_COUNT;
	return !strcmp(weight, "time") || !strcmp(weight, "count") ? NULL : "time or count";
}

static const char *take_option(struct record_options *options, int option, char *text)
{
	switch (option) {
	case 'p':
	case 't':
		return parse_ids(text, option == 'p' ? &options->processes : &options->threads) ?
		       NULL : "ids, such as 1234,5678";
	case OPT_CGROUP:
	case OPT_UNIT:
		return kstrobe_array_push(&options->cgroups, (struct record_cgroup) {
			text, option == OPT_UNIT }) ? "more memory" : NULL;
	case 'C':
		return take_cpus(options, text);
	case 'e':
		return take_events(options, text);
	case 'F':
	case 'c':
		return parse_count(text, option == 'F' ? &options->event.frequency :
				   &options->event.period) ? NULL : "a whole number above zero";
	case 'd':
		return parse_duration(text, &options->duration) ? NULL :
		       "a time, such as 10, 500ms or 1m30s";
	case 'o':
		return kstrobe_array_push(&options->outputs, (struct output) { text }) ?
		       "more memory" : NULL;
	case OPT_UNWIND:
		return take_unwind(&options->recorder, text);
	case OPT_FORMAT:
		return outputs_take_format(&options->outputs, text) ? NULL : FORMAT_NAMES;
	case OPT_WEIGHT:
		return take_weight(&options->outputs.opts, text);
	case OPT_MIN_BLOCK:
	case OPT_MAX_BLOCK:
		return parse_duration(text, option == OPT_MIN_BLOCK ? &options->event.min_block :
				      &options->event.max_block) ? NULL :
		       "a time, such as 100us, 5ms or 2s";
	case OPT_MAX_ACTIVE:
		return parse_count(text, &options->event.max_active) &&
		       options->event.max_active <= KSTROBE_MAX_ACTIVE_MAX ? NULL :
		       "a number from 1 to 65536";
	case OPT_OFF_CPU:
		options->off_cpu = true;
		return NULL;
	case 'a':
		options->all = true;
		return NULL;
	case OPT_IDLE:
		options->recorder.flags |= KSTROBE_CONFIG_IDLE;
		return NULL;
	case OPT_LINES:
		options->outputs.opts.flags |= KSTROBE_WRITE_LINES;
		return NULL;
	case OPT_NO_INLINE:
		options->recorder.naming |= KSTROBE_NAMING_NO_DWARF;
		return NULL;
	case 'g':
		return NULL;
	default:
		return take_limit(&options->recorder, option, text);
	}
}

static int bad_value(int option, const char *wanted)
{
	const struct option *known = long_options;

	while (known->val != option)
		known++;
	if (option < OPT_UNWIND)
		say("-%c takes %s, not '%s'", option, wanted, optarg);
	else
		say("--%s takes %s, not '%s'", known->name, wanted, optarg);
	return EXIT_USAGE;
}

static bool names_targets(const struct record_options *options)
{
	return options->processes.nr || options->threads.nr || options->cgroups.nr;
}

bool record_has_target(const struct record_options *options)
{
	return options->all || names_targets(options);
}

static void make_title(struct record_options *options)
{
	const struct id_list *ids = options->processes.nr ? &options->processes : &options->threads;
	FILE *title = fmemopen(options->title, sizeof(options->title) - 1, "w");
	size_t i;

	if (!title)
		return;
	if (options->all) {
		fputs("All processes", title);
	} else if (options->cgroups.nr) {
		for (i = 0; i < options->cgroups.nr; i++)
			fprintf(title, "%s%s", i ? ", " : "", options->cgroups.at[i].name);
	} else if (ids->nr) {
		for (i = 0; i < ids->nr; i++)
			fprintf(title, "%s %u", i ? "," : options->processes.nr ? "PID" : "TID",
				ids->at[i]);
	} else {
		for (i = 0; options->command && options->command[i]; i++)
			fprintf(title, "%s%s", i ? " " : "", options->command[i]);
	}
	fclose(title);
	options->recorder.title = options->title;
}

static size_t count_counters(const struct record_options *options)
{
	size_t i, count = 0;

	for (i = 0; i < options->events.nr; i++)
		count += kstrobe_spec_family(options->events.at[i]) == KSTROBE_FORM_COUNTER;
	return count;
}

static int complete_events(struct record_options *options)
{
	bool wants_clock = !options->events.nr;

	if (options->off_cpu && options->event.frequency)
		wants_clock = !count_counters(options);
	else if (options->off_cpu && !options->event.period)
		wants_clock = false;
	if ((wants_clock && kstrobe_array_push(&options->events, "cpu-clock")) ||
	    (options->off_cpu && kstrobe_array_push(&options->events, KSTROBE_OFF_CPU_NAME)))
		return fail(NULL);
	/* Reading a probe's hits, or sleeping until there are some, would make more of them. */
	if (count_counters(options) < options->events.nr)
		options->recorder.flags |= KSTROBE_CONFIG_EXCLUDE_SELF;
	return 0;
}

static int check_options(struct record_options *options)
{
	/* As in perf, -C alone means everything on those CPUs. */
	if (options->cpus && !options->command && !record_has_target(options))
		options->all = true;

	if (options->event.frequency && options->event.period)
		say("give -F or -c, not both");
	else if (options->all && names_targets(options))
		say("-a takes in every process; leave it out, or leave out the other targets");
	else if ((options->event.min_block || options->event.max_block) && !options->off_cpu)
		say("--min-block and --max-block go with --off-cpu");
	else if (options->event.frequency && !count_counters(options))
		say("-F does not apply to probes; give -c to take one hit in so many");
	else if (!options->command && !record_has_target(options))
		say("nothing to record; give a command after --, or -p PID, -t TID or -a");
	else
		return OPTIONS_OK;
	return EXIT_USAGE;
}

int record_options_init(struct record_options *options, int argc, char **argv)
{
	const char *wanted;
	int option;

	*options = (struct record_options) {
		.recorder.size = sizeof(options->recorder),
		.event.size = sizeof(options->event),
		.outputs.is_only_copy = true,
		.outputs.opts.size = sizeof(options->outputs.opts),
	};
	while ((option = getopt_long(argc, argv, "+:p:t:aC:e:F:c:d:go:h", long_options, NULL)) !=
	       -1) {
		if (option == '?' || option == ':')
			return bad_option("record", option, argv);
		if (option == 'h')
			fputs(help, stdout);
		if (option == OPT_VERSION)
			printf("kstrobe %s\n", kstrobe_version());
		if (option == 'h' || option == OPT_VERSION)
			return EXIT_SUCCESS;
		wanted = take_option(options, option, optarg);
		if (wanted)
			return bad_value(option, wanted);
	}
	options->command = optind < argc ? argv + optind : NULL;

	if (complete_events(options))
		return EXIT_FAILURE;
	if (check_options(options) != OPTIONS_OK)
		return EXIT_USAGE;
	make_title(options);
	return outputs_choose_formats(&options->outputs) ?: OPTIONS_OK;
}

void record_options_deinit(struct record_options *options)
{
	free(options->events.at);
	free(options->outputs.at);
	free(options->cgroups.at);
	free(options->processes.at);
	free(options->threads.at);
	free(options->cpus);
}
