/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in access to user memory. */
#ifndef KSTROBE_COMPAT_UACCESS_H
#define KSTROBE_COMPAT_UACCESS_H

#include <linux/uaccess.h>

/*
 * user_access_begin() gained a range in 5.0. Some stable trees check that too, with a warning in an
 * interrupt.
 */
#if defined(KSTROBE_HAS_USER_ACCESS_RANGE)
#define kstrobe_user_access_begin(pointer, size) user_access_begin(pointer, size)
#elif defined(KSTROBE_HAS_USER_ACCESS_TYPE) && defined(CONFIG_X86)
#define kstrobe_user_access_begin(pointer, size) ({ __uaccess_begin_nospec(); true; })
#elif defined(KSTROBE_HAS_USER_ACCESS_TYPE)
#define kstrobe_user_access_begin(pointer, size) user_access_begin(VERIFY_READ, pointer, size)
#else
#define kstrobe_user_access_begin(pointer, size) ({ user_access_begin(); true; })
#endif

#ifndef KSTROBE_HAS_copy_from_kernel_nofault
#define copy_from_kernel_nofault probe_kernel_read
#endif

/* copy_struct_from_user() came with 5.4. */
#ifndef KSTROBE_HAS_copy_struct_from_user
static inline int copy_struct_from_user(void *to, size_t size, const void __user *from,
					size_t their_size)
{
	char byte;

	while (their_size > size) {
		if (get_user(byte, (const char __user *)from + --their_size))
			return -EFAULT;
		if (byte)
			return -E2BIG;
	}
	memset(to + their_size, 0, size - their_size);
	return copy_from_user(to, from, their_size) ? -EFAULT : 0;
}
#endif

/* raw_copy_from_user() came with 4.12. Like it, these skip the checks of hardened usercopy. */
#if !defined(KSTROBE_HAS_raw_copy_from_user) && !defined(raw_copy_from_user)
#ifdef CONFIG_ARM64
#define raw_copy_from_user __arch_copy_from_user
#else
#define raw_copy_from_user(to, from, size) copy_user_generic(to, (__force void *)(from), size)
#endif
#endif

/*
 * Where set_fs() exists, a sample can land under KERNEL_DS. A user read would
 * then run with the kernel's rights, and its fault is an oops on arm64.
 */
#if defined(KSTROBE_HAS_set_fs) || defined(set_fs)
struct kstrobe_user_limit {
	bool was_kernel;
};

static inline void kstrobe_user_limit_force(struct kstrobe_user_limit *limit)
{
#ifdef segment_eq
	limit->was_kernel = segment_eq(get_fs(), KERNEL_DS);
#else
	limit->was_kernel = uaccess_kernel();
#endif
	if (limit->was_kernel)
		set_fs(USER_DS);
}

static inline void kstrobe_user_limit_restore(const struct kstrobe_user_limit *limit)
{
	if (limit->was_kernel)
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

/*
 * Reads 4 or 8 bytes while user access is open. Until arm64 got its own unsafe_get_user(), the
 * generic one checked every address again.
 */
#ifdef KSTROBE_HAS_RAW_GET_USER
static __always_inline bool kstrobe_get_user_unchecked(u64 *value, const void __user *pointer,
						       u32 size)
{
	int error = 0;

	if (size == sizeof(u32))
		__raw_get_user(*value, (u32 __user *)pointer, error);
	else
		__raw_get_user(*value, (u64 __user *)pointer, error);
	return !error;
}

/* A fault clears the value, so the error needs neither a first value nor a test. */
static __always_inline u64 kstrobe_get_user_or_zero(const void __user *pointer, u32 size)
{
	u64 value;
	int error;

	asm volatile("" : "=r" (error));
	if (size == sizeof(u32))
		__raw_get_user(value, (u32 __user *)pointer, error);
	else
		__raw_get_user(value, (u64 __user *)pointer, error);
	return value;
}
#else
static __always_inline bool kstrobe_get_user_unchecked(u64 *value, const void __user *pointer,
						       u32 size)
{
	if (size == sizeof(u32))
		unsafe_get_user(*value, (const u32 __user *)pointer, fault);
	else
		unsafe_get_user(*value, (const u64 __user *)pointer, fault);
	return true;
fault:
	/* If this block is empty, GCC 12 may join it to the other way, and lose what a caller does on a fault. */
	barrier();
	return false;
}

static __always_inline u64 kstrobe_get_user_or_zero(const void __user *pointer, u32 size)
{
	u64 value;

	return likely(kstrobe_get_user_unchecked(&value, pointer, size)) ? value : 0;
}
#endif

#endif
