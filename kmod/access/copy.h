/* SPDX-License-Identifier: GPL-2.0-only */
/* Keeps copies of the files that may be deleted or unmounted before the reader has read them. */
#ifndef KSTROBE_ACCESS_COPY_H
#define KSTROBE_ACCESS_COPY_H

#include "file.h"

/* For the sample path, the first time that a walk passes through @file. */
void kstrobe_copy_soon(struct kstrobe_session *session, struct kstrobe_file *file);

/* The rest may sleep. */

/* For the worker: makes the copies that kstrobe_copy_soon() has asked for. */
void kstrobe_copies_make(struct kstrobe_session *session);
/* Forgets those requests, once the worker has gone. */
void kstrobe_copies_cancel(struct kstrobe_session *session);
/* For a new entry. It waits for no disk or server, so a target's mmap_lock may be held. */
void kstrobe_copy_if_fresh(struct kstrobe_file *file, const struct path *path);

bool kstrobe_copy_exists(struct kstrobe_file *file);
/* The range lies within the file. Returns false if there is no copy. */
bool kstrobe_copy_read(struct kstrobe_file *file, void *to, loff_t from, size_t size);
void kstrobe_copy_drop(struct kstrobe_file *file);

#endif
