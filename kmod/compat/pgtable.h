/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in page tables. */
#ifndef KSTROBE_COMPAT_PGTABLE_H
#define KSTROBE_COMPAT_PGTABLE_H

#include <linux/mm.h>
#include <asm/pgtable.h>

#ifndef KSTROBE_HAS_read_cr3_pa
#define read_cr3_pa() (read_cr3() & PHYSICAL_PAGE_MASK)
#endif

#ifndef phys_to_ttbr
#define phys_to_ttbr(address) (address)
#endif

/* Before 4.11, the level between the PGD and the PUD did not exist even in name. */
#if !defined(KSTROBE_HAS_p4d_t) && !defined(p4d_t)
#define p4d_t				pgd_t
#define p4d_offset(pgd, address)	(pgd)
#define p4d_none			pgd_none
#define p4d_bad				pgd_bad
#endif

#ifndef p4d_offset_lockless
#define p4d_offset_lockless(slot, pgd, address) p4d_offset(&(pgd), address)
#endif
#ifndef pud_offset_lockless
#define pud_offset_lockless(slot, p4d, address) pud_offset(&(p4d), address)
#endif

#endif
