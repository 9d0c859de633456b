// SPDX-License-Identifier: GPL-2.0-only
/* Accounts for each CPU's samples and losses, and lets its memory be replaced. */
#include "sample/cpu.h"

/* A smaller ring takes over only while the records would fill at most this share of it. */
#define SHRINK_SHARE 8

static bool move_records(struct kstrobe_ring *ring, struct kstrobe_ring *other)
{
	unsigned long used = ring->head - ring->tail;

	if (other->size < ring->size && used > other->size / SHRINK_SHARE)
		return false;
	if (used)
		memcpy(other->data + (ring->tail & (other->size - 1)),
		       ring->data + (ring->tail & (ring->size - 1)), used);
	swap(ring->data, other->data);
	swap(ring->pages, other->pages);
	swap(ring->size, other->size);
	return true;
}

bool kstrobe_cpu_exchange_memory(struct kstrobe_cpu *cpu, struct kstrobe_cpu_memory *memory)
{
	bool is_moved;

	if (!kstrobe_cpu_take_guard(cpu))
		return false;
	is_moved = move_records(&cpu->ring, &memory->ring);
	if (is_moved) {
		swap(cpu->user.walk.cache, memory->cache);
		swap(cpu->wakeup_bytes, memory->wakeup_bytes);
	}
	kstrobe_cpu_drop_guard(cpu);
	return is_moved;
}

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

/* Every sample leaves space in the ring for this last record. */
void kstrobe_cpu_finish(const struct kstrobe_sampler *sampler, struct kstrobe_cpu *cpu,
			unsigned int number)
{
	if (kstrobe_cpu_unreported(cpu))
		kstrobe_cpu_report_loss(cpu, number, kstrobe_sampler_now(sampler));
}

void kstrobe_cpu_count(const struct kstrobe_cpu *cpu, struct kstrobe_ioc_stats *stats)
{
	u64 lost_nested = local_read(&cpu->lost_nested);

	stats->taken += READ_ONCE(cpu->taken) + lost_nested;
	stats->delivered += READ_ONCE(cpu->delivered);
	stats->lost_ring += READ_ONCE(cpu->lost_ring);
	stats->lost_nested += lost_nested;
	stats->lost_budget += READ_ONCE(cpu->lost_budget);
	stats->deferred += READ_ONCE(cpu->deferred);
	stats->idle += local_read(&cpu->idle);
}
