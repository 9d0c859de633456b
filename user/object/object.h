/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is needed of one mapped file, read in one go before it can change. */
#ifndef KSTROBE_OBJECT_OBJECT_H
#define KSTROBE_OBJECT_OBJECT_H

#include <sys/stat.h>

#include "elf/identity.h"
#include "symbol/lines.h"
#include "symbol/symbols.h"
#include "table/table.h"

struct kstrobe_object {
	struct kstrobe_table *table;	/* NULL if the file has none to give */
	struct kstrobe_symbols symbols;

	/* What tells the same file under another id */
	struct stat status;
	char build[KSTROBE_BUILD_SIZE];
	bool has_build_id;
	DECLARE_ARRAY(GElf_Phdr, code);	/* the executable segments */

	/* These stay open only if there is DWARF, which is read when names are wanted. */
	struct kstrobe_image *image, *debug;
	struct stat debug_status;
	struct kstrobe_lines *lines;
	bool lines_tried;

	/* For the loader */
	struct kstrobe_object *next;
	unsigned int users;
};

struct kstrobe_object_opts {
	const struct kstrobe_machine *machine;	/* NULL for no table */
	size_t max_rows;
	bool no_dwarf;
	const char *tables;			/* the directory of prepared ones, or NULL */
	const int *device;			/* the session that is recording, or NULL */
};

/* Takes over @image. */
struct kstrobe_object *kstrobe_object_create(struct kstrobe_image *image);
void kstrobe_object_destroy(struct kstrobe_object *object);

bool kstrobe_object_same(const struct kstrobe_object *a, const struct kstrobe_object *b);
/*
 * @root, unless it is NULL, is a second place to look for the debug file of @path. After an
 * error, the object still has what could be read.
 */
int kstrobe_object_read(struct kstrobe_object *object, const struct kstrobe_object_opts *opts,
			const char *path, const char *root);

/* Whether it has DWARF that can be used. */
bool kstrobe_object_has_lines(struct kstrobe_object *object);
/* Where code lies in the file. False if @address is none. */
bool kstrobe_object_offset(const struct kstrobe_object *object, uint64_t address, uint32_t *offset);

#endif
