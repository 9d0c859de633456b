// SPDX-License-Identifier: GPL-2.0-only
/* Finds a counter or a timer by its name. */
#include <linux/perf_event.h>
#include <stdlib.h>
#include <strings.h>

#include "base/log.h"
#include "event/counter.h"
#include "event/cpu_events.h"
#include "event/spec.h"

#define HARDWARE(text, event) \
	{ .name = { text }, .type = PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_##event }
#define SOFTWARE(text, event) \
	{ .name = { text }, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_##event }

static const struct kstrobe_counter named[] = {
	SOFTWARE("cpu-clock", CPU_CLOCK),
	SOFTWARE("task-clock", TASK_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
};

/* These two tables are in the order of their numbers in perf's ABI. */
static const char *const caches[] = {
	"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
};

static const char *const accesses[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

bool kstrobe_counter_get(size_t index, struct kstrobe_counter *counter)
{
	size_t cache, access, result;

	if (index < ARRAY_SIZE(named)) {
		*counter = named[index];
		return true;
	}
	index -= ARRAY_SIZE(named);
	result = index % 2;
	access = index / 2 % ARRAY_SIZE(accesses);
	cache = index / 2 / ARRAY_SIZE(accesses);
	if (cache >= ARRAY_SIZE(caches))
		return false;
	snprintf(counter->name, sizeof(counter->name), "%s-%s", caches[cache],
		 accesses[access][result]);
	counter->type = PERF_TYPE_HW_CACHE;
	counter->config = cache | access << 8 | result << 16;
	return true;
}

static int no_such_counter(const char *name, const char *wanted)
{
	struct kstrobe_strings cpu_events = { 0 };
	struct kstrobe_nearest nearest;
	struct kstrobe_counter counter;
	size_t i;

	kstrobe_nearest_init(&nearest, wanted);
	for (i = 0; kstrobe_counter_get(i, &counter); i++)
		kstrobe_nearest_offer(&nearest, counter.name);
	kstrobe_nearest_offer(&nearest, KSTROBE_OFF_CPU_NAME);
	if (!nearest.nr)
		kstrobe_cpu_events_list(&cpu_events);
	for (i = 0; i < cpu_events.copies.nr; i++)
		kstrobe_nearest_offer(&nearest, kstrobe_strings_get(&cpu_events, i));
	kstrobe_strings_deinit(&cpu_events);

	return kstrobe_fail(-EINVAL, "there is no event named '%s'%s", name,
			    nearest.nr ? kstrobe_nearest_hint(&nearest) :
					 "; a probe needs its kind first, as in kprobe:NAME, and 'kstrobe list NAME' finds it");
}

/* A raw event is an r and up to 16 hexadecimal digits. */
static bool is_raw(const char *name)
{
	size_t digits = name[0] == 'r' ? strspn(name + 1, "0123456789abcdefABCDEF") : 0;

	return digits && digits <= 16 && !name[1 + digits];
}

/* Sets the type and the config by the first @length bytes of @name. */
static int find(const char *name, size_t length, struct kstrobe_ioc_source *source)
{
	char wanted[KSTROBE_NEAREST_LENGTH];
	struct kstrobe_counter counter;
	int error;
	size_t i;

	snprintf(wanted, sizeof(wanted), "%.*s", (int)length, name);
	if (is_raw(wanted)) {
		source->type = PERF_TYPE_RAW;
		source->config = strtoull(wanted + 1, NULL, 16);
		return 0;
	}
	for (i = 0; kstrobe_counter_get(i, &counter); i++) {
		if (!strcasecmp(counter.name, wanted)) {
			source->type = counter.type;
			source->config = counter.config;
			return 0;
		}
	}
	error = kstrobe_cpu_event_find(wanted, source);
	return error == -ENOENT ? no_such_counter(name, wanted) : error;
}

int kstrobe_counter_parse(const char *name, struct kstrobe_ioc_source *source)
{
	size_t length = strcspn(name, ":");
	const char *modes = name + length + !!name[length];
	int error;

	if (strchr(name, '/'))
		return kstrobe_fail(-EINVAL, "in the event '%s', only %s may stand between slashes",
				    name, "period=N or freq=HZ");
	error = find(name, length, source);
	if (error)
		return error;
	if (modes[strspn(modes, "uk")])
		return kstrobe_fail(-EINVAL, "in the event '%s', only u and k may follow the colon",
				    name);

	source->kind = KSTROBE_SOURCE_PERF;
	if (*modes && !strchr(modes, 'u'))
		source->flags |= KSTROBE_SOURCE_EXCLUDE_USER;
	if (*modes && !strchr(modes, 'k'))
		source->flags |= KSTROBE_SOURCE_EXCLUDE_KERNEL;
	return 0;
}

bool kstrobe_counter_is_clock(const struct kstrobe_ioc_source *source)
{
	return source->type == PERF_TYPE_SOFTWARE &&
	       (source->config == PERF_COUNT_SW_CPU_CLOCK ||
		source->config == PERF_COUNT_SW_TASK_CLOCK);
}
