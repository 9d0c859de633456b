/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * This folder gets at the contents of a file that has an id.
 *
 * A read may hang on a stopped FUSE daemon or on a server. So whatever can wait for a file system
 * runs in the reader's own thread, with none of the module's locks held, and holds up nothing else.
 */
#ifndef KSTROBE_ACCESS_ACCESS_H
#define KSTROBE_ACCESS_ACCESS_H

#include <linux/kref.h>

#include "file/file.h"
#include "track/space.h"

/* The part of a session by which a file is found. A proxy keeps it after the session is closed. */
struct kstrobe_access {
	struct kstrobe_files *files;
	struct kstrobe_spaces *spaces;
	struct kref refs;
	void (*release)(struct kref *refs);
};

/*
 * The caller gets the first reference. After the last has gone, @release frees @files and @spaces.
 */
static inline void kstrobe_access_init(struct kstrobe_access *access, struct kstrobe_files *files,
				       struct kstrobe_spaces *spaces,
				       void (*release)(struct kref *refs))
{
	*access = (struct kstrobe_access) { .files = files, .spaces = spaces, .release = release };
	kref_init(&access->refs);
}

static inline void kstrobe_access_get(struct kstrobe_access *access)
{
	kref_get(&access->refs);
}

/* This may sleep. */
static inline void kstrobe_access_put(struct kstrobe_access *access)
{
	kref_put(&access->refs, access->release);
}

#endif
