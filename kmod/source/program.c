// SPDX-License-Identifier: GPL-2.0-only
/* Runs a source's program at its events. */
#include <linux/hash.h>
#include <linux/mman.h>
#include <linux/percpu.h>
#include <linux/perf_event.h>
#include <linux/random.h>
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "lib/alloc.h"
#include "probe/evaluate.h"
#include "sample/resident.h"
#include "sample/sample.h"
#include "source/clock.h"
#include "source/program.h"

/* A growing period is this part of the weight so far. The standard error of a sum is then at most 1.6%. */
#define GROWTH		2048
#define TOTALS_BITS	12

/* Where a CPU puts the strings of an event in the kernel. An NMI can find it in use. */
struct kstrobe_string_room {
	bool is_busy;
	u64 words[(KSTROBE_MAX_VALUES + KSTROBE_STRING_PART) / sizeof(u64)];
};

struct event {
	struct kstrobe_source *source;
	const struct kstrobe_hit *hit;
	struct kstrobe_evaluation run;
};

static __always_inline struct event *event_of(struct kstrobe_evaluation *run)
{
	return container_of(run, struct event, run);
}

/* Shared anonymous memory has a file inside the kernel. */
static noinline bool describe_mapping(unsigned long address, u64 *flags)
{
	struct vm_area_struct *vma;

	if (mmap_read_lock_killable(current->mm))
		return false;
	vma = find_vma(current->mm, address);
	if (vma && vma->vm_start > address)
		vma = NULL;
	if (vma) {
		*flags = (vma->vm_flags & VM_READ ? PROT_READ : 0) | (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0) |
			 (vma->vm_flags & VM_EXEC ? PROT_EXEC : 0) |
			 (!vma->vm_file || IS_PRIVATE(file_inode(vma->vm_file)) ? MAP_ANONYMOUS : 0);
	}
	mmap_read_unlock(current->mm);
	return vma;
}

static __always_inline bool copy_word(void *to, const void __user *pointer, u32 size)
{
	u64 word;

	if (!kstrobe_get_user_unchecked(&word, pointer, size))
		return false;
	__builtin_memcpy(to, &word, size);
	return true;
}

/* Reads what has a usual size straight from the current page tables. Returns false for any other, or on a fault. */
static __always_inline bool read_directly(void *to, const void __user *pointer, u32 size)
{
	bool is_read = false;

	BUILD_BUG_ON(KSTROBE_STRING_PART != 32);
	if (!kstrobe_arch_user_open())
		return false;
	if (size == KSTROBE_STRING_PART)
		is_read = copy_word(to, pointer, 8) && copy_word(to + 8, pointer + 8, 8) &&
			  copy_word(to + 16, pointer + 16, 8) && copy_word(to + 24, pointer + 24, 8);
	else if (size == sizeof(u64))
		is_read = copy_word(to, pointer, sizeof(u64));
	else if (size == sizeof(u32))
		is_read = copy_word(to, pointer, sizeof(u32));
	kstrobe_arch_user_close();
	return is_read;
}

static noinline bool read_slowly(const struct kstrobe_source *source, void *to, const void __user *pointer, u32 size)
{
	if (source->is_in_user)
		return !copy_from_user(to, pointer, size);
	return kstrobe_resident_read(to, (__force unsigned long)pointer, size);
}

/* What probe/evaluate.h needs */

static __always_inline bool kstrobe_event_number(struct kstrobe_evaluation *run, const struct kstrobe_fetch *fetch,
						 u64 *number)
{
	struct kstrobe_sampler *sampler = event_of(run)->source->sampler;
	const struct kstrobe_hit *hit = event_of(run)->hit;
	const struct kstrobe_return *result = hit->detail;

	if (likely(fetch->base == KSTROBE_BASE_REGISTER)) {
		*number = kstrobe_arch_register(hit->regs, fetch->reg);
		if (unlikely(fetch->flags & KSTROBE_FETCH_INDEXED))
			*number += kstrobe_arch_register(hit->regs, fetch->index) << fetch->shift;
		return true;
	}
	switch (fetch->base) {
	case KSTROBE_BASE_CONSTANT:
		*number = 0;
		return true;
	case KSTROBE_BASE_CPU:
		*number = raw_smp_processor_id();
		return true;
	case KSTROBE_BASE_TID:
		*number = kstrobe_sample_tid(sampler, current);
		return true;
	case KSTROBE_BASE_SPACE:
		*number = kstrobe_space_own_id(sampler->spaces);
		return *number;
	case KSTROBE_BASE_SITE:
		*number = hit->function ?: hit->kernel_pc ?: instruction_pointer(hit->regs);
		return true;
	case KSTROBE_BASE_RESULT:
		*number = result->value;
		return true;
	case KSTROBE_BASE_DURATION:
		*number = result->duration;
		return *number != KSTROBE_DURATION_UNKNOWN;
	case KSTROBE_BASE_MAPPING:
		return describe_mapping(result->value, number);
	case KSTROBE_BASE_ADDRESS:
		*number = *(const u64 *)hit->detail;
		return true;
	case KSTROBE_BASE_HOLE:
		*number = kstrobe_resident_hole(*(const u64 *)hit->detail);
		return true;
	default:
		return false;
	}
}

static __always_inline const u8 *kstrobe_event_bytes(struct kstrobe_evaluation *run, enum kstrobe_base base, u32 *size)
{
	const struct kstrobe_hit *hit = event_of(run)->hit;

	*size = base == KSTROBE_BASE_COMM ? TASK_COMM_LEN : hit->detail_size;
	return base == KSTROBE_BASE_COMM ? (const void *)current->comm : hit->detail;
}

/* In the kernel, no page fault can be handled, and the CPU's page tables may not be those of current->mm. */
static __always_inline bool kstrobe_event_read(struct kstrobe_evaluation *run, void *to, u64 address, u32 size,
					       bool only_user)
{
	const void __user *pointer = kstrobe_arch_user_pointer(address);
	const struct kstrobe_source *source = event_of(run)->source;
	struct kstrobe_user_limit limit;
	bool is_read = false;

	if (address & KSTROBE_KERNEL_HALF)
		return !only_user && !source->is_in_user && !copy_from_kernel_nofault(to, (const void *)address, size);
	if (!current->mm)
		return false;
	if (source->is_in_user || kstrobe_arch_has_user_tables(event_of(run)->hit->regs)) {
		pagefault_disable();
		kstrobe_user_limit_force(&limit);
		is_read = read_directly(to, pointer, size);
		kstrobe_user_limit_restore(&limit);
		pagefault_enable();
	}
	return is_read || read_slowly(source, to, pointer, size);
}

static u8 *kstrobe_event_room(struct kstrobe_evaluation *run)
{
	struct kstrobe_source *source = event_of(run)->source;
	struct kstrobe_string_room *room;

	if (source->is_in_user)
		return kmalloc(source->values_size + KSTROBE_STRING_PART, GFP_KERNEL);
	room = this_cpu_ptr(source->sources->string_rooms);
	if (READ_ONCE(room->is_busy))
		return NULL;
	WRITE_ONCE(room->is_busy, true);
	barrier();
	return (u8 *)room->words;
}

/* Events */

static __always_inline void event_init(struct event *event, struct kstrobe_source *source,
				       const struct kstrobe_hit *hit)
{
	event->source = source;
	event->hit = hit;
	kstrobe_evaluation_init(&event->run, source->program, hit->kept, source->word_size);
}

static __always_inline void event_deinit(struct event *event)
{
	if (!event->run.room)
		return;
	barrier();
	if (event->source->is_in_user)
		kfree(event->run.room);
	else
		WRITE_ONCE(this_cpu_ptr(event->source->sources->string_rooms)->is_busy, false);
}

/* The steps of a counter, scrambled, are random enough to choose samples by. */
static u64 next_random(struct kstrobe_source *source)
{
	u64 number = atomic64_add_return(GOLDEN_RATIO_64, &source->random);

	number = (number ^ number >> 32) * GOLDEN_RATIO_64;
	number = (number ^ number >> 29) * GOLDEN_RATIO_64;
	return number ^ number >> 32;
}

/*
 * The pc and the stack pointer stand in for the stack, which has yet to be walked. Callers at one depth
 * share those, so the weight's magnitude keeps a rare small allocation apart from frequent large ones.
 */
static u64 grown_period(struct kstrobe_source *source, struct pt_regs *regs, u64 weight)
{
	u64 place = (instruction_pointer(regs) * BITS_PER_LONG + fls64(weight)) * GOLDEN_RATIO_64 + regs->sp;
	u64 total = atomic64_add_return(weight, &source->sources->totals[hash_64(place, TOTALS_BITS)]);

	return clamp_t(u64, total / GROWTH, 1, source->period);
}

/* Returns what the event's sample stands for, or zero if it is not to be sampled. */
static u64 choose_by_weight(struct event *event)
{
	struct kstrobe_source *source = event->source;
	u64 weight = kstrobe_evaluate_weight(&event->run), period = source->period;

	if (source->flags & KSTROBE_SOURCE_GROWING_PERIOD)
		period = grown_period(source, event->hit->regs, weight);
	if (weight >= period)
		return weight;
	return next_random(source) % period < weight ? period : 0;
}

/* Returns whether a hit that the filter has accepted is to be sampled, and if so, makes it ready. */
static noinline bool prepare(struct event *event, struct kstrobe_hit *hit)
{
	struct kstrobe_source *source = event->source;
	const struct kstrobe_values *values;

	if (source->program->nr_factors)
		hit->period = choose_by_weight(event);
	else
		hit->period = kstrobe_source_is_due(source) ? source->period : 0;
	if (!hit->period)
		return false;

	values = kstrobe_evaluate_values(&event->run, false);
	hit->task = current;
	hit->source = source->id;
	hit->flags = KSTROBE_SAMPLE_VALUES;
	hit->detail = values;
	hit->detail_size = values->size;
	hit->skips_user_stack = source->flags & KSTROBE_SOURCE_NO_USER_STACK;
	return true;
}

/* A read may have slept, after which the task may be on another CPU, and the session may have stopped. */
static __always_inline void take_in_user(struct kstrobe_source *source, struct kstrobe_hit *hit)
{
	unsigned long flags = kstrobe_source_enter();

	if (kstrobe_source_wants_current(source))
		kstrobe_sample_take(source->sampler, hit);
	kstrobe_source_exit(flags);
}

noinline void kstrobe_hook_program(struct kstrobe_source *source, struct kstrobe_hit *hit)
{
	unsigned long flags = kstrobe_source_enter();
	bool is_wanted = kstrobe_source_wants_current(source);
	struct event event __uninitialized;

	if (source->is_in_user)
		kstrobe_source_exit(flags);
	if (is_wanted) {
		event_init(&event, source, hit);
		if (kstrobe_evaluate_filter(&event.run) && prepare(&event, hit)) {
			if (source->is_in_user)
				take_in_user(source, hit);
			else
				kstrobe_sample_take(source->sampler, hit);
		}
		event_deinit(&event);
	}
	if (!source->is_in_user)
		kstrobe_source_exit(flags);
}

void kstrobe_program_keep(struct kstrobe_source *source, struct pt_regs *regs, unsigned long function,
			  struct kstrobe_values *to)
{
	const struct kstrobe_hit hit = { .regs = regs, .function = function };
	const struct kstrobe_values *values;
	struct event event __uninitialized;

	event_init(&event, source, &hit);
	values = kstrobe_evaluate_values(&event.run, true);
	memcpy(to, values, values->size);
	event_deinit(&event);
}

/* Setting up */

static struct kstrobe_program_offer offer_of(const struct kstrobe_ioc_source *request)
{
	struct kstrobe_program_offer offer = { .nr_regs = KSTROBE_NR_GENERAL_REGS };

	switch (request->kind) {
	case KSTROBE_SOURCE_PERF:
		if (IS_ENABLED(CONFIG_PERF_EVENTS) && request->type == PERF_TYPE_TRACEPOINT)
			offer.bases = KSTROBE_BASES_OF_TRACEPOINT;
		else if (IS_ENABLED(CONFIG_PERF_EVENTS) && request->type == PERF_TYPE_SOFTWARE && !kstrobe_is_clock(request))
			offer.bases = KSTROBE_BASES_OF_COUNTER;
		break;
	case KSTROBE_SOURCE_KPROBE:
	case KSTROBE_SOURCE_UPROBE:
		offer.bases = KSTROBE_BASES_OF_PROBE;
		break;
	case KSTROBE_SOURCE_KRETPROBE:
		offer.entry_bases = KSTROBE_BASES_OF_PROBE;
		offer.bases = KSTROBE_BASES_OF_RETURN;
		break;
	case KSTROBE_SOURCE_USER_RETURN:
		offer.entry_bases = KSTROBE_BASES_OF_PROBE;
		offer.bases = KSTROBE_BASES_OF_USER_RETURN;
		break;
	case KSTROBE_SOURCE_URETPROBE:
		offer.bases = KSTROBE_BASES_OF_USER_RETURN;
		break;
	}
	return offer;
}

/* Reading the kernel's memory takes CAP_SYS_RAWIO. Lockdown for confidentiality forbids that, and tracefs's fields too. */
static int check_privilege(const struct kstrobe_source *source, const struct kstrobe_program *program)
{
	const struct kstrobe_fetch *fetch;

	if (source->is_in_user)
		return 0;
	for (fetch = program->fetches; fetch < program->fetches + program->nr_fetches; fetch++) {
		if (~fetch->user_loads & (BIT(fetch->nr_loads) - 1) && !capable(CAP_SYS_RAWIO))
			return -EPERM;
		if (fetch->nr_loads || (fetch->base >= KSTROBE_BASE_FIELD && fetch->base <= KSTROBE_BASE_REL_LOC)) {
			int error = security_locked_down(LOCKDOWN_KPROBES);

			if (error)
				return error;
		}
	}
	return 0;
}

static int allocate_shared(struct kstrobe_source *source, const struct kstrobe_program *program)
{
	struct kstrobe_sources *sources = source->sources;

	if (!source->is_in_user && !sources->string_rooms) {
		sources->string_rooms = alloc_percpu(struct kstrobe_string_room);
		if (!sources->string_rooms)
			return -ENOMEM;
	}
	if (program->nr_factors && !sources->totals) {
		sources->totals = kstrobe_alloc(sizeof(*sources->totals) << TOTALS_BITS);
		if (!sources->totals)
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_program_attach(struct kstrobe_source *source, const struct kstrobe_ioc_source *request,
			   struct kstrobe_probe_spec *spec)
{
	const struct kstrobe_program_offer offer = offer_of(request);
	const struct kstrobe_ioc_config *config = source->sources->config;
	const struct kstrobe_program *program = spec->program;
	unsigned int i;
	int error;

	if (!offer.bases || !kstrobe_program_is_valid(program, &offer) ||
	    (request->flags & KSTROBE_SOURCE_GROWING_PERIOD && !program->nr_factors))
		return -EINVAL;
	source->is_in_user = spec->file;
	source->word_size = spec->is_32_bit ? sizeof(u32) : sizeof(u64);
	source->values_size = kstrobe_values_max_size(program, 0);
	if (config->ring_size < 2 * (kstrobe_sample_max_size(config) + source->values_size))
		return -ERANGE;
	error = check_privilege(source, program) ?: allocate_shared(source, program);
	if (error)
		return error;

	for (i = 0; i < program->nr_fetches; i++) {
		if (program->fetches[i].flags & KSTROBE_FETCH_AT_ENTRY)
			source->kept_size = kstrobe_values_max_size(program, KSTROBE_FETCH_AT_ENTRY);
	}
	get_random_bytes(&source->random, sizeof(source->random));
	swap(source->program, spec->program);
	return 0;
}

void kstrobe_programs_deinit(struct kstrobe_sources *sources)
{
	free_percpu(sources->string_rooms);
	kstrobe_free(sources->totals);
}
