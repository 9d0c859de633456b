/* SPDX-License-Identifier: GPL-2.0-only */
/* Does, where it may sleep, the upkeep that samples and hooks leave behind. */
#ifndef KSTROBE_WORKER_H
#define KSTROBE_WORKER_H

#include <linux/irq_work.h>
#include <linux/workqueue.h>

struct kstrobe_worker {
	struct irq_work wake;		/* any context may queue this to run the next three */
	struct work_struct refill;	/* takes no lock, so that no ioctl or scan delays it */
	struct work_struct preserve;	/* copies the files that have been sampled */
	struct delayed_work serve;	/* grows the rings and scans the spaces that have asked */
	struct delayed_work tick;	/* does the periodic checks */
};

/* @worker is part of a session. */
void kstrobe_worker_init(struct kstrobe_worker *worker);
/* The hooks and the sources have gone, so nothing can wake the worker again. */
void kstrobe_worker_deinit(struct kstrobe_worker *worker);
/* Fills the pools, and starts the tick. */
void kstrobe_worker_start(struct kstrobe_worker *worker);

#endif
