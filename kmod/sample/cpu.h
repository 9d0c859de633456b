/* SPDX-License-Identifier: GPL-2.0-only */
/* What the sample path keeps for each CPU on which it samples. The code in buffer/ allocates it. */
#ifndef KSTROBE_SAMPLE_CPU_H
#define KSTROBE_SAMPLE_CPU_H

#include <asm/local.h>

#include "sample/ring.h"
#include "sample/sampler.h"
#include "unwind/hijack.h"

/* The state of walk.c. It is kept here because on the stack it would be cleared for each sample. */
struct kstrobe_user_walk {
	struct kstrobe_walk walk;
	struct kstrobe_files *files;
	const struct kstrobe_space *space;
	const struct kstrobe_ranges *ranges;
	/* The range that was found last, and the part of it that is in force. This holds for as long as the walk's tag. */
	struct {
		const struct kstrobe_code_range *code;
		unsigned long start, size;
	} last;
	bool is_urgent;		/* the reader is wanted at once */
	bool has_builtins;	/* the process has V8 */
	bool avoids_faults;	/* a resident page has faulted, so the rest is read by page table */
	u64 last_generated;	/* when a sample last had generated code */
};

struct kstrobe_cpu {
	/* Samples can nest, so these are all that a sample may touch before it has the guard. */
	bool is_busy;		/* the guard */
	local_t lost_nested;
	local_t idle;

	/* The rest is written under the guard, or once sampling has stopped. */
	u64 taken, delivered, deferred, lost_ring, lost_budget;
	u64 lost_reported;
	u64 window_start, window_spent;
	u64 last_cost;		/* of the last sample that was timed */
	u32 wakeup_bytes;
	u8 nr_untimed;		/* so many more plain samples count as costing the same */
	bool wants_larger_ring;	/* the ring is a small one, and has reached wakeup_bytes */
	struct kstrobe_user_walk user;
	struct kstrobe_scripts *scripts;	/* NULL until it is set, once */
	struct kstrobe_ring ring;
	struct kstrobe_hijack hijacks[KSTROBE_MAX_HIJACKS];
};

/* @cpu starts out zeroed. It also needs its memory, from kstrobe_cpu_exchange_memory(). */
static inline void kstrobe_cpu_init(struct kstrobe_cpu *cpu, const struct kstrobe_sampler *sampler)
{
	cpu->user.files = sampler->files;
	cpu->user.walk.by_frame_pointers = sampler->flags & KSTROBE_CONFIG_FRAME_POINTERS;
	cpu->user.walk.defers_jit = sampler->flags & KSTROBE_CONFIG_DEFER_JIT &&
				    !(sampler->flags & KSTROBE_CONFIG_NO_DEFER);
}

/* Returns NULL if that CPU cannot take samples. */
static inline struct kstrobe_cpu *kstrobe_cpu_get(const struct kstrobe_sampler *sampler,
						  unsigned int number)
{
	/* This dependent load pairs with the release in kstrobe_buffer_create(). */
	return READ_ONCE(sampler->cpus[number]);
}

/* The memory whose size follows a CPU's load. */
struct kstrobe_cpu_memory {
	struct kstrobe_ring ring;
	struct kstrobe_rule_cache *cache;
	u32 wakeup_bytes;
};

/*
 * Gives @cpu @memory, moves its records there, and leaves the old memory in @memory. Returns false
 * if a sample is in progress, or if the records would crowd a smaller ring. The caller keeps the
 * reader out. It runs on that CPU with interrupts off, unless no sample can be taken there.
 */
bool kstrobe_cpu_exchange_memory(struct kstrobe_cpu *cpu, struct kstrobe_cpu_memory *memory);
/* Writes a record for any losses that have none yet. Sampling has stopped. */
void kstrobe_cpu_finish(const struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
			unsigned int number);
/* Adds the CPU's counters to @stats. */
void kstrobe_cpu_count(const struct kstrobe_cpu *cpu, struct kstrobe_ioc_stats *stats);

/* The rest is for this folder. */

/*
 * Returns false if this context has interrupted the guard's holder. No atomic operation is needed,
 * since whatever interrupts us between the test and the store finishes before we go on. The two
 * compiler barriers keep the holder's work between the two stores, as an interrupt on this CPU sees
 * it.
 */
static __always_inline bool kstrobe_cpu_take_guard(struct kstrobe_cpu *cpu)
{
	if (unlikely(READ_ONCE(cpu->is_busy)))
		return false;
	WRITE_ONCE(cpu->is_busy, true);
	barrier();
	return true;
}

static __always_inline void kstrobe_cpu_drop_guard(struct kstrobe_cpu *cpu)
{
	barrier();
	WRITE_ONCE(cpu->is_busy, false);
}

static inline u64 kstrobe_cpu_unreported(const struct kstrobe_cpu *cpu)
{
	return cpu->lost_ring + cpu->lost_budget + local_read(&cpu->lost_nested) - cpu->lost_reported;
}

/*
 * Writes a record of the unreported losses. The caller is the ring's writer, and has checked its
 * space.
 */
void kstrobe_cpu_report_loss(struct kstrobe_cpu *cpu, unsigned int number, u64 time);

#endif
