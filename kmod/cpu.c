// SPDX-License-Identifier: GPL-2.0-only
/* What a session keeps for each CPU on which it samples. */
#include "alloc.h"
#include "cpu.h"
#include "room.h"

int kstrobe_cpu_create(struct kstrobe_session *session, unsigned int number)
{
	struct kstrobe_cpu *cpu;

	lockdep_assert_held(&session->lock);
	if (session->cpus[number])
		return 0;

	cpu = kstrobe_alloc_node(sizeof(*cpu), kstrobe_cpu_node(number));
	if (!cpu || kstrobe_room_init(session, cpu, number)) {
		kstrobe_free(cpu);
		return -ENOMEM;
	}
	cpu->user.session = session;
	/* Pairs with kstrobe_cpu_get(). */
	smp_store_release(&session->cpus[number], cpu);
	return 0;
}

int kstrobe_cpus_create(struct kstrobe_session *session, const struct cpumask *mask)
{
	unsigned int number;

	for_each_cpu_and(number, mask, cpu_present_mask) {
		if (kstrobe_cpu_create(session, number))
			return -ENOMEM;
	}
	return 0;
}

void kstrobe_cpus_destroy(struct kstrobe_session *session)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct kstrobe_cpu *cpu = session->cpus[number];

		if (!cpu)
			continue;
		kstrobe_room_deinit(cpu);
		kstrobe_free(cpu);
	}
}

/* The caller is the ring's writer, and has checked that there is room. */
void kstrobe_cpu_report_loss(struct kstrobe_cpu *cpu, unsigned int number, u64 time)
{
	struct kstrobe_lost *lost = kstrobe_ring_next(&cpu->ring);

	*lost = (struct kstrobe_lost) {
		.header = { .size = sizeof(*lost), .type = KSTROBE_RECORD_LOST, .time = time },
		.cpu = number,
		.count = kstrobe_cpu_unreported(cpu),
	};
	cpu->lost_reported += lost->count;
	kstrobe_ring_commit(&cpu->ring, sizeof(*lost));
}

/* Every sample leaves room for one such record. */
void kstrobe_cpus_finish(struct kstrobe_session *session)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, number);

		if (cpu && kstrobe_cpu_unreported(cpu))
			kstrobe_cpu_report_loss(cpu, number, kstrobe_session_now(session));
	}
}

void kstrobe_cpus_count(struct kstrobe_session *session, struct kstrobe_ioc_stats *stats)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		const struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, number);
		u64 nested;

		if (!cpu)
			continue;
		nested = local_read(&cpu->nested);
		stats->taken += READ_ONCE(cpu->taken) + nested;
		stats->delivered += READ_ONCE(cpu->delivered);
		stats->lost_ring += READ_ONCE(cpu->lost_ring);
		stats->lost_nested += nested;
		stats->lost_budget += READ_ONCE(cpu->lost_budget);
		stats->deferred += READ_ONCE(cpu->deferred);
		stats->idle += local_read(&cpu->idle);
	}
}
