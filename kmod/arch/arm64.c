// SPDX-License-Identifier: GPL-2.0-only
/* Says when the user's state can be read on arm64, and reads the code that the kernel maps for users. */
#include <linux/mm.h>

#include "arch/arch.h"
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

size_t kstrobe_arch_special_size(struct vm_area_struct *vma)
{
	const struct vm_special_mapping *mapping = vma->vm_private_data;

	return mapping->pages && !vma->vm_pgoff ? vma->vm_end - vma->vm_start : 0;
}

void kstrobe_arch_special_read(struct vm_area_struct *vma, void *to)
{
	const struct vm_special_mapping *mapping = vma->vm_private_data;
	unsigned long i;

	for (i = 0; i < vma_pages(vma) && mapping->pages[i]; i++)
		memcpy(to + i * PAGE_SIZE, page_address(mapping->pages[i]), PAGE_SIZE);
}
