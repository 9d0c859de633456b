/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording: one session of the device, its pipeline, and the profile that grows from it. */
#ifndef KSTROBE_RECORD_RECORDER_H
#define KSTROBE_RECORD_RECORDER_H

#include "drain/drain.h"
#include "elf/listing.h"
#include "event/finder.h"
#include "record/capture_stream.h"
#include "resolve/resolver.h"

enum kstrobe_recorder_state {
	KSTROBE_RECORDER_NEW,
	KSTROBE_RECORDER_BROKEN,	/* An event has been added only in part, so it cannot start. */
	KSTROBE_RECORDER_RUNNING,
	KSTROBE_RECORDER_STOPPED,
};

struct kstrobe_recorder {
	int device;
	enum kstrobe_recorder_state state;
	struct kstrobe_ioc_config config;
	const struct kstrobe_machine *machine;
	uint64_t features;		/* KSTROBE_FEATURE_* */

	/* For setting up */
	struct kstrobe_finder finder;
	kstrobe_become_fn become;	/* takes on the user that an expected program runs as, or is NULL */
	bool has_running_target;
	bool has_off_cpu;
	bool has_heap;

	struct kstrobe_drain *drain;
	struct kstrobe_drain_status drain_status;	/* as it was with the last batch */
	uint64_t next_pairing;
	struct kstrobe_resolver resolver;
	struct kstrobe_capture_stream capture;
	struct kstrobe_profile *profile;	/* This is NULL once the caller has been given it. */
	uint64_t nr_unfinished_calls;
};

/* Each of these returns 0, or an error that says why the recorder is not in that state. */
int kstrobe_recorder_check_new(const struct kstrobe_recorder *recorder);
int kstrobe_recorder_check_running(const struct kstrobe_recorder *recorder);
/* These two come before any target. @directory has to last for as long as the process. */
int kstrobe_recorder_cache_tables(struct kstrobe_recorder *recorder, const char *directory);
void kstrobe_recorder_skip_own_dwarf(struct kstrobe_recorder *recorder);
/* Also prepares the tables of any runtime that the command @argv, whose file is @path, seems to start. */
int kstrobe_recorder_expect_command(struct kstrobe_recorder *recorder, const char *path, char *const argv[]);
/*
 * After the first of these has succeeded, the caller calls the second, for which it has made room. That may be given an
 * error for @event. The source then has no event, and cannot be taken back.
 */
int kstrobe_recorder_add_source(struct kstrobe_recorder *recorder, struct kstrobe_ioc_source *source);
int kstrobe_recorder_assign(struct kstrobe_recorder *recorder, int event, enum kstrobe_role role);
/* Adds cpu-clock if the recorder has no event, and checks that the events have the chosen fields. */
int kstrobe_recorder_finish_events(struct kstrobe_recorder *recorder);
/* Gives up any capture without ending it, so that its output function is not called again. */
void kstrobe_recorder_drop_capture(struct kstrobe_recorder *recorder);
/* Once the recorder has stopped, this counts the unfinished calls, and warns of the hits that were missed. */
void kstrobe_recorder_count_misses(struct kstrobe_recorder *recorder);

#endif
