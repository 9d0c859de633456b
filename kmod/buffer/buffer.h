/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Gives each CPU the memory that its samples need, and hands their records to the reader. This is
 * the side of the rings that may sleep.
 */
#ifndef KSTROBE_BUFFER_BUFFER_H
#define KSTROBE_BUFFER_BUFFER_H

#include <linux/mutex.h>

#include "sample/cpu.h"

struct kstrobe_buffer {
	struct kstrobe_cpu cpu;

	/* These belong to resize.c, and need the session's lock. */
	bool has_full_cache;
	unsigned long last_check;	/* This and the other times are in jiffies. */
	unsigned long last_head;	/* the ring's head at that check */
	u64 last_taken;			/* the CPU's samples up to that check */
	unsigned long last_busy;	/* when the CPU last wrote much */
	unsigned long last_sampled;	/* when it was last sampled often */
};

struct kstrobe_buffers {
	struct mutex *lock;		/* the session's; it serializes changes of memory */
	const struct kstrobe_ioc_config *config;
	const struct kstrobe_sampler *sampler;
	struct kstrobe_cpu **cpus;	/* by CPU number; the sampler reads this array */
	u32 first_ring_size;		/* below the configured size if rings grow with load */
	bool wants_scripts;		/* the session has an interpreter's layout */

	struct mutex read_lock;		/* its holder is the reader of every ring */
	unsigned int next_cpu;		/* the ring that the next read starts with */
};

/* This does not look at @sampler yet. Returns 0 or -ENOMEM. */
int kstrobe_buffers_init(struct kstrobe_buffers *buffers, struct mutex *lock,
			 const struct kstrobe_ioc_config *config,
			 const struct kstrobe_sampler *sampler);
void kstrobe_buffers_deinit(struct kstrobe_buffers *buffers);

/* Returns NULL if that CPU has no buffer. */
static inline struct kstrobe_buffer *kstrobe_buffer_get(struct kstrobe_buffers *buffers,
							unsigned int number)
{
	struct kstrobe_cpu *cpu = kstrobe_cpu_get(buffers->sampler, number);

	return cpu ? container_of(cpu, struct kstrobe_buffer, cpu) : NULL;
}

/* The functions of this group need the session's lock. */

/* Sets the size at which rings start. No buffer exists yet. */
void kstrobe_buffers_configure(struct kstrobe_buffers *buffers, u32 first_ring_size);
/* Gives a CPU its buffer, unless it has one. */
int kstrobe_buffer_create(struct kstrobe_buffers *buffers, unsigned int number);
/* Gives a buffer to each CPU of @mask that is present. */
int kstrobe_buffers_create(struct kstrobe_buffers *buffers, const struct cpumask *mask);
/* Gives each buffer, from now on too, what a walk of a script's frames needs. */
int kstrobe_buffers_add_scripts(struct kstrobe_buffers *buffers);
/* Reports the last losses, once sampling has stopped. */
void kstrobe_buffers_finish(struct kstrobe_buffers *buffers);

/* The rest does not. */

/* Adds every CPU's counters to @stats. */
void kstrobe_buffers_count(struct kstrobe_buffers *buffers, struct kstrobe_ioc_stats *stats);
bool kstrobe_buffers_have_records(struct kstrobe_buffers *buffers);
/*
 * Copies out whole records, and returns their size, which is zero if there are none, or an error.
 */
ssize_t kstrobe_buffers_read(struct kstrobe_buffers *buffers, char __user *to, size_t size);

#endif
