/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notes when a CPU is inside one of our kprobe handlers.
 *
 * On x86, it is a BUG() if an NMI hits a kprobe while another kprobe is being stepped inside a
 * handler. So an NMI that interrupts one of our handlers drops its sample before it calls any
 * kernel function.
 */
#ifndef KSTROBE_PROBE_HANDLER_H
#define KSTROBE_PROBE_HANDLER_H

#include <linux/hardirq.h>
#include <linux/percpu.h>

DECLARE_PER_CPU(unsigned int, kstrobe_handler_depth);

/*
 * These two bracket a handler's work. The barriers keep the compiler from moving that work outside.
 */
static __always_inline void kstrobe_handler_enter(void)
{
	this_cpu_inc(kstrobe_handler_depth);
	barrier();
}

static __always_inline void kstrobe_handler_exit(void)
{
	barrier();
	this_cpu_dec(kstrobe_handler_depth);
}

/* Returns whether the caller is an NMI that has interrupted a handler. */
static __always_inline bool kstrobe_handler_is_interrupted(void)
{
	return unlikely(in_nmi()) && this_cpu_read(kstrobe_handler_depth);
}

#endif
