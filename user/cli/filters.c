// SPDX-License-Identifier: GPL-2.0-only
/* The options that choose, group and name the samples of files. */
#include "cli/filters.h"
#include "event/spec.h"

enum {
	OPT_CGROUP = FIRST_LONG_OPTION, OPT_IDLE, OPT_COMM, OPT_TIME, OPT_MATCH, OPT_EXCLUDE,
	OPT_GROUP, OPT_SYMFS, OPT_DEBUG_DIR,
};

static const char *take_text(struct text_list *list, const char *text)
{
	return kstrobe_array_push(list, text) ? WANT_MEMORY : NULL;
}

static const char *take_events(struct filters *filters, char *list)
{
	const char *name, *wanted = NULL;

	while (!wanted && (name = kstrobe_spec_split(&list)))
		wanted = take_text(&filters->events, name);
	return wanted;
}

static const char *take_cpus(struct filters *filters, char *list)
{
	if (!filters->cpus) {
		filters->cpus = CPU_ALLOC(MAX_CPUS);
		if (!filters->cpus)
			return WANT_MEMORY;
		CPU_ZERO_S(CPU_ALLOC_SIZE(MAX_CPUS), filters->cpus);
	}
	return parse_cpus(list, filters->cpus) ? NULL : WANT_CPUS;
}

static const char *take_group(struct kstrobe_load_opts *opts, const char *text)
{
	static const char *const names[] = {
		[KSTROBE_GROUP_COMM] = "comm", [KSTROBE_GROUP_PROCESS] = "process",
		[KSTROBE_GROUP_THREAD] = "thread", [KSTROBE_GROUP_CGROUP] = "cgroup",
		[KSTROBE_GROUP_CPU] = "cpu", [KSTROBE_GROUP_NONE] = "none",
	};

	for (opts->group = 0; opts->group < ARRAY_SIZE(names); opts->group++) {
		if (!strcmp(text, names[opts->group]))
			return NULL;
	}
	return "comm, process, thread, cgroup, cpu or none";
}

static const char *take_time(struct kstrobe_load_opts *opts, const char *text)
{
	opts->flags |= KSTROBE_LOAD_TIMESTAMPS;
	if (parse_timestamps(text, &opts->from, &opts->until))
		return NULL;
	opts->flags &= ~KSTROBE_LOAD_TIMESTAMPS;
	return parse_range(text, &opts->from, &opts->until) ? NULL :
	       "a range from the start, such as 2-5, 1m30s- or -500ms, or timestamps, as in 4021.5,4022";
}

static const char *take(void *context, int option, char *text)
{
	struct filters *filters = context;
	struct kstrobe_load_opts *opts = &filters->opts;

	switch (option) {
	case 'e':
		return take_events(filters, text);
	case 'p':
	case 't':
		return parse_ids(text, option == 'p' ? &filters->pids : &filters->tids) ? NULL :
		       WANT_IDS;
	case 'C':
		return take_cpus(filters, text);
	case OPT_CGROUP:
		return take_text(&filters->cgroups, text);
	case OPT_COMM:
		return take_text(&filters->comms, text);
	case OPT_DEBUG_DIR:
		return take_text(&filters->debug_dirs, text);
	case OPT_TIME:
		return take_time(opts, text);
	case OPT_GROUP:
		return take_group(opts, text);
	case OPT_IDLE:
		opts->flags |= KSTROBE_LOAD_IDLE;
		return NULL;
	case OPT_SYMFS:
		opts->symfs = text;
		return NULL;
	default:
		*(option == OPT_MATCH ? &opts->match : &opts->exclude) = text;
		return NULL;
	}
}

struct option_group filters_target_group(struct filters *filters)
{
	static const struct option options[] = {
		{ "event", required_argument, NULL, 'e' },
		{ "pid", required_argument, NULL, 'p' },
		{ "tid", required_argument, NULL, 't' },
		{ "cgroup", required_argument, NULL, OPT_CGROUP },
		{ "cpu", required_argument, NULL, 'C' },
		{ "idle", no_argument, NULL, OPT_IDLE },
		{ NULL },
	};

	return (struct option_group) { .options = options, .take = take, .context = filters, .help =
		"\nWhich samples\n"
		"  -e, --event NAME       of this event; may be a glob, and may be repeated\n"
		"  -p, --pid PID[,PID]    of these processes\n"
		"  -t, --tid TID[,TID]    of these threads\n"
		"      --cgroup PATH      in this cgroup or below it; a unit's name will do\n"
		"  -C, --cpu LIST         on these CPUs, as in 0-3,6\n"
		"      --idle             those of the idle task too\n" };
}

struct option_group filters_stack_group(struct filters *filters)
{
	static const struct option options[] = {
		{ "comm", required_argument, NULL, OPT_COMM },
		{ "time", required_argument, NULL, OPT_TIME },
		{ "match", required_argument, NULL, OPT_MATCH },
		{ "exclude", required_argument, NULL, OPT_EXCLUDE },
		{ "group", required_argument, NULL, OPT_GROUP },
		{ NULL },
	};

	return (struct option_group) { .options = options, .take = take, .context = filters, .help =
		"\nFilters\n"
		"      --comm NAME        threads or processes of this name, or glob\n"
		"      --time FROM-UNTIL  from the start, as in 2-5, 1m30s- or -500ms; or the\n"
		"                         timestamps that script prints, as in 4021.5,4022\n"
		"      --match REGEX      stacks with a frame or a thread whose name matches;\n"
		"                         start it with (?i) to ignore case\n"
		"      --exclude REGEX    none of those\n"
		"      --group KEY        the root of each stack: comm (the default), process,\n"
		"                         thread, cgroup, cpu or none\n" };
}

struct option_group filters_naming_group(struct filters *filters)
{
	static const struct option options[] = {
		{ "symfs", required_argument, NULL, OPT_SYMFS },
		{ "debug-dir", required_argument, NULL, OPT_DEBUG_DIR },
		{ NULL },
	};

	return (struct option_group) { .options = options, .take = take, .context = filters, .help =
		"\nNames, lines and inlined frames from unstripped copies\n"
		"      --symfs DIR        a copy of the recorded machine's root\n"
		"      --debug-dir DIR    files by build id, path or name; may be repeated\n" };
}

static int end_texts(struct text_list *list, const char *const **result)
{
	int error = list->nr ? kstrobe_array_push(list, NULL) : 0;

	*result = list->at;
	return error;
}

static int end_ids(struct id_list *list, const uint32_t **result)
{
	int error = list->nr ? kstrobe_array_push(list, 0) : 0;

	*result = list->at;
	return error;
}

int filters_finish(struct filters *filters)
{
	struct kstrobe_load_opts *opts = &filters->opts;

	opts->size = sizeof(*opts);
	opts->cpus = filters->cpus;
	opts->cpus_size = CPU_ALLOC_SIZE(MAX_CPUS);
	if (end_texts(&filters->events, &opts->events) ||
	    end_texts(&filters->comms, &opts->comms) ||
	    end_texts(&filters->cgroups, &opts->cgroups) ||
	    end_texts(&filters->debug_dirs, &opts->debug_dirs) ||
	    end_ids(&filters->pids, &opts->pids) || end_ids(&filters->tids, &opts->tids))
		return fail(NULL);
	return 0;
}

bool filters_are_set(const struct filters *filters)
{
	const struct kstrobe_load_opts *opts = &filters->opts;

	return opts->match || opts->exclude || opts->events || opts->comms || opts->cgroups ||
	       opts->pids || opts->tids || opts->cpus || opts->from || opts->until || opts->slow;
}

void filters_deinit(struct filters *filters)
{
	free(filters->events.at);
	free(filters->comms.at);
	free(filters->cgroups.at);
	free(filters->debug_dirs.at);
	free(filters->pids.at);
	free(filters->tids.at);
	CPU_FREE(filters->cpus);
}
