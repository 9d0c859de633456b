/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps copies of the files that may be deleted or unmounted before the reader has read them. */
#ifndef KSTROBE_FILE_COPY_H
#define KSTROBE_FILE_COPY_H

#include "file/file.h"
#include "file/read.h"

/*
 * Asks the worker for a copy, unless a walk has passed through @file before. Any context may call
 * it.
 */
void kstrobe_copy_soon(struct kstrobe_files *files, struct kstrobe_file *file);

/* The sample path calls this for each file that a walk looks up. */
static inline void kstrobe_copy_note_sample(struct kstrobe_files *files, struct kstrobe_file *file)
{
	if (unlikely(!READ_ONCE(file->was_sampled)))
		kstrobe_copy_soon(files, file);
}

/* Marks a new entry that stands for no real file. */
static inline void kstrobe_copy_never(struct kstrobe_file *file)
{
	file->was_sampled = true;
}

/* The rest may sleep. */

/*
 * Returns the files for which a copy has been asked, linked by to_copy. Each comes with one of its
 * refs.
 */
struct llist_node *kstrobe_copies_take_requests(struct kstrobe_files *files);
/* Forgets those requests, once the worker has gone. */
void kstrobe_copies_cancel(struct kstrobe_files *files);

/* Returns whether @file has no copy yet, and is small enough to get one. */
bool kstrobe_copy_is_wanted(struct kstrobe_file *file);
/* Copies the whole file if memory allows, and drops @hold. */
void kstrobe_copy_make(struct kstrobe_file *file, struct kstrobe_hold *hold);
/*
 * Copies a file that has just been written. It waits for no disk or server, so an mmap_lock may be
 * held.
 */
void kstrobe_copy_if_fresh(struct kstrobe_file *file, const struct path *path);

/* A copy is dropped when the last of the file's readers has gone. */
void kstrobe_copy_add_reader(struct kstrobe_file *file);
void kstrobe_copy_remove_reader(struct kstrobe_file *file);

bool kstrobe_copy_exists(struct kstrobe_file *file);
/* Reads a range that lies within the file. Returns false if there is no copy, or its pages have been written over. */
bool kstrobe_copy_read(struct kstrobe_file *file, void *to, loff_t from, size_t size);
void kstrobe_copy_drop(struct kstrobe_file *file);

#endif
