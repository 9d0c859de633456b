// SPDX-License-Identifier: GPL-2.0-only
/* Reads the stacks and the buckets of all of a profile's epochs. */
#include "base/log.h"
#include "profile/readers.h"

/* A sum as an array of numbers. The buckets of past epochs are stored without their ids. */
enum sum_field { STACK_ID, COMM, EVENT, END, COUNT, SUM, BUCKET_ID, NR_FIELDS };

void kstrobe_stack_reader_init(struct kstrobe_stack_reader *reader,
			       const struct kstrobe_profile *profile)
{
	*reader = (struct kstrobe_stack_reader) { .profile = profile };
}

void kstrobe_stack_reader_deinit(struct kstrobe_stack_reader *reader)
{
	kstrobe_stack_cache_clear(&reader->cache);
	free(reader->frames.at);
}

int kstrobe_stack_reader_unroll(struct kstrobe_stack_reader *reader, uint64_t stack_id)
{
	const struct kstrobe_stack_store *past = &reader->profile->past.stacks;

	if (stack_id > past->nr)
		return kstrobe_profile_unroll(reader->profile, stack_id - past->nr,
					      &reader->frames);

	reader->frames.nr = 0;
	while (stack_id) {
		uint32_t frame;
		int error = kstrobe_stack_store_pop(past, &reader->cache, &stack_id, &frame);

		if (error)
			return error;
		if (kstrobe_array_push(&reader->frames, frame))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_stack_reader_leaf(struct kstrobe_stack_reader *reader, uint64_t stack_id)
{
	const struct kstrobe_stack_store *past = &reader->profile->past.stacks;
	uint32_t frame;
	int error;

	if (stack_id > past->nr)
		return (int)kstrobe_profile_leaf(reader->profile, stack_id - past->nr);
	error = kstrobe_stack_store_pop(past, &reader->cache, &stack_id, &frame);
	return error ? error : (int)frame;
}

static void pack(const struct kstrobe_sum *sum, uint64_t fields[NR_FIELDS])
{
	fields[STACK_ID] = sum->stack_id;
	fields[COMM] = sum->bucket.comm;
	fields[EVENT] = sum->bucket.event;
	fields[END] = sum->bucket.end;
	fields[COUNT] = sum->amount.count;
	fields[SUM] = sum->amount.sum;
	fields[BUCKET_ID] = sum->bucket_id;
}

static struct kstrobe_sum unpack(const uint64_t fields[NR_FIELDS])
{
	return (struct kstrobe_sum) {
		.bucket = { .comm = fields[COMM], .event = fields[EVENT], .end = fields[END] },
		.amount = { .count = fields[COUNT], .sum = fields[SUM] },
		.stack_id = fields[STACK_ID],
		.bucket_id = fields[BUCKET_ID],
	};
}

int kstrobe_sum_store(struct kstrobe_spill *spill, const struct kstrobe_sum *sum)
{
	uint8_t *to = kstrobe_spill_reserve(spill, BUCKET_ID);
	uint64_t fields[NR_FIELDS];
	size_t i;

	if (!to)
		return -ENOMEM;
	pack(sum, fields);
	for (i = 0; i < BUCKET_ID; i++)
		to = kstrobe_put_leb(to, fields[i]);
	kstrobe_spill_commit(spill, to);
	return 0;
}

void kstrobe_sum_reader_init(struct kstrobe_sum_reader *reader,
			     const struct kstrobe_profile *profile, const bool *events)
{
	const struct kstrobe_spill *past = &profile->past.buckets;

	*reader = (struct kstrobe_sum_reader) { .profile = profile, .events = events };
	kstrobe_spill_reader_init(&reader->bytes, past, 0, kstrobe_spill_size(past));
}

void kstrobe_sum_reader_deinit(struct kstrobe_sum_reader *reader)
{
	if (reader->is_merged)
		kstrobe_sorter_deinit(&reader->merged);
}

static int read_bucket(struct kstrobe_sum_reader *reader, uint64_t id)
{
	const struct kstrobe_profile *profile = reader->profile;
	struct kstrobe_sum *sum = &reader->current;
	uint64_t fields[NR_FIELDS];
	size_t i;

	if (id >= profile->past.nr_buckets) {
		sum->amount = kstrobe_buckets_get(&profile->buckets, id - profile->past.nr_buckets,
						  &sum->bucket);
		sum->stack_id = kstrobe_profile_stack_id(profile, sum->bucket.stack);
		sum->bucket_id = id;
		return 0;
	}
	for (i = 0; i < BUCKET_ID; i++)
		fields[i] = kstrobe_spill_reader_get(&reader->bytes);
	fields[BUCKET_ID] = id;
	*sum = unpack(fields);
	return reader->bytes.error;
}

static int next_unmerged(struct kstrobe_sum_reader *reader)
{
	const struct kstrobe_profile *profile = reader->profile;

	while (reader->next_id < profile->past.nr_buckets + profile->buckets.keys.nr) {
		int error = read_bucket(reader, reader->next_id++);

		if (error)
			return error;
		if (!reader->events || reader->events[reader->current.bucket.event])
			return 1;
	}
	return 0;
}

int kstrobe_sum_reader_next(struct kstrobe_sum_reader *reader)
{
	int result;

	if (!reader->is_merged)
		return next_unmerged(reader);
	result = kstrobe_sorter_next(&reader->merged);
	if (result > 0)
		reader->current = unpack(reader->merged.item.payload.at);
	return result;
}

/* The key is the frames from the root on, which sorted neighbours share, and then the labels. */
static int add_by_contents(struct kstrobe_sorter *sorter, struct kstrobe_stack_reader *stacks,
			   const struct kstrobe_sum *sum)
{
	const uint32_t labels[] = { sum->bucket.comm, sum->bucket.event, sum->bucket.end };
	int error = kstrobe_stack_reader_unroll(stacks, sum->stack_id);
	uint64_t fields[NR_FIELDS];

	if (error)
		return error;
	kstrobe_numbers_reverse(&stacks->frames);
	if (kstrobe_array_append(&stacks->frames, labels, ARRAY_SIZE(labels)))
		return -ENOMEM;
	pack(sum, fields);
	return kstrobe_sorter_add(sorter, stacks->frames.at, stacks->frames.nr, fields, NR_FIELDS);
}

static int sort_by_contents(struct kstrobe_sum_reader *reader, struct kstrobe_sorter *sorter)
{
	struct kstrobe_stack_reader stacks;
	int result;

	kstrobe_stack_reader_init(&stacks, reader->profile);
	while ((result = next_unmerged(reader)) > 0) {
		result = add_by_contents(sorter, &stacks, &reader->current);
		if (result)
			break;
	}
	kstrobe_stack_reader_deinit(&stacks);
	if (result)
		return result;
	return kstrobe_sorter_rewind(sorter);
}

/* Adds up each run of equal sums, and files the result in @by_id under the id of the first. */
static int add_up_equals(struct kstrobe_sorter *by_contents, struct kstrobe_sorter *by_id)
{
	int result = kstrobe_sorter_next(by_contents);

	while (result > 0) {
		uint64_t fields[NR_FIELDS];
		uint32_t key[2];
		int error;

		memcpy(fields, by_contents->item.payload.at, sizeof(fields));
		while ((result = kstrobe_sorter_next(by_contents)) > 0 &&
		       by_contents->has_same_key) {
			fields[COUNT] += by_contents->item.payload.at[COUNT];
			fields[SUM] += by_contents->item.payload.at[SUM];
		}
		key[0] = fields[BUCKET_ID] >> 32;
		key[1] = fields[BUCKET_ID];
		error = kstrobe_sorter_add(by_id, key, ARRAY_SIZE(key), fields, NR_FIELDS);
		if (error)
			return error;
	}
	return result;
}

int kstrobe_sum_reader_merge(struct kstrobe_sum_reader *reader)
{
	size_t limit = kstrobe_profile_spill_limit(reader->profile);
	struct kstrobe_sorter by_contents;
	int error;

	if (!reader->profile->past.nr)
		return 0;
	kstrobe_sorter_init(&by_contents, NULL, limit);
	kstrobe_sorter_init(&reader->merged, NULL, limit);
	reader->is_merged = true;
	error = sort_by_contents(reader, &by_contents);
	if (!error)
		error = add_up_equals(&by_contents, &reader->merged);
	kstrobe_sorter_deinit(&by_contents);
	if (error)
		return error;
	return kstrobe_sorter_rewind(&reader->merged);
}
