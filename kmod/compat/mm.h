/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in memory management. */
#ifndef KSTROBE_COMPAT_MM_H
#define KSTROBE_COMPAT_MM_H

#include <linux/mm.h>
#include <linux/sched/mm.h>

#ifndef KSTROBE_EXPORTS_mmput_async
#define mmput_async mmput
#endif

/* Before the maple tree of 6.1, the VMAs formed a list. */
#ifndef KSTROBE_HAS_VMA_ITERATOR
#define VMA_ITERATOR(name, mm, address) struct vm_area_struct *name = find_vma(mm, address)
#define for_each_vma(iterator, vma) for ((vma) = (iterator); (vma); (vma) = (vma)->vm_next)
#endif

#endif
