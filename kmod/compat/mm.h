/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in memory management. */
#ifndef KSTROBE_COMPAT_MM_H
#define KSTROBE_COMPAT_MM_H

#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#ifndef KSTROBE_EXPORTS_mmput_async
#define mmput_async mmput
#endif

#ifndef SZ_4G
#define SZ_4G (1UL << 32)
#endif

/* totalram_pages was a variable before 5.0. */
#ifndef KSTROBE_HAS_TOTALRAM_FUNCTION
#define totalram_pages() totalram_pages
#endif

#ifndef KSTROBE_HAS_mmgrab
#define mmgrab(mm) atomic_inc(&(mm)->mm_count)
#endif

/* Before the maple tree of 6.1, the VMAs formed a list, which an exit freed without any lock. */
#ifdef VMA_ITERATOR
#define KSTROBE_EXIT_TAKES_MMAP_LOCK 1
#else
#define KSTROBE_EXIT_TAKES_MMAP_LOCK 0
#define VMA_ITERATOR(name, mm, address) struct vm_area_struct *name = find_vma(mm, address)
#define for_each_vma(iterator, vma) for ((vma) = (iterator); (vma); (vma) = (vma)->vm_next)
#endif

/*
 * These came with 5.8. On older kernels, only a task that scans its own mm waits for the read lock.
 */
#ifndef KSTROBE_HAS_mmap_read_trylock
#define mmap_read_trylock(mm)		down_read_trylock(&(mm)->mmap_sem)
#define mmap_read_lock_killable(mm)	({ down_read(&(mm)->mmap_sem); 0; })
#define mmap_read_unlock(mm)		up_read(&(mm)->mmap_sem)
#define mmap_write_trylock(mm)		down_write_trylock(&(mm)->mmap_sem)
#define mmap_write_lock_killable(mm)	down_write_killable(&(mm)->mmap_sem)
#define mmap_write_unlock(mm)		up_write(&(mm)->mmap_sem)
#endif

/* Before the folios of 5.16, a compound page's head had their fields. */
#ifdef page_folio
#define kstrobe_folio_of(head) page_folio(head)
#else
#define kstrobe_folio_of(head) (head)
#endif

/* __vmalloc() lost its last parameter in 5.8. */
#ifndef KSTROBE_HAS_VMALLOC_WITHOUT_PROT
#define __vmalloc(size, flags) __vmalloc(size, flags, PAGE_KERNEL)
#endif

/* The flags of shmem_file_setup() became a structure in Linux 7. */
#ifdef KSTROBE_HAS_SHMEM_FLAGS_STRUCT
#define KSTROBE_SHMEM_NORESERVE mk_vma_flags(VMA_NORESERVE_BIT)
#else
#define KSTROBE_SHMEM_NORESERVE VM_NORESERVE
#endif

#if !defined(KSTROBE_HAS_kvzalloc) && !defined(kvzalloc)
static inline void *kvzalloc_node(size_t size, gfp_t flags, int node)
{
	void *object = kzalloc_node(size, size > PAGE_SIZE ? flags | __GFP_NORETRY : flags, node);

	return object || size <= PAGE_SIZE ? object : vzalloc_node(size, node);
}
#endif

/* The forerunner of this flag, __GFP_REPEAT, would start the OOM killer for a single page. */
#ifndef __GFP_RETRY_MAYFAIL
#define __GFP_RETRY_MAYFAIL __GFP_NORETRY
#endif

/* This cannot overflow, since no count of ours has more than 32 bits. */
#ifndef struct_size
#define struct_size(pointer, member, count) \
	(sizeof(*(pointer)) + (size_t)(count) * sizeof(*(pointer)->member))
#endif

#endif
