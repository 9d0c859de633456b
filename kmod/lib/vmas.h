/* SPDX-License-Identifier: GPL-2.0-only */
/* Locks another process's VMAs, in such a way that the process still closes its own files. */
#ifndef KSTROBE_LIB_VMAS_H
#define KSTROBE_LIB_VMAS_H

#include <linux/mm_types.h>

struct kstrobe_vmas_lock {
	struct mm_struct *mm;
	bool exclusive;
};

/*
 * The caller holds @mm by mmgrab(). Both functions return -ESRCH if the process has let go of it.
 * The first returns -EAGAIN if the lock is busy. The second waits, and returns -EINTR after a
 * SIGKILL.
 */
int kstrobe_vmas_trylock(struct kstrobe_vmas_lock *lock, struct mm_struct *mm);
int kstrobe_vmas_lock_killable(struct kstrobe_vmas_lock *lock, struct mm_struct *mm);
void kstrobe_vmas_unlock(struct kstrobe_vmas_lock *lock);

#endif
