// SPDX-License-Identifier: GPL-2.0-only
/* The library's functions that describe a profile, and go through its samples and frames. */
#include "base/log.h"
#include "base/sized.h"
#include "profile/readers.h"

struct kstrobe_iterator {
	const struct kstrobe_profile *profile;
	bool gives_sums;
	struct kstrobe_sum_reader sums;
	struct kstrobe_sample_reader samples;
	struct kstrobe_stack_reader stacks;
	unsigned int nr_values;		/* Those of the current sample, or 0 if there is none. */
};

int kstrobe_profile_describe(const struct kstrobe_profile *profile,
			     struct kstrobe_profile_info *result)
{
	struct kstrobe_profile_info info = {
		.title = kstrobe_profile_text(profile, profile->title),
		.samples = profile->nr_samples,
		.lost = kstrobe_losses_total(&profile->losses),
		.start = profile->start,
		.end = profile->end,
		.nr_files = profile->nr_files,
		.nr_copies = profile->nr_copies,
		.nr_events = profile->events.nr,
		.incomplete = profile->incomplete,
	};

	if (profile->origin.wall)
		info.wall_start = kstrobe_origin_wall(&profile->origin, profile->start);
	return kstrobe_sized_export(result, &info, sizeof(info));
}

int kstrobe_profile_event(const struct kstrobe_profile *profile, unsigned int index,
			  struct kstrobe_event_info *result)
{
	const struct kstrobe_event *event;
	struct kstrobe_event_info info;

	if (index >= profile->events.nr)
		return kstrobe_fail(-ENOENT, "the profile has no event %u", index);
	event = &profile->events.at[index];
	info = (struct kstrobe_event_info) {
		.name = kstrobe_profile_text(profile, event->name),
		.unit = event->type.unit,
		.state = event->type.state,
		.flags = event->type.flags,
		.samples = event->nr_samples,
		.unfinished = event->unfinished,
	};
	return kstrobe_sized_export(result, &info, sizeof(info));
}

int kstrobe_iterator_create(const struct kstrobe_profile *profile, unsigned int flags,
			    struct kstrobe_iterator **result)
{
	struct kstrobe_iterator *iterator;
	int error = kstrobe_profile_check_whole(profile);

	if (error)
		return error;
	if (flags & ~KSTROBE_ITERATE_SUMS)
		return kstrobe_fail(-EINVAL, "an iterator's flag needs a newer libkstrobe");
	if (!(flags & KSTROBE_ITERATE_SUMS) && !kstrobe_profile_has_each_sample(profile))
		return kstrobe_fail(-ENODATA, "the profile has only the sums of its samples");
	iterator = calloc(1, sizeof(*iterator));
	if (!iterator)
		return kstrobe_no_memory();

	iterator->profile = profile;
	iterator->gives_sums = flags & KSTROBE_ITERATE_SUMS;
	kstrobe_sum_reader_init(&iterator->sums, profile, NULL);
	kstrobe_sample_reader_init(&iterator->samples, &profile->samples, NULL);
	kstrobe_stack_reader_init(&iterator->stacks, profile);
	if (iterator->gives_sums)
		error = kstrobe_sum_reader_merge(&iterator->sums);
	else
		error = kstrobe_sample_reader_sort(&iterator->samples,
						   kstrobe_profile_spill_limit(profile));
	if (error) {
		kstrobe_iterator_destroy(iterator);
		return error;
	}
	*result = iterator;
	return 0;
}

void kstrobe_iterator_destroy(struct kstrobe_iterator *iterator)
{
	if (!iterator)
		return;
	kstrobe_sum_reader_deinit(&iterator->sums);
	kstrobe_sample_reader_deinit(&iterator->samples);
	kstrobe_stack_reader_deinit(&iterator->stacks);
	free(iterator);
}

static struct kstrobe_sample_info describe_bucket(const struct kstrobe_profile *profile,
						  const struct kstrobe_bucket *bucket)
{
	return (struct kstrobe_sample_info) {
		.group = kstrobe_profile_text(profile, bucket->comm),
		.thread = "",
		.process = "",
		.cgroup = "",
		.cut = kstrobe_cut_reason(bucket->end),
		.event = bucket->event,
		.end = bucket->end,
		.syscall = -1,
	};
}

static int describe_sum(struct kstrobe_iterator *iterator, struct kstrobe_sample_info *info)
{
	const struct kstrobe_sum *sum = &iterator->sums.current;

	*info = describe_bucket(iterator->profile, &sum->bucket);
	info->count = sum->amount.count;
	info->amount = sum->amount.sum;
	return kstrobe_stack_reader_unroll(&iterator->stacks, sum->stack_id);
}

static int describe_sample(struct kstrobe_iterator *iterator, struct kstrobe_sample_info *info)
{
	const struct kstrobe_profile_sample *sample = &iterator->samples.current.sample;
	const struct kstrobe_profile *profile = iterator->profile;
	const struct kstrobe_task *task = kstrobe_profile_get_task(profile, sample->task);
	const struct kstrobe_event *event = &profile->events.at[sample->bucket.event];

	*info = describe_bucket(profile, &sample->bucket);
	info->count = sample->count;
	info->time = sample->time;
	info->amount = sample->amount;
	if (kstrobe_event_is(event, KSTROBE_EVENT_PERIODIC | KSTROBE_EVENT_INTERVAL))
		info->period = sample->amount;
	else
		info->period = event->period;
	info->thread = kstrobe_profile_text(profile, task->name);
	info->process = kstrobe_profile_text(profile, task->process);
	info->cgroup = kstrobe_profile_text(profile, task->cgroup);
	info->pid = task->pid;
	info->tid = task->tid;
	info->cpu = sample->cpu;
	info->syscall = sample->syscall;
	info->nr_values = MIN(sample->nr_values, event->type.nr_fields);
	return kstrobe_stack_reader_unroll(&iterator->stacks, iterator->samples.current.stack_id);
}

int kstrobe_iterator_next(struct kstrobe_iterator *iterator, struct kstrobe_sample_info *result)
{
	struct kstrobe_sample_info info;
	int status;

	iterator->stacks.frames.nr = 0;
	iterator->nr_values = 0;
	if (iterator->gives_sums)
		status = kstrobe_sum_reader_next(&iterator->sums);
	else
		status = kstrobe_sample_reader_next(&iterator->samples);
	if (status <= 0)
		return status;

	status = iterator->gives_sums ? describe_sum(iterator, &info) :
					describe_sample(iterator, &info);
	if (status)
		return status;
	info.nr_frames = iterator->stacks.frames.nr;
	iterator->nr_values = info.nr_values;
	status = kstrobe_sized_export(result, &info, sizeof(info));
	return status ? status : 1;
}

int kstrobe_iterator_frame(const struct kstrobe_iterator *iterator, unsigned int index,
			   struct kstrobe_frame_info *result)
{
	const struct kstrobe_profile *profile = iterator->profile;
	const struct kstrobe_named_frame *frame;
	struct kstrobe_frame_info info;

	if (index >= iterator->stacks.frames.nr)
		return kstrobe_fail(-ENOENT, "the sample has no frame %u", index);
	frame = kstrobe_profile_get_frame(profile, iterator->stacks.frames.at[index]);
	info = (struct kstrobe_frame_info) {
		.name = kstrobe_profile_text(profile, frame->name),
		.file = kstrobe_profile_text(profile, frame->file),
		.build = kstrobe_profile_text(profile, frame->build),
		.source = kstrobe_profile_text(profile, frame->source),
		.address = frame->address,
		.offset = frame->offset,
		.line = frame->line,
		.language = frame->language,
		.inlined = frame->kind == KSTROBE_CODE_INLINED,
	};
	return kstrobe_sized_export(result, &info, sizeof(info));
}

int kstrobe_iterator_value(const struct kstrobe_iterator *iterator, unsigned int index,
			   struct kstrobe_value_info *result)
{
	const struct kstrobe_logged_sample *logged = &iterator->samples.current;
	const struct kstrobe_profile *profile = iterator->profile;
	const struct kstrobe_field *field;
	struct kstrobe_value_info info;

	if (index >= iterator->nr_values)
		return kstrobe_fail(-ENOENT, "the sample has no value %u", index);
	field = &profile->events.at[logged->sample.bucket.event].type.fields[index];
	info = (struct kstrobe_value_info) {
		.name = field->name,
		.type = field->type,
		.unreadable = logged->sample.unreadable >> index & 1,
	};
	if (field->type == KSTROBE_VALUE_STRING)
		info.text = kstrobe_profile_text(profile, logged->values[index]);
	else
		info.number = logged->values[index];
	return kstrobe_sized_export(result, &info, sizeof(info));
}
