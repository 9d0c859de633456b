// SPDX-License-Identifier: GPL-2.0-only
/*
 * Gives each CPU's ring and rule cache the size that its load calls for.
 *
 * A target may run on any CPU, and a sample cannot allocate, so every CPU needs a ring. On a large
 * machine, full-sized ones would take a gigabyte to profile one thread. There each CPU starts with
 * a small ring and cache. It gets the full ring once the small one is a quarter full. It gets the
 * full cache then too, or once it is sampled often, since a reader that keeps up never lets the ring
 * fill. It gives each back when it has not needed it for a while.
 */
#include <linux/smp.h>

#include "buffer/memory.h"
#include "buffer/resize.h"

#define QUIET_JIFFIES	(2 * HZ)
/* A CPU that takes this many samples a second is sampled often. */
#define OFTEN		40

struct exchange {
	struct kstrobe_cpu *cpu;
	struct kstrobe_cpu_memory memory;	/* the new memory, and afterwards the old */
	bool is_done;
};

/* This runs in an interrupt on the ring's own CPU. */
static void exchange_memory(void *argument)
{
	struct exchange *exchange = argument;

	exchange->is_done = kstrobe_cpu_exchange_memory(exchange->cpu, &exchange->memory);
}

/* Returns -EAGAIN if the ring is in use. A reader can stall, so this never waits for one. */
static int resize(struct kstrobe_buffers *buffers, unsigned int number, u32 ring_size, bool has_full_cache)
{
	struct kstrobe_buffer *buffer = kstrobe_buffer_get(buffers, number);
	struct exchange exchange = { };
	int error;

	if (!buffer || (buffer->cpu.ring.size == ring_size && buffer->has_full_cache == has_full_cache))
		return 0;
	exchange.cpu = &buffer->cpu;
	error = kstrobe_cpu_memory_init(&exchange.memory, buffers->config, number, ring_size, has_full_cache);
	if (error)
		return error;
	if (mutex_trylock(&buffers->read_lock)) {
		error = smp_call_function_single(number, exchange_memory, &exchange, true);
		mutex_unlock(&buffers->read_lock);
	}
	kstrobe_cpu_memory_deinit(&exchange.memory);
	buffer->last_busy = jiffies;
	if (error)
		return error;
	if (!exchange.is_done)
		return -EAGAIN;
	buffer->has_full_cache = has_full_cache;
	return 0;
}

void kstrobe_buffer_grow_here(struct kstrobe_buffers *buffers)
{
	resize(buffers, raw_smp_processor_id(), buffers->config->ring_size, true);
}

bool kstrobe_buffers_grow_wanted(struct kstrobe_buffers *buffers)
{
	bool are_served = true;
	unsigned int number;

	for_each_online_cpu(number) {
		struct kstrobe_cpu *cpu = kstrobe_cpu_get(buffers->sampler, number);

		if (!cpu || !READ_ONCE(cpu->wants_larger_ring))
			continue;
		if (resize(buffers, number, buffers->config->ring_size, true) == -EAGAIN)
			are_served = false;
		else
			WRITE_ONCE(cpu->wants_larger_ring, false);
	}
	return are_served;
}

/* A CPU is busy while it writes enough to ask for a larger ring again. */
static void note_load(const struct kstrobe_buffers *buffers, struct kstrobe_buffer *buffer, unsigned long now)
{
	unsigned long head = READ_ONCE(buffer->cpu.ring.head);
	u64 taken = READ_ONCE(buffer->cpu.taken);

	if (head - buffer->last_head >= buffers->first_ring_size / 8)
		buffer->last_busy = now;
	if ((taken - buffer->last_taken) * HZ > OFTEN * (u64)(now - buffer->last_check))
		buffer->last_sampled = now;
	buffer->last_check = now;
	buffer->last_head = head;
	buffer->last_taken = taken;
}

void kstrobe_buffers_follow_load(struct kstrobe_buffers *buffers)
{
	unsigned int number;

	if (buffers->first_ring_size == buffers->config->ring_size)
		return;
	for_each_online_cpu(number) {
		struct kstrobe_buffer *buffer = kstrobe_buffer_get(buffers, number);
		unsigned long now = jiffies;

		if (!buffer)
			continue;
		note_load(buffers, buffer, now);
		if (buffer->cpu.ring.size == buffers->first_ring_size || now - buffer->last_busy > QUIET_JIFFIES)
			resize(buffers, number, buffers->first_ring_size, now - buffer->last_sampled <= QUIET_JIFFIES);
	}
}
