/* SPDX-License-Identifier: GPL-2.0-only */
/* Knows the defaults and the bounds of a session's limits. */
#ifndef KSTROBE_CONFIG_H
#define KSTROBE_CONFIG_H

#include <linux/cpumask.h>

#include "uapi/kstrobe.h"

/* Fills in each limit that is zero, and max_record. */
void kstrobe_config_defaults(struct kstrobe_ioc_config *config);
/* Fills in the defaults too, and fails with -EINVAL or -ERANGE if a limit is not allowed. */
int kstrobe_config_check(struct kstrobe_ioc_config *config);
/* Copies in the CPUs that @config points to. @mask starts out empty. */
int kstrobe_config_read_cpus(const struct kstrobe_ioc_config *config, struct cpumask *mask);
/* Returns the size at which a ring of the default size starts. */
u32 kstrobe_config_first_ring(const struct kstrobe_ioc_config *config);

#endif
