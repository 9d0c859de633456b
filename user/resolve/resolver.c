// SPDX-License-Identifier: GPL-2.0-only
/* The second stage of a recording: turns the drain's records into named samples. */
#include <unistd.h>

#include "device/records.h"
#include "resolve/resident.h"
#include "resolve/resolver.h"
#include "resolve/values.h"
#include "resolve/wakers.h"

/* Locations are named in passes, since each pass has a cost for each file. */
#define PASS_INTERVAL	(200 * NSEC_PER_MSEC)
#define PASS_SAMPLES	2048

/* A sample that has one of these flags needs more than to be counted. */
#define SPECIAL_FLAGS	(KSTROBE_SAMPLE_WAKER | KSTROBE_SAMPLE_SWITCH_OUT | KSTROBE_SAMPLE_VALUES | KSTROBE_SAMPLE_RETURN)

static inline int add_sample(struct kstrobe_resolver *resolver, struct kstrobe_profile_sample *sample,
			     const uint64_t *values)
{
	if (resolver->observer)
		resolver->observer(resolver->observer_context, sample);
	return kstrobe_pending_add(&resolver->pending, sample, values);
}

static int add_interval(void *context, struct kstrobe_profile_sample *sample, const struct kstrobe_edge *waker)
{
	struct kstrobe_resolver *resolver = context;

	if (waker && kstrobe_stack_tree_graft(&resolver->tree, &sample->bucket.stack, &resolver->tree, waker->bucket.stack))
		return -ENOMEM;
	return add_sample(resolver, sample, NULL);
}

static int add_block(struct kstrobe_resolver *resolver, struct kstrobe_span_of_memory span, struct kstrobe_profile_sample *sample)
{
	const uint64_t values[] = { span.start, span.end - span.start };

	sample->nr_values = ARRAY_SIZE(values);
	return add_sample(resolver, sample, values);
}

int kstrobe_resolver_init(struct kstrobe_resolver *resolver, struct kstrobe_file_cache *cache,
			  struct kstrobe_profile *profile)
{
	int error;

	*resolver = (struct kstrobe_resolver) { .profile = profile, .epoch_start = kstrobe_now() };
	error = kstrobe_symbolizer_init(&resolver->symbolizer, cache, profile);
	kstrobe_stack_tree_init(&resolver->tree, &resolver->symbolizer);
	kstrobe_stack_names_init(&resolver->stacks, &resolver->tree);
	kstrobe_tasks_init(&resolver->tasks, profile);
	kstrobe_off_cpu_init(&resolver->off_cpu, add_interval, resolver);
	return error;
}

void kstrobe_resolver_release_stacks(struct kstrobe_resolver *resolver)
{
	kstrobe_pending_deinit(&resolver->pending);
	kstrobe_stack_names_deinit(&resolver->stacks);
	kstrobe_stack_tree_deinit(&resolver->tree);
	kstrobe_locations_deinit(&resolver->symbolizer.locations);
	resolver->stacks = (struct kstrobe_stack_names) { 0 };
	resolver->tree = (struct kstrobe_stack_tree) { 0 };
}

void kstrobe_resolver_deinit(struct kstrobe_resolver *resolver)
{
	kstrobe_resolver_release_stacks(resolver);
	kstrobe_off_cpu_deinit(&resolver->off_cpu);
	kstrobe_tasks_deinit(&resolver->tasks);
	kstrobe_symbolizer_deinit(&resolver->symbolizer);
	kstrobe_heap_deinit(&resolver->heap);
	free(resolver->sources.at);
}

static const uint64_t *heap_values(const struct kstrobe_sample *record)
{
	return kstrobe_record_part(record, record->detail_offset + sizeof(struct kstrobe_values));
}

/* The system maps and unmaps whole pages. A function that frees gives no size, so its span is one byte. */
static struct kstrobe_span_of_memory span_of(const struct kstrobe_sample *record, enum kstrobe_role role)
{
	const uint64_t *values = heap_values(record);
	uint64_t start = values[KSTROBE_HEAP_ADDRESS], size = values[KSTROBE_HEAP_SIZE] * values[KSTROBE_HEAP_COUNT];

	if (role == KSTROBE_ROLE_FREE || role == KSTROBE_ROLE_RESTORE)
		size = 1;
	else if (role == KSTROBE_ROLE_TOUCH)
		start -= start % size;
	else if (role == KSTROBE_ROLE_MOVE)
		size = roundup(MIN(size, values[KSTROBE_HEAP_NEW_SIZE]), (uint64_t)sysconf(_SC_PAGESIZE));
	else if (role == KSTROBE_ROLE_UNMAP)
		size = roundup(size, (uint64_t)sysconf(_SC_PAGESIZE));
	return (struct kstrobe_span_of_memory) { .space = values[KSTROBE_HEAP_SPACE], .start = start, .end = start + size };
}

/* A fault may fill a hole with a huge page. That must not be credited to faults whose own pages have since been freed. */
static int clear_hole(struct kstrobe_heap *heap, const struct kstrobe_sample *record)
{
	const uint64_t *values = heap_values(record);
	uint64_t size = values[KSTROBE_HEAP_HOLE], start = values[KSTROBE_HEAP_ADDRESS] & -size;

	return kstrobe_heap_add(heap, KSTROBE_ROLE_UNMAP, (struct kstrobe_span_of_memory) { values[KSTROBE_HEAP_SPACE], start, start + size },
				&(struct kstrobe_profile_sample) { .time = record->header.time - 1 });
}

static noinline int add_values(struct kstrobe_resolver *resolver, const struct kstrobe_sample *record,
			       struct kstrobe_profile_sample *sample)
{
	enum kstrobe_role role = resolver->sources.at[record->source - 1].role;
	uint64_t values[KSTROBE_MAX_SAMPLE_VALUES];

	if (role == KSTROBE_ROLE_TOUCH && clear_hole(&resolver->heap, record))
		return -ENOMEM;
	if (role == KSTROBE_ROLE_MOVE)
		return kstrobe_heap_move(&resolver->heap, sample->time, span_of(record, role),
					 heap_values(record)[KSTROBE_HEAP_NEW_ADDRESS]);
	if (role != KSTROBE_ROLE_PLAIN && resolver->heap.holds_blocks)
		return kstrobe_heap_add(&resolver->heap, role, span_of(record, role), sample);
	if (role != KSTROBE_ROLE_PLAIN)
		return add_block(resolver, span_of(record, role), sample);
	if (kstrobe_values_take(resolver->profile, kstrobe_record_part(record, record->detail_offset), sample, values))
		return -ENOMEM;
	return add_sample(resolver, sample, values);
}

static inline int add_record(struct kstrobe_resolver *resolver, const struct kstrobe_sample *record)
{
	unsigned int flags = record->header.flags;
	struct kstrobe_profile_sample sample = {
		.time = record->header.time, .amount = record->period, .cpu = record->cpu, .count = 1,
		.bucket = { .event = resolver->sources.at[record->source - 1].event, .end = record->end },
		.syscall = (int16_t)(record->syscall < 0 || record->syscall > INT16_MAX ? -1 : record->syscall),
		.idle = flags & KSTROBE_SAMPLE_IDLE,
	};
	const void *detail = NULL;
	int node;

	if (flags & KSTROBE_SAMPLE_WAKER)
		return kstrobe_waker_add(&resolver->tree, &resolver->off_cpu.intervals, (struct kstrobe_sample *)record);
	node = kstrobe_stack_tree_add(&resolver->tree, record);
	if (node < 0 || kstrobe_tasks_label(&resolver->tasks, record, &sample))
		return -ENOMEM;
	sample.bucket.stack = node;
	if (flags & KSTROBE_SAMPLE_KERNEL_CUT && !kstrobe_cut_reason(record->end))
		sample.bucket.end = record->nr_kernel < resolver->max_depth ? KSTROBE_END_KERNEL_CUT : KSTROBE_END_DEPTH;
	if (flags & KSTROBE_SAMPLE_SWITCH_OUT)
		return kstrobe_off_cpu_add_switch_out(&resolver->off_cpu, record, &sample);
	if (flags & KSTROBE_SAMPLE_VALUES)
		return add_values(resolver, record, &sample);

	/* Both kinds of detail start with their values. */
	if (flags & KSTROBE_SAMPLE_ARGUMENTS) {
		detail = kstrobe_record_part(record, record->detail_offset);
		sample.nr_values = resolver->nr_arguments;
	} else if (flags & KSTROBE_SAMPLE_RETURN) {
		const struct kstrobe_return *result = kstrobe_record_part(record, record->detail_offset);

		detail = result;
		sample.amount = result->duration;
		sample.nr_values = 1;
	}
	return add_sample(resolver, &sample, detail);
}

/* Losses are counted from the module's statistics, and not from their records. */
static noinline int add_other_record(struct kstrobe_resolver *resolver, const struct kstrobe_record *record)
{
	switch (record->type) {
	case KSTROBE_RECORD_WAKE:
	case KSTROBE_RECORD_SWITCH_IN:
	case KSTROBE_RECORD_STILL_ASLEEP:
	case KSTROBE_RECORD_STILL_WAITING:
		return kstrobe_off_cpu_add_switch(&resolver->off_cpu, (const void *)record);
	case KSTROBE_RECORD_RENAME:
		return kstrobe_symbolizer_rename(&resolver->symbolizer, (const void *)record);
	case KSTROBE_RECORD_KERNEL_FRAMES:
		return kstrobe_stack_tree_add(&resolver->tree, (const void *)record) < 0 ? -ENOMEM : 0;
	case KSTROBE_RECORD_LOST:
		resolver->off_cpu.has_lost_records = true;
		return 0;
	default:
		return 0;
	}
}

/* All that the samples of a run have in common, in few words */
struct likeness {
	uint32_t type_and_flags, source_and_end;
	uint64_t pid_and_tid, cpu_and_syscall, comm_head, comm_tail, cgroup;
};

#define LOAD(type, record, field) (*(type *)memcpy(&(type) { 0 }, (const char *)(record) + offsetof(struct kstrobe_sample, field), sizeof(type)))

static __always_inline struct likeness likeness_of(const struct kstrobe_sample *record)
{
	return (struct likeness) {
		.type_and_flags = LOAD(uint32_t, record, header.type), .source_and_end = LOAD(uint32_t, record, source),
		.pid_and_tid = LOAD(uint64_t, record, pid), .cpu_and_syscall = LOAD(uint64_t, record, cpu),
		.comm_head = LOAD(uint64_t, record, comm), .comm_tail = LOAD(uint64_t, record, comm[8]), .cgroup = record->cgroup,
	};
}

/* @record may be of any type. */
static __always_inline bool is_alike(const struct kstrobe_sample *record, struct likeness model)
{
	struct likeness own;

	if (LOAD(uint32_t, record, header.type) != model.type_and_flags)
		return false;
	own = likeness_of(record);
	return own.pid_and_tid == model.pid_and_tid && own.cpu_and_syscall == model.cpu_and_syscall &&
	       own.source_and_end == model.source_and_end && own.comm_head == model.comm_head &&
	       own.comm_tail == model.comm_tail && own.cgroup == model.cgroup;
}

/* Copies each register of the probe's arguments, though only @nr_values of them count. */
static int add_arguments(struct kstrobe_pending *pending, const struct kstrobe_sample *record, size_t nr, size_t nr_values)
{
	uint64_t *to;

	if (kstrobe_array_reserve(&pending->values, pending->values.nr + nr * sizeof(struct kstrobe_arguments) / sizeof(*to)))
		return -ENOMEM;
	to = pending->values.at + pending->values.nr;
	pending->values.nr += nr * nr_values;
	for (; nr; nr--, to += nr_values) {
		memcpy(to, kstrobe_record_part(record, record->detail_offset), sizeof(struct kstrobe_arguments));
		record = kstrobe_record_part(record, record->header.size);
	}
	return 0;
}

/* *@next is like the sample that has just been added. This adds the samples that join its run, and moves *@next past them. */
static noinline int add_followers(struct kstrobe_resolver *resolver, const void **next, const void *end)
{
	const struct kstrobe_sample *first = *next, *record = first;
	const struct likeness model = likeness_of(first);
	struct kstrobe_pending *pending = &resolver->pending;
	struct kstrobe_run_item *start, *item;
	size_t nr;

	if (kstrobe_array_reserve(&pending->items, pending->items.nr + ((const char *)end - (const char *)first) / sizeof(*first)))
		return -ENOMEM;
	start = pending->items.at + pending->items.nr;
	item = start;
	do {
		item->time = record->header.time;
		item++->amount = record->period;
		record = kstrobe_record_part(record, record->header.size);
	} while ((const void *)record < end && is_alike(record, model));
	*next = record;

	nr = kstrobe_stack_tree_add_run(&resolver->tree, first, start, item) - start;
	if (first->header.flags & KSTROBE_SAMPLE_ARGUMENTS && add_arguments(pending, first, nr, resolver->nr_arguments))
		return -ENOMEM;
	pending->items.nr += nr;
	return start + nr < item ? -ENOMEM : 0;
}

int kstrobe_resolver_add(struct kstrobe_resolver *resolver, const struct kstrobe_batch *batch)
{
	const void *next = kstrobe_records_first(&batch->records);
	const void *end = next ? batch->records.at + batch->records.nr : NULL;
	int error = 0;

	while (next != end && !error) {
		const struct kstrobe_sample *record = next;

		next = kstrobe_record_part(record, record->header.size);
		if (record->header.type != KSTROBE_RECORD_SAMPLE) {
			error = add_other_record(resolver, &record->header);
			continue;
		}
		error = add_record(resolver, record);
		if (!error && next != end && !(record->header.flags & SPECIAL_FLAGS) && !resolver->observer &&
		    is_alike(next, likeness_of(record)))
			error = add_followers(resolver, &next, end);
	}
	return error;
}

static int add_live_blocks(struct kstrobe_resolver *resolver)
{
	int error = kstrobe_resident_weigh(&resolver->heap, resolver->profile);
	struct kstrobe_block *block;

	LIST_FOREACH(block, &resolver->heap.blocks, link) {
		if (!error && block->sample.amount)
			error = add_block(resolver, block->span, &block->sample);
	}
	kstrobe_heap_deinit(&resolver->heap);
	return error;
}

int kstrobe_resolver_complete(struct kstrobe_resolver *resolver, uint64_t time)
{
	int error = kstrobe_intervals_pair(&resolver->off_cpu.intervals, time) ?: kstrobe_heap_settle(&resolver->heap, time);

	return error || time < UINT64_MAX ? error : add_live_blocks(resolver);
}

static int take_run(void *context, const struct kstrobe_sample_run *run)
{
	struct kstrobe_resolver *resolver = context;

	if (resolver->writer)
		kstrobe_writer_add_run(resolver->writer, run);
	return kstrobe_profile_count_run(resolver->profile, run);
}

static int pass_on_pending(struct kstrobe_resolver *resolver)
{
	int error = kstrobe_pending_pass_on(&resolver->pending, &resolver->stacks, take_run, resolver);

	resolver->nr_left_pending = resolver->pending.items.nr;
	return error;
}

static int do_pass(struct kstrobe_resolver *resolver, uint64_t now)
{
	int error = kstrobe_file_names_work(&resolver->symbolizer.files, now);

	resolver->next_pass = now + PASS_INTERVAL;
	return error ? error : pass_on_pending(resolver);
}

int kstrobe_resolver_work(struct kstrobe_resolver *resolver, uint64_t now)
{
	size_t nr_pending = resolver->pending.items.nr;

	if (now >= resolver->next_pass || nr_pending >= 2 * resolver->nr_left_pending + PASS_SAMPLES)
		return do_pass(resolver, now);
	return nr_pending && !resolver->symbolizer.files.nr_unnamed ? pass_on_pending(resolver) : 0;
}

int kstrobe_resolver_settle(struct kstrobe_resolver *resolver, uint64_t deadline)
{
	const struct kstrobe_file_names *files = &resolver->symbolizer.files;
	uint64_t total = deadline == UINT64_MAX ? files->nr_unnamed : 0;
	int error = do_pass(resolver, kstrobe_now());

	/* If no location waits for a name, then an error has left some without one for good. */
	while (!error && resolver->pending.items.nr && files->nr_unnamed && kstrobe_now() < deadline) {
		kstrobe_progress("naming", total - MIN(total, files->nr_unnamed), total);
		kstrobe_file_names_wait(files);
		error = do_pass(resolver, kstrobe_now());
	}
	kstrobe_progress("naming", total, total);
	return error;
}
