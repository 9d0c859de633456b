// SPDX-License-Identifier: GPL-2.0-only
/* Makes samples of the times that threads spend off their CPUs. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "device/records.h"
#include "os/files.h"
#include "resolve/off_cpu.h"

static int take_part(struct kstrobe_off_cpu *off_cpu, const struct kstrobe_edge *out, uint32_t event, uint64_t start,
		     uint64_t length, const struct kstrobe_edge *waker)
{
	struct kstrobe_profile_sample sample = {
		.time = start, .amount = length, .bucket = out->bucket, .task = out->task, .cpu = out->cpu,
		.count = 1, .syscall = out->syscall,
	};

	sample.bucket.event = event;
	return length ? off_cpu->take(off_cpu->context, &sample, waker) : 0;
}

static int take_interval(void *context, const struct kstrobe_interval *interval)
{
	const struct kstrobe_edge *out = interval->out, *waker = interval->waker;
	uint64_t whole = interval->start - out->time + interval->asleep + interval->waiting;
	struct kstrobe_off_cpu *off_cpu = context;
	int error;

	if (whole < off_cpu->min_block || (off_cpu->max_block && whole > off_cpu->max_block))
		return 0;
	/* The true waker's record may be among those that were lost. */
	if (waker && waker->is_early && off_cpu->has_lost_records)
		waker = NULL;
	error = take_part(off_cpu, out, out->bucket.event, interval->start, interval->asleep, waker);
	if (error)
		return error;
	return take_part(off_cpu, out, out->bucket.event + 1, interval->start + interval->asleep, interval->waiting, NULL);
}

void kstrobe_off_cpu_init(struct kstrobe_off_cpu *off_cpu, kstrobe_take_interval_fn take, void *context)
{
	*off_cpu = (struct kstrobe_off_cpu) { .take = take, .context = context };
	kstrobe_intervals_init(&off_cpu->intervals, take_interval, off_cpu);
}

void kstrobe_off_cpu_deinit(struct kstrobe_off_cpu *off_cpu)
{
	kstrobe_intervals_deinit(&off_cpu->intervals);
}

int kstrobe_off_cpu_add_switch_out(struct kstrobe_off_cpu *off_cpu, const struct kstrobe_sample *record,
				   const struct kstrobe_profile_sample *labelled)
{
	const struct kstrobe_switch_out *out = kstrobe_record_part(record, record->detail_offset);
	const struct kstrobe_edge edge = {
		.number = out->number, .time = labelled->time, .tid = record->tid, .type = KSTROBE_RECORD_SAMPLE,
		.preempted = out->flags & KSTROBE_SWITCH_PREEMPTED, .bucket = labelled->bucket,
		.task = labelled->task, .cpu = labelled->cpu, .syscall = labelled->syscall,
	};

	return kstrobe_intervals_add(&off_cpu->intervals, &edge);
}

int kstrobe_off_cpu_add_switch(struct kstrobe_off_cpu *off_cpu, const struct kstrobe_switch *record)
{
	const struct kstrobe_edge edge = {
		.number = record->number, .time = record->header.time, .tid = record->tid, .type = record->header.type,
	};

	return kstrobe_intervals_add(&off_cpu->intervals, &edge);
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
	const struct kstrobe_off_cpu *off_cpu = context;

	return !off_cpu->max_block && time - out->time >= off_cpu->min_block &&
	       (!off_cpu->has_lost_records || is_still_off(out));
}

int kstrobe_off_cpu_cut(struct kstrobe_off_cpu *off_cpu, uint64_t time)
{
	int error = kstrobe_intervals_pair(&off_cpu->intervals, off_cpu->intervals.complete_before);

	if (error)
		return error;
	return kstrobe_intervals_cut(&off_cpu->intervals, time, wants_cut);
}
