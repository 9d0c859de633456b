// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads user memory that is in RAM, even where touching it would fault.
 *
 * A sample cannot handle a page fault, and a resident page faults in several states:
 *
 *  - NUMA balancing has made it PROT_NONE, to learn which CPU touches it next.
 *  - It is marked as not accessed, on an arm64 core that does not set that flag by itself.
 *    fork() marks all of a child's pages so.
 *  - The thread has disabled the page's protection key.
 *  - It has memory tags, and the walk strips the tag from each address.
 *
 * Such a page is found in the page tables, and read through the kernel's linear map.
 */
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#include "arch/arch.h"
#include "compat/pgtable.h"
#include "sample/resident.h"

/* Returns a copy of the entry, which is empty if there is none. */
static pmd_t find_pmd(unsigned long address)
{
	pgd_t *pgd_slot = pgd_offset(current->mm, address), pgd = READ_ONCE(*pgd_slot);
	p4d_t *p4d_slot, p4d;
	pud_t pud;

	if (pgd_none(pgd))
		return __pmd(0);
	p4d_slot = p4d_offset_lockless(pgd_slot, pgd, address);
	p4d = READ_ONCE(*p4d_slot);
	if (p4d_none(p4d) || p4d_bad(p4d))
		return __pmd(0);
	pud = READ_ONCE(*pud_offset_lockless(p4d_slot, p4d, address));
	if (pud_none(pud) || pud_bad(pud))
		return __pmd(0);
	return READ_ONCE(*pmd_offset(&pud, address));
}

/* Returns the frame number of the ordinary page at @address, or zero. */
static unsigned long find_pfn(unsigned long address)
{
	pmd_t pmd = find_pmd(address);
	pte_t pte;

	if (!pmd_present(pmd))
		return 0;
	if (kstrobe_arch_pmd_is_huge(pmd))
		return pmd_pfn(pmd) + (address & ~PMD_MASK) / PAGE_SIZE;
	pte = READ_ONCE(*pte_offset_kernel(&pmd, address));
	return pte_present(pte) && !pte_special(pte) ? pte_pfn(pte) : 0;
}

/*
 * With interrupts off, no page table can be freed. The page itself can be, so the copy counts only
 * if the same page is there afterwards.
 */
static bool read_within_page(void *to, unsigned long address, size_t size)
{
	unsigned long flags, pfn;
	bool is_read;

	local_irq_save(flags);
	pfn = find_pfn(address);
	is_read = pfn && pfn_valid(pfn) &&
		  !copy_from_kernel_nofault(to, pfn_to_kaddr(pfn) + offset_in_page(address), size);
	/*
	 * Pairs with the TLB flush by which an unmap orders its change of the entry before the
	 * page's reuse.
	 */
	smp_rmb();
	is_read = is_read && find_pfn(address) == pfn;
	local_irq_restore(flags);
	return is_read;
}

bool kstrobe_resident_read(void *to, unsigned long address, size_t size)
{
	while (size) {
		size_t part = min_t(size_t, size, PAGE_SIZE - offset_in_page(address));

		if (address >= KSTROBE_USER_END || !read_within_page(to, address, part))
			return false;
		to += part;
		address += part;
		size -= part;
	}
	return true;
}

unsigned long kstrobe_resident_hole(unsigned long address)
{
	unsigned long flags;
	bool is_empty;

	local_irq_save(flags);
	is_empty = current->mm && address < KSTROBE_USER_END && pmd_none(find_pmd(address));
	local_irq_restore(flags);
	return is_empty ? PMD_SIZE : 0;
}

bool kstrobe_resident_owner(unsigned long address, struct kstrobe_page_owner *owner)
{
	unsigned long flags, pfn;
	bool is_found;

	if (address >= KSTROBE_USER_END)
		return false;
	local_irq_save(flags);
	pfn = find_pfn(address);
	is_found = pfn && pfn_valid(pfn);
	if (is_found) {
		struct page *page = pfn_to_page(pfn), *head = compound_head(page);

		owner->is_anonymous = PageAnon(head);
		owner->mapping = READ_ONCE(kstrobe_folio_of(head)->mapping);
		owner->index = READ_ONCE(kstrobe_folio_of(head)->index) + pfn - page_to_pfn(head);
		/* Pairs with the TLB flush, as in read_within_page(). */
		smp_rmb();
		is_found = owner->mapping && find_pfn(address) == pfn;
	}
	local_irq_restore(flags);
	return is_found;
}
