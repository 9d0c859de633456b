/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a sink that touches files. One thread at a time uses it, and every call may block. */
#ifndef KSTROBE_SINK_STORE_H
#define KSTROBE_SINK_STORE_H

#include "os/spill.h"
#include "profile/event.h"
#include "push/pusher.h"
#include "sink/series.h"
#include "sink/spool.h"
#include "sink/window.h"

struct kstrobe_store {
	const struct kstrobe_sink_opts *opts;
	struct kstrobe_save_opts save;
	struct kstrobe_field_choice fields;	/* The owner sets these, for the profiles of a series. */
	char first_stamp[KSTROBE_SERIES_STAMP_SIZE];
	char stamp[KSTROBE_SERIES_STAMP_SIZE];	/* of the current interval */

	struct kstrobe_spool spool;
	struct kstrobe_window window;
	struct kstrobe_pusher *pusher;	/* This is NULL unless the options ask for one. */
	/* The current interval's capture is kept if other outputs are to be made from it. */
	bool keeps_interval;
	struct kstrobe_spill interval;
	bool has_rescued;
	bool has_failed;		/* Some file could not be written, or some sample was not pushed. */
};

/* Opens the first captures. Call kstrobe_store_deinit() even after an error. */
int kstrobe_store_init(struct kstrobe_store *store, const struct kstrobe_sink_opts *opts);
void kstrobe_store_deinit(struct kstrobe_store *store);

/* Takes whole chunks of a capture. Returns an error only once every capture's file has failed. */
int kstrobe_store_write(struct kstrobe_store *store, const void *data, size_t size);

/* In each of these, @has_samples says whether the recording has had any so far. */

/* Writes the outputs of the interval whose capture has just ended, and begins the files of the next. */
void kstrobe_store_rotate(struct kstrobe_store *store, const char *next_stamp, bool has_samples);
void kstrobe_store_save_window(struct kstrobe_store *store, const char *stamp, bool has_samples);
/* @profile is used unless there is an interval or a window. It may be NULL. */
void kstrobe_store_finish(struct kstrobe_store *store, const struct kstrobe_profile *profile, bool has_samples);

#endif
