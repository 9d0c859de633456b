/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Assembly: a function for each class of instruction that probes treat in their own way. Each
 * runs unchanged in the kernel and in userspace, and its path depends only on its inputs.
 */

/* With IBT, objtool reads a module as a whole. These notes leave the instructions as they are. */
#if defined(__KERNEL__) && defined(CONFIG_X86_KERNEL_IBT)
#include <linux/objtool.h>
#include <asm/nospec-branch.h>
#define MEANT		ANNOTATE_RETPOLINE_SAFE
#define exempt		STACK_FRAME_NON_STANDARD
#else
#define MEANT
.macro exempt function
.endm
#endif

.macro class name
	.text
	.balign 16
	.type kstrobe_class_\name, %function
kstrobe_class_\name:
	landing_pad
.endm

/* Any data follows this. */
.macro end_class name
.Lend_\name:
	.size kstrobe_class_\name, . - kstrobe_class_\name
	exempt kstrobe_class_\name
	.pushsection .rodata
.Lname_\name:
	.asciz "\name"
	.popsection
	.pushsection .data
	.quad kstrobe_class_\name, .Lend_\name - kstrobe_class_\name, .Lname_\name
	.popsection
.endm

	.data
	.balign 8
	.globl kstrobe_classes, kstrobe_class_call
kstrobe_classes:

#if defined(__aarch64__)
#include "classes_arm64.inc"
#elif defined(__x86_64__)
#include "classes_x86_64.inc"
#else
/* There are no classes for a 32-bit command to call. */
kstrobe_class_call:
#endif

	.data
	.quad 0, 0, 0
