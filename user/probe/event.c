// SPDX-License-Identifier: GPL-2.0-only
/* Reads the name of an event. The names are perf's. */
#include <linux/perf_event.h>
#include <stdlib.h>

#include "base/log.h"
#include "probe/event.h"

#define HARDWARE(name, event) { name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event }
#define SOFTWARE(name, event) { name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event }

static const struct {
	const char *name;
	uint32_t type, config;
} events[] = {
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
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
};

static bool find_event(const char *name, size_t length, struct kstrobe_ioc_source *source)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(events); i++) {
		if (strlen(events[i].name) == length && !strncmp(events[i].name, name, length)) {
			source->type = events[i].type;
			source->config = events[i].config;
			return true;
		}
	}
	if (name[0] != 'r' || length < 2 || length > 17 ||
	    strspn(name + 1, "0123456789abcdefABCDEF") != length - 1)
		return false;
	source->type = PERF_TYPE_RAW;
	source->config = strtoull(name + 1, NULL, 16);
	return true;
}

int kstrobe_event_parse(const char *name, struct kstrobe_ioc_source *source)
{
	size_t length = strcspn(name, ":");
	const char *modes = name + length + !!name[length];

	if (!find_event(name, length, source))
		return kstrobe_fail(-EINVAL, "there is no event named '%s'", name);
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
