// SPDX-License-Identifier: GPL-2.0-only
/* Adds to a sample what the reader needs to finish its walk. */
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "defer.h"
#include "ranges.h"
#include "resident.h"
#include "ring.h"

u32 kstrobe_defer_max_size(const struct kstrobe_ioc_config *config)
{
	return sizeof(struct kstrobe_deferred) +
	       KSTROBE_MAX_LISTED_RANGES * sizeof(struct kstrobe_range) +
	       KSTROBE_MAX_HIJACKS * sizeof(struct kstrobe_hijack) + config->stack_copy;
}

/*
 * A frame may span pages that were never touched, so the copy goes on past a
 * fault. It is a raw copy: in some kernels the checked one takes the vmalloc lock, and
 * access_ok() warns in an interrupt. A part lies within a page, so its start tells whose it is.
 */
static u64 copy_stack(void *to, unsigned long start, unsigned long size)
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

/* An entry may have been read from freed memory, so only one that fits the copy goes out. */
static u32 copy_hijacks(struct kstrobe_hijack *to, struct kstrobe_hijacks from, unsigned long start,
			unsigned long size)
{
	u32 count = 0;

	for (; from.next < from.end; from.next++) {
		if (from.next->sp - start <= size)
			to[count++] = *from.next;
	}
	return count;
}

static unsigned long size_up_to(unsigned long start, unsigned long top, unsigned long limit)
{
	return top > start ? min(ALIGN(top - start, 8), limit) : limit;
}

/*
 * The first thread's frames end where its arguments begin. C libraries put any other
 * thread's own data at the top of its stack.
 */
static unsigned long stack_size(struct task_struct *task, unsigned long start, unsigned long limit)
{
	limit = size_up_to(start, current->mm->start_stack + 16, limit);
	if (thread_group_leader(task))
		return limit;
	return size_up_to(start, kstrobe_arch_thread_pointer(task), limit);
}

int kstrobe_defer(const struct kstrobe_ioc_config *config, const struct kstrobe_ring *ring,
		  struct kstrobe_sample *sample, const struct kstrobe_unfinished *walk)
{
	const struct kstrobe_machine *machine = KSTROBE_MACHINE;
	const struct kstrobe_ranges *ranges = walk->ranges;
	const struct kstrobe_regs *regs = walk->regs;
	unsigned long start = round_down(regs->reg[machine->sp] - machine->red_zone, 8);
	u32 all_ranges = kstrobe_ranges_count(ranges);
	u32 nr_ranges = min_t(u32, all_ranges, KSTROBE_MAX_LISTED_RANGES);
	struct kstrobe_deferred *deferred = (void *)sample + sample->header.size;
	u32 ranges_offset = sample->header.size + sizeof(*deferred);
	u32 hijacks_offset = ranges_offset + nr_ranges * sizeof(struct kstrobe_range);
	u32 size = stack_size(walk->task, start, config->stack_copy);
	u32 nr_hijacks = walk->hijacks.end - walk->hijacks.next;
	u32 stack_offset = hijacks_offset + nr_hijacks * sizeof(struct kstrobe_hijack);
	int reg;

	/* The ring's last quarter is for samples that need no copy. */
	if (stack_offset + size + ring->size / 4 > kstrobe_ring_room(ring))
		return KSTROBE_END_DEFER_LIMIT;
	nr_hijacks = copy_hijacks((void *)sample + hijacks_offset, walk->hijacks, start, size);
	stack_offset = hijacks_offset + nr_hijacks * sizeof(struct kstrobe_hijack);

	*deferred = (struct kstrobe_deferred) {
		.regs = {
			.pc = regs->pc,
			.address_mask = regs->address_mask,
			.entry_sp = regs->entry_sp,
			.known = regs->known,
			.flags = regs->flags,
		},
		.stack_start = start,
		.stack_offset = stack_offset,
		.stack_size = size,
		.ranges_offset = ranges_offset,
		.nr_ranges = nr_ranges,
		.hijacks_offset = hijacks_offset,
		.nr_hijacks = nr_hijacks,
	};
	/* The others were never written, or hold what an earlier walk left. */
	for (reg = 0; reg < machine->nr_regs; reg++) {
		if (regs->known & kstrobe_reg_bit(reg))
			deferred->regs.reg[reg] = regs->reg[reg];
	}
	if (ranges->partial || nr_ranges < all_ranges)
		deferred->flags |= KSTROBE_DEFERRED_MORE_RANGES;
	if (walk->has_jit)
		deferred->flags |= KSTROBE_DEFERRED_HAS_JIT;
	kstrobe_ranges_copy((void *)sample + ranges_offset, nr_ranges, ranges);
	deferred->stack_valid = copy_stack((void *)sample + stack_offset, start, size);

	sample->deferred_offset = sample->header.size;
	sample->header.size = stack_offset + size;
	return KSTROBE_END_DEFERRED;
}
