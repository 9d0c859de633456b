/* SPDX-License-Identifier: GPL-2.0-only */
/* Chooses the files in which a uprobe's function is looked for. */
#ifndef KSTROBE_EVENT_SCOPE_H
#define KSTROBE_EVENT_SCOPE_H

#include "event/finder.h"

struct kstrobe_scope_files {
	struct kstrobe_mapped_file *at;
	size_t nr, room;
};

/* @name is a path, a program or a library; or NULL, for the target's own files. */
int kstrobe_scope_files(struct kstrobe_finder *finder, const char *name,
			struct kstrobe_scope_files *files);

#endif
