// SPDX-License-Identifier: GPL-2.0-only
/* Adds to a sample what the reader needs to finish its walk. */
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "sample/defer.h"
#include "sample/resident.h"

#define SMALL_SAMPLE	SZ_8K
#define KEPT_FOR_SMALL	SZ_128K
/* This much of a stack is searched for addresses of generated code. */
#define SEARCHED_SIZE	SZ_16K

/*
 * A frame may span pages that were never touched, so the copy goes on past a
 * fault. It is a raw copy: in some kernels the checked one takes the vmalloc lock, and
 * access_ok() warns in an interrupt. A part lies within a page, so its start tells
 * whether it is all user memory.
 */
static u64 copy_blocks(void *to, unsigned long start, unsigned long size)
{
	u64 valid = 0, bit = 1;

	for (; size; bit <<= 1) {
		unsigned long part = min(size, KSTROBE_STACK_BLOCK - start % KSTROBE_STACK_BLOCK);
		const void __user *from = kstrobe_arch_user_pointer(start);

		if ((unsigned long)from == start &&
		    (!raw_copy_from_user(to, from, part) || kstrobe_resident_read(to, start, part)))
			valid |= bit;
		else
			memset(to, 0, part);
		to += part;
		start += part;
		size -= part;
	}
	return valid;
}

static unsigned long size_up_to(unsigned long start, unsigned long top, unsigned long limit)
{
	return top > start ? min(ALIGN(top - start, 8), limit) : limit;
}

/*
 * The first thread's frames end where its arguments begin. C libraries put any other
 * thread's own data at the top of its stack.
 */
static unsigned long stack_size(struct task_struct *task, const struct kstrobe_walk *walk, unsigned long start,
				unsigned long limit)
{
	limit = size_up_to(start, current->mm->start_stack + 16, limit);
	if (thread_group_leader(task))
		return limit;
	return size_up_to(start, walk->thread_pointer, limit);
}

/*
 * The ring's last quarter is for samples that need no copy. Some more is for those with a small one,
 * which a few deep stacks would otherwise crowd out.
 */
static bool can_spare(const struct kstrobe_ring *ring, unsigned long size)
{
	unsigned long quarter = ring->size / 4;

	if (size > SMALL_SAMPLE && quarter >= KEPT_FOR_SMALL)
		size += KEPT_FOR_SMALL;
	return size + quarter <= kstrobe_ring_space(ring);
}

struct kstrobe_deferred *kstrobe_defer_begin(const struct kstrobe_sampler *sampler,
					     const struct kstrobe_cpu *cpu,
					     struct task_struct *task,
					     struct kstrobe_sample *sample, u32 lists_size)
{
	const struct kstrobe_machine *machine = kstrobe_machine_of(KSTROBE_MACHINE, sample);
	const struct kstrobe_ranges *ranges = cpu->user.ranges;
	unsigned long start = round_down(cpu->user.walk.regs.reg[machine->sp] - machine->red_zone,
					 8);
	u32 all_ranges = kstrobe_ranges_count(ranges);
	u32 nr_ranges = min_t(u32, all_ranges, KSTROBE_MAX_LISTED_RANGES);
	struct kstrobe_deferred *deferred = (void *)sample + sample->header.size;
	u32 ranges_offset = sample->header.size + sizeof(*deferred);
	u32 hijacks_offset = ranges_offset + nr_ranges * sizeof(struct kstrobe_range);
	u32 others = hijacks_offset + lists_size;
	u32 most = kstrobe_defer_max_copy(sampler->flags, sampler->stack_copy);
	u32 size = stack_size(task, &cpu->user.walk, start, most + sizeof(u64));
	bool has_jit = cpu->user.walk.defers_jit && cpu->user.walk.has_unknown_jit;

	if (has_jit)
		others += KSTROBE_FINGERPRINTS_SIZE;
	/* A larger copy is worth its space only if it has the whole stack. */
	if (size > most || !can_spare(&cpu->ring, others + size))
		size = min(size, sampler->stack_copy);
	if (!can_spare(&cpu->ring, others + size))
		return NULL;

	*deferred = (struct kstrobe_deferred) {
		.stack_start = start,
		.stack_size = size,
		.ranges_offset = ranges_offset,
		.nr_ranges = nr_ranges,
		.hijacks_offset = hijacks_offset,
		.flags = has_jit ? KSTROBE_DEFERRED_FINGERPRINTS : 0,
	};
	if (ranges->is_partial || nr_ranges < all_ranges)
		deferred->flags |= KSTROBE_DEFERRED_MORE_RANGES;
	kstrobe_ranges_copy((void *)sample + ranges_offset, nr_ranges, ranges);
	return deferred;
}

/* Adds a fingerprint of the code at @address, if that is generated code and there is room. */
static noinline void add_fingerprint(const struct kstrobe_ranges *ranges,
				     struct kstrobe_fingerprint *all, u64 address)
{
	const struct kstrobe_code_range *code = kstrobe_ranges_find(ranges, address, address + 1);
	u64 words[KSTROBE_FINGERPRINT_WORDS], start = kstrobe_fingerprint_start(address);
	size_t index;

	if (!code || code->file)
		return;
	index = kstrobe_fingerprint_find(all, address);
	if (index < KSTROBE_NR_FINGERPRINTS && !all[index].address && copy_blocks(words, start, sizeof(words))) {
		all[index].address = start;
		all[index].hash = kstrobe_fingerprint_hash(words);
	}
}

static void take_fingerprints(const struct kstrobe_ranges *ranges, struct kstrobe_sample *sample,
			      const struct kstrobe_deferred *deferred)
{
	const struct kstrobe_range *range = (void *)sample + deferred->ranges_offset;
	const u64 *stack = (void *)sample + deferred->stack_offset;
	struct kstrobe_fingerprint *all = (void *)stack - KSTROBE_FINGERPRINTS_SIZE;
	u32 i, nr_words = min_t(u32, deferred->stack_size, SEARCHED_SIZE) / sizeof(*stack);
	const struct kstrobe_regs *regs = &deferred->regs;
	u64 low = U64_MAX, high = 0;

	/* Most words lie outside these bounds, and so need no search. */
	for (i = 0; i < deferred->nr_ranges; i++) {
		if (!range[i].file_id) {
			low = min(low, range[i].start);
			high = max(high, range[i].end);
		}
	}

	memset(all, 0, KSTROBE_FINGERPRINTS_SIZE);
	add_fingerprint(ranges, all, regs->pc);
	if (KSTROBE_MACHINE->link != KSTROBE_NO_REG)
		add_fingerprint(ranges, all, (regs->reg[KSTROBE_MACHINE->link % KSTROBE_NR_REGS] &
					      regs->address_mask) - 1);
	for (i = 0; i < nr_words && !all[KSTROBE_NR_FINGERPRINTS - 1].address; i++) {
		u64 address = (stack[i] & regs->address_mask) - 1;

		if (address >= low && address < high)
			add_fingerprint(ranges, all, address);
	}
}

void kstrobe_defer_end(const struct kstrobe_cpu *cpu, struct kstrobe_sample *sample,
		       struct kstrobe_deferred *deferred, u32 lists_size)
{
	bool has_fingerprints = deferred->flags & KSTROBE_DEFERRED_FINGERPRINTS;

	deferred->stack_offset = deferred->hijacks_offset + lists_size +
				 (has_fingerprints ? KSTROBE_FINGERPRINTS_SIZE : 0);
	deferred->stack_valid = copy_blocks((void *)sample + deferred->stack_offset,
					    deferred->stack_start, deferred->stack_size);
	if (has_fingerprints)
		take_fingerprints(cpu->user.ranges, sample, deferred);
	sample->deferred_offset = sample->header.size;
	sample->header.size = deferred->stack_offset + deferred->stack_size;
}
