/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of generated code, in a form that can be handed to another thread.
 *
 * Once a runtime has named a frame, the frame's word is replaced by one that points at its name. A
 * name never changes or moves, and lives as long as its table, of which each user holds a reference.
 */
#ifndef KSTROBE_RUNTIME_CODE_H
#define KSTROBE_RUNTIME_CODE_H

#include <stdatomic.h>

#include "base/intern.h"
#include "symbol/lines.h"
#include "uapi/kstrobe_record.h"

/* The kind of a word that points at a struct kstrobe_named_code. The module does not use it. */
#define KSTROBE_FRAME_NAMED	0xe
/* A function, and all that is inlined into it at one address */
#define KSTROBE_MAX_CODE_SCOPES	256

/* What a runtime says of one frame. */
struct kstrobe_code_name {
	enum kstrobe_language language;
	bool may_come_late;	/* There is no name yet, but the runtime may still give one. */
	size_t nr_scopes;	/* Zero means that the name is unknown. */
	struct kstrobe_scope scopes[KSTROBE_MAX_CODE_SCOPES];	/* outermost first */
};

struct kstrobe_named_code {
	struct kstrobe_code_table *table;
	enum kstrobe_language language;
	uint64_t pending_address;	/* This is nonzero if the name may come late. */
	size_t nr_scopes;
	struct kstrobe_scope scopes[];
};

/* Only the thread that serves its process adds to a table. */
struct kstrobe_code_table {
	atomic_uint references;
	uint64_t space;
	struct kstrobe_strings storage;
};

/* Returns NULL without memory. */
struct kstrobe_code_table *kstrobe_code_table_create(uint64_t space);
struct kstrobe_code_table *kstrobe_code_table_get(struct kstrobe_code_table *table);
/* @table may be NULL. */
void kstrobe_code_table_put(struct kstrobe_code_table *table);

/* Keeps a copy of @name, for the frame at @address. Returns the word that points at it, or zero without memory. */
uint64_t kstrobe_code_add(struct kstrobe_code_table *table, const struct kstrobe_code_name *name,
			  uint64_t address);

static inline const struct kstrobe_named_code *kstrobe_code_of(uint64_t word)
{
	return (const void *)(uintptr_t)KSTROBE_FRAME_VALUE(word);
}

#endif
