// SPDX-License-Identifier: GPL-2.0-only
/* Finishes the walks that the module deferred, once their tables have been compiled. */
#include <unistd.h>

#include "base/log.h"
#include "device/records.h"
#include "record/deferred.h"
#include "unwind/generated.h"
#include "unwind/hijack.h"

#define MAX_WAITING_BYTES (64L << 20)
#define SHARE_OF_RAM 32

struct kstrobe_waiter {
	struct kstrobe_waiter *next;
	struct kstrobe_sample sample;	/* and the rest of its record */
};

struct copy_walk {
	struct kstrobe_walk walk;
	struct kstrobe_catalog *catalog;
	const struct kstrobe_sample *sample;
	const struct kstrobe_deferred *deferred;
	struct kstrobe_entry *missing;
	bool left_copy, has_jit;
};

static __always_inline bool kstrobe_stack_open(struct kstrobe_walk *walk)
{
	return true;
}

static __always_inline void kstrobe_stack_close(struct kstrobe_walk *walk)
{
}

static inline bool kstrobe_stack_retry(struct kstrobe_walk *walk, __u64 address, __u64 *value)
{
	return false;
}

static bool was_read(const struct kstrobe_deferred *deferred, uint64_t address)
{
	uint64_t block = address / KSTROBE_STACK_BLOCK -
		deferred->stack_start / KSTROBE_STACK_BLOCK;

	return block < 64 && deferred->stack_valid >> block & 1;
}

static __always_inline bool kstrobe_stack_read(struct kstrobe_walk *walk, __u64 address,
					       __u64 *value)
{
	struct copy_walk *copy = container_of(walk, struct copy_walk, walk);
	const struct kstrobe_deferred *deferred = copy->deferred;
	uint64_t offset = address - deferred->stack_start;

	copy->left_copy = offset >= deferred->stack_size ||
			  deferred->stack_size - offset < sizeof(*value);
	if (copy->left_copy || !was_read(deferred, address) || !was_read(deferred, address + 7))
		return false;
	memcpy(value, kstrobe_record_part(copy->sample, deferred->stack_offset + offset),
	       sizeof(*value));
	return true;
}

static int kstrobe_code_locate(struct kstrobe_walk *walk, __u64 pc, struct kstrobe_place *place)
{
	struct copy_walk *copy = container_of(walk, struct copy_walk, walk);
	const struct kstrobe_deferred *deferred = copy->deferred;
	const struct kstrobe_range *range =
		kstrobe_record_part(copy->sample, deferred->ranges_offset);
	const struct kstrobe_range *end = range + deferred->nr_ranges;
	struct kstrobe_entry *entry;

	while (range < end && (pc < range->start || pc >= range->end))
		range++;
	if (range == end)
		return deferred->flags & KSTROBE_DEFERRED_MORE_RANGES ? KSTROBE_END_RANGE_LIMIT :
									KSTROBE_END_BAD_FRAME;
	if (!range->file_id) {
		place->frame = pc;
		return KSTROBE_END_ANONYMOUS;
	}

	place->frame = KSTROBE_FRAME_IN_FILE(range->file_id, pc - range->start + range->offset);
	entry = kstrobe_catalog_need(copy->catalog, range->file_id, copy->sample->pid);
	if (!entry || !entry->ready) {
		copy->missing = entry;
		return KSTROBE_END_NO_TABLE;
	}
	/* It may have been evicted. */
	kstrobe_catalog_upload(copy->catalog, entry);
	place->table = kstrobe_catalog_table(copy->catalog, entry);
	return KSTROBE_WALK_ON;
}

void kstrobe_finisher_deinit(struct kstrobe_finisher *finisher)
{
	size_t i;

	for (i = 0; finisher->catalog && i < finisher->catalog->entries.nr; i++) {
		struct kstrobe_entry *entry = finisher->catalog->entries.at[i];

		while (entry && entry->waiters) {
			struct kstrobe_waiter *waiter = entry->waiters;

			entry->waiters = waiter->next;
			free(waiter);
		}
	}
	free(finisher->cache);
	free(finisher->frames);
}

static bool wait_for(struct kstrobe_finisher *finisher, struct kstrobe_entry *entry,
		     const struct kstrobe_sample *sample)
{
	size_t size = sample->header.size;
	struct kstrobe_waiter *waiter = NULL;

	if (entry && finisher->waiting_bytes + size <= finisher->max_waiting_bytes)
		waiter = malloc(offsetof(struct kstrobe_waiter, sample) + size);
	if (!waiter)
		return false;
	memcpy(&waiter->sample, sample, size);
	waiter->next = entry->waiters;
	entry->waiters = waiter;
	finisher->waiting_bytes += size;
	return true;
}

static int prepare(struct kstrobe_finisher *finisher)
{
	finisher->cache = finisher->cache ?: calloc(1, sizeof(*finisher->cache));
	finisher->frames = finisher->frames ?:
		calloc(2UL * finisher->max_depth, sizeof(*finisher->frames));
	return finisher->cache && finisher->frames ? 0 : kstrobe_no_memory();
}

static int walk_copy(struct copy_walk *copy, const struct kstrobe_machine *machine)
{
	const struct kstrobe_deferred *deferred = copy->deferred;
	bool has_jit = deferred->flags & KSTROBE_DEFERRED_HAS_JIT;
	struct kstrobe_crossing crossing = { 0 };
	struct kstrobe_hijacks hijacks;
	int end;

	hijacks.next = kstrobe_record_part(copy->sample, deferred->hijacks_offset);
	hijacks.end = hijacks.next + deferred->nr_hijacks;
	kstrobe_walk_tighten(&copy->walk, machine);
	do {
		end = kstrobe_walk_tables(&copy->walk, machine);
	} while (kstrobe_walk_unhijack(&copy->walk, machine, end, &hijacks) ||
		 kstrobe_walk_cross(&copy->walk, machine, end, has_jit, &crossing));

	copy->has_jit = crossing.trusted || end == KSTROBE_END_ANONYMOUS ||
			copy->sample->header.flags & KSTROBE_SAMPLE_JIT;
	if (end == KSTROBE_END_UNREADABLE && copy->left_copy)
		return KSTROBE_END_COPY_LIMIT;
	if (end == KSTROBE_END_NO_TABLE)
		return end;
	return kstrobe_crossing_end(&copy->walk, &crossing, end);
}

int kstrobe_finisher_add(struct kstrobe_finisher *finisher, const struct kstrobe_sample *sample)
{
	struct copy_walk copy = {
		.catalog = finisher->catalog,
		.sample = sample,
		.deferred = kstrobe_record_part(sample, sample->deferred_offset),
	};
	/* The walk stores the last frame again. */
	size_t i, kept = sample->nr_user - 1;
	int end;

	if (prepare(finisher))
		return -ENOMEM;
	memcpy(finisher->frames, kstrobe_sample_frames(sample) + sample->nr_kernel,
	       kept * sizeof(*finisher->frames));
	copy.walk = (struct kstrobe_walk) {
		.regs = copy.deferred->regs,
		.next = finisher->frames + kept,
		.limit = finisher->frames + finisher->max_depth - sample->nr_kernel,
		.cache = finisher->cache,
		.tag = ++finisher->last_tag,
	};
	for (i = 0; i < kept; i++)
		copy.walk.limit += KSTROBE_FRAME_KIND(finisher->frames[i]) == KSTROBE_FRAME_DETAIL;

	end = walk_copy(&copy, finisher->machine);
	if (end == KSTROBE_END_NO_TABLE && wait_for(finisher, copy.missing, sample))
		return 0;
	if (end == KSTROBE_END_NO_TABLE)
		end = KSTROBE_END_DEFER_LIMIT;
	return kstrobe_ledger_add(finisher->ledger, sample, &(struct kstrobe_user_stack) {
		finisher->frames, copy.walk.next - finisher->frames, end, copy.has_jit });
}

int kstrobe_finisher_resume(struct kstrobe_finisher *finisher, struct kstrobe_entry *entry)
{
	int error = 0;

	while (entry->waiters && !error) {
		struct kstrobe_waiter *waiter = entry->waiters;

		entry->waiters = waiter->next;
		finisher->waiting_bytes -= waiter->sample.header.size;
		error = kstrobe_finisher_add(finisher, &waiter->sample);
		free(waiter);
	}
	return error;
}

uint64_t kstrobe_finisher_oldest(const struct kstrobe_entry *entry)
{
	const struct kstrobe_waiter *waiter;
	uint64_t oldest = UINT64_MAX;

	for (waiter = entry->waiters; waiter; waiter = waiter->next)
		oldest = MIN(oldest, waiter->sample.header.time);
	return oldest;
}

size_t kstrobe_finisher_budget(void)
{
	return MIN(sysconf(_SC_PHYS_PAGES) / SHARE_OF_RAM * sysconf(_SC_PAGESIZE),
		   MAX_WAITING_BYTES);
}
