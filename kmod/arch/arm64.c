// SPDX-License-Identifier: GPL-2.0-only
/* Kernel stacks on arm64, and when and how the user's state can be read. */
#include <linux/mm.h>
#include <linux/sched/task_stack.h>
#include <linux/stacktrace.h>
#include <asm/pgtable.h>

#include "arch.h"

/* More than the frames that lie between an event and this file. */
#define HANDLER_FRAMES 32

static u32 find_frame(const unsigned long *frames, u32 count, unsigned long address)
{
	u32 i = 0;

	while (i < count && frames[i] != address)
		i++;
	return i;
}

struct frame_record {
	unsigned long fp, lr;
};

/*
 * Counts our own frames, and sets @has_pc if @pc follows them. Before 5.16, a kretprobe's
 * trampoline has no frame record, so the caller shows only by its own return address.
 */
static u32 count_own(const unsigned long *frames, u32 count, const struct kstrobe_hit *hit,
		     unsigned long pc, bool *has_pc)
{
	u32 own = find_frame(frames, count, pc), outer = count;
	struct frame_record record;

	if (hit->function &&
	    !copy_from_kernel_nofault(&record, (void *)hit->regs->regs[29], sizeof(record)))
		outer = find_frame(frames, count, kstrobe_arm64_unsign(record.lr));
	*has_pc = own < count && own <= outer;
	return min(own, outer);
}

/* The frames that no record holds. Returns how many. */
static u32 list_innermost(const struct kstrobe_hit *hit, unsigned long pc, unsigned long *frames)
{
	u32 count = 0;

	if (hit->function)
		frames[count++] = hit->function;
	frames[count++] = pc;
	if (hit->at_entry)
		frames[count++] = kstrobe_arm64_unsign(hit->regs->regs[30]);
	return count;
}

/*
 * No exported unwinder starts from a set of registers. So this unwinds from here,
 * and drops what lies before the interrupted pc.
 */
void kstrobe_arch_kernel_stack(const struct kstrobe_hit *hit, struct kstrobe_sample *sample,
			       u32 room)
{
	unsigned long *frames = (unsigned long *)kstrobe_frames(sample), inner[3];
	unsigned long pc = hit->kernel_pc ?: hit->regs->pc, link = hit->regs->regs[30];
	u32 nr_inner = min(list_innermost(hit, pc, inner), room), count, own = 0;
	bool has_pc;

	/* A small @room could fill up with our own frames, so count those first. */
	if (room < 2 * HANDLER_FRAMES) {
		unsigned long head[HANDLER_FRAMES];

		own = count_own(head, stack_trace_save(head, HANDLER_FRAMES, 0), hit, pc, &has_pc);
	}
	count = stack_trace_save(frames, room, own);
	own = count_own(frames, count, hit, pc, &has_pc);
	if (count == room || own == count || count - own - has_pc > room - nr_inner)
		sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;

	own += has_pc;
	count = min(count - own, room - nr_inner);
	memmove(frames + nr_inner, frames + own, count * sizeof(*frames));
	memcpy(frames, inner, nr_inner * sizeof(*frames));
	sample->nr_kernel = nr_inner + count;

	/* A function that has no frame record yet has its caller only here. */
	if (nr_inner == 1 && has_pc && link & KSTROBE_KERNEL_HALF)
		sample->kernel_link = kstrobe_arm64_unsign(link);
}

/* No unwinder for another task is exported either. The outermost record is zero. */
void kstrobe_arch_task_stack(struct task_struct *task, struct kstrobe_sample *sample, u32 room)
{
	unsigned long low = (unsigned long)task_stack_page(task), fp = thread_saved_fp(task);
	unsigned long last = low + THREAD_SIZE - sizeof(struct frame_record);

	while (fp) {
		struct frame_record *record = (void *)fp;
		unsigned long lr;

		if (fp < low || fp > last || fp % 8 || sample->nr_kernel == room) {
			sample->header.flags |= KSTROBE_SAMPLE_KERNEL_CUT;
			return;
		}
		low = fp + sizeof(*record);
		lr = READ_ONCE_NOCHECK(record->lr);
		fp = READ_ONCE_NOCHECK(record->fp);
		if (lr & KSTROBE_KERNEL_HALF)
			kstrobe_frames(sample)[sample->nr_kernel++] = kstrobe_arm64_unsign(lr);
	}
}

/* Exception entry saves all the user's registers before it unmasks anything. */
bool kstrobe_arch_user_state_valid(struct pt_regs *regs)
{
	u64 ttbr = read_sysreg(ttbr0_el1);

#ifdef CONFIG_ARM64_SW_TTBR0_PAN
	/* This emulation of PAN loads the user's tables only for the access itself. */
	if (system_uses_ttbr0_pan())
		ttbr = READ_ONCE(current_thread_info()->ttbr0);
#endif
	return (ttbr & GENMASK_ULL(47, 1)) == phys_to_ttbr(virt_to_phys(current->mm->pgd));
}

/* The last entry on the way to @address, which maps a block of @size bytes. */
static pte_t *find_entry(unsigned long address, unsigned long *size)
{
	pgd_t *pgd = pgd_offset(current->mm, address);
	p4d_t p4d;
	pud_t pud;
	pmd_t pmd, *slot;

	if (pgd_none(READ_ONCE(*pgd)))
		return NULL;
	p4d = READ_ONCE(*p4d_offset(pgd, address));
	if (p4d_none(p4d) || p4d_bad(p4d))
		return NULL;
	pud = READ_ONCE(*pud_offset_lockless(p4d_offset(pgd, address), p4d, address));
	if (pud_none(pud) || pud_bad(pud))
		return NULL;
	slot = pmd_offset(&pud, address);
	pmd = READ_ONCE(*slot);
	/* With two levels, @slot is only our copy. */
	if (CONFIG_PGTABLE_LEVELS == 2 && !pmd_table(pmd))
		return NULL;

	*size = pmd_table(pmd) ? PAGE_SIZE : PMD_SIZE;
	return pmd_table(pmd) ? pte_offset_kernel(&pmd, address) : (pte_t *)slot;
}

/*
 * Before ARMv8.1, the first touch of a page that is marked as not accessed faults, and
 * fork marks all of a child's pages so. Such a page is read through the linear map. Page
 * tables are freed by RCU, but the page is not, so the entry must be the same afterwards.
 */
bool kstrobe_arch_read_dormant(void *to, u64 address, size_t size)
{
	const pteval_t wanted = PTE_VALID | PTE_USER;
	unsigned long block;
	pte_t *slot, entry;

	if (address >= TASK_SIZE_64 || offset_in_page(address) + size > PAGE_SIZE)
		return false;
	slot = find_entry(address, &block);
	if (!slot)
		return false;
	entry = READ_ONCE(*slot);
	if ((pte_val(entry) & (wanted | PTE_AF | PTE_SPECIAL)) != wanted ||
	    !pfn_valid(pte_pfn(entry)))
		return false;

	if (copy_from_kernel_nofault(to, pfn_to_kaddr(pte_pfn(entry)) + address % block, size))
		return false;
	/* The copy comes before the second look at the entry. */
	smp_rmb();
	return pte_same(entry, READ_ONCE(*slot));
}
