/* SPDX-License-Identifier: GPL-2.0-only */
/* What a session keeps for each CPU on which it samples. */
#ifndef KSTROBE_CPU_H
#define KSTROBE_CPU_H

#include <asm/local.h>

#include "ring.h"
#include "session.h"
#include "unwind/hijack.h"

/* For walk.c. On the stack, it would be cleared for each sample. */
struct kstrobe_user_walk {
	struct kstrobe_walk walk;
	struct kstrobe_session *session;
	const struct kstrobe_space *space;
	const struct kstrobe_ranges *ranges;
	const struct kstrobe_code *last_code;
	bool urgent;		/* the reader is wanted at once */
	bool avoids_faults;	/* a resident page has faulted, so the rest is read by page table */
};

struct kstrobe_cpu {
	/* Samples can nest, so these are all that one may touch before it has the guard. */
	bool busy;
	local_t nested;
	local_t idle;

	/* The rest is written under the guard, or once sampling has stopped. */
	u64 taken, delivered, deferred, lost_ring, lost_budget;
	u64 lost_reported;
	u64 window_start, window_spent;
	u64 last_generated;	/* when a sample last had generated code */
	u32 wakeup_bytes;
	bool wants_room;	/* its ring is a small one, and has reached that mark */
	struct kstrobe_rule_cache *cache;
	struct kstrobe_user_walk user;
	struct kstrobe_ring ring;
	struct kstrobe_hijack hijacks[KSTROBE_MAX_HIJACKS];

	/* These belong to room.c, and need the session's lock. */
	unsigned long last_head;
	unsigned long last_busy;	/* in jiffies */
};

/* The node from which a CPU's memory should come. */
static inline int kstrobe_cpu_node(unsigned int number)
{
	int node = cpu_to_node(number);

	return node != NUMA_NO_NODE && node_online(node) ? node : NUMA_NO_NODE;
}

/* Does nothing if it exists. Needs the session's lock. */
int kstrobe_cpu_create(struct kstrobe_session *session, unsigned int number);
/* For each of these that is present. */
int kstrobe_cpus_create(struct kstrobe_session *session, const struct cpumask *mask);
void kstrobe_cpus_destroy(struct kstrobe_session *session);

static inline struct kstrobe_cpu *kstrobe_cpu_get(struct kstrobe_session *session,
						  unsigned int number)
{
	/* Pairs with the release in kstrobe_cpu_create(). */
	return READ_ONCE(session->cpus[number]);
}

static inline u64 kstrobe_cpu_unreported(const struct kstrobe_cpu *cpu)
{
	return cpu->lost_ring + cpu->lost_budget + local_read(&cpu->nested) - cpu->lost_reported;
}

void kstrobe_cpu_report_loss(struct kstrobe_cpu *cpu, unsigned int number, u64 time);
/* Reports the last losses, once sampling has stopped. */
void kstrobe_cpus_finish(struct kstrobe_session *session);
void kstrobe_cpus_count(struct kstrobe_session *session, struct kstrobe_ioc_stats *stats);

#endif
