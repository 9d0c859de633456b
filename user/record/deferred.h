/* SPDX-License-Identifier: GPL-2.0-only */
/* Finishes the walks that the module deferred, once their tables have been compiled. */
#ifndef KSTROBE_RECORD_DEFERRED_H
#define KSTROBE_RECORD_DEFERRED_H

#include "record/ledger.h"
#include "unwind/state.h"

struct kstrobe_finisher {
	struct kstrobe_catalog *catalog;
	struct kstrobe_ledger *ledger;
	size_t max_waiting_bytes;
	size_t waiting_bytes;
	struct kstrobe_copy_walker walker;
	struct kstrobe_entry *missing;
};

/* For max_waiting_bytes, on this machine */
size_t kstrobe_finisher_budget(void);

const struct kstrobe_table_header *kstrobe_finisher_find_table(void *context, uint32_t file_id, uint32_t pid);
void kstrobe_finisher_deinit(struct kstrobe_finisher *finisher);

/* Counts a deferred sample now, or keeps a copy until the file that it needs is ready. */
int kstrobe_finisher_add(struct kstrobe_finisher *finisher, const struct kstrobe_sample *sample);
/* Goes on with the samples that waited for @entry. */
int kstrobe_finisher_resume(struct kstrobe_finisher *finisher, struct kstrobe_entry *entry);
/* The time of the oldest sample that waits for @entry, or UINT64_MAX. */
uint64_t kstrobe_finisher_oldest(const struct kstrobe_entry *entry);

#endif
