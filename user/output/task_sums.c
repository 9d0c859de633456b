// SPDX-License-Identifier: GPL-2.0-only
/*
 * Adds up a profile's samples for each stack of each task. A bounded table adds up most equal samples. Its entries then
 * go through a sorter, which brings together those of different batches and of different epochs.
 */
#include "output/task_sums.h"
#include "profile/fields.h"

#define MAX_BATCH	(1UL << 18)
#define NO_TASK		UINT32_MAX
/* This is added to the number of a pool's first task. */
#define POOL		(1U << 31)

/* A key goes on with the stack's frames, from the root on. */
enum { KEY_PID, KEY_PROCESS, KEY_CGROUP, KEY_EVENT_NAME, KEY_TASK, KEY_EVENT, KEY_COMM, KEY_END, KEY_FRAMES };
/* A payload goes on with the sample's values, and has UNREADABLE only if it has some. */
enum { COUNT, SUM, STACK_ID, UNREADABLE, VALUES };

struct batch {
	struct kstrobe_sum *at;
	size_t nr, room;
	struct kstrobe_pairs keys;	/* Each is a bucket's id and a task. */
};

struct collector {
	const struct kstrobe_profile *profile;
	struct kstrobe_sorter *sorter;
	const uint32_t *event_name;
	struct kstrobe_stack_reader stacks;
	struct kstrobe_numbers key;
	struct batch batch;
	struct kstrobe_numbers pools;		/* For each task, its pool or itself. It is empty until a batch has been full. */
};

/* Folded stacks are counted for event 0 even while there is none. */
static uint32_t name_of(const struct kstrobe_profile *profile, uint32_t event)
{
	return event < profile->events.nr ? profile->events.at[event].name : KSTROBE_NO_STRING;
}

static bool is_wanted(const struct collector *collector, uint32_t event)
{
	return !collector->event_name || *collector->event_name == name_of(collector->profile, event);
}

static bool has_kept_fields(const struct kstrobe_profile *profile, uint32_t event)
{
	return (profile->keeps_samples || profile->keeps_fields) && event < profile->events.nr &&
	       profile->events.at[event].has_named_fields;
}

/* @fields is NULL, or else the one sample that @sum has. */
static int sort_sum(struct collector *collector, const struct kstrobe_sum *sum, uint32_t task,
		    const struct kstrobe_logged_sample *fields)
{
	uint64_t payload[VALUES + KSTROBE_MAX_SAMPLE_VALUES];
	struct kstrobe_numbers *frames = &collector->stacks.frames, *key = &collector->key;
	uint32_t head[KEY_FRAMES] = {
		[KEY_EVENT_NAME] = name_of(collector->profile, sum->bucket.event),
		[KEY_TASK] = task,
		[KEY_EVENT] = sum->bucket.event,
		[KEY_COMM] = sum->bucket.comm,
		[KEY_END] = sum->bucket.end,
	};
	int error = kstrobe_stack_reader_unroll(&collector->stacks, sum->stack_id);
	size_t nr_values = fields ? fields->sample.nr_values : 0;

	if (error)
		return error;
	if (task != NO_TASK) {
		const struct kstrobe_task *labels = kstrobe_profile_get_task(collector->profile, task & ~POOL);

		head[KEY_PID] = labels->pid;
		head[KEY_PROCESS] = labels->process;
		head[KEY_CGROUP] = labels->cgroup;
	}
	kstrobe_numbers_reverse(frames);
	key->nr = 0;
	if (kstrobe_array_append(key, head, ARRAY_SIZE(head)) || kstrobe_array_append(key, frames->at, frames->nr))
		return -ENOMEM;

	payload[COUNT] = sum->amount.count;
	payload[SUM] = sum->amount.sum;
	payload[STACK_ID] = sum->stack_id;
	if (nr_values) {
		payload[UNREADABLE] = fields->sample.unreadable;
		memcpy(payload + VALUES, fields->values, nr_values * sizeof(*payload));
	}
	return kstrobe_sorter_add(collector->sorter, key->at, key->nr, payload, nr_values ? VALUES + nr_values : UNREADABLE);
}

static void batch_deinit(struct batch *batch)
{
	kstrobe_pairs_deinit(&batch->keys);
	free(batch->at);
	*batch = (struct batch) { 0 };
}

static int batch_add(struct batch *batch, const struct kstrobe_sum *sum, uint32_t task)
{
	int index = kstrobe_pairs_intern(&batch->keys, sum->bucket_id, task);

	if (index < 0)
		return index;
	if ((size_t)index == batch->nr)
		return kstrobe_array_push(batch, *sum);
	batch->at[index].amount.count += sum->amount.count;
	batch->at[index].amount.sum += sum->amount.sum;
	return 0;
}

static int sort_batch(struct collector *collector)
{
	struct batch *batch = &collector->batch;
	int error = 0;
	size_t i;

	for (i = 0; i < batch->nr && !error; i++)
		error = sort_sum(collector, &batch->at[i], batch->keys.at[i].b, NULL);
	batch_deinit(batch);
	return error;
}

static int find_pools(struct collector *collector)
{
	struct kstrobe_numbers *pools = &collector->pools;
	struct kstrobe_tally firsts = { 0 };
	int first = kstrobe_array_extend(pools, collector->profile->tasks.copies.nr);
	uint32_t i;

	for (i = 0; i < pools->nr && first >= 0; i++) {
		const struct kstrobe_task *task = kstrobe_profile_get_task(collector->profile, i);
		uint64_t process = (uint64_t)task->pid << 32 | task->process, thread = (uint64_t)task->cgroup << 32 | task->name;

		first = kstrobe_tally_recall(&firsts, process, thread);
		if (first < 0) {
			pools->at[i] = i;
			first = kstrobe_tally_remember(&firsts, process, thread, (int)i);
		} else {
			pools->at[first] |= POOL;
			pools->at[i] = pools->at[first];
		}
	}
	if (first >= 0 && firsts.keys.nr < pools->nr)
		kstrobe_notice("the profile is so large that the threads of a process that share a name are added up, and have no ids");
	kstrobe_tally_deinit(&firsts);
	return first < 0 ? first : 0;
}

/* The sorter has had none of the batch's samples yet, so all of a pool's still come together. */
static int begin_pooling(struct collector *collector)
{
	struct kstrobe_pairs *keys = &collector->batch.keys;
	int error = find_pools(collector);
	size_t i;

	for (i = 0; i < keys->nr && !error; i++)
		keys->at[i].b = collector->pools.at[keys->at[i].b];
	return error;
}

static int add_sample_to_batch(struct collector *collector, const struct kstrobe_sum *sum, uint32_t task)
{
	int error = batch_add(&collector->batch, sum, collector->pools.nr ? collector->pools.at[task] : task);

	if (error || collector->batch.nr < MAX_BATCH)
		return error;
	error = collector->pools.nr ? 0 : begin_pooling(collector);
	return error ? error : sort_batch(collector);
}

static int collect_sample(struct collector *collector, const struct kstrobe_logged_sample *logged)
{
	const struct kstrobe_profile *profile = collector->profile;
	const struct kstrobe_profile_sample *sample = &logged->sample;
	const struct kstrobe_sum sum = {
		.bucket = sample->bucket,
		.amount = kstrobe_sample_weight(&profile->events.at[sample->bucket.event], sample, logged->values),
		.stack_id = logged->stack_id,
		.bucket_id = logged->bucket_id,
	};

	if (!is_wanted(collector, sample->bucket.event))
		return 0;
	if (has_kept_fields(profile, sample->bucket.event))
		return sort_sum(collector, &sum, sample->task, logged);
	return kstrobe_profile_has_each_sample(profile) ? add_sample_to_batch(collector, &sum, sample->task) : 0;
}

static int collect_samples(struct collector *collector)
{
	struct kstrobe_sample_reader samples;
	int result;

	kstrobe_sample_reader_init(&samples, &collector->profile->samples, NULL);
	while ((result = kstrobe_sample_reader_next(&samples)) > 0) {
		result = collect_sample(collector, &samples.current);
		if (result)
			break;
	}
	kstrobe_sample_reader_deinit(&samples);
	return result ? result : sort_batch(collector);
}

/* Takes the sums whose samples the profile has not kept. */
static int collect_sums(struct collector *collector)
{
	struct kstrobe_sum_reader sums;
	int result;

	kstrobe_sum_reader_init(&sums, collector->profile, NULL);
	while ((result = kstrobe_sum_reader_next(&sums)) > 0) {
		uint32_t event = sums.current.bucket.event;

		if (!is_wanted(collector, event) || has_kept_fields(collector->profile, event))
			continue;
		result = sort_sum(collector, &sums.current, NO_TASK, NULL);
		if (result)
			break;
	}
	kstrobe_sum_reader_deinit(&sums);
	return result;
}

static int collect(struct kstrobe_task_sums *sums, const uint32_t *event_name)
{
	struct collector collector = { .profile = sums->profile, .sorter = &sums->sorter, .event_name = event_name };
	int error;

	kstrobe_stack_reader_init(&collector.stacks, sums->profile);
	error = collect_samples(&collector);
	if (!error && !kstrobe_profile_has_each_sample(sums->profile))
		error = collect_sums(&collector);
	kstrobe_stack_reader_deinit(&collector.stacks);
	batch_deinit(&collector.batch);
	free(collector.pools.at);
	free(collector.key.at);
	return error;
}

static int advance(struct kstrobe_task_sums *sums)
{
	int result = kstrobe_sorter_next(&sums->sorter);

	sums->has_next = result > 0;
	return result < 0 ? result : 0;
}

int kstrobe_task_sums_init(struct kstrobe_task_sums *sums, const struct kstrobe_profile *profile, const uint32_t *event_name)
{
	int error;

	*sums = (struct kstrobe_task_sums) { .profile = profile };
	kstrobe_sorter_init(&sums->sorter, NULL, kstrobe_profile_spill_limit(profile));
	error = collect(sums, event_name);
	if (!error)
		error = kstrobe_sorter_rewind(&sums->sorter);
	if (!error)
		error = advance(sums);
	return error ? error : kstrobe_task_sums_next(sums);
}

void kstrobe_task_sums_deinit(struct kstrobe_task_sums *sums)
{
	kstrobe_sorter_deinit(&sums->sorter);
}

static void unpack(struct kstrobe_task_sums *sums)
{
	const struct kstrobe_sort_item *item = &sums->sorter.item;
	struct kstrobe_task_sum *current = &sums->current;
	const uint64_t *payload = item->payload.at;
	const uint32_t *key = item->key.at;

	current->sum = (struct kstrobe_sum) {
		.bucket = { .comm = key[KEY_COMM], .event = key[KEY_EVENT], .end = key[KEY_END] },
		.amount = { .count = payload[COUNT], .sum = payload[SUM] },
		.stack_id = payload[STACK_ID],
	};
	current->task = key[KEY_TASK] == NO_TASK ? NULL : kstrobe_profile_get_task(sums->profile, key[KEY_TASK] & ~POOL);
	current->is_of_pool = key[KEY_TASK] & POOL;
	current->nr_values = item->payload.nr > VALUES ? item->payload.nr - VALUES : 0;
	if (current->nr_values) {
		current->unreadable = payload[UNREADABLE];
		memcpy(current->values, payload + VALUES, current->nr_values * sizeof(*payload));
	}
}

int kstrobe_task_sums_next(struct kstrobe_task_sums *sums)
{
	const struct kstrobe_sort_item *item = &sums->sorter.item;
	struct kstrobe_task_sum *current = &sums->current;

	sums->has_current = sums->has_next;
	if (!sums->has_current)
		return 0;
	unpack(sums);
	for (;;) {
		int error = advance(sums);

		if (!sums->has_next || !sums->sorter.has_same_key || current->nr_values || item->payload.nr > VALUES)
			return error;
		current->sum.amount.count += item->payload.at[COUNT];
		current->sum.amount.sum += item->payload.at[SUM];
	}
}
