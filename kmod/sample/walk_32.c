// SPDX-License-Identifier: GPL-2.0-only
/* Compiles the unwinder a second time, so that 64-bit samples pay nothing for the 32-bit machine. */
#include "arch/arch.h"
#include "sample/locate.h"
#include "sample/walk_32.h"
#include "unwind/signal.h"
#include "unwind/walk.h"

int kstrobe_walk_settle_32(struct kstrobe_walk *walk, enum kstrobe_signal_state state)
{
	return kstrobe_walk_settle(walk, KSTROBE_MACHINE_32, state);
}

int kstrobe_walk_stack_32(struct kstrobe_walk *walk)
{
	return kstrobe_walk_stack(walk, KSTROBE_MACHINE_32);
}
