// SPDX-License-Identifier: GPL-2.0-only
/* Says when the user's state can be read on arm64, and reads the code that the kernel maps for users. */
#include <linux/mm.h>

#include "arch/arch.h"
#include "compat/pgtable.h"

/* Exception entry saves all the user's registers before it unmasks anything. */
bool kstrobe_arch_user_state_valid(struct pt_regs *regs)
{
	return kstrobe_arch_has_user_tables(regs);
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
