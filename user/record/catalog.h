/* SPDX-License-Identifier: GPL-2.0-only */
/* The session's files, by id: has each read, and keeps its table in the kernel. */
#ifndef KSTROBE_RECORD_CATALOG_H
#define KSTROBE_RECORD_CATALOG_H

#include "base/intern.h"
#include "record/loader.h"

struct kstrobe_entry {
	uint32_t id;
	bool ready;			/* it has been read, well or not */
	bool uploaded;
	bool too_large;			/* for the kernel's budget, even alone */
	uint64_t next_upload;		/* the earliest time for another */
	uint64_t first_needed;		/* no record that names it is older */
	uint64_t last_needed;
	char *path;
	struct kstrobe_object *object;	/* may be NULL */

	struct kstrobe_waiter *waiters;	/* for deferred.c */
	DECLARE_ARRAY(uint32_t, unnamed);	/* for places.c */
	struct kstrobe_tally strings;		/* likewise */
};

struct kstrobe_catalog {
	int device;
	uint64_t table_budget;
	struct kstrobe_loader loader;
	struct kstrobe_table *empty;
	struct kstrobe_strings warned;
	struct kstrobe_strings without_cfi;	/* paths, for places.c */
	struct kstrobe_pairs ids;
	DECLARE_ARRAY(struct kstrobe_entry *, entries);	/* beside the ids; NULL once removed */
	struct kstrobe_entry *latest;			/* to be needed, or NULL */

	/* The owner keeps these current. */
	uint64_t now;
	uint64_t drained;		/* when the rings were last found empty */
};

int kstrobe_catalog_init(struct kstrobe_catalog *catalog, int device, uint64_t table_budget,
			 const struct kstrobe_object_opts *opts);
void kstrobe_catalog_deinit(struct kstrobe_catalog *catalog);

struct kstrobe_entry *kstrobe_catalog_find(const struct kstrobe_catalog *catalog, uint32_t id);
/* Has a new file read. @pid is a process that maps it, or 0. NULL without memory. */
struct kstrobe_entry *kstrobe_catalog_need(struct kstrobe_catalog *catalog, uint32_t id,
					   uint32_t pid);
/* The next entry to become ready. With @wait, NULL means that all are. */
struct kstrobe_entry *kstrobe_catalog_collect(struct kstrobe_catalog *catalog, bool wait);
void kstrobe_catalog_remove(struct kstrobe_catalog *catalog, struct kstrobe_entry *entry);
/* Forgets the removed entries, and what places.c keeps in the others. Returns 0 or -ENOMEM. */
int kstrobe_catalog_compact(struct kstrobe_catalog *catalog);

/* For a ready entry. It is empty if the file has none. */
const struct kstrobe_table_header *kstrobe_catalog_table(const struct kstrobe_catalog *catalog,
							 const struct kstrobe_entry *entry);
/* Puts a ready entry's table in the kernel, if it is not there, in place of others if need be. */
void kstrobe_catalog_upload(struct kstrobe_catalog *catalog, struct kstrobe_entry *entry);

#endif
