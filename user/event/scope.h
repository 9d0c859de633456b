/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the files in which a uprobe's function is looked for. */
#ifndef KSTROBE_EVENT_SCOPE_H
#define KSTROBE_EVENT_SCOPE_H

#include "event/finder.h"
#include "symbol/object.h"

struct kstrobe_mapped_files {
	struct kstrobe_mapped_file *at;
	size_t nr, room;
};

/*
 * Lists the files that @name stands for: a path, a program or a library. NULL is the target's own.
 */
int kstrobe_scope_files(struct kstrobe_finder *finder, const char *name,
			struct kstrobe_mapped_files *files);

/* Opens a file, and reads it for probes. The caller destroys @object. A failure names the file. */
int kstrobe_mapped_file_open(const struct kstrobe_mapped_file *file,
			     struct kstrobe_object **object);

#endif
