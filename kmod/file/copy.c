// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps copies of the files that may be deleted or unmounted before the reader has read them.
 *
 * A file is copied when it is first sampled, if the reader has yet to read it. A program that has
 * just been written may be run and deleted before a worker can get to it, so that is copied as it
 * is mapped. Only a file that is wholly in the page cache is copied, so this never costs any I/O.
 * The copy of an installed file only pins its pages, and so takes no memory of its own.
 */
#include <linux/sizes.h>
#include <linux/timekeeping.h>

#include "file/copy.h"
#include "file/read.h"
#include "lib/alloc.h"

/* All sessions' copies together take at most this share of RAM, and this many bytes. */
#define RAM_SHARE	32
#define MOST_BYTES	SZ_64M

/* The target waits for the copy of a fresh file, so that is small. */
#define FRESH_BYTES	SZ_8M

/* The reader has this long to read a file that has gone, before its copy may make way. */
#define READER_TIME	(30ULL * NSEC_PER_SEC)

struct kstrobe_copy {
	struct list_head link;
	struct kstrobe_file *file;
	size_t nr_pins;		/* zero if @data has the bytes themselves */
	u8 data[] __aligned(sizeof(u64));
};

/*
 * The lock protects the list, the total, and every entry's copy. Its holder waits for no file
 * system.
 */
static DEFINE_MUTEX(lock);
static LIST_HEAD(copies);
static u64 total_bytes;

static u64 budget(void)
{
	return min_t(u64, (u64)totalram_pages() * PAGE_SIZE / RAM_SHARE, MOST_BYTES);
}

static struct kstrobe_pin *pins_of(struct kstrobe_copy *copy)
{
	return (void *)copy->data;
}

static void destroy(struct kstrobe_copy *copy)
{
	kstrobe_pins_release(pins_of(copy), copy->nr_pins);
	kstrobe_free(copy);
}

static void drop(struct kstrobe_copy *copy)
{
	lockdep_assert_held(&lock);
	total_bytes -= copy->file->version.size;
	WRITE_ONCE(copy->file->copy, NULL);
	list_del(&copy->link);
	destroy(copy);
}

static bool was_not_sampled(const struct kstrobe_file *file)
{
	return !READ_ONCE(file->was_sampled);
}

/* The copy of a file that has been sampled and unmapped may be all that is left of it. */
static bool is_replaceable(const struct kstrobe_file *file)
{
	return atomic_read(&file->users) > 0 ||
	       ktime_get_mono_fast_ns() > READ_ONCE(file->last_used) + READER_TIME;
}

/* Drops the largest copies that @may_drop allows. Returns whether there is room for @size bytes. */
static bool make_room(u64 size, bool (*may_drop)(const struct kstrobe_file *file))
{
	while (total_bytes + size > budget()) {
		struct kstrobe_copy *copy, *largest = NULL;

		list_for_each_entry(copy, &copies, link) {
			if (may_drop(copy->file) &&
			    (!largest || copy->file->version.size > largest->file->version.size))
				largest = copy;
		}
		if (!largest)
			return false;
		drop(largest);
		cond_resched();
	}
	return true;
}

static void keep(struct kstrobe_file *file, struct kstrobe_copy *copy)
{
	mutex_lock(&lock);
	if (file->copy)
		drop(file->copy);
	if (make_room(file->version.size, was_not_sampled) ||
	    make_room(file->version.size, is_replaceable)) {
		copy->file = file;
		WRITE_ONCE(file->copy, copy);
		list_add_tail(&copy->link, &copies);
		total_bytes += file->version.size;
	} else {
		destroy(copy);
	}
	mutex_unlock(&lock);
}

/* A linker may write over a fresh file. One that has no name may be a memfd, which a pin would keep from being sealed. */
void kstrobe_copy_make(struct kstrobe_file *file, struct kstrobe_hold *hold)
{
	size_t size = file->version.size;
	size_t nr_pins = kstrobe_version_is_installed(&file->version) ? DIV_ROUND_UP(size, PAGE_SIZE) : 0;
	struct kstrobe_copy *copy = kstrobe_alloc_if_easy(sizeof(*copy) + (nr_pins * sizeof(struct kstrobe_pin) ?: size));
	int error;

	if (!copy) {
		kstrobe_hold_drop(hold);
		return;
	}
	copy->nr_pins = nr_pins;
	error = nr_pins ? kstrobe_hold_pin(hold, file, pins_of(copy)) : kstrobe_hold_read(hold, file, copy->data, 0, size);
	if (error)
		kstrobe_free(copy);
	else
		keep(file, copy);
}

bool kstrobe_copy_is_wanted(struct kstrobe_file *file)
{
	return file->version.size <= budget() && !kstrobe_copy_exists(file);
}

void kstrobe_copy_if_fresh(struct kstrobe_file *file, const struct path *path)
{
	struct kstrobe_hold hold;

	if (kstrobe_version_is_fresh(&file->version) && file->version.size <= FRESH_BYTES &&
	    kstrobe_copy_is_wanted(file) && kstrobe_hold_if_cached(&hold, path))
		kstrobe_copy_make(file, &hold);
}

void kstrobe_copy_soon(struct kstrobe_files *files, struct kstrobe_file *file)
{
	if (xchg(&file->was_sampled, true))
		return;
	/* A file that has a table and no reader has been read already. */
	if (rcu_access_pointer(file->table) && !atomic_read(&file->nr_readers))
		return;
	/* A prune can drop the last ref on an entry that a walk still sees. */
	if (!kref_get_unless_zero(&file->refs))
		return;
	llist_add(&file->to_copy, &files->to_copy);
	irq_work_queue(files->wake_worker);
}

struct llist_node *kstrobe_copies_take_requests(struct kstrobe_files *files)
{
	return llist_del_all(&files->to_copy);
}

void kstrobe_copies_cancel(struct kstrobe_files *files)
{
	struct llist_node *requests = kstrobe_copies_take_requests(files);
	struct kstrobe_file *file, *next;

	llist_for_each_entry_safe(file, next, requests, to_copy)
		kstrobe_file_unref(file);
}

void kstrobe_copy_add_reader(struct kstrobe_file *file)
{
	atomic_inc(&file->nr_readers);
}

void kstrobe_copy_remove_reader(struct kstrobe_file *file)
{
	if (atomic_dec_and_test(&file->nr_readers))
		kstrobe_copy_drop(file);
}

bool kstrobe_copy_exists(struct kstrobe_file *file)
{
	return READ_ONCE(file->copy);
}

bool kstrobe_copy_read(struct kstrobe_file *file, void *to, loff_t from, size_t size)
{
	bool exists;

	mutex_lock(&lock);
	exists = file->copy;
	if (exists && file->copy->nr_pins)
		exists = kstrobe_pins_read(pins_of(file->copy), to, from, size);
	else if (exists)
		memcpy(to, file->copy->data + from, size);
	mutex_unlock(&lock);
	return exists;
}

void kstrobe_copy_drop(struct kstrobe_file *file)
{
	mutex_lock(&lock);
	if (file->copy)
		drop(file->copy);
	mutex_unlock(&lock);
}
