// SPDX-License-Identifier: GPL-2.0-only
/* Decides which samples a profile takes. */
#include <fnmatch.h>
#include <sched.h>

#include "base/log.h"
#include "capture/filter.h"

#define CGROUP_MOUNT "/sys/fs/cgroup"

enum { NOT_TRIED, DIFFERS, MATCHES };

static int compile(struct kstrobe_name_filter *names, const char *pattern)
{
	names->is_set = pattern;
	return pattern ? kstrobe_search_init(&names->search, pattern) : 0;
}

int kstrobe_filter_init(struct kstrobe_filter *filter, const struct kstrobe_profile *profile,
			const struct kstrobe_load_opts *opts)
{
	*filter = (struct kstrobe_filter) {
		.profile = profile,
		.opts = opts,
		.has_pattern = opts->match || opts->exclude,
		.has_time_or_cpus = opts->from || opts->until || opts->cpus,
	};
	if (opts->until && opts->until <= opts->from)
		return kstrobe_fail(-EINVAL, "the range of time ends before it begins");
	if (compile(&filter->match, opts->match))
		return -EINVAL;
	return compile(&filter->exclude, opts->exclude);
}

static void free_names(struct kstrobe_name_filter *names)
{
	kstrobe_search_deinit(&names->search);
	free(names->strings.at);
	free(names->stacks.at);
}

void kstrobe_filter_deinit(struct kstrobe_filter *filter)
{
	free_names(&filter->match);
	free_names(&filter->exclude);
}

bool kstrobe_globs_have(const char *const *globs, const char *name)
{
	while (globs && *globs && strcmp(*globs, name) != 0 && fnmatch(*globs, name, 0))
		globs++;
	return !globs || *globs;
}

static bool has_id(const uint32_t *ids, uint32_t id)
{
	while (ids && *ids && *ids != id)
		ids++;
	return !ids || *ids;
}

/* "a/b" is taken from the root, and "b" is also any cgroup of that name, such as a unit's. */
static bool is_within(const char *path, const char *wanted)
{
	bool anywhere = !strchr(wanted, '/');
	size_t length;

	if (kstrobe_starts_with(wanted, CGROUP_MOUNT))
		wanted += strlen(CGROUP_MOUNT);
	wanted += strspn(wanted, "/");
	for (length = strlen(wanted); length && wanted[length - 1] == '/'; length--)
		;
	for (; path && *path == '/'; path = anywhere ? strchr(path + 1, '/') : NULL) {
		if (!length ||
		    (!strncmp(path + 1, wanted, length) && strchr("/", path[1 + length])))
			return true;
	}
	return false;
}

bool kstrobe_filter_takes_task(const struct kstrobe_filter *filter, const struct kstrobe_task *task)
{
	const struct kstrobe_profile *profile = filter->profile;
	const struct kstrobe_load_opts *opts = filter->opts;
	const char *const *cgroup = opts->cgroups;

	while (cgroup && *cgroup &&
	       !is_within(kstrobe_profile_text(profile, task->cgroup), *cgroup))
		cgroup++;
	return (!cgroup || *cgroup) && has_id(opts->pids, task->pid) &&
	       has_id(opts->tids, task->tid) &&
	       (kstrobe_globs_have(opts->comms, kstrobe_profile_text(profile, task->name)) ||
		kstrobe_globs_have(opts->comms, kstrobe_profile_text(profile, task->process)));
}

static bool is_match(const struct kstrobe_profile *profile, struct kstrobe_name_filter *names,
		     uint32_t string)
{
	if (names->strings.at[string] == NOT_TRIED)
		names->strings.at[string] =
			kstrobe_search_finds(&names->search, kstrobe_profile_text(profile, string)) ?
			MATCHES : DIFFERS;
	return names->strings.at[string] == MATCHES;
}

/* A stack comes after its callers', so one pass finds all that have a matching frame. */
static int has_name(const struct kstrobe_profile *profile, struct kstrobe_name_filter *names,
		    uint32_t stack, uint32_t comm)
{
	uint32_t next;

	if (names->epoch != profile->past.nr) {
		names->epoch = profile->past.nr;
		names->stacks.nr = 0;
	}
	next = MAX(names->stacks.nr, KSTROBE_EMPTY_STACK + 1);
	if (kstrobe_array_extend(&names->strings, profile->strings.copies.nr) ||
	    kstrobe_array_extend(&names->stacks, stack + 1UL))
		return -ENOMEM;
	for (; next <= stack; next++)
		names->stacks.at[next] =
			names->stacks.at[kstrobe_profile_callers(profile, next)] ||
			is_match(profile, names, kstrobe_profile_leaf_frame(profile, next)->name);
	return names->stacks.at[stack] || is_match(profile, names, comm);
}

int kstrobe_filter_match_stack(struct kstrobe_filter *filter, uint32_t stack, uint32_t comm)
{
	int found = filter->match.is_set ? has_name(filter->profile, &filter->match, stack, comm) :
		    1;

	if (found <= 0 || !filter->exclude.is_set)
		return found;
	found = has_name(filter->profile, &filter->exclude, stack, comm);
	return found < 0 ? found : !found;
}

bool kstrobe_filter_match_sample(const struct kstrobe_filter *filter,
				 struct kstrobe_profile_sample *sample)
{
	const struct kstrobe_profile *profile = filter->profile;
	const struct kstrobe_load_opts *opts = filter->opts;
	uint64_t zero = kstrobe_filter_time_zero(filter), from = opts->from ? zero + opts->from : 0;
	uint64_t end, until = opts->until ? zero + opts->until : UINT64_MAX;

	if (opts->cpus && !CPU_ISSET_S(sample->cpu, opts->cpus_size, (const cpu_set_t *)opts->cpus))
		return false;
	if (!kstrobe_event_is(&profile->events.at[sample->bucket.event], KSTROBE_EVENT_INTERVAL) ||
	    !sample->amount)
		return sample->time >= from && sample->time < until;
	end = MIN(sample->time + sample->amount, until);
	sample->time = MAX(sample->time, from);
	sample->amount = end - sample->time;
	return end > sample->time;
}
