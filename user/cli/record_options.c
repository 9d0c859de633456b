// SPDX-License-Identifier: GPL-2.0-only
/* The options that say what to record. */
#include <unistd.h>

#include "cli/child.h"
#include "cli/record_options.h"
#include "event/spec.h"
#include "profile/event.h"

/* Up to this rate, in hertz, the clock gets a smaller ring. */
#define SLOW_RATE		49
#define SLOW_RING_SIZE		(1U << 20)
/* On a machine with less memory for each CPU, or with more CPUs, the module starts with no larger ring anyway. */
#define RAM_FOR_SLOW_RING	(64ULL * SLOW_RING_SIZE)
#define CPUS_FOR_SLOW_RING	16

static const char help[] =
"  -C, --cpu LIST         only on these CPUs, as in 0-3,6\n"
"\n"
"Events\n"
"  -e, --event NAME       may be repeated; 'kstrobe list' shows what there is\n"
"      cpu-clock (the default), cycles, page-faults, rNNN; with :u or :k for one mode\n"
"      wall-clock, which is cpu-clock and --off-cpu together\n"
"      kprobe:FN[+OFF]  kretprobe:FN  tracepoint:GROUP:NAME\n"
"      uprobe:[FILE:]FN[+OFF]  uretprobe:[FILE:]FN\n"
"      usdt:[FILE:]PROVIDER:NAME\n"
"      FN is a name, a glob, a /regex/, or SOURCE:LINE\n"
"      NAME/freq=HZ/ or NAME/period=N/ gives one event a rate of its own\n"
"      A probe may go on with values to fetch, as in 'kprobe:FN path=+0($arg2):ustring'\n"
"      --filter EXPR      for the -e before it, as in 'size > 4096 && path ~ \"*.db\"'\n"
"  -F, --freq HZ          samples a second (999); probes take every hit\n"
"  -c, --count PERIOD     or one sample in so many events or hits\n"
"      --off-cpu          the time that threads sleep, or wait for a CPU; with -F or\n"
"                         -e cpu-clock, their wall-clock time\n"
"      --wakers           and the stack of whatever ended each sleep\n"
"      --min-block TIME   leave out shorter times off the CPU, as in 100us\n"
"      --max-block TIME   or longer ones\n"
"      --heap             the bytes that are allocated; with =live, those not yet freed;\n"
"                         with =resident, who first touched the pages that are still in RAM\n"
"  -d, --duration TIME    stop after 10, 500ms or 1m30s\n"
"      --unwind auto|fp   by table (the default), or by frame pointer\n"
"      --tables DIR       more unwind rules, from 'kstrobe table --sysroot'\n"
"      --table-cache DIR  keep compiled tables there (/var/cache/kstrobe), or 'none'\n"
"      --idle             sample the idle task too\n"
"      --no-inline        read no DWARF: no inlined frames, and no lines\n"
"      --no-scripts       show an interpreter's functions, and not its script's\n"
"      --keep-root        under sudo, run COMMAND as root and not as its caller\n"
"  -g, --stacks           has no effect, since stacks are always taken\n";

enum {
	OPT_UNWIND = FIRST_LONG_OPTION, OPT_IDLE, OPT_NO_INLINE, OPT_FILTER, OPT_WAKERS, OPT_HEAP, OPT_OFF_CPU,
	OPT_MIN_BLOCK, OPT_MAX_BLOCK, OPT_KEEP_ROOT, OPT_TABLES, OPT_TABLE_CACHE, OPT_NO_SCRIPTS,
};

static const struct option long_options[] = {
	{ "cpu", required_argument, NULL, 'C' },
	{ "event", required_argument, NULL, 'e' },
	{ "filter", required_argument, NULL, OPT_FILTER },
	{ "freq", required_argument, NULL, 'F' },
	{ "count", required_argument, NULL, 'c' },
	{ "off-cpu", no_argument, NULL, OPT_OFF_CPU },
	{ "wakers", no_argument, NULL, OPT_WAKERS },
	{ "heap", optional_argument, NULL, OPT_HEAP },
	{ "min-block", required_argument, NULL, OPT_MIN_BLOCK },
	{ "max-block", required_argument, NULL, OPT_MAX_BLOCK },
	{ "duration", required_argument, NULL, 'd' },
	{ "unwind", required_argument, NULL, OPT_UNWIND },
	{ "tables", required_argument, NULL, OPT_TABLES },
	{ "table-cache", required_argument, NULL, OPT_TABLE_CACHE },
	{ "idle", no_argument, NULL, OPT_IDLE },
	{ "no-inline", no_argument, NULL, OPT_NO_INLINE },
	{ "no-scripts", no_argument, NULL, OPT_NO_SCRIPTS },
	{ "keep-root", no_argument, NULL, OPT_KEEP_ROOT },
	{ "stacks", no_argument, NULL, 'g' },
	{ NULL },
};

static int add_event(struct record_options *options, const char *name)
{
	return kstrobe_array_push(&options->events, (struct record_event) { .name = name });
}

static const char *take_events(struct record_options *options, char *list)
{
	char *name;

	options->first_of_last = options->events.nr;
	while ((name = kstrobe_spec_split(&list))) {
		bool is_wall_clock = !strcmp(name, KSTROBE_WALL_CLOCK_NAME);
		bool is_off_cpu = !strcmp(name, KSTROBE_OFF_CPU_NAME);

		options->off_cpu |= is_off_cpu || is_wall_clock;
		if (!is_off_cpu && add_event(options, is_wall_clock ? "cpu-clock" : name))
			return WANT_MEMORY;
	}
	options->end_of_last = options->events.nr;
	return NULL;
}

/* As in perf, a second filter for one event has to hold as well. */
static const char *take_filter(struct record_options *options, const char *text)
{
	size_t i;

	if (options->first_of_last == options->end_of_last)
		return "a condition for a probe or a tracepoint whose -e comes before it";
	for (i = options->first_of_last; i < options->end_of_last; i++) {
		char *joined, *old = options->events.at[i].filter;

		if ((old ? asprintf(&joined, "(%s) && (%s)", old, text) : asprintf(&joined, "%s", text)) < 0)
			return WANT_MEMORY;
		free(old);
		options->events.at[i].filter = joined;
	}
	return NULL;
}

static const char *take_heap(struct record_options *options, const char *view)
{
	const char *name = KSTROBE_HEAP_NAME;

	if (view && !strcmp(view, "live"))
		name = KSTROBE_HEAP_LIVE_NAME;
	else if (view && !strcmp(view, "resident"))
		name = KSTROBE_HEAP_RESIDENT_NAME;
	else if (view)
		return "live, resident or nothing";
	return add_event(options, name) ? WANT_MEMORY : NULL;
}

static const char *take_cpus(struct record_options *options, const char *list)
{
	if (!options->cpus)
		options->cpus = calloc(MAX_CPUS / CPU_SETSIZE, sizeof(*options->cpus));
	options->recorder.cpus = options->cpus;
	options->recorder.cpus_size = CPU_ALLOC_SIZE(MAX_CPUS);
	return options->cpus && parse_cpus(list, options->cpus) ? NULL : WANT_CPUS;
}

static const char *take_unwind(struct kstrobe_recorder_opts *opts, const char *method)
{
	opts->flags &= ~KSTROBE_CONFIG_FRAME_POINTERS;
	if (!strcmp(method, "fp"))
		opts->flags |= KSTROBE_CONFIG_FRAME_POINTERS;
	return !strcmp(method, "fp") || !strcmp(method, "auto") ? NULL : "auto or fp";
}

static const char *take(void *context, int option, char *text)
{
	struct record_options *options = context;

	switch (option) {
	case OPT_FILTER:
		return take_filter(options, text);
	case OPT_HEAP:
		return take_heap(options, text);
	case 'C':
		return take_cpus(options, text);
	case 'e':
		return take_events(options, text);
	case 'F':
	case 'c':
		return parse_count(text, option == 'F' ? &options->event.frequency :
				   &options->event.period) ? NULL : WANT_NUMBER;
	case 'd':
		return parse_duration(text, &options->duration) ? NULL : WANT_TIME;
	case OPT_UNWIND:
		return take_unwind(&options->recorder, text);
	case OPT_MIN_BLOCK:
	case OPT_MAX_BLOCK:
		return parse_duration(text, option == OPT_MIN_BLOCK ? &options->event.min_block :
				      &options->event.max_block) ? NULL :
		       "a time, such as 100us, 5ms or 2s";
	case OPT_OFF_CPU:
		options->off_cpu = true;
		return NULL;
	case OPT_WAKERS:
		options->off_cpu = true;
		options->event.flags |= KSTROBE_OFF_CPU_WAKERS;
		return NULL;
	case OPT_TABLES:
		options->recorder.tables = text;
		return NULL;
	case OPT_TABLE_CACHE:
		options->table_cache = text;
		return NULL;
	case OPT_IDLE:
		options->recorder.flags |= KSTROBE_CONFIG_IDLE;
		return NULL;
	case OPT_NO_SCRIPTS:
		options->recorder.naming |= KSTROBE_NAMING_NO_SCRIPTS;
		return NULL;
	case OPT_NO_INLINE:
		options->recorder.naming |= KSTROBE_NAMING_NO_DWARF;
		return NULL;
	case OPT_KEEP_ROOT:
		options->child_flags |= CHILD_KEEP_ROOT;
		return NULL;
	default:
		return NULL;
	}
}

struct option_group record_options_group(struct record_options *options)
{
	return (struct option_group) { .options = long_options, .take = take, .context = options, .help = help };
}

bool record_has_target(const struct record_options *options)
{
	return options->targets.all || targets_are_named(&options->targets);
}

static void make_title(struct record_options *options)
{
	FILE *title = fmemopen(options->title, sizeof(options->title) - 1, "w");
	size_t i;

	if (!title)
		return;
	if (record_has_target(options)) {
		targets_describe(&options->targets, title);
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
		count += kstrobe_spec_family(options->events.at[i].name) == KSTROBE_FORM_COUNTER;
	return count;
}

static int complete_events(struct record_options *options)
{
	bool wants_clock = !options->events.nr;

	if (options->off_cpu && options->event.frequency)
		wants_clock = !count_counters(options);
	else if (options->off_cpu && !options->event.period)
		wants_clock = false;
	if ((wants_clock && add_event(options, "cpu-clock")) ||
	    (options->off_cpu && add_event(options, KSTROBE_OFF_CPU_NAME)))
		return fail(NULL);
	/* Reading a probe's hits, or sleeping until there are some, would make more of them. */
	if (count_counters(options) < options->events.nr)
		options->recorder.flags |= KSTROBE_CONFIG_EXCLUDE_SELF;
	return 0;
}

static bool has_event(const struct record_options *options, const char *name)
{
	size_t i = 0;

	while (i < options->events.nr && strcmp(options->events.at[i].name, name) != 0)
		i++;
	return i < options->events.nr;
}

static int check_options(struct record_options *options)
{
	/* As in perf, -C alone means everything on those CPUs. */
	if (options->cpus && !options->command && !record_has_target(options))
		options->targets.all = true;

	if (options->event.frequency && options->event.period)
		say("give -F or -c, not both");
	else if (options->targets.all && targets_are_named(&options->targets))
		say("-a records every process; leave it out, or leave out the other targets");
	else if (options->targets.with_children && !options->targets.processes.nr && !options->targets.names.nr)
		say("--children goes with -p or --name");
	else if (has_event(options, KSTROBE_HEAP_NAME) && options->command &&
		 (!strcmp(*options->command, "live") || !strcmp(*options->command, "resident")))
		say("for that view of the heap, write --heap=%s; to run a program of that name, give its path", *options->command);
	else if (has_event(options, KSTROBE_HEAP_RESIDENT_NAME) && options->command && !options->duration && !record_has_target(options))
		say("--heap=resident looks at the target as the recording ends, so end that sooner than the command, with -d");
	else if ((options->event.min_block || options->event.max_block) && !options->off_cpu)
		say("--min-block and --max-block go with --off-cpu");
	else if (options->event.frequency && !count_counters(options))
		say("-F does not apply to probes; give -c to take one hit in so many");
	else if (!options->command && !record_has_target(options))
		say("nothing to record; give a command after --, or -p PID, -t TID or -a");
	else
		return 0;
	return EXIT_USAGE;
}

static void fit_ring_to_rate(struct record_options *options)
{
	uint64_t ram_for_each_cpu = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / sysconf(_SC_NPROCESSORS_ONLN);
	struct kstrobe_recorder_opts *opts = &options->recorder;

	if (options->event.frequency && options->event.frequency <= SLOW_RATE && options->events.nr == 1 &&
	    has_event(options, "cpu-clock") && !opts->ring_size && !opts->max_depth && !opts->stack_copy &&
	    ram_for_each_cpu >= RAM_FOR_SLOW_RING && sysconf(_SC_NPROCESSORS_CONF) <= CPUS_FOR_SLOW_RING)
		opts->ring_size = SLOW_RING_SIZE;
}

int record_options_finish(struct record_options *options)
{
	int status = complete_events(options);

	if (!status)
		status = check_options(options);
	fit_ring_to_rate(options);
	options->recorder.size = sizeof(options->recorder);
	options->event.size = sizeof(options->event);
	make_title(options);
	return status;
}

void record_options_deinit(struct record_options *options)
{
	size_t i;

	for (i = 0; i < options->events.nr; i++)
		free(options->events.at[i].filter);
	free(options->events.at);
	targets_deinit(&options->targets);
	free(options->cpus);
}
