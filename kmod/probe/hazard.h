/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows the sites at which the kernel accepts a kprobe that it cannot bear. */
#ifndef KSTROBE_PROBE_HAZARD_H
#define KSTROBE_PROBE_HAZARD_H

#include <linux/kprobes.h>

/* @kp is registered, and disabled. Returns 0, -EDEADLK if it must not be armed, or -ENOMEM. */
int kstrobe_hazard_check(const struct kprobe *kp, bool is_return);

#endif
