// SPDX-License-Identifier: GPL-2.0-only
/* Reads a profile in pprof's format. Each sample type becomes an event, but a count of samples and their CPU time make one clock. */
#include "capture/pprof.h"
#include "capture/pprof_tables.h"
#include "pprof.pb-c.h"
#include "uapi/kstrobe_record.h"

#define MAX_TYPES	256
/* The outputs multiply weights by a few thousand, and show nanoseconds as microseconds. */
#define MAX_TOTAL	(1ULL << 50)
#define MAX_TOTAL_TIME	(1ULL << 60)
#define NO_COLUMN	SIZE_MAX

/* One sample type */
struct column {
	const char *name, *unit;
	uint64_t nanoseconds;	/* the length of its unit, or 0 if that is no time */
	int event;
	uint64_t total;
};

struct reader {
	struct kstrobe_importer *importer;
	struct kstrobe_pprof_tables tables;
	DECLARE_ARRAY(struct column, columns);
	struct column period_type;
	uint64_t period;
	size_t count_column, time_column;	/* those of the clock; either may be NO_COLUMN */
	uint32_t program;			/* the name of the thread, for a sample that has none */
	struct kstrobe_numbers frames;
};

/* Types and events */

static uint64_t nanoseconds_in(const char *unit)
{
	static const char *const units[] = { "nanosecond", "microsecond", "millisecond", "second" };
	uint64_t length = 1;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(units); i++, length *= 1000) {
		if (kstrobe_starts_with(unit, units[i]))
			return length;
	}
	return 0;
}

static int read_type(struct reader *reader, const struct kstrobe_pprof_field *field, struct column *column)
{
	KstrobePprof__ValueType *type = kstrobe_pprof__value_type__unpack(NULL, field->size, field->bytes);
	const struct kstrobe_profile *profile = reader->importer->profile;
	int name, unit;

	if (!type)
		return kstrobe_pprof_refuse("a sample type is damaged");
	name = kstrobe_pprof_tables_string(&reader->tables, type->type);
	unit = kstrobe_pprof_tables_string(&reader->tables, type->unit);
	kstrobe_pprof__value_type__free_unpacked(type, NULL);
	if (name < 0 || unit < 0)
		return -EBADMSG;
	*column = (struct column) { .name = kstrobe_profile_text(profile, name), .unit = kstrobe_profile_text(profile, unit) };
	column->nanoseconds = nanoseconds_in(column->unit);
	return 0;
}

static int take_type(void *context, const struct kstrobe_pprof_field *field)
{
	struct reader *reader = context;

	if (field->number == KSTROBE_PPROF_PERIOD)
		reader->period = field->value;
	if (field->number == KSTROBE_PPROF_PERIOD_TYPE)
		return read_type(reader, field, &reader->period_type);
	if (field->number != KSTROBE_PPROF_SAMPLE_TYPE)
		return 0;
	if (reader->columns.nr == MAX_TYPES)
		return kstrobe_fail(-EFBIG, "a pprof profile may have at most %d sample types", MAX_TYPES);
	if (kstrobe_array_extend(&reader->columns, reader->columns.nr + 1))
		return -ENOMEM;
	return read_type(reader, field, &reader->columns.at[reader->columns.nr - 1]);
}

static bool is_cpu_time(const struct column *column)
{
	return column->nanoseconds && !strcmp(column->name, "cpu");
}

/* A count of samples belongs to the clock if the profile has their time, or else their period. */
static void find_clock(struct reader *reader)
{
	size_t i;

	if (!is_cpu_time(&reader->period_type) || reader->period > MAX_TOTAL_TIME / reader->period_type.nanoseconds)
		reader->period = 0;
	reader->period *= reader->period_type.nanoseconds;
	for (i = reader->columns.nr; i--;) {
		const struct column *column = &reader->columns.at[i];

		if (is_cpu_time(column))
			reader->time_column = i;
		else if (!strcmp(column->name, "samples") && !strcmp(column->unit, "count"))
			reader->count_column = i;
	}
	if (reader->time_column == NO_COLUMN && !reader->period)
		reader->count_column = NO_COLUMN;
}

/* Each type is a counter of its own, so that no output adds up two, such as the bytes allocated and the bytes in use. */
static int add_event(struct reader *reader, size_t index)
{
	const struct column *column = &reader->columns.at[index];
	struct kstrobe_event_type type = kstrobe_counter_event;

	if (index == reader->count_column || index == reader->time_column)
		return kstrobe_importer_event(reader->importer, "cpu-clock", &kstrobe_clock_event, 1);
	if (column->nanoseconds)
		type.unit = KSTROBE_NANOSECONDS;
	else if (!strcmp(column->unit, KSTROBE_BYTES))
		type.unit = KSTROBE_BYTES;
	else if (!strcmp(column->name, "samples") && reader->columns.nr == 1)
		return kstrobe_importer_event(reader->importer, KSTROBE_FOLDED_EVENT, &kstrobe_unknown_event, 1);
	return kstrobe_importer_event(reader->importer, *column->name ? column->name : KSTROBE_UNKNOWN_NAME, &type, 1);
}

static int add_events(struct reader *reader)
{
	size_t i;

	if (!reader->columns.nr)
		return kstrobe_pprof_refuse("it has no sample type");
	find_clock(reader);
	for (i = 0; i < reader->columns.nr; i++) {
		reader->columns.at[i].event = add_event(reader, i);
		if (reader->columns.at[i].event < 0)
			return reader->columns.at[i].event;
	}
	return 0;
}

/* Samples */

static int read_label(struct reader *reader, const KstrobePprof__Label *label, struct kstrobe_task *task)
{
	int key = kstrobe_pprof_tables_string(&reader->tables, label->key), text = kstrobe_pprof_tables_string(&reader->tables, label->str);
	const char *name;

	if (key < 0 || text < 0)
		return -EBADMSG;
	name = kstrobe_profile_text(reader->importer->profile, key);
	if (text && !strcmp(name, "thread"))
		task->name = text;
	else if (text && !strcmp(name, "process"))
		task->process = text;
	else if (text && !strcmp(name, "cgroup"))
		task->cgroup = text;
	else if (!strcmp(name, "process_id"))
		task->pid = label->num;
	else if (!strcmp(name, "thread_id"))
		task->tid = label->num;
	return 0;
}

/* Returns the name of the outermost frame if that stands for no code, and otherwise 0. */
static uint32_t outermost_mark(const struct reader *reader)
{
	const struct kstrobe_named_frame *frame;

	if (!reader->frames.nr)
		return KSTROBE_NO_STRING;
	frame = kstrobe_profile_get_frame(reader->importer->profile, reader->frames.at[reader->frames.nr - 1]);
	return frame->file ? KSTROBE_NO_STRING : frame->name;
}

/* Sets the bucket's stack and its ending. The marks that kstrobe's own files have at the root are taken off again. */
static int read_stack(struct reader *reader, const KstrobePprof__Sample *sample, uint32_t thread, struct kstrobe_bucket *bucket)
{
	struct kstrobe_profile *profile = reader->importer->profile;
	int result = kstrobe_profile_end_epoch_if_full(profile);
	size_t i;

	reader->frames.nr = 0;
	for (i = 0; i < sample->n_location_id && !result; i++)
		result = kstrobe_pprof_tables_unroll(&reader->tables, sample->location_id[i], &reader->frames);
	if (result)
		return result;
	if (outermost_mark(reader) == thread)
		reader->frames.nr--;
	bucket->end = kstrobe_cut_of_mark(kstrobe_profile_text(profile, outermost_mark(reader)));
	if (bucket->end)
		reader->frames.nr--;
	else
		bucket->end = KSTROBE_END_ROOT;
	result = kstrobe_stack_table_push_all(&profile->stacks, &reader->frames);
	bucket->stack = result;
	return result < 0 ? result : 0;
}

/* Turns each time into nanoseconds, and refuses what the outputs could not add up. */
static int check_values(struct reader *reader, const KstrobePprof__Sample *sample)
{
	size_t i;

	if (sample->n_value != reader->columns.nr)
		return kstrobe_pprof_refuse("a sample does not have one value for each type");
	for (i = 0; i < sample->n_value; i++) {
		struct column *column = &reader->columns.at[i];
		uint64_t scale = MAX(column->nanoseconds, 1), most = column->nanoseconds ? MAX_TOTAL_TIME : MAX_TOTAL;

		if (i == reader->count_column && reader->period)
			most = MIN(most, MAX_TOTAL_TIME / reader->period);
		if (sample->value[i] < 0)
			return kstrobe_fail(-EBADMSG, "it has negative values, as a difference does; give the two original files to 'kstrobe diff'");
		if ((uint64_t)sample->value[i] > (most - column->total) / scale)
			return kstrobe_fail(-EBADMSG, "its values of %s add up to more than kstrobe can show", column->name);
		sample->value[i] *= (int64_t)scale;
		column->total += sample->value[i];
	}
	return 0;
}

/* Where the time is not just so many periods, the outputs have to go by the time. */
static struct kstrobe_amount clock_amount(const struct reader *reader, const int64_t *values, struct kstrobe_event *event)
{
	struct kstrobe_amount amount = { .count = reader->count_column == NO_COLUMN ? 0 : values[reader->count_column] };

	amount.sum = reader->time_column == NO_COLUMN ? amount.count * reader->period : (uint64_t)values[reader->time_column];
	if (!amount.count && amount.sum)
		amount.count = reader->period ? MAX(amount.sum / MAX(reader->period, MAX_TOTAL_TIME / MAX_TOTAL), 1) : 1;
	if (!amount.count)
		return amount;
	if (!event->period)
		event->period = reader->period ? reader->period : MAX(amount.sum / amount.count, 1);
	if (amount.sum % event->period || amount.sum / event->period != amount.count)
		event->has_mixed_periods = true;
	return amount;
}

static struct kstrobe_amount amount_of(const struct reader *reader, const int64_t *values, size_t index)
{
	const struct column *column = &reader->columns.at[index];
	struct kstrobe_event *event = &reader->importer->profile->events.at[column->event];
	uint64_t value = values[index];

	if (index == reader->count_column && reader->time_column != NO_COLUMN)
		return (struct kstrobe_amount) { 0 };
	if (index == reader->count_column || index == reader->time_column)
		return clock_amount(reader, values, event);
	if (kstrobe_event_is_unknown(event))
		return (struct kstrobe_amount) { .count = value };
	return (struct kstrobe_amount) { .count = value != 0, .sum = value };
}

static int add_sample(struct reader *reader, const KstrobePprof__Sample *sample)
{
	struct kstrobe_task task = { .name = reader->program };
	struct kstrobe_bucket bucket = { 0 };
	int error = check_values(reader, sample);
	size_t i;

	for (i = 0; i < sample->n_label && !error; i++)
		error = read_label(reader, sample->label[i], &task);
	if (!task.process)
		task.process = task.name;
	if (!error)
		error = read_stack(reader, sample, task.name, &bucket);
	for (i = 0; i < sample->n_value && !error; i++) {
		struct kstrobe_amount amount;

		bucket.event = reader->columns.at[i].event;
		if (bucket.event == KSTROBE_UNWANTED)
			continue;
		amount = amount_of(reader, sample->value, i);
		if (amount.count)
			error = kstrobe_importer_sum(reader->importer, bucket, &task, amount);
	}
	return error;
}

static int take_sample(void *reader, const struct kstrobe_pprof_field *field)
{
	KstrobePprof__Sample *sample;
	int error;

	if (field->number != KSTROBE_PPROF_SAMPLE)
		return 0;
	sample = kstrobe_pprof__sample__unpack(NULL, field->size, field->bytes);
	if (!sample)
		return kstrobe_pprof_refuse("a sample is damaged");
	error = add_sample(reader, sample);
	kstrobe_pprof__sample__free_unpacked(sample, NULL);
	return error;
}

/* The first mapping is the program's own. */
static int name_program(struct reader *reader)
{
	struct kstrobe_profile *profile = reader->importer->profile;
	const char *name = "";
	int string;

	if (reader->tables.mappings.nr)
		name = kstrobe_basename(kstrobe_profile_text(profile, reader->tables.mappings.at[0].file));
	string = kstrobe_profile_string(profile, *name ? name : "all");
	reader->program = string;
	return string < 0 ? string : 0;
}

static int read_file(struct kstrobe_importer *importer, const struct kstrobe_spill *file)
{
	struct reader reader = { .importer = importer, .count_column = NO_COLUMN, .time_column = NO_COLUMN };
	int error = kstrobe_pprof_tables_init(&reader.tables, importer->profile, file);

	if (!error)
		error = name_program(&reader);
	if (!error)
		error = kstrobe_pprof_fields_each(file, take_type, &reader);
	if (!error)
		error = add_events(&reader);
	if (!error)
		error = kstrobe_pprof_fields_each(file, take_sample, &reader);
	kstrobe_pprof_tables_deinit(&reader.tables);
	free(reader.columns.at);
	free(reader.frames.at);
	return error;
}

int kstrobe_pprof_read(struct kstrobe_importer *importer, FILE *from)
{
	const struct kstrobe_load_opts *opts = &importer->opts;
	struct kstrobe_spill file;
	int error;

	if (opts->cpus || opts->from || opts->until || opts->group == KSTROBE_GROUP_CPU)
		return kstrobe_fail(-EINVAL, "a pprof file has no CPUs or times to choose or group by; that needs a capture");
	kstrobe_spill_init(&file, kstrobe_profile_buffer_limit(importer->profile));
	error = kstrobe_pprof_fields_load(&file, importer, from);
	if (!error)
		error = read_file(importer, &file);
	kstrobe_spill_deinit(&file);
	return error;
}
