/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording: one session of the device, and the profile that grows from it. */
#ifndef KSTROBE_RECORD_RECORDER_H
#define KSTROBE_RECORD_RECORDER_H

#include "elf/listing.h"
#include "event/finder.h"
#include "record/deferred.h"
#include "record/naming.h"
#include "record/tape.h"
#include "uapi/kstrobe.h"

struct kstrobe_recorder {
	int device;
	int epoll;
	int timer;
	bool timer_is_set;
	uint64_t last_generated;	/* the time of the newest sample with a JIT's code */
	struct kstrobe_ioc_config config;
	char *tables;
	kstrobe_become_fn become;	/* takes on the user that an expected program runs as */
	bool started;
	bool preload_mapped;		/* a target is running already */
	bool off_cpu;
	bool spoilt;			/* an event has been added in part */
	bool forgets;
	uint64_t unfinished;		/* calls, of all events */
	uint64_t next_prune;
	uint64_t renewed;		/* when it last forgot its names */
	size_t renewed_items;
	void *buffer;
	size_t buffer_size;

	struct kstrobe_profile *profile;
	struct kstrobe_catalog catalog;
	struct kstrobe_places places;
	struct kstrobe_stacks stacks;
	struct kstrobe_namer namer;
	struct kstrobe_jits jits;
	struct kstrobe_ledger ledger;
	struct kstrobe_finisher finisher;
	struct kstrobe_finder finder;
	struct kstrobe_tape tape;
};

/* The parts that hold the profile's numbers. */
void kstrobe_recorder_init_names(struct kstrobe_recorder *recorder,
				 struct kstrobe_profile *profile);
void kstrobe_recorder_free_names(struct kstrobe_recorder *recorder);
/* For one that forgets: does so, if it is time. */
int kstrobe_recorder_renew(struct kstrobe_recorder *recorder, uint64_t now);

int kstrobe_recorder_check_unstarted(const struct kstrobe_recorder *recorder);
/* Once stopped: counts the unfinished calls, and warns of the hits that sources have missed. */
void kstrobe_recorder_count_misses(struct kstrobe_recorder *recorder);
/* Takes in the files that have been read. With @wait, that is all of them. */
int kstrobe_recorder_collect(struct kstrobe_recorder *recorder, bool wait);

#endif
