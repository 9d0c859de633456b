/* SPDX-License-Identifier: GPL-2.0-only */
/* Takes in unwind tables, within the session's budget, and the layouts of interpreters. */
#ifndef KSTROBE_FILE_TABLE_H
#define KSTROBE_FILE_TABLE_H

#include "file/file.h"

struct kstrobe_table {
	struct rcu_head rcu;
	struct kstrobe_table_header header;
	u8 body[];
};

struct kstrobe_interpreter {
	struct rcu_head rcu;
	unsigned int kind;	/* of its frames, which chooses the layout */
	union {
		struct kstrobe_python_layout python;
		struct kstrobe_v8_layout v8;
	};
};

/* These serve KSTROBE_IOC_TABLE_LOAD and KSTROBE_IOC_TABLE_DROP, and take the lock. */
int kstrobe_table_load(struct kstrobe_files *files, struct kstrobe_ioc_table *request);
int kstrobe_table_drop(struct kstrobe_files *files, u32 file_id);

/* Gives a file a copy of @interpreter. The caller holds the lock. */
int kstrobe_table_load_interpreter(struct kstrobe_files *files, u32 file_id,
				   const struct kstrobe_interpreter *interpreter);

/* Returns the size of a file's table, or zero. The caller holds the lock. */
u64 kstrobe_table_bytes(struct kstrobe_files *files, struct kstrobe_file *file);
/* Frees the table and the layout of a file that nothing maps any more. The caller holds the lock. */
void kstrobe_table_free(struct kstrobe_files *files, struct kstrobe_file *file);

/* The rest is for the sample path. */

/* A rule that was cached in an earlier epoch may be from a table that has gone. */
static inline unsigned int kstrobe_table_epoch(const struct kstrobe_files *files)
{
	/*
	 * Pairs with the release in start_epoch(): an old table's rule never gets the new epoch.
	 */
	return smp_load_acquire(&files->table_epoch);
}

/* Returns NULL unless there is a @file, and it holds an interpreter whose frames are of @kind. */
static inline const struct kstrobe_interpreter *kstrobe_file_interpreter(const struct kstrobe_file *file,
									 unsigned int kind)
{
	/* This dependent load pairs with the release in kstrobe_table_load_interpreter(). */
	const struct kstrobe_interpreter *interpreter = file ? READ_ONCE(file->interpreter) : NULL;

	return interpreter && interpreter->kind == kind ? interpreter : NULL;
}

/* Notes that a walk has found no table for @file. Returns true if it is the first to do so. */
static inline bool kstrobe_table_note_miss(struct kstrobe_file *file)
{
	if (READ_ONCE(file->was_table_missed))
		return false;
	WRITE_ONCE(file->was_table_missed, true);
	return true;
}

#endif
