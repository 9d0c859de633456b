/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An ELF file and what is known of it: its symbols, its unwind table and its source lines.
 *
 * An object is read in one of two ways. kstrobe_object_read() is for unwinding and naming samples.
 * It reads the table and the symbols at once, before the file can change, and then closes the file
 * unless it has DWARF. kstrobe_object_read_for_probes() is for placing probes. It keeps every alias
 * of a function, and leaves the file open so that its code can be decoded.
 *
 * Objects share no state, so different threads may use different objects at the same time. Only
 * kstrobe_object_lines() changes an object that has been read, and it leaves @build, @segments,
 * @symbols and @table alone.
 */
#ifndef KSTROBE_SYMBOL_OBJECT_H
#define KSTROBE_SYMBOL_OBJECT_H

#include <sys/stat.h>

#include "elf/identity.h"
#include "symbol/lines.h"
#include "symbol/symbols.h"
#include "table/table.h"

struct kstrobe_object {
	const struct kstrobe_machine *machine;	/* NULL if kstrobe cannot decode the file's code */
	struct kstrobe_segments segments;
	struct kstrobe_symbols symbols;
	struct kstrobe_table *table;		/* NULL if the file has none to give */
	bool linker_can_fold;
	bool is_interpreter;			/* its creator has found that it runs scripts */

	/* These recognize the same file when it comes again under another id. */
	struct stat status;
	char build[KSTROBE_BUILD_SIZE];
	bool has_build_id;
	uint32_t names_crc;

	/* The file and its debug file. Each is NULL once it has been closed. */
	struct kstrobe_image *image, *debug;
	struct stat debug_status;

	/* The DWARF is read only when lines are first asked for. */
	bool has_dwarf, tried_lines;
	struct kstrobe_lines *lines;

	/* Only an object that was read for probes has these. */
	bool is_go, tried_table;
	struct kstrobe_extents plt_sections;
	struct kstrobe_extents rseq_sections;	/* the critical sections of restartable sequences */
};

struct kstrobe_object_opts {
	const struct kstrobe_machine *machine;	/* only a file that this machine can run gets a table */
	size_t max_rows;			/* 0 for no limit */
	bool no_dwarf;
	const char *tables;			/* the directory of prepared tables, or NULL */
	const char *table_cache;		/* the directory of that cache, or NULL */
	const int *device;			/* the session that is recording, or NULL */
};

/* Takes over @image, even if it fails. Returns NULL if memory ran out. */
struct kstrobe_object *kstrobe_object_create(struct kstrobe_image *image);
void kstrobe_object_destroy(struct kstrobe_object *object);

/* Returns true if two objects are sure to be of the same file. They need not have been read. */
bool kstrobe_object_same(const struct kstrobe_object *a, const struct kstrobe_object *b);

/*
 * In these two functions, @path is the file's own path, by which its debug file is found. @root is
 * a second root directory to look in, or NULL. After an error, the object has what could be read.
 */
int kstrobe_object_read(struct kstrobe_object *object, const struct kstrobe_object_opts *opts,
			const char *path, const char *root);
int kstrobe_object_read_for_probes(struct kstrobe_object *object, const char *path,
				   const char *root);

/* Returns true if the object has kept its DWARF open. This reads nothing. */
static inline bool kstrobe_object_may_have_lines(const struct kstrobe_object *object)
{
	return object->has_dwarf;
}

/* Returns the object's lines, or NULL if it has no usable DWARF. The first call reads the DWARF. */
struct kstrobe_lines *kstrobe_object_lines(struct kstrobe_object *object);

static inline bool kstrobe_object_has_lines(struct kstrobe_object *object)
{
	return kstrobe_object_lines(object);
}

#endif
