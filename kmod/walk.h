/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the unwinder on the current task's user stack. */
#ifndef KSTROBE_WALK_H
#define KSTROBE_WALK_H

#include "cpu.h"

/*
 * Completes @sample, which is the ring's next record and has its kernel frames.
 * @regs is what the event interrupted. Returns true if a file's table was missed
 * for the first time. Any context, under the CPU's guard.
 */
bool kstrobe_walk_user(struct kstrobe_session *session, struct kstrobe_cpu *cpu,
		       struct pt_regs *regs, struct kstrobe_sample *sample);

#endif
