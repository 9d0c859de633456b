/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences in clocks and timers. */
#ifndef KSTROBE_COMPAT_TIME_H
#define KSTROBE_COMPAT_TIME_H

#include <linux/hrtimer.h>
#include <linux/timekeeping.h>

#ifdef CONFIG_TIME_NS
#include <linux/time_namespace.h>
#else
#define timens_add_monotonic(time) do { } while (0)
#endif

/* The NMI-safe clock came with 4.15. On older kernels, no hook counts as an NMI. */
#ifndef KSTROBE_HAS_ktime_get_real_fast_ns
#define ktime_get_real_fast_ns ktime_get_real_ns
#endif

/* Before 5.4, every hrtimer ran in a hard interrupt. */
#ifndef KSTROBE_HAS_HRTIMER_MODE_REL_PINNED_HARD
#define HRTIMER_MODE_REL_PINNED_HARD HRTIMER_MODE_REL_PINNED
#endif

#ifndef KSTROBE_HAS_hrtimer_setup
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *timer),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif
