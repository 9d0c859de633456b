// SPDX-License-Identifier: GPL-2.0-only
/* The hardware events of this CPU's model, through libpfm4. */
#include "base/log.h"
#include "event/cpu_events.h"

#ifdef KSTROBE_NO_LIBPFM
int kstrobe_cpu_event_find(const char *name, struct kstrobe_ioc_source *source)
{
	return -ENOENT;
}

int kstrobe_cpu_events_list(struct kstrobe_strings *names)
{
	return 0;
}
#else
#include <ctype.h>
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <pthread.h>

#define LIBPFM		"libpfm.so.4"
#define MAX_NAME	256

#define LOOK_UP(library, name)	(pfm.name = dlsym(library, #name))

/*
 * Relocating libpfm's tables takes longer than all the rest of the command's start, so the library
 * is loaded only when a name is not one of perf's own.
 */
static struct {
	bool is_ready;
	typeof(&pfm_initialize) pfm_initialize;
	typeof(&pfm_get_pmu_info) pfm_get_pmu_info;
	typeof(&pfm_get_event_next) pfm_get_event_next;
	typeof(&pfm_get_event_info) pfm_get_event_info;
	typeof(&pfm_get_event_attr_info) pfm_get_event_attr_info;
	typeof(&pfm_get_os_event_encoding) pfm_get_os_event_encoding;
} pfm;

static void load_once(void)
{
	void *library = dlopen(LIBPFM, RTLD_NOW | RTLD_LOCAL);

	if (!library) {
		kstrobe_warn("the names of this CPU's own events are not known: %s", dlerror());
		return;
	}
	pfm.is_ready = LOOK_UP(library, pfm_initialize) && LOOK_UP(library, pfm_get_pmu_info) &&
		       LOOK_UP(library, pfm_get_event_next) &&
		       LOOK_UP(library, pfm_get_event_info) &&
		       LOOK_UP(library, pfm_get_event_attr_info) &&
		       LOOK_UP(library, pfm_get_os_event_encoding) &&
		       pfm.pfm_initialize() == PFM_SUCCESS;
}

static bool load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load_once);
	return pfm.is_ready;
}

/* libpfm also knows the PMUs outside the cores, and has its own names for perf's events. */
static bool get_core_pmu(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	*info = (pfm_pmu_info_t) { .size = sizeof(*info) };
	return pfm.pfm_get_pmu_info(pmu, info) == PFM_SUCCESS && info->is_present &&
	       info->type == PFM_PMU_TYPE_CORE;
}

static bool get_event(int index, pfm_event_info_t *info)
{
	*info = (pfm_event_info_t) { .size = sizeof(*info) };
	return pfm.pfm_get_event_info(index, PFM_OS_PERF_EVENT, info) == PFM_SUCCESS;
}

/* Returns 0, -ENOENT or -EOPNOTSUPP, with no message. */
static int encode(const char *name, struct perf_event_attr *attr)
{
	pfm_perf_encode_arg_t argument = { .attr = attr, .size = sizeof(argument) };
	pfm_event_info_t event;
	pfm_pmu_info_t pmu;

	*attr = (struct perf_event_attr) { 0 };
	if (pfm.pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT,
					  &argument) != PFM_SUCCESS)
		return -ENOENT;
	if (!get_event(argument.idx, &event) || !get_core_pmu(event.pmu, &pmu))
		return -ENOENT;
	/* The module takes only a type and a config, so it would sample another event than this. */
	if (attr->type != PERF_TYPE_RAW || attr->config1 || attr->config2 || attr->precise_ip)
		return -EOPNOTSUPP;
	return 0;
}

int kstrobe_cpu_event_find(const char *name, struct kstrobe_ioc_source *source)
{
	struct perf_event_attr attr;
	int error = load() ? encode(name, &attr) : -ENOENT;

	if (error == -EOPNOTSUPP)
		return kstrobe_fail(error, "%s needs more than a raw event code, %s", name,
				    "which is all that kstrobe can give the PMU");
	if (error)
		return error;
	source->type = attr.type;
	source->config = attr.config;
	if (attr.exclude_user)
		source->flags |= KSTROBE_SOURCE_EXCLUDE_USER;
	if (attr.exclude_kernel)
		source->flags |= KSTROBE_SOURCE_EXCLUDE_KERNEL;
	return 0;
}

/* Adds EVENT.UMASK, or just EVENT if @umask is NULL, provided that it can be sampled. */
static int add_name(struct kstrobe_strings *names, const char *event, const char *umask)
{
	struct perf_event_attr attr;
	char name[MAX_NAME], *at;

	snprintf(name, sizeof(name), "%s%s%s", event, umask ? "." : "", umask ?: "");
	for (at = name; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	if (!encode(name, &attr) && kstrobe_strings_add(names, name) < 0)
		return -ENOMEM;
	return 0;
}

static int add_event(struct kstrobe_strings *names, int index)
{
	pfm_event_info_t event;
	int i;

	if (!get_event(index, &event))
		return 0;
	if (add_name(names, event.name, NULL))
		return -ENOMEM;
	for (i = 0; i < event.nattrs; i++) {
		pfm_event_attr_info_t attribute = { .size = sizeof(attribute) };

		if (pfm.pfm_get_event_attr_info(index, i, PFM_OS_PERF_EVENT, &attribute) !=
		    PFM_SUCCESS)
			continue;
		if (attribute.type == PFM_ATTR_UMASK && add_name(names, event.name, attribute.name))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_cpu_events_list(struct kstrobe_strings *names)
{
	pfm_pmu_info_t info;
	pfm_pmu_t pmu;
	int index;

	if (!load())
		return 0;
	for (pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
		if (!get_core_pmu(pmu, &info))
			continue;
		for (index = info.first_event; index != -1; index = pfm.pfm_get_event_next(index)) {
			if (add_event(names, index))
				return -ENOMEM;
		}
	}
	return 0;
}
#endif
