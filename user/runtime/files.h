/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps what the runtimes have learnt from a session's files. Any thread may use it. */
#ifndef KSTROBE_RUNTIME_FILES_H
#define KSTROBE_RUNTIME_FILES_H

#include <pthread.h>

#include "runtime/runtime.h"

struct kstrobe_known_file {
	const struct kstrobe_runtime *runtime;	/* NULL if none recognizes the file */
	struct kstrobe_runtime_file *contents;	/* NULL until it has been read */
};

struct kstrobe_runtime_files {
	int device;

	pthread_mutex_t lock;	/* This guards the rest, and is never held while a file is read. */
	struct kstrobe_pairs ids;
	DECLARE_ARRAY(struct kstrobe_known_file, files);	/* one for each of the ids */
};

void kstrobe_runtime_files_init(struct kstrobe_runtime_files *files, int device);
void kstrobe_runtime_files_deinit(struct kstrobe_runtime_files *files);

/* Returns the runtime that recognizes a file, or NULL. */
const struct kstrobe_runtime *kstrobe_runtime_of_file(struct kstrobe_runtime_files *files, uint32_t id);
/* Stores what @runtime has learnt from its file, which is read if it is new. */
int kstrobe_runtime_read_file(struct kstrobe_runtime_files *files, const struct kstrobe_runtime *runtime,
			      uint32_t id, struct kstrobe_runtime_file *contents);
/* If @image holds an interpreter, gives the module its layout. Returns 1 then, or else 0 or an error. */
int kstrobe_runtime_load_layout(struct kstrobe_runtime_files *files, uint32_t id, struct kstrobe_image *image);

#endif
