/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in access to user memory. */
#ifndef KSTROBE_COMPAT_UACCESS_H
#define KSTROBE_COMPAT_UACCESS_H

#include <linux/uaccess.h>

/*
 * Where set_fs() exists, a sample can land under KERNEL_DS. A user read would
 * then run with the kernel's rights, and its fault is an oops on arm64.
 */
#ifdef KSTROBE_HAS_SET_FS
struct kstrobe_user_limit {
	mm_segment_t old;
};

static inline void kstrobe_user_limit_force(struct kstrobe_user_limit *limit)
{
	limit->old = get_fs();
	if (limit->old == KERNEL_DS)
		set_fs(USER_DS);
}

static inline void kstrobe_user_limit_restore(const struct kstrobe_user_limit *limit)
{
	if (limit->old == KERNEL_DS)
		set_fs(KERNEL_DS);
}
#else
struct kstrobe_user_limit {
};

static inline void kstrobe_user_limit_force(struct kstrobe_user_limit *limit)
{
}

static inline void kstrobe_user_limit_restore(const struct kstrobe_user_limit *limit)
{
}
#endif

/* Until arm64 got its own unsafe_get_user(), the generic one checked every address again. */
#ifdef KSTROBE_HAS_RAW_GET_USER
static __always_inline bool kstrobe_get_user_unchecked(u64 *value, const u64 __user *pointer)
{
	int error = 0;

	__raw_get_user(*value, (u64 __user *)pointer, error);
	return !error;
}
#else
static __always_inline bool kstrobe_get_user_unchecked(u64 *value, const u64 __user *pointer)
{
	unsafe_get_user(*value, pointer, fault);
	return true;
fault:
	return false;
}
#endif

#endif
