/* SPDX-License-Identifier: GPL-2.0-only */
/* A recording: one session of the device, and the profile that grows from it. */
#ifndef KSTROBE_RECORD_RECORDER_H
#define KSTROBE_RECORD_RECORDER_H

#include "probe/finder.h"
#include "record/deferred.h"
#include "uapi/kstrobe.h"

struct kstrobe_recorder {
	int device;
	int epoll;
	int timer;
	bool timer_is_set, wants_timer;
	struct kstrobe_ioc_config config;
	bool started;
	bool preload_mapped;		/* a target is running already */
	bool off_cpu;
	bool spoilt;			/* an event has been added in part */
	uint64_t next_prune;
	void *buffer;
	size_t buffer_size;

	struct kstrobe_profile *profile;
	struct kstrobe_catalog catalog;
	struct kstrobe_places places;
	struct kstrobe_stacks stacks;
	struct kstrobe_jits jits;
	struct kstrobe_ledger ledger;
	struct kstrobe_finisher finisher;
	struct kstrobe_finder finder;
};

int kstrobe_recorder_check_unstarted(const struct kstrobe_recorder *recorder);
void kstrobe_recorder_warn_of_misses(const struct kstrobe_recorder *recorder);
/* Takes in the files that have been read. With @wait, that is all of them. */
int kstrobe_recorder_collect(struct kstrobe_recorder *recorder, bool wait);

#endif
