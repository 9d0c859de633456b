// SPDX-License-Identifier: GPL-2.0-only
/* Finishes the walks that the module deferred, once their tables have been compiled. */
#include <unistd.h>

#include "base/log.h"
#include "device/records.h"
#include "record/deferred.h"

#define MAX_WAITING_BYTES (64L << 20)
#define SHARE_OF_RAM 32

struct kstrobe_waiter {
	struct kstrobe_waiter *next;
	struct kstrobe_sample sample;	/* and the rest of its record */
};

const struct kstrobe_table_header *kstrobe_finisher_find_table(void *context, uint32_t file_id, uint32_t pid)
{
	struct kstrobe_finisher *finisher = context;
	struct kstrobe_entry *entry = kstrobe_catalog_need(finisher->catalog, file_id, pid);

	if (!entry || !entry->ready) {
		finisher->missing = entry;
		return NULL;
	}
	/* It may have been evicted. */
	kstrobe_catalog_upload(finisher->catalog, entry);
	return kstrobe_catalog_table(finisher->catalog, entry);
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
	kstrobe_copy_walker_deinit(&finisher->walker);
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

int kstrobe_finisher_add(struct kstrobe_finisher *finisher, const struct kstrobe_sample *sample)
{
	struct kstrobe_user_stack stack;

	if (kstrobe_copy_walk(&finisher->walker, sample, &stack))
		return -ENOMEM;
	if (stack.end == KSTROBE_END_NO_TABLE && wait_for(finisher, finisher->missing, sample))
		return 0;
	if (stack.end == KSTROBE_END_NO_TABLE)
		stack.end = KSTROBE_END_DEFER_LIMIT;
	return kstrobe_ledger_add(finisher->ledger, sample, &stack);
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
