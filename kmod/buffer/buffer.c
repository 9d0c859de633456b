// SPDX-License-Identifier: GPL-2.0-only
/* Gives each CPU the memory that its samples need, and hands their records to the reader. */
#include "buffer/buffer.h"
#include "buffer/memory.h"
#include "buffer/ring.h"
#include "lib/alloc.h"
#include "sample/script.h"

int kstrobe_buffers_init(struct kstrobe_buffers *buffers, struct mutex *lock,
			 const struct kstrobe_ioc_config *config,
			 const struct kstrobe_sampler *sampler)
{
	buffers->cpus = kstrobe_alloc(nr_cpu_ids * sizeof(*buffers->cpus));
	if (!buffers->cpus)
		return -ENOMEM;
	buffers->lock = lock;
	buffers->config = config;
	buffers->sampler = sampler;
	mutex_init(&buffers->read_lock);
	return 0;
}

void kstrobe_buffers_deinit(struct kstrobe_buffers *buffers)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct kstrobe_cpu *cpu = buffers->cpus[number];

		if (!cpu)
			continue;
		kstrobe_ring_deinit(&cpu->ring);
		kstrobe_free(cpu->user.walk.cache);
		kstrobe_free(cpu->scripts);
		kstrobe_free(container_of(cpu, struct kstrobe_buffer, cpu));
	}
	mutex_destroy(&buffers->read_lock);
	kstrobe_free(buffers->cpus);
}

void kstrobe_buffers_configure(struct kstrobe_buffers *buffers, u32 first_ring_size)
{
	buffers->first_ring_size = first_ring_size;
}

static int add_scripts(struct kstrobe_buffers *buffers, struct kstrobe_cpu *cpu, unsigned int number)
{
	struct kstrobe_scripts *scripts;

	if (!buffers->wants_scripts || cpu->scripts || buffers->config->flags & KSTROBE_CONFIG_FRAME_POINTERS)
		return 0;
	scripts = kstrobe_alloc_node(kstrobe_scripts_size(buffers->config->max_depth), kstrobe_cpu_node(number));
	/* Pairs with the dependent load in kstrobe_walk_user(). */
	smp_store_release(&cpu->scripts, scripts);
	return scripts ? 0 : -ENOMEM;
}

int kstrobe_buffers_add_scripts(struct kstrobe_buffers *buffers)
{
	unsigned int number;

	lockdep_assert_held(buffers->lock);
	buffers->wants_scripts = true;
	for_each_possible_cpu(number) {
		if (buffers->cpus[number] && add_scripts(buffers, buffers->cpus[number], number))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_buffer_create(struct kstrobe_buffers *buffers, unsigned int number)
{
	struct kstrobe_cpu_memory memory;
	struct kstrobe_buffer *buffer;
	int error;

	lockdep_assert_held(buffers->lock);
	if (buffers->cpus[number])
		return 0;

	buffer = kstrobe_alloc_node(sizeof(*buffer), kstrobe_cpu_node(number));
	if (!buffer)
		return -ENOMEM;
	buffer->has_full_cache = buffers->first_ring_size == buffers->config->ring_size;
	buffer->last_check = jiffies;
	buffer->last_sampled = jiffies - MAX_JIFFY_OFFSET;
	error = add_scripts(buffers, &buffer->cpu, number);
	if (!error)
		error = kstrobe_cpu_memory_init(&memory, buffers->config, number, buffers->first_ring_size,
						buffer->has_full_cache);
	if (error) {
		kstrobe_free(buffer->cpu.scripts);
		kstrobe_free(buffer);
		return error;
	}
	kstrobe_cpu_init(&buffer->cpu, buffers->sampler);
	/* This cannot fail, since the CPU has no records yet, and no sample can see it. */
	kstrobe_cpu_exchange_memory(&buffer->cpu, &memory);
	/* Pairs with the dependent load in kstrobe_cpu_get(). */
	smp_store_release(&buffers->cpus[number], &buffer->cpu);
	return 0;
}

int kstrobe_buffers_create(struct kstrobe_buffers *buffers, const struct cpumask *mask)
{
	unsigned int number;

	for_each_cpu_and(number, mask, cpu_present_mask) {
		int error = kstrobe_buffer_create(buffers, number);

		if (error)
			return error;
	}
	return 0;
}

void kstrobe_buffers_finish(struct kstrobe_buffers *buffers)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		struct kstrobe_cpu *cpu = kstrobe_cpu_get(buffers->sampler, number);

		if (cpu)
			kstrobe_cpu_finish(buffers->sampler, cpu, number);
	}
}

void kstrobe_buffers_count(struct kstrobe_buffers *buffers, struct kstrobe_ioc_stats *stats)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		const struct kstrobe_cpu *cpu = kstrobe_cpu_get(buffers->sampler, number);

		if (cpu)
			kstrobe_cpu_count(cpu, stats);
	}
}

bool kstrobe_buffers_have_records(struct kstrobe_buffers *buffers)
{
	unsigned int number;

	for_each_possible_cpu(number) {
		const struct kstrobe_cpu *cpu = kstrobe_cpu_get(buffers->sampler, number);

		if (cpu && !kstrobe_ring_empty(&cpu->ring))
			return true;
	}
	return false;
}

/* A ring that fills the reader's buffer goes last next time, so that it starves no other. */
static ssize_t read_rings(struct kstrobe_buffers *buffers, char __user *to, size_t size)
{
	unsigned int turn;
	size_t total = 0;

	for (turn = 0; turn < nr_cpu_ids; turn++) {
		struct kstrobe_cpu *cpu = kstrobe_cpu_get(buffers->sampler, buffers->next_cpu);
		ssize_t got = cpu ? kstrobe_ring_read(&cpu->ring, to + total, size - total) : 0;

		if (got < 0)
			return total ? total : got;
		total += got;
		buffers->next_cpu = (buffers->next_cpu + 1) % nr_cpu_ids;
		if (got && size - total < buffers->config->max_record)
			break;
	}
	return total;
}

ssize_t kstrobe_buffers_read(struct kstrobe_buffers *buffers, char __user *to, size_t size)
{
	ssize_t got;

	if (mutex_lock_interruptible(&buffers->read_lock))
		return -ERESTARTSYS;
	got = read_rings(buffers, to, size);
	mutex_unlock(&buffers->read_lock);
	return got;
}
