// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sets up the sources of a heap profile. The module knows nothing of allocators: each has a return probe, whose
 * program weighs a call by its size, and each function that frees has a plain probe that takes no stack.
 */
#include <linux/perf_event.h>
#include <unistd.h>

#include "base/log.h"
#include "event/allocators.h"
#include "event/filter.h"
#include "event/refusal.h"
#include "record/heap.h"
#include "record/probes.h"

/* The greatest period in bytes, which a place in the code reaches once it has allocated 1 GiB. */
#define DEFAULT_PERIOD (512 << 10)

static struct kstrobe_fetch base_fetch(enum kstrobe_base base, uint64_t addend)
{
	return (struct kstrobe_fetch) { .base = base, .type = KSTROBE_FETCH_UNSIGNED, .size = sizeof(uint64_t), .addend = addend };
}

/* Returns the fetch of an argument, or with no @number, that of the constant @otherwise. */
static struct kstrobe_fetch argument_fetch(const struct kstrobe_probe_site *site, unsigned int number, uint64_t otherwise)
{
	struct kstrobe_probe_field field;

	return kstrobe_field_of_argument(&field, site, number) ? field.fetch : base_fetch(KSTROBE_BASE_CONSTANT, otherwise);
}

static void init_program(struct kstrobe_program *program, struct kstrobe_fetch address, struct kstrobe_fetch size)
{
	*program = (struct kstrobe_program) { .nr_fetches = KSTROBE_NR_HEAP_VALUES, .nr_values = KSTROBE_NR_HEAP_VALUES };
	program->fetches[KSTROBE_HEAP_ADDRESS] = address;
	program->fetches[KSTROBE_HEAP_SIZE] = size;
	program->fetches[KSTROBE_HEAP_COUNT] = base_fetch(KSTROBE_BASE_CONSTANT, 1);
	program->fetches[KSTROBE_HEAP_SPACE] = base_fetch(KSTROBE_BASE_SPACE, 0);
}

static struct kstrobe_fetch result_fetch(const struct kstrobe_probe_site *site, const struct kstrobe_allocator *allocator)
{
	struct kstrobe_probe_field field = kstrobe_field_of_base(site, KSTROBE_BASE_RESULT);

	if (kstrobe_field_of_argument(&field, site, allocator->result) && kstrobe_field_load(&field, 0, true))
		field.fetch.flags |= KSTROBE_FETCH_LATE_LOADS;
	return field.fetch;
}

static int compile(struct kstrobe_program *program, const struct kstrobe_probe_site *site, const struct kstrobe_allocator *allocator,
		   enum kstrobe_allocator_use use)
{
	const struct kstrobe_probe_field mapping = { .name = "mapping", .fetch = base_fetch(KSTROBE_BASE_MAPPING, 0) };
	struct kstrobe_probe_fields fields = { 0 };
	int error = kstrobe_fields_init(&fields, site, false) ?: kstrobe_fields_put(&fields, &mapping);
	const char *filter = use == KSTROBE_FAILS_TO_FREE ? allocator->failed_if : allocator->frees_if ?: "arg1 != 0";

	if (use == KSTROBE_ALLOCATES) {
		init_program(program, result_fetch(site, allocator), argument_fetch(site, allocator->size, 0));
		program->fetches[KSTROBE_HEAP_COUNT] = argument_fetch(site, allocator->count, 1);
		program->factors[program->nr_factors++] = KSTROBE_HEAP_SIZE;
		program->factors[program->nr_factors++] = KSTROBE_HEAP_COUNT;
		filter = allocator->filter;
	} else {
		init_program(program, argument_fetch(site, allocator->freed, 0), argument_fetch(site, allocator->freed_size, 0));
	}
	if (use == KSTROBE_MOVES) {
		program->fetches[KSTROBE_HEAP_NEW_ADDRESS] = result_fetch(site, allocator);
		program->fetches[KSTROBE_HEAP_NEW_SIZE] = argument_fetch(site, allocator->size, 0);
		program->nr_fetches = KSTROBE_NR_MOVE_VALUES;
		program->nr_values = KSTROBE_NR_MOVE_VALUES;
		filter = allocator->filter;
	}
	if (!error)
		error = kstrobe_filter_compile(program, &fields, filter);
	free(fields.at);
	return error;
}

static enum kstrobe_role role_of(enum kstrobe_allocator_use use, const struct kstrobe_allocator *allocator)
{
	if (use == KSTROBE_FAILS_TO_FREE)
		return KSTROBE_ROLE_RESTORE;
	if (use == KSTROBE_MOVES)
		return KSTROBE_ROLE_MOVE;
	if (use == KSTROBE_ALLOCATES)
		return allocator->is_mapping ? KSTROBE_ROLE_MAP : KSTROBE_ROLE_ALLOCATE;
	return allocator->is_mapping ? KSTROBE_ROLE_UNMAP : KSTROBE_ROLE_FREE;
}

static int add_site(struct kstrobe_recorder *recorder, const struct kstrobe_ioc_source *source,
		    const struct kstrobe_allocator_site *found, enum kstrobe_allocator_use use, int event)
{
	const struct kstrobe_probe_site site = { .kind = source->kind, .match = &found->match, .machine = found->match.machine };
	struct kstrobe_program program;
	int error = site.machine ? compile(&program, &site, found->allocator, use) : -ENOEXEC;

	if (!error)
		error = kstrobe_recorder_add_site(recorder, *source, &found->match, &program);
	if (!error)
		return kstrobe_recorder_assign(recorder, event, role_of(use, found->allocator));
	kstrobe_recorder_explain_refusal(recorder, source->kind, &found->match, error);
	if (error == -ENOMEM)
		return error;
	kstrobe_warn("the heap profile misses what %s %s: %s", found->match.name,
		     use == KSTROBE_ALLOCATES ? "allocates" : use == KSTROBE_MOVES ? "moves" : "frees", kstrobe_last_error());
	return 0;
}

static int add_sites(struct kstrobe_recorder *recorder, struct kstrobe_ioc_source source, enum kstrobe_allocator_use use, int event)
{
	size_t i, nr_sources = recorder->resolver.sources.nr;
	struct kstrobe_allocator_sites sites = { 0 };
	int error = kstrobe_allocators_find(&recorder->finder, use, &sites);

	source.kind = kstrobe_kind_for_use(use);
	for (i = 0; i < sites.nr && !error; i++)
		error = add_site(recorder, &source, &sites.at[i], use, event);
	free(sites.at);
	if (!error && (use == KSTROBE_ALLOCATES || use == KSTROBE_FREES) && recorder->resolver.sources.nr == nr_sources)
		return kstrobe_fail(-ENOENT, "no allocator of the target's can be probed; --heap=resident needs none");
	return error;
}

static int add_allocators(struct kstrobe_recorder *recorder, uint64_t period, bool with_frees, int event)
{
	const struct kstrobe_ioc_source allocating = {
		.flags = KSTROBE_SOURCE_OUTERMOST | (period ? 0 : KSTROBE_SOURCE_GROWING_PERIOD),
		.period = period ? period : DEFAULT_PERIOD,
	};
	const struct kstrobe_ioc_source freeing = { .flags = KSTROBE_SOURCE_NO_USER_STACK, .period = 1 };
	int error = add_sites(recorder, allocating, KSTROBE_ALLOCATES, event);

	if (error || !with_frees)
		return error;
	error = add_sites(recorder, freeing, KSTROBE_FREES, event);
	return error ? error : add_sites(recorder, freeing, KSTROBE_FAILS_TO_FREE, event);
}

/* A page that mremap() has moved does not fault again. */
static int add_moves(struct kstrobe_recorder *recorder, int event)
{
	if (!kstrobe_kind_check(recorder->device, KSTROBE_SOURCE_UPROBE))
		return add_sites(recorder, (struct kstrobe_ioc_source) { .flags = KSTROBE_SOURCE_NO_USER_STACK, .period = 1 },
				 KSTROBE_MOVES, event);
	kstrobe_warn("the heap profile misses the pages that mremap moves: %s", kstrobe_last_error());
	return 0;
}

static int add_page_faults(struct kstrobe_recorder *recorder, int event)
{
	struct kstrobe_program program;
	struct kstrobe_ioc_source source = {
		.kind = KSTROBE_SOURCE_PERF, .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS, .period = 1,
		.program = (uintptr_t)&program, .program_size = sizeof(program),
	};
	int error;

	init_program(&program, base_fetch(KSTROBE_BASE_ADDRESS, 0), base_fetch(KSTROBE_BASE_CONSTANT, sysconf(_SC_PAGESIZE)));
	program.fetches[KSTROBE_HEAP_HOLE] = base_fetch(KSTROBE_BASE_HOLE, 0);
	program.nr_fetches = KSTROBE_NR_TOUCH_VALUES;
	program.nr_values = KSTROBE_NR_TOUCH_VALUES;
	error = kstrobe_recorder_add_source(recorder, &source);
	if (error)
		return kstrobe_fail(error, "cannot sample page faults, for which the kernel needs CONFIG_PERF_EVENTS: %s", strerror(-error));
	error = kstrobe_recorder_assign(recorder, event, KSTROBE_ROLE_TOUCH);
	return error ? error : add_moves(recorder, event);
}

static int check_request(const struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec)
{
	bool is_held = strcmp(spec->name, KSTROBE_HEAP_NAME) != 0;

	if (recorder->has_heap)
		return kstrobe_fail(-EEXIST, "a recording has one view of the heap; make another for %s", spec->name);
	if (is_held && recorder->config.cpus_size)
		return kstrobe_fail(-EINVAL, "%s has to see every CPU, so it takes no list of them", spec->name);
	if (is_held && recorder->resolver.retention == KSTROBE_RETAIN_BRIEFLY)
		return kstrobe_fail(-EINVAL, "%s is known only once a recording ends, so no live view can show it", spec->name);
	if (!strcmp(spec->name, KSTROBE_HEAP_RESIDENT_NAME) && access("/proc/kpageflags", F_OK))
		return kstrobe_fail(-EOPNOTSUPP, "%s needs a kernel with CONFIG_PROC_PAGE_MONITOR", spec->name);
	if (!strcmp(spec->name, KSTROBE_HEAP_RESIDENT_NAME))
		return spec->period ? kstrobe_fail(-EINVAL, "%s takes every page fault, and no period", spec->name) : 0;
	return kstrobe_kind_check(recorder->device, KSTROBE_SOURCE_UPROBE);
}

int kstrobe_recorder_add_heap(struct kstrobe_recorder *recorder, const struct kstrobe_spec *spec, uint64_t period)
{
	bool is_resident = !strcmp(spec->name, KSTROBE_HEAP_RESIDENT_NAME), is_live = !strcmp(spec->name, KSTROBE_HEAP_LIVE_NAME);
	int event, error = check_request(recorder, spec);

	if (error)
		return error;
	event = kstrobe_profile_add_event(recorder->profile, spec->text, &kstrobe_heap_event, 0);
	if (event < 0)
		return event;
	recorder->has_heap = true;
	recorder->resolver.heap.holds_blocks = is_live || is_resident;
	error = is_resident ? add_page_faults(recorder, event) : add_allocators(recorder, period, is_live, event);
	if (error)
		recorder->state = KSTROBE_RECORDER_BROKEN;
	return error;
}
