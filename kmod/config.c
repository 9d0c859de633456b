// SPDX-License-Identifier: GPL-2.0-only
/* Knows the defaults and the bounds of a session's limits. */
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>

#include "config.h"
#include "lib/alloc.h"
#include "sample/defer.h"

#define MAX_DEPTH	16384
#define MAX_STACK_COPY	SZ_128K		/* stack_valid has a bit for each block */
#define MAX_RATE	100000		/* the kernel's timer goes no faster */
#define MAX_CPU_SHARE	90
#define MAX_CPUS_SIZE	SZ_4K
/* Rings of the default size start smaller if together they would take more than this. */
#define FIRST_RINGS_SIZE SZ_16M
/* The recorder needs some twenty bytes to compile a row, and must not take all that a board has. */
#define RAM_PER_ROW	128

static u64 ram_bytes(void)
{
	return (u64)totalram_pages() << PAGE_SHIFT;
}

/* All rings together take up to a sixty-fourth of memory. */
static u32 default_ring_size(const struct kstrobe_ioc_config *config)
{
	u64 size = clamp_t(u64, ram_bytes() / 64 / num_online_cpus(), SZ_256K, SZ_4M);

	return max(rounddown_pow_of_two(size),
		   roundup_pow_of_two(8UL * kstrobe_sample_max_size(config)));
}

/* A small ring still holds a few deferred samples. */
u32 kstrobe_config_first_ring(const struct kstrobe_ioc_config *config)
{
	unsigned long least = max3(8UL * kstrobe_sample_max_size(config), 4UL * config->stack_copy,
				   (unsigned long)SZ_128K);
	unsigned long share = rounddown_pow_of_two(FIRST_RINGS_SIZE / num_present_cpus());

	return min_t(unsigned long, max(share, roundup_pow_of_two(least)), config->ring_size);
}

void kstrobe_config_defaults(struct kstrobe_ioc_config *config)
{
	config->max_depth = config->max_depth ?: 512;
	config->stack_copy = config->stack_copy ?: SZ_32K;
	config->ring_size = config->ring_size ?: default_ring_size(config);
	config->wakeup_bytes = config->wakeup_bytes ?: config->ring_size / 4;
	config->max_ranges = config->max_ranges ?: 16384;
	config->max_files = config->max_files ?: 32768;
	config->max_rows = config->max_rows ?: min(ram_bytes() / RAM_PER_ROW, 16000000ULL);
	config->max_rate = config->max_rate ?: 25000;
	config->cpu_share = config->cpu_share ?: 25;
	config->table_bytes = config->table_bytes ?: ram_bytes() / 16;
	config->max_record = kstrobe_sample_max_size(config) + kstrobe_defer_max_size(config) +
			     KSTROBE_MAX_DESCRIPTIONS + KSTROBE_MAX_VALUES;
}

int kstrobe_config_check(struct kstrobe_ioc_config *config)
{
	if (config->reserved)
		return -EINVAL;
	if (config->max_depth > MAX_DEPTH || config->stack_copy > MAX_STACK_COPY)
		return -ERANGE;
	kstrobe_config_defaults(config);

	if (!is_power_of_2(config->ring_size) || config->stack_copy % sizeof(u64))
		return -EINVAL;
	if (config->ring_size < PAGE_SIZE || config->ring_size > SZ_1G ||
	    config->ring_size < 2 * kstrobe_sample_max_size(config) ||
	    (u64)config->ring_size * num_online_cpus() > ram_bytes() / 2 ||
	    config->wakeup_bytes > config->ring_size / 2 || config->table_bytes > ram_bytes() / 2 ||
	    config->max_ranges > SZ_1M || config->max_files > SZ_1M ||
	    config->max_rate > MAX_RATE || config->cpu_share > MAX_CPU_SHARE)
		return -ERANGE;
	return 0;
}

int kstrobe_config_read_cpus(const struct kstrobe_ioc_config *config, struct cpumask *mask)
{
	unsigned int cpu, bits = config->cpus_size * BITS_PER_BYTE;
	unsigned long *bitmap;
	int error = 0;

	if (!config->cpus_size) {
		cpumask_copy(mask, cpu_possible_mask);
		return config->cpus ? -EINVAL : 0;
	}
	if (config->cpus_size > MAX_CPUS_SIZE)
		return -ERANGE;

	bitmap = kstrobe_alloc(MAX_CPUS_SIZE);
	if (!bitmap)
		return -ENOMEM;
	if (copy_from_user(bitmap, u64_to_user_ptr(config->cpus), config->cpus_size)) {
		error = -EFAULT;
		goto out;
	}
	for_each_set_bit(cpu, bitmap, bits) {
		if (cpu >= nr_cpu_ids || !cpu_possible(cpu)) {
			error = -ENODEV;
			goto out;
		}
		cpumask_set_cpu(cpu, mask);
	}
	if (cpumask_empty(mask))
		error = -ENODEV;
out:
	kstrobe_free(bitmap);
	return error;
}
