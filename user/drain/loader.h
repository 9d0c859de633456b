/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a session's files. Any thread may use a loader, and a read may block for ever. Each job
 * therefore holds a reference, so that the loader can outlive its recorder.
 */
#ifndef KSTROBE_DRAIN_LOADER_H
#define KSTROBE_DRAIN_LOADER_H

#include "runtime/files.h"
#include "symbol/object.h"

struct kstrobe_loader {
	atomic_uint references;
	int device;		/* a descriptor of its own for the session */
	struct kstrobe_object_opts opts;
	bool wants_scripts;	/* interpreters' layouts are loaded; it is set before any file is read */
	uint32_t id_without_dwarf;	/* of a file whose DWARF is not read, or zero; likewise */
	struct kstrobe_runtime_files runtime_files;

	pthread_mutex_t lock;	/* This guards the list, and its members' references. */
	struct kstrobe_contents *all;
};

/* What has been read of one file. Some file systems give a file a new id each time it runs, and those share it. */
struct kstrobe_contents {
	struct kstrobe_object *object;
	pthread_mutex_t dwarf_lock;	/* libdw lets one thread at a time read a file. */

	struct kstrobe_loader *loader;
	struct kstrobe_contents *next;
	unsigned int references;
};

/* The loader makes its own copy of the directory's name, and supplies opts->device. */
int kstrobe_loader_create(int device, const struct kstrobe_object_opts *opts, struct kstrobe_loader **loader);
struct kstrobe_loader *kstrobe_loader_get(struct kstrobe_loader *loader);
/* @loader may be NULL. */
void kstrobe_loader_put(struct kstrobe_loader *loader);

/*
 * @pid is a process that maps the file, or zero. After an error, @contents may still have what could be
 * read. A file that is not ELF, such as one in which a JIT keeps its code, gives NULL and no error.
 * @warning may receive a text for free(), about an interpreter whose scripts will have no frames.
 */
int kstrobe_loader_read(struct kstrobe_loader *loader, uint32_t id, uint32_t pid, const char *path,
			struct kstrobe_contents **contents, char **warning);

/* @contents may be NULL. */
void kstrobe_contents_put(struct kstrobe_contents *contents);

#endif
