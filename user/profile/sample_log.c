// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps each of a profile's samples. A sample is stored as LEB128 numbers: a mask of the fields
 * that differ from those of the sample before, the zigzag-coded change in each, and its values.
 */
#include "base/log.h"
#include "profile/sample_log.h"

/* The fields that change most often come first, so that a mask mostly fits in one byte. */
enum field {
	TIME, STACK_ID, BUCKET_ID, AMOUNT, TASK, CPU, COMM, EVENT, END, SYSCALL, IDLE, COUNT,
	UNREADABLE, FIRST_BUCKET_ID, NR_VALUES, NR_FIELDS
};

_Static_assert(NR_FIELDS == KSTROBE_NR_LOGGED_FIELDS, "the header has another count of fields");

static void pack(const struct kstrobe_logged_sample *logged, uint64_t fields[NR_FIELDS])
{
	const struct kstrobe_profile_sample *sample = &logged->sample;

	fields[TIME] = sample->time;
	fields[STACK_ID] = logged->stack_id;
	fields[BUCKET_ID] = logged->bucket_id;
	fields[AMOUNT] = sample->amount;
	fields[TASK] = sample->task;
	fields[CPU] = sample->cpu;
	fields[COMM] = sample->bucket.comm;
	fields[EVENT] = sample->bucket.event;
	fields[END] = sample->bucket.end;
	fields[SYSCALL] = sample->syscall + 1;
	fields[IDLE] = sample->idle;
	fields[COUNT] = sample->count;
	fields[UNREADABLE] = sample->unreadable;
	fields[FIRST_BUCKET_ID] = logged->first_bucket_id;
	fields[NR_VALUES] = sample->nr_values;
}

/* The values follow the fields. */
static void unpack(const uint64_t *fields, struct kstrobe_logged_sample *logged)
{
	*logged = (struct kstrobe_logged_sample) {
		.sample = {
			.time = fields[TIME],
			.amount = fields[AMOUNT],
			.bucket = {
				.comm = fields[COMM], .event = fields[EVENT], .end = fields[END],
			},
			.task = fields[TASK],
			.cpu = fields[CPU],
			.count = fields[COUNT],
			.unreadable = fields[UNREADABLE],
			.syscall = (int16_t)(fields[SYSCALL] - 1),
			.nr_values = fields[NR_VALUES],
			.idle = fields[IDLE],
		},
		.stack_id = fields[STACK_ID],
		.bucket_id = fields[BUCKET_ID],
		.first_bucket_id = fields[FIRST_BUCKET_ID],
		.values = fields + NR_FIELDS,
	};
}

/* The log's owner decides when it moves to a file. */
void kstrobe_sample_log_init(struct kstrobe_sample_log *log)
{
	*log = (struct kstrobe_sample_log) { 0 };
	kstrobe_spill_init(&log->spill, KSTROBE_SPILL_NEVER);
}

void kstrobe_sample_log_deinit(struct kstrobe_sample_log *log)
{
	kstrobe_spill_deinit(&log->spill);
}

int kstrobe_sample_log_add(struct kstrobe_sample_log *log,
			   const struct kstrobe_logged_sample *logged)
{
	uint8_t *to = kstrobe_spill_reserve(&log->spill, 1 + NR_FIELDS + logged->sample.nr_values);
	unsigned int i, changed = 0;
	uint64_t fields[NR_FIELDS];

	if (!to)
		return -ENOMEM;
	pack(logged, fields);
	for (i = 0; i < NR_FIELDS; i++)
		changed |= (unsigned int)(fields[i] != log->last[i]) << i;
	to = kstrobe_put_leb(to, changed);
	for (; changed; changed &= changed - 1) {
		i = __builtin_ctz(changed);
		to = kstrobe_put_leb(to, kstrobe_zigzag(fields[i] - log->last[i]));
		log->last[i] = fields[i];
	}
	for (i = 0; i < logged->sample.nr_values; i++)
		to = kstrobe_put_leb(to, logged->values[i]);
	kstrobe_spill_commit(&log->spill, to);
	log->nr_samples += logged->sample.count;
	return 0;
}

void kstrobe_sample_reader_init(struct kstrobe_sample_reader *reader,
				const struct kstrobe_sample_log *log, const bool *events)
{
	*reader = (struct kstrobe_sample_reader) { .events = events };
	kstrobe_spill_reader_init(&reader->bytes, &log->spill, 0, kstrobe_spill_size(&log->spill));
}

void kstrobe_sample_reader_deinit(struct kstrobe_sample_reader *reader)
{
	if (reader->is_sorted)
		kstrobe_sorter_deinit(&reader->sorter);
}

/* Reads the next wanted sample into reader->fields. Returns 1, 0 or a negative errno. */
static int read_fields(struct kstrobe_sample_reader *reader)
{
	struct kstrobe_spill_reader *bytes = &reader->bytes;
	uint64_t *fields = reader->fields;

	while (kstrobe_spill_reader_has_more(bytes)) {
		unsigned int i, changed = kstrobe_spill_reader_get(bytes);

		for (; changed; changed &= changed - 1)
			fields[__builtin_ctz(changed)] +=
				kstrobe_unzigzag(kstrobe_spill_reader_get(bytes));
		for (i = 0; i < fields[NR_VALUES]; i++)
			fields[NR_FIELDS + i] = kstrobe_spill_reader_get(bytes);
		if (!bytes->error && (!reader->events || reader->events[fields[EVENT]]))
			return 1;
	}
	return bytes->error;
}

int kstrobe_sample_reader_sort(struct kstrobe_sample_reader *reader, size_t memory_limit)
{
	const uint64_t *fields = reader->fields;
	int result;

	kstrobe_sorter_init(&reader->sorter, NULL, memory_limit);
	reader->is_sorted = true;
	while ((result = read_fields(reader)) > 0) {
		const uint32_t key[] = {
			fields[TIME] >> 32, fields[TIME], fields[CPU], fields[EVENT],
		};
		int error = kstrobe_sorter_add(&reader->sorter, key, ARRAY_SIZE(key), fields,
					       NR_FIELDS + fields[NR_VALUES]);

		if (error)
			return error;
	}
	if (result)
		return result;
	return kstrobe_sorter_rewind(&reader->sorter);
}

int kstrobe_sample_reader_next(struct kstrobe_sample_reader *reader)
{
	int result = reader->is_sorted ? kstrobe_sorter_next(&reader->sorter) : read_fields(reader);

	if (result > 0)
		unpack(reader->is_sorted ? reader->sorter.item.payload.at : reader->fields,
		       &reader->current);
	return result;
}
