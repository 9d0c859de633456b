// SPDX-License-Identifier: GPL-2.0-only
/*
 * Makes one recording of several captures: each sample once, and each time off the CPU whole.
 *
 * A recorder that begins a new capture ends the old one with the time so far of each thread that is
 * off its CPU. The rest of that time is in later captures, and the parts are joined again here.
 */
#include "capture/merge.h"

void kstrobe_merge_init(struct kstrobe_merge *merge, struct kstrobe_profile *profile,
			kstrobe_take_sample_fn take, void *context)
{
	*merge = (struct kstrobe_merge) { .profile = profile, .take = take, .context = context };
	kstrobe_overlap_init(&merge->overlap);
	kstrobe_stack_reader_init(&merge->stacks, profile);
}

void kstrobe_merge_deinit(struct kstrobe_merge *merge)
{
	kstrobe_overlap_deinit(&merge->overlap);
	kstrobe_pairs_deinit(&merge->open_keys);
	free(merge->open.at);
	kstrobe_stack_reader_deinit(&merge->stacks);
}

int kstrobe_merge_begin(struct kstrobe_merge *merge, uint32_t boot, uint64_t start,
			uint64_t next_start)
{
	merge->boot = boot;
	merge->nr_seen = 0;
	merge->nr_repeated = 0;
	return kstrobe_overlap_begin(&merge->overlap, start, next_start);
}

static bool continues(const struct kstrobe_profile_sample *open,
		      const struct kstrobe_profile_sample *next)
{
	return open->time + open->amount == next->time &&
	       open->bucket.stack == next->bucket.stack &&
	       open->bucket.end == next->bucket.end;
}

/* If an interval's stack is of an epoch that has ended, brings it into the current one. */
static int renew_stack(struct kstrobe_merge *merge, struct kstrobe_open_interval *open)
{
	struct kstrobe_profile *profile = merge->profile;
	int stack, error;

	if (open->stack_id > profile->past.stacks.nr)
		return 0;
	error = kstrobe_stack_reader_unroll(&merge->stacks, open->stack_id);
	if (error)
		return error;
	stack = kstrobe_stack_table_push_all(&profile->stacks, &merge->stacks.frames);
	if (stack < 0)
		return stack;
	open->sample.bucket.stack = stack;
	open->stack_id = kstrobe_profile_stack_id(profile, stack);
	return 0;
}

static int add_interval(struct kstrobe_merge *merge, const struct kstrobe_profile_sample *sample)
{
	struct kstrobe_open_interval *open, next = {
		.sample = *sample,
		.stack_id = kstrobe_profile_stack_id(merge->profile, sample->bucket.stack),
	};
	struct kstrobe_profile_sample closed;
	int index, error;

	if (kstrobe_array_reserve(&merge->open, merge->open.nr + 1))
		return -ENOMEM;
	index = kstrobe_pairs_intern(&merge->open_keys,
				     (uint64_t)merge->boot << 32 | sample->task,
				     sample->bucket.event);
	if (index < 0)
		return index;
	if ((size_t)index == merge->open.nr)
		return kstrobe_array_push(&merge->open, next);

	open = &merge->open.at[index];
	error = renew_stack(merge, open);
	if (error)
		return error;
	if (continues(&open->sample, sample)) {
		open->sample.amount += sample->amount;
		return 0;
	}
	closed = open->sample;
	*open = next;
	return merge->take(merge->context, &closed, NULL);
}

static struct kstrobe_span span_of(const struct kstrobe_merge *merge,
				   const struct kstrobe_profile_sample *sample, bool is_interval)
{
	uint64_t tid = kstrobe_profile_get_task(merge->profile, sample->task)->tid;
	/* Every CPU's idle task has the id zero. */
	uint64_t cpu = is_interval ? 0 : sample->cpu;

	return (struct kstrobe_span) {
		.key = kstrobe_hash(tid << 32 | merge->boot, cpu << 32 | sample->bucket.event),
		.start = sample->time,
		.end = sample->time + (is_interval ? sample->amount : 1),
	};
}

/* Hands over those parts of a sample that no earlier capture has. */
static noinline int add_new_parts(struct kstrobe_merge *merge,
				  const struct kstrobe_profile_sample *sample,
				  const uint64_t *values, bool is_interval)
{
	struct kstrobe_span part, rest = span_of(merge, sample, is_interval);
	int error = kstrobe_overlap_add(&merge->overlap, &rest);
	bool is_new = false;

	while (!error && kstrobe_overlap_next_part(&merge->overlap, &rest, &part)) {
		struct kstrobe_profile_sample piece = *sample;

		is_new = true;
		if (is_interval) {
			piece.time = part.start;
			piece.amount = part.end - part.start;
		}
		/*
		 * An interval that has values, or stands for several, is never joined to another.
		 */
		if (is_interval && !piece.nr_values && piece.count == 1)
			error = add_interval(merge, &piece);
		else
			error = merge->take(merge->context, &piece, values);
	}
	merge->nr_repeated += !is_new;
	return error;
}

int kstrobe_merge_add(struct kstrobe_merge *merge, struct kstrobe_profile_sample *sample,
		      const uint64_t *values)
{
	bool is_interval = sample->amount &&
			   kstrobe_event_is(&merge->profile->events.at[sample->bucket.event],
					    KSTROBE_EVENT_INTERVAL);

	merge->nr_seen++;
	if (is_interval || kstrobe_overlap_is_possible(&merge->overlap, sample->time))
		return add_new_parts(merge, sample, values, is_interval);
	return merge->take(merge->context, sample, values);
}

int kstrobe_merge_finish(struct kstrobe_merge *merge)
{
	int error = 0;
	size_t i;

	for (i = 0; i < merge->open.nr && !error; i++) {
		error = kstrobe_profile_end_epoch_if_full(merge->profile);
		if (!error)
			error = renew_stack(merge, &merge->open.at[i]);
		if (!error)
			error = merge->take(merge->context, &merge->open.at[i].sample, NULL);
	}
	return error;
}

void kstrobe_merge_scale_losses(struct kstrobe_merge *merge, struct kstrobe_losses *losses)
{
	uint64_t *counts[] = {
		&losses->ring, &losses->nested, &losses->budget, &losses->unpaired, &losses->idle,
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(counts) && merge->nr_repeated; i++)
		*counts[i] -= MIN(*counts[i], (uint64_t)((double)*counts[i] * (double)merge->nr_repeated /
							 (double)merge->nr_seen));
	merge->nr_seen = 0;
	merge->nr_repeated = 0;
}
