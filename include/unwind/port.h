/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives the unwinder the little that it needs from its surroundings, in the kernel or outside it.
 */
#ifndef KSTROBE_UNWIND_PORT_H
#define KSTROBE_UNWIND_PORT_H

#include <linux/types.h>

#ifdef __KERNEL__
#include <linux/compiler.h>
#include <linux/stddef.h>
#include <linux/string.h>

/* Loads a pointer that another CPU may be publishing with a release. */
#define kstrobe_load_pointer(pointer)	READ_ONCE(pointer)
#else
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/cdefs.h>

#define kstrobe_load_pointer(pointer)	(pointer)

/* Only the kernel has to keep a read within user space. It has these three in sample/reads.h. */
#define kstrobe_stack_confine(address)	((address) & ((1ULL << 56) - 1))
#define kstrobe_stack_read_confined	kstrobe_stack_read
#define kstrobe_stack_read_or_zero(walk, address, size) \
	({ __u64 value_; kstrobe_stack_read(walk, address, size, &value_) ? value_ : 0; })

#define likely(x)	__builtin_expect(!!(x), 1)
#define unlikely(x)	__builtin_expect(!!(x), 0)
#define noinline	__attribute__((__noinline__))
#define __uninitialized
#define __maybe_unused	__attribute__((__unused__))
#define OPTIMIZER_HIDE_VAR(variable)	__asm__("" : "+r" (variable))
#endif

/* Goes before a loop of at most four rounds. */
#if __GNUC__ >= 8 && !defined(__CHECKER__)
#define kstrobe_unroll()	_Pragma("GCC unroll 4")
#else
#define kstrobe_unroll()
#endif

#endif
