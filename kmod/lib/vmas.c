// SPDX-License-Identifier: GPL-2.0-only
/*
 * Locks another process's VMAs, in such a way that the process still closes its own files.
 *
 * The last user of an mm closes the files that it maps. If that were us, a parent could see its
 * child exit and then find the child's mount still busy. So an exit has to wait for us.
 */
#include <linux/mm.h>
#include <linux/sched/mm.h>

#include "lib/vmas.h"

#if KSTROBE_EXIT_TAKES_MMAP_LOCK

/* The VMAs are freed under the write lock, so we need not be a user of the mm at all. */
static int keep_if_alive(struct kstrobe_vmas_lock *lock, struct mm_struct *mm)
{
	lock->mm = mm;
	if (atomic_read(&mm->mm_users))
		return 0;
	mmap_read_unlock(mm);
	return -ESRCH;
}

int kstrobe_vmas_trylock(struct kstrobe_vmas_lock *lock, struct mm_struct *mm)
{
	if (mmap_read_trylock(mm))
		return keep_if_alive(lock, mm);
	return atomic_read(&mm->mm_users) ? -EAGAIN : -ESRCH;
}

int kstrobe_vmas_lock_killable(struct kstrobe_vmas_lock *lock, struct mm_struct *mm)
{
	if (mmap_read_lock_killable(mm))
		return -EINTR;
	return keep_if_alive(lock, mm);
}

void kstrobe_vmas_unlock(struct kstrobe_vmas_lock *lock)
{
	mmap_read_unlock(lock->mm);
}

#else

static void release(struct kstrobe_vmas_lock *lock)
{
	if (lock->exclusive)
		mmap_write_unlock(lock->mm);
	else
		mmap_read_unlock(lock->mm);
}

/*
 * The VMAs are freed with no lock, so we must be a user of the mm. A task takes the read lock just
 * before it stops being one. So we take the write lock, and stop being a user before we release it.
 */
static int keep_if_alive(struct kstrobe_vmas_lock *lock, struct mm_struct *mm, bool exclusive)
{
	*lock = (struct kstrobe_vmas_lock) { .mm = mm, .exclusive = exclusive };
	if (mmget_not_zero(mm))
		return 0;
	release(lock);
	return -ESRCH;
}

int kstrobe_vmas_trylock(struct kstrobe_vmas_lock *lock, struct mm_struct *mm)
{
	int users = atomic_read(&mm->mm_users);

	if (mmap_write_trylock(mm))
		return keep_if_alive(lock, mm, true);
	/* The page faults of many threads could deny us the write lock for ever. */
	if (users > 1 && mmap_read_trylock(mm))
		return keep_if_alive(lock, mm, false);
	return users ? -EAGAIN : -ESRCH;
}

int kstrobe_vmas_lock_killable(struct kstrobe_vmas_lock *lock, struct mm_struct *mm)
{
	if (mmap_write_lock_killable(mm))
		return -EINTR;
	return keep_if_alive(lock, mm, true);
}

void kstrobe_vmas_unlock(struct kstrobe_vmas_lock *lock)
{
	bool is_last_user = !atomic_add_unless(&lock->mm->mm_users, -1, 1);

	release(lock);
	if (is_last_user)
		mmput_async(lock->mm);
}

#endif
