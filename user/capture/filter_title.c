// SPDX-License-Identifier: GPL-2.0-only
/* Says in a profile's title which tasks and stacks the filters have kept. */
#include <inttypes.h>
#include <sched.h>

#include "capture/filter_title.h"

#define MAX_TITLE 1024

static void begin_filter(const char *name, FILE *to)
{
	fprintf(to, "%s%s ", ftell(to) ? ", " : "Only ", name);
}

static void write_ids(const char *name, const uint32_t *ids, FILE *to)
{
	size_t i;

	if (ids)
		begin_filter(name, to);
	for (i = 0; ids && ids[i]; i++)
		fprintf(to, "%s%" PRIu32, i ? "," : "", ids[i]);
}

static void write_texts(const char *name, const char *const *texts, FILE *to)
{
	size_t i;

	if (texts && *texts)
		begin_filter(name, to);
	for (i = 0; texts && texts[i]; i++)
		fprintf(to, "%s%s", i ? " or " : "", texts[i]);
}

static void write_cpus(const cpu_set_t *cpus, size_t size, FILE *to)
{
	size_t cpu, nr = 0;

	if (cpus)
		begin_filter("CPU", to);
	for (cpu = 0; cpus && cpu < CHAR_BIT * size; cpu++) {
		if (!CPU_ISSET_S(cpu, size, cpus))
			continue;
		if (!cpu || !CPU_ISSET_S(cpu - 1, size, cpus))
			fprintf(to, "%s%zu", nr++ ? "," : "", cpu);
		else if (!CPU_ISSET_S(cpu + 1, size, cpus))
			fprintf(to, "-%zu", cpu);
	}
}

int kstrobe_filter_retitle(struct kstrobe_profile *profile, const struct kstrobe_load_opts *opts)
{
	char title[MAX_TITLE] = "";
	FILE *to = fmemopen(title, sizeof(title) - 1, "w");
	int string;

	if (!to)
		return kstrobe_no_memory();
	write_texts("comm", opts->comms, to);
	write_ids("pid", opts->pids, to);
	write_ids("tid", opts->tids, to);
	write_texts("cgroup", opts->cgroups, to);
	write_cpus(opts->cpus, opts->cpus_size, to);
	write_texts("stacks with", (const char *const []) { opts->match, NULL }, to);
	write_texts("stacks without", (const char *const []) { opts->exclude, NULL }, to);
	if (ftell(to) && profile->title)
		fprintf(to, " (from %s)", kstrobe_profile_text(profile, profile->title));
	fclose(to);

	string = *title ? kstrobe_profile_string(profile, title) : (int)profile->title;
	if (string < 0)
		return string;
	profile->title = string;
	return 0;
}
