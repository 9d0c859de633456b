/* SPDX-License-Identifier: GPL-2.0-only */
/* Enters each finished sample under its event, with the time that it stands for. */
#ifndef KSTROBE_RECORD_LEDGER_H
#define KSTROBE_RECORD_LEDGER_H

#include "record/intervals.h"
#include "record/jits.h"
#include "record/meter.h"
#include "record/tasks.h"

struct kstrobe_ledger {
	struct kstrobe_profile *profile;
	struct kstrobe_stacks *stacks;
	struct kstrobe_jits *jits;
	DECLARE_ARRAY(uint32_t, events);	/* by source, less one */
	struct kstrobe_tasks tasks;
	/* Both have raw stacks. A sample goes to one of them. */
	bool keeps_samples;
	struct kstrobe_sample_list pending;
	struct kstrobe_buckets buckets;
	struct kstrobe_intervals intervals;
	struct kstrobe_meter meter;
	uint64_t min_block, max_block;		/* 0 for no limit */
	uint8_t nr_arguments;			/* that a probe's sample has */
	bool has_lost_records;			/* so a thread may have woken unseen */
};

/* The owner sets the profile and the tasks. */
void kstrobe_ledger_init(struct kstrobe_ledger *ledger, struct kstrobe_stacks *stacks,
			 struct kstrobe_jits *jits);
void kstrobe_ledger_deinit(struct kstrobe_ledger *ledger);

int kstrobe_ledger_add(struct kstrobe_ledger *ledger, const struct kstrobe_sample *sample,
		       struct kstrobe_user_stack *user);
int kstrobe_ledger_add_switch(struct kstrobe_ledger *ledger, const struct kstrobe_switch *record);
/* Straight after a pairing: enters the time up to @time of the threads that are off their CPUs. */
int kstrobe_ledger_cut_intervals(struct kstrobe_ledger *ledger, uint64_t time);

#endif
