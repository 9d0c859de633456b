/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's limits: their defaults and their bounds. */
#ifndef KSTROBE_CONFIG_H
#define KSTROBE_CONFIG_H

#include "hit.h"
#include "uapi/kstrobe.h"

struct kstrobe_session;

/* Fills in each limit that is zero. */
void kstrobe_config_defaults(struct kstrobe_ioc_config *config);
/* The size at which a ring of the default size starts. */
u32 kstrobe_config_first_ring(const struct kstrobe_ioc_config *config);
int kstrobe_config_set(struct kstrobe_session *session, struct kstrobe_ioc_config *config);

/* The size of a sample that is not deferred, at most. A Java frame takes two words. */
static inline u32 kstrobe_config_max_sample(const struct kstrobe_ioc_config *config)
{
	return sizeof(struct kstrobe_sample) + KSTROBE_MAX_DETAIL +
	       2 * config->max_depth * sizeof(u64);
}

#endif
