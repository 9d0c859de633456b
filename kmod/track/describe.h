/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes an address space to the reader, which looks for runtimes in it. */
#ifndef KSTROBE_TRACK_DESCRIBE_H
#define KSTROBE_TRACK_DESCRIBE_H

#include "track/space.h"

/* Serves KSTROBE_IOC_SPACE, and takes the lock. The reply has the PIDs of @pid_ns. */
int kstrobe_space_describe(struct kstrobe_spaces *spaces, struct pid_namespace *pid_ns,
			   struct kstrobe_ioc_space *request);

#endif
