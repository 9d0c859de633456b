// SPDX-License-Identifier: GPL-2.0-only
/* When and how the user's state can be read on arm64. */
#include <linux/mm.h>

#include "arch.h"
#include "compat/pgtable.h"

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
	pgd_t *top = pgd_offset(current->mm, address), pgd = READ_ONCE(*top);
	p4d_t p4d, *next;
	pud_t pud;
	pmd_t pmd, *slot;

	if (pgd_none(pgd))
		return NULL;
	next = p4d_offset_lockless(top, pgd, address);
	p4d = READ_ONCE(*next);
	if (p4d_none(p4d) || p4d_bad(p4d))
		return NULL;
	pud = READ_ONCE(*pud_offset_lockless(next, p4d, address));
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
