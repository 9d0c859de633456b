/* SPDX-License-Identifier: GPL-2.0-only */
/* All that is needed of one mapped file, read in one go before it can change. */
#ifndef KSTROBE_RECORD_OBJECT_H
#define KSTROBE_RECORD_OBJECT_H

#include <sys/stat.h>

#include "profile/profile.h"
#include "symbol/lines.h"
#include "symbol/symbols.h"
#include "table/table.h"

struct kstrobe_object {
	struct kstrobe_table *table;	/* NULL if the file has none to give */
	struct kstrobe_symbols symbols;

	/* What tells the same file under another id */
	struct stat status;
	size_t build_id_size;
	uint8_t build_id[KSTROBE_BUILD_ID_MAX];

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
	const struct kstrobe_machine *machine;
	size_t max_rows;
	bool no_dwarf;
};

/* Takes over @image. */
struct kstrobe_object *kstrobe_object_create(struct kstrobe_image *image);
void kstrobe_object_destroy(struct kstrobe_object *object);

bool kstrobe_object_same(const struct kstrobe_object *a, const struct kstrobe_object *b);
/*
 * @pid, if not zero, is a process in whose root @path lies. After an error, the
 * object still has what could be read.
 */
int kstrobe_object_read(struct kstrobe_object *object, const struct kstrobe_object_opts *opts,
			const char *path, uint32_t pid);

/* Stores the profile's frames for one place, outermost first. Returns how many, or an error. */
int kstrobe_object_name(struct kstrobe_object *object, const char *path, uint32_t offset,
			struct kstrobe_profile *profile, uint32_t frames[KSTROBE_MAX_SCOPES]);

#endif
