// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives each CPU's ring and rule cache the size that its load calls for.
 *
 * A target may run on any CPU, and a sample cannot allocate, so every CPU needs a ring. On a large
 * machine, full-sized ones would take a gigabyte to profile one thread. There each CPU starts with a
 * small ring and cache. It gets the full size once its ring is a quarter full, and gives that back
 * when it has been quiet for a while.
 */
#include <linux/smp.h>

#include "alloc.h"
#include "room.h"

#define QUIET_JIFFIES		(2 * HZ)
/* A small cache has this many fewer bits of index. */
#define SMALL_CACHE_SHRINK	4

struct room {
	struct kstrobe_ring ring;
	struct kstrobe_rule_cache *cache;
};

struct exchange {
	struct kstrobe_session *session;
	struct kstrobe_cpu *cpu;
	struct room room;	/* the new one, and afterwards the old */
	bool is_done;
};

static int allocate(struct room *room, struct kstrobe_session *session, unsigned int number,
		    u32 ring_size)
{
	u32 shrink = ring_size < session->config.ring_size ? SMALL_CACHE_SHRINK : 0;
	int node = kstrobe_cpu_node(number);

	room->cache = kstrobe_alloc_node(kstrobe_cache_size(shrink), node);
	if (room->cache && !kstrobe_ring_init(&room->ring, ring_size, node)) {
		room->cache->shrink = shrink;
		return 0;
	}
	kstrobe_free(room->cache);
	return -ENOMEM;
}

static void set_wakeup(struct kstrobe_session *session, struct kstrobe_cpu *cpu)
{
	cpu->wakeup_bytes = session->config.wakeup_bytes;
	if (cpu->ring.size < session->config.ring_size)
		cpu->wakeup_bytes = min_t(u32, cpu->wakeup_bytes, cpu->ring.size / 4);
}

int kstrobe_room_init(struct kstrobe_session *session, struct kstrobe_cpu *cpu, unsigned int number)
{
	struct room room = { };
	int error = allocate(&room, session, number, session->first_ring_size);

	if (error)
		return error;
	cpu->ring = room.ring;
	cpu->cache = room.cache;
	set_wakeup(session, cpu);
	return 0;
}

void kstrobe_room_deinit(struct kstrobe_cpu *cpu)
{
	kstrobe_ring_deinit(&cpu->ring);
	kstrobe_free(cpu->cache);
}

/* Runs in an interrupt on the ring's own CPU, and takes the guard as a sample does. */
static void exchange_room(void *argument)
{
	struct exchange *exchange = argument;
	struct kstrobe_cpu *cpu = exchange->cpu;

	if (READ_ONCE(cpu->busy))
		return;
	WRITE_ONCE(cpu->busy, true);
	barrier();
	exchange->is_done = kstrobe_ring_move(&cpu->ring, &exchange->room.ring);
	if (exchange->is_done) {
		swap(cpu->cache, exchange->room.cache);
		set_wakeup(exchange->session, cpu);
	}
	barrier();
	WRITE_ONCE(cpu->busy, false);
}

/* Returns -EAGAIN if the ring is in use. A reader can stall, so this never waits for one. */
static int resize(struct kstrobe_session *session, unsigned int number, u32 ring_size)
{
	struct exchange exchange = { .session = session, .cpu = kstrobe_cpu_get(session, number) };
	int error;

	if (!exchange.cpu || exchange.cpu->ring.size == ring_size)
		return 0;
	error = allocate(&exchange.room, session, number, ring_size);
	if (error)
		return error;
	if (mutex_trylock(&session->reader.lock)) {
		error = smp_call_function_single(number, exchange_room, &exchange, true);
		mutex_unlock(&session->reader.lock);
	}
	kstrobe_ring_deinit(&exchange.room.ring);
	kstrobe_free(exchange.room.cache);
	exchange.cpu->last_busy = jiffies;
	if (error)
		return error;
	return exchange.is_done ? 0 : -EAGAIN;
}

void kstrobe_room_grow_here(struct kstrobe_session *session)
{
	resize(session, raw_smp_processor_id(), session->config.ring_size);
}

bool kstrobe_room_grow_wanted(struct kstrobe_session *session)
{
	bool are_served = true;
	unsigned int number;

	for_each_online_cpu(number) {
		struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, number);

		if (!cpu || !READ_ONCE(cpu->wants_room))
			continue;
		if (resize(session, number, session->config.ring_size) == -EAGAIN)
			are_served = false;
		else
			WRITE_ONCE(cpu->wants_room, false);
	}
	return are_served;
}

/* A CPU is quiet while it writes too little to ask for more room again. */
void kstrobe_room_shrink_quiet(struct kstrobe_session *session)
{
	unsigned int number;

	for_each_online_cpu(number) {
		struct kstrobe_cpu *cpu = kstrobe_cpu_get(session, number);
		unsigned long head;

		if (!cpu || cpu->ring.size == session->first_ring_size)
			continue;
		head = READ_ONCE(cpu->ring.head);
		if (head - cpu->last_head >= session->first_ring_size / 8)
			cpu->last_busy = jiffies;
		cpu->last_head = head;
		if (time_after(jiffies, cpu->last_busy + QUIET_JIFFIES))
			resize(session, number, session->first_ring_size);
	}
}
