/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the unwinder on the stack of an i386 or AArch32 program. walk.c does all that comes before and after. */
#ifndef KSTROBE_SAMPLE_WALK_32_H
#define KSTROBE_SAMPLE_WALK_32_H

#include "unwind/state.h"

/* These are kstrobe_walk_settle() and kstrobe_walk_stack(), compiled for KSTROBE_MACHINE_32. */
int kstrobe_walk_settle_32(struct kstrobe_walk *walk, enum kstrobe_signal_state state);
int kstrobe_walk_stack_32(struct kstrobe_walk *walk);

#endif
