// SPDX-License-Identifier: GPL-2.0-only
/* Enters each finished sample under its event, with the time that it stands for. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "device/records.h"
#include "record/ledger.h"

static inline int enter(struct kstrobe_ledger *ledger, const struct kstrobe_profile_sample *moment,
			const uint64_t *values)
{
	if (!ledger->keeps_samples) {
		if (kstrobe_event_observe(&ledger->profile->events.at[moment->bucket.event], moment,
					  values))
			return -ENOMEM;
		return kstrobe_buckets_add(&ledger->buckets, &moment->bucket,
					   kstrobe_sample_amount(moment));
	}
	if (ledger->meter.clock || ledger->meter.first_alarm)
		kstrobe_meter_add(&ledger->meter, moment);
	return kstrobe_sample_list_add(&ledger->pending, moment, values);
}

/* The event for waits follows that for sleeps. */
static int take_interval(void *context, const struct kstrobe_interval *interval)
{
	const struct kstrobe_edge *out = interval->out;
	uint64_t whole = interval->start - out->time + interval->asleep + interval->waiting;
	struct kstrobe_ledger *ledger = context;
	struct kstrobe_profile_sample moment = {
		interval->start, interval->asleep, out->bucket, out->task, out->cpu,
		.count = 1, .syscall = out->syscall,
	};

	if (whole < ledger->min_block || (ledger->max_block && whole > ledger->max_block))
		return 0;
	if (interval->asleep && enter(ledger, &moment, NULL))
		return -ENOMEM;
	moment.time += interval->asleep;
	moment.amount = interval->waiting;
	moment.bucket.event++;
	return interval->waiting ? enter(ledger, &moment, NULL) : 0;
}

/* A thread counts its switches, so one that has run since @out shows another number. */
static bool is_still_off(const struct kstrobe_edge *out)
{
	int fd = kstrobe_open_proc(out->tid, "status", O_RDONLY);
	FILE *status = fd >= 0 ? fdopen(fd, "r") : NULL;
	uint64_t switches = 0;
	char line[128];

	if (!status) {
		if (fd >= 0)
			close(fd);
		return false;
	}
	while (fgets(line, sizeof(line), status)) {
		if (strstr(line, "voluntary_ctxt_switches:"))
			switches += strtoull(strchr(line, ':') + 1, NULL, 10);
	}
	fclose(status);
	return switches == out->number;
}

/* With an upper limit, it is not known until its end whether an interval counts at all. */
static bool wants_cut(void *context, const struct kstrobe_edge *out, uint64_t time)
{
	const struct kstrobe_ledger *ledger = context;

	return !ledger->max_block && time - out->time >= ledger->min_block &&
	       (!ledger->has_lost_records || is_still_off(out));
}

int kstrobe_ledger_cut_intervals(struct kstrobe_ledger *ledger, uint64_t time)
{
	return kstrobe_intervals_cut(&ledger->intervals, time, wants_cut);
}

void kstrobe_ledger_init(struct kstrobe_ledger *ledger, struct kstrobe_stacks *stacks,
			 struct kstrobe_jits *jits)
{
	*ledger = (struct kstrobe_ledger) {
		.stacks = stacks, .jits = jits, .intervals = { take_interval, ledger },
	};
}

void kstrobe_ledger_deinit(struct kstrobe_ledger *ledger)
{
	free(ledger->events.at);
	kstrobe_sample_list_deinit(&ledger->pending);
	kstrobe_buckets_deinit(&ledger->buckets);
	kstrobe_intervals_deinit(&ledger->intervals);
}

static int add_switch_out(struct kstrobe_ledger *ledger, const struct kstrobe_sample *sample,
			  const struct kstrobe_profile_sample *moment)
{
	const struct kstrobe_switch_out *out = kstrobe_record_part(sample, sample->detail_offset);

	return kstrobe_intervals_add(&ledger->intervals, &(struct kstrobe_edge) {
		out->number, moment->time, sample->tid, KSTROBE_RECORD_SAMPLE,
		out->flags & KSTROBE_SWITCH_PREEMPTED, moment->bucket, moment->task, moment->cpu,
		moment->syscall });
}

/* Both kinds of detail start with their values. */
static int add_probed(struct kstrobe_ledger *ledger, const struct kstrobe_sample *sample,
		      struct kstrobe_profile_sample *moment)
{
	const void *detail = kstrobe_record_part(sample, sample->detail_offset);

	moment->nr_values = ledger->nr_arguments;
	if (sample->header.flags & KSTROBE_SAMPLE_RETURN) {
		moment->amount = ((const struct kstrobe_return *)detail)->duration;
		moment->nr_values = 1;
	}
	return enter(ledger, moment, detail);
}

int kstrobe_ledger_add(struct kstrobe_ledger *ledger, const struct kstrobe_sample *sample,
		       struct kstrobe_user_stack *user)
{
	unsigned int flags = sample->header.flags;
	struct kstrobe_profile_sample moment = {
		sample->header.time, sample->period, .cpu = sample->cpu, .count = 1,
		.syscall = (int16_t)(sample->syscall < 0 || sample->syscall > INT16_MAX ? -1 :
				     sample->syscall),
		.idle = flags & KSTROBE_SAMPLE_IDLE,
	};

	if ((user->has_jit || flags & KSTROBE_SAMPLE_JVM) &&
	    kstrobe_jits_name(ledger->jits, sample, user))
		return -ENOMEM;
	if (kstrobe_stacks_add(ledger->stacks, sample, user, &moment.bucket))
		return -ENOMEM;
	moment.bucket.event = ledger->events.at[sample->source - 1];
	if (ledger->keeps_samples || flags & KSTROBE_SAMPLE_SWITCH_OUT) {
		int task = kstrobe_tasks_add(&ledger->tasks, sample, moment.bucket.comm);

		if (task < 0)
			return task;
		moment.task = task;
	}
	if (flags & KSTROBE_SAMPLE_SWITCH_OUT)
		return add_switch_out(ledger, sample, &moment);
	if (flags & (KSTROBE_SAMPLE_ARGUMENTS | KSTROBE_SAMPLE_RETURN))
		return add_probed(ledger, sample, &moment);
	return enter(ledger, &moment, NULL);
}

int kstrobe_ledger_add_switch(struct kstrobe_ledger *ledger, const struct kstrobe_switch *record)
{
	return kstrobe_intervals_add(&ledger->intervals, &(struct kstrobe_edge) {
		record->number, record->header.time, record->tid, record->header.type });
}
