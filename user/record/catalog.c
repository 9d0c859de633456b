// SPDX-License-Identifier: GPL-2.0-only
/* The session's files, by id: has each read, and keeps its table in the kernel. */
#include <inttypes.h>

#include "base/log.h"
#include "device/device.h"
#include "record/catalog.h"
#include "unwind/lookup.h"

/* Between two uploads of one table, samples are deferred, which costs less than thrashing. */
#define UPLOAD_INTERVAL NSEC_PER_SEC

int kstrobe_catalog_init(struct kstrobe_catalog *catalog, int device, uint64_t table_budget,
			 const struct kstrobe_object_opts *opts)
{
	*catalog = (struct kstrobe_catalog) {
		.device = device, .table_budget = table_budget, .now = kstrobe_now(),
	};
	return kstrobe_table_create_empty(opts->machine, &catalog->empty) ?:
	       kstrobe_loader_init(&catalog->loader, device, opts);
}

void kstrobe_catalog_deinit(struct kstrobe_catalog *catalog)
{
	size_t i;

	for (i = 0; i < catalog->entries.nr; i++) {
		if (catalog->entries.at[i])
			kstrobe_catalog_remove(catalog, catalog->entries.at[i]);
	}
	kstrobe_loader_deinit(&catalog->loader);
	kstrobe_table_destroy(catalog->empty);
	kstrobe_strings_deinit(&catalog->warned);
	kstrobe_strings_deinit(&catalog->without_cfi);
	kstrobe_pairs_deinit(&catalog->ids);
	free(catalog->entries.at);
}

struct kstrobe_entry *kstrobe_catalog_find(const struct kstrobe_catalog *catalog, uint32_t id)
{
	int index = kstrobe_pairs_find(&catalog->ids, id, 0);

	return index >= 0 ? catalog->entries.at[index] : NULL;
}

static struct kstrobe_entry *add(struct kstrobe_catalog *catalog, uint32_t id, uint32_t pid)
{
	struct kstrobe_entry *entry = calloc(1, sizeof(*entry));
	int index = -ENOMEM;

	if (entry && !kstrobe_array_reserve(&catalog->entries, catalog->entries.nr + 1))
		index = kstrobe_pairs_intern(&catalog->ids, id, 0);
	if (index >= 0) {
		catalog->entries.nr = catalog->ids.nr;
		catalog->entries.at[index] = NULL;
	}
	if (index < 0 || kstrobe_loader_submit(&catalog->loader, id, pid)) {
		free(entry);
		kstrobe_no_memory();
		return NULL;
	}
	entry->id = id;
	entry->first_needed = catalog->drained;
	catalog->entries.at[index] = entry;
	return entry;
}

struct kstrobe_entry *kstrobe_catalog_need(struct kstrobe_catalog *catalog, uint32_t id,
					   uint32_t pid)
{
	struct kstrobe_entry *entry = catalog->latest;

	if (!entry || entry->id != id)
		entry = kstrobe_catalog_find(catalog, id) ?: add(catalog, id, pid);
	catalog->latest = entry;
	if (entry)
		entry->last_needed = catalog->now;
	return entry;
}

void kstrobe_catalog_remove(struct kstrobe_catalog *catalog, struct kstrobe_entry *entry)
{
	catalog->entries.at[kstrobe_pairs_find(&catalog->ids, entry->id, 0)] = NULL;
	catalog->latest = NULL;
	kstrobe_loader_put(&catalog->loader, entry->object);
	free(entry->unnamed.at);
	kstrobe_tally_deinit(&entry->strings);
	free(entry->path);
	free(entry);
}

int kstrobe_catalog_compact(struct kstrobe_catalog *catalog)
{
	struct kstrobe_pairs ids = { 0 };
	size_t i, kept = 0;
	int result = 0;

	for (i = 0; i < catalog->entries.nr; i++) {
		struct kstrobe_entry *entry = catalog->entries.at[i];

		if (!entry)
			continue;
		entry->unnamed.nr = 0;
		kstrobe_tally_deinit(&entry->strings);
		entry->strings = (struct kstrobe_tally) { 0 };
		result = result < 0 ? result : kstrobe_pairs_add(&ids, entry->id, 0);
	}
	if (result < 0) {
		kstrobe_pairs_deinit(&ids);
		return result;
	}
	for (i = 0; i < catalog->entries.nr; i++) {
		if (catalog->entries.at[i])
			catalog->entries.at[kept++] = catalog->entries.at[i];
	}
	catalog->entries.nr = kept;
	kstrobe_pairs_deinit(&catalog->ids);
	catalog->ids = ids;
	return 0;
}

/* A program that runs again and again is named once. */
static bool first_warning(struct kstrobe_catalog *catalog, const struct kstrobe_entry *entry)
{
	size_t before = catalog->warned.copies.nr;

	return kstrobe_strings_add(&catalog->warned, entry->path ?: "") == (int)before;
}

struct kstrobe_entry *kstrobe_catalog_collect(struct kstrobe_catalog *catalog, bool wait)
{
	struct kstrobe_entry *entry = NULL;
	struct kstrobe_job *job;

	while (!entry && (job = kstrobe_loader_take(&catalog->loader, wait))) {
		entry = kstrobe_catalog_find(catalog, job->file_id);
		if (entry) {
			entry->ready = true;
			entry->path = job->path;
			entry->object = job->object;
			job->path = NULL;
			job->object = NULL;
			if (job->problem && first_warning(catalog, entry))
				kstrobe_warn("%s: %s%s", entry->path ?: "a mapped file",
					     job->problem,
					     entry->object && entry->object->table ? "" :
					     "; stacks are cut there");
		}
		kstrobe_job_destroy(&catalog->loader, job);
	}
	return entry;
}

const struct kstrobe_table_header *kstrobe_catalog_table(const struct kstrobe_catalog *catalog,
							 const struct kstrobe_entry *entry)
{
	return entry->object && entry->object->table ? entry->object->table->data :
						       catalog->empty->data;
}

/* The kernel's walks are not seen here, so "needed" means named in a new stack or deferred. */
static bool evict_one(struct kstrobe_catalog *catalog)
{
	struct kstrobe_entry *victim = NULL;
	struct kstrobe_ioc_file request;
	size_t i;

	for (i = 0; i < catalog->entries.nr; i++) {
		struct kstrobe_entry *entry = catalog->entries.at[i];

		if (entry && entry->uploaded &&
		    (!victim || entry->last_needed < victim->last_needed))
			victim = entry;
	}
	if (!victim)
		return false;
	victim->uploaded = false;
	request = (struct kstrobe_ioc_file) { .file_id = victim->id };
	kstrobe_device_call(catalog->device, KSTROBE_IOC_TABLE_DROP, &request);
	return true;
}

/* A table that stays out of the kernel costs time, but no stacks: its samples are deferred. */
void kstrobe_catalog_upload(struct kstrobe_catalog *catalog, struct kstrobe_entry *entry)
{
	const struct kstrobe_table_header *table = kstrobe_catalog_table(catalog, entry);
	int error;

	if (entry->uploaded || entry->too_large || catalog->now < entry->next_upload)
		return;
	entry->too_large = kstrobe_table_size(table) > catalog->table_budget;
	if (entry->too_large) {
		if (first_warning(catalog, entry))
			kstrobe_warn("%s: its table alone is over the limit of %" PRIu64
				     " bytes (table-memory), so its samples cost more",
				     entry->path ?: "a mapped file", catalog->table_budget);
		return;
	}

	do {
		error = kstrobe_device_table_load(catalog->device, entry->id, table);
	} while (error == -ENOSPC && evict_one(catalog));
	entry->uploaded = !error;
	entry->next_upload = catalog->now + UPLOAD_INTERVAL;
	if (error && error != -ENOENT && first_warning(catalog, entry))
		kstrobe_warn("%s: the module refused its table: %s", entry->path ?: "a mapped file",
			     strerror(-error));
}
