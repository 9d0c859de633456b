// SPDX-License-Identifier: GPL-2.0-only
/* Writes a profile in pprof's format, with a sample type for each event. */
#include <inttypes.h>

#include "base/log.h"
#include "elf/identity.h"
#include "output/format.h"
#include "output/pprof_stream.h"
#include "profile/fields.h"
#include "profile/readers.h"

/* More inlined frames than this go on in a location of their own. */
#define MAX_LINES	256
#define MAX_MARK	64
/* Every sample has a value of each type. Past this many events, those of one unit share a type. */
#define MAX_TYPES	32

#define NAMELESS	(1ULL << 32)

/* The ids are the numbers of the keys, plus one. */
struct exporter {
	const struct kstrobe_view *view;
	struct kstrobe_pprof out;
	bool has_cpu_time;
	uint64_t mean_period;			/* This is set if the profile has CPU time. */

	struct kstrobe_numbers types;		/* The first event of each sample type. */
	struct kstrobe_numbers type_of;		/* The sample type of each event. */
	bool types_are_units;
	DECLARE_ARRAY(int64_t, values);

	/*
	 * A mapping is a file and a build, with NAMELESS added for the frames that have no symbol.
	 * Its count is that of its frames that have a line.
	 */
	struct kstrobe_tally mappings;
	struct kstrobe_pairs functions;		/* A name and a source, as pprof's strings. */
	struct kstrobe_pairs locations;		/* The inner frames' location, and a frame. */
	struct kstrobe_buffer written;		/* For each location, whether it is written. */
	struct kstrobe_stack_reader stacks;
	DECLARE_ARRAY(uint64_t, path);
};

static int64_t string_of(struct exporter *exporter, uint32_t string)
{
	return kstrobe_pprof_string(&exporter->out,
				    kstrobe_profile_text(exporter->view->profile, string));
}

/* An error gives 1, which does no harm, since nothing more is written. */
static uint64_t id_of(struct exporter *exporter, int number)
{
	if (number < 0)
		exporter->out.error = number;
	return MAX(number, 0) + 1;
}

static uint64_t need_function(struct exporter *exporter, int64_t name, int64_t source)
{
	KstrobePprof__Function function = KSTROBE_PPROF__FUNCTION__INIT;
	size_t known = exporter->functions.nr;

	function.id = id_of(exporter, kstrobe_pairs_intern(&exporter->functions, name, source));
	function.name = name;
	function.filename = source;
	if (function.id > known)
		kstrobe_pprof_append(&exporter->out, function, &function);
	return function.id;
}

static uint64_t need_key(struct exporter *exporter, uint64_t outer, uint64_t frame)
{
	return id_of(exporter, kstrobe_pairs_intern(&exporter->locations, outer, frame));
}

static bool is_first_use(struct exporter *exporter, uint64_t location)
{
	if (kstrobe_array_extend(&exporter->written, location + 1))
		exporter->out.error = -ENOMEM;
	if (exporter->out.error || exporter->written.at[location])
		return false;
	exporter->written.at[location] = true;
	return true;
}

/* A frame that has no symbol is named for its file and an offset. */
static bool is_nameless(const struct kstrobe_profile *profile,
			const struct kstrobe_named_frame *frame)
{
	const char *file = kstrobe_basename(kstrobe_profile_text(profile, frame->file));
	const char *name = kstrobe_profile_text(profile, frame->name);

	return frame->kind == KSTROBE_CODE_NATIVE && kstrobe_starts_with(name, file) &&
	       kstrobe_starts_with(name + strlen(file), "+0");
}

/*
 * pprof looks for the names of all the frames in a mapping that lacks some, and may find worse ones
 * than ours. So the frames that have no symbol get a mapping of their own.
 */
static uint64_t need_mapping(struct exporter *exporter, const struct kstrobe_named_frame *frame)
{
	uint64_t flag = is_nameless(exporter->view->profile, frame) ? NAMELESS : 0;

	return id_of(exporter, kstrobe_tally_add(&exporter->mappings, frame->file,
						 frame->build | flag, !!frame->line));
}

/* @frames has the innermost first. */
static void write_location(struct exporter *exporter, uint64_t id, const uint32_t *frames,
			   size_t nr)
{
	KstrobePprof__Location location = KSTROBE_PPROF__LOCATION__INIT;
	KstrobePprof__Line lines[MAX_LINES], *pointers[MAX_LINES];
	size_t i;

	for (i = 0; i < nr; i++) {
		const struct kstrobe_named_frame *frame =
			kstrobe_profile_get_frame(exporter->view->profile, frames[i]);

		kstrobe_pprof__line__init(&lines[i]);
		lines[i].function_id = need_function(exporter, string_of(exporter, frame->name),
						     string_of(exporter, frame->source));
		lines[i].line = frame->line;
		pointers[i] = &lines[i];
		location.address = frame->address;
		if (frame->file)
			location.mapping_id = need_mapping(exporter, frame);
	}
	location.id = id;
	location.line = pointers;
	location.n_line = nr;
	kstrobe_pprof_append(&exporter->out, location, &location);
}

static void add_to_path(struct exporter *exporter, uint64_t location)
{
	if (kstrobe_array_push(&exporter->path, location))
		exporter->out.error = -ENOMEM;
}

static bool is_inlined(const struct exporter *exporter, uint32_t frame)
{
	return kstrobe_profile_get_frame(exporter->view->profile, frame)->kind ==
	       KSTROBE_CODE_INLINED;
}

/* A frame and those that are inlined into it make one location. */
static void add_frames(struct exporter *exporter)
{
	const uint32_t *frames = exporter->stacks.frames.at;
	size_t at = 0, nr = exporter->stacks.frames.nr;

	while (at < nr) {
		size_t first = at;
		uint64_t id = 0;

		do {
			id = need_key(exporter, id, frames[at]);
		} while (is_inlined(exporter, frames[at++]) && at < nr && at - first < MAX_LINES);
		if (is_first_use(exporter, id))
			write_location(exporter, id, frames + first, at - first);
		add_to_path(exporter, id);
	}
}

/* Adds a frame that stands for no code. */
static void add_mark(struct exporter *exporter, const char *text)
{
	KstrobePprof__Location location = KSTROBE_PPROF__LOCATION__INIT;
	KstrobePprof__Line line = KSTROBE_PPROF__LINE__INIT, *pointer = &line;

	line.function_id = need_function(exporter, kstrobe_pprof_string(&exporter->out, text), 0);
	location.id = need_key(exporter, UINT64_MAX, line.function_id);
	location.line = &pointer;
	location.n_line = 1;
	if (is_first_use(exporter, location.id))
		kstrobe_pprof_append(&exporter->out, location, &location);
	add_to_path(exporter, location.id);
}

static void make_path(struct exporter *exporter, const struct kstrobe_sum *sum)
{
	const struct kstrobe_bucket *bucket = &sum->bucket;
	const struct kstrobe_profile *profile = exporter->view->profile;
	const char *state = kstrobe_view_state(exporter->view, bucket->event);
	int error = kstrobe_stack_reader_unroll(&exporter->stacks, sum->stack_id);
	char mark[MAX_MARK];

	exporter->path.nr = 0;
	if (error)
		exporter->out.error = error;
	if (state)
		add_mark(exporter, state);
	add_frames(exporter);
	if (kstrobe_cut_reason(bucket->end)) {
		snprintf(mark, sizeof(mark), "[cut: %s]", kstrobe_cut_reason(bucket->end));
		add_mark(exporter, mark);
	}
	/* Another tool's folded stacks may have a function in place of the thread. */
	if (!exporter->path.nr || profile->group != KSTROBE_GROUP_COMM || !profile->origin.wall)
		add_mark(exporter, kstrobe_profile_text(profile, bucket->comm));
}

/* pprof takes a number of zero with no unit for no label, so a number has a unit too: its field's name. */
static KstrobePprof__Label field_label(struct exporter *exporter, const struct kstrobe_logged_sample *logged, unsigned int index)
{
	const struct kstrobe_profile *profile = exporter->view->profile;
	const struct kstrobe_field *field = &profile->events.at[logged->sample.bucket.event].type.fields[index];
	KstrobePprof__Label label = KSTROBE_PPROF__LABEL__INIT;
	char number[KSTROBE_NUMBER_SIZE];
	const char *text = kstrobe_value_text(profile, &logged->sample, logged->values, index, number);

	label.key = kstrobe_pprof_string(&exporter->out, field->name);
	if (text == number && field->type != KSTROBE_VALUE_HEX) {
		label.num = (int64_t)logged->values[index];
		label.num_unit = label.key;
	} else {
		label.str = kstrobe_pprof_string(&exporter->out, *text ? text : "\"\"");
	}
	return label;
}

/* @logged is NULL, or else the one sample that @sum has. */
static void write_sample(struct exporter *exporter, const struct kstrobe_sum *sum, const struct kstrobe_logged_sample *logged)
{
	const struct kstrobe_view *view = exporter->view;
	KstrobePprof__Label thread = KSTROBE_PPROF__LABEL__INIT, event = thread, fields[KSTROBE_MAX_SAMPLE_VALUES];
	KstrobePprof__Label *labels[2 + KSTROBE_MAX_SAMPLE_VALUES] = { &thread, &event };
	KstrobePprof__Sample sample = KSTROBE_PPROF__SAMPLE__INIT;
	struct kstrobe_bucket bucket = sum->bucket;
	struct kstrobe_amount amount = sum->amount;
	int64_t *values = exporter->values.at;
	unsigned int i;

	memset(values, 0, exporter->values.nr * sizeof(*values));
	values[exporter->type_of.at[bucket.event]] =
		(int64_t)kstrobe_view_weight(view, bucket.event, amount);
	if (exporter->has_cpu_time)
		values[1] = (int64_t)amount.sum;
	make_path(exporter, sum);
	thread.key = kstrobe_pprof_string(&exporter->out, kstrobe_group_name(view->profile));
	thread.str = string_of(exporter, bucket.comm);
	event.key = kstrobe_pprof_string(&exporter->out, "event");
	event.str = kstrobe_pprof_string(&exporter->out, kstrobe_view_heading(view, bucket.event));
	sample.location_id = exporter->path.at;
	sample.n_location_id = exporter->path.nr;
	sample.value = values;
	sample.n_value = exporter->values.nr;
	sample.label = labels;
	sample.n_label = 1 + view->several;
	for (i = 0; logged && i < logged->sample.nr_values; i++) {
		fields[i] = field_label(exporter, logged, i);
		labels[sample.n_label++] = &fields[i];
	}
	kstrobe_pprof_append(&exporter->out, sample, &sample);
}

static const struct kstrobe_named_frame *find_program_frame(const struct kstrobe_profile *profile)
{
	uint32_t i;

	for (i = 0; i < profile->frames.copies.nr; i++) {
		const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, i);
		const char *file = kstrobe_profile_text(profile, frame->file);

		if (*file == '/' && !strstr(kstrobe_basename(file), ".so"))
			return frame;
	}
	return NULL;
}

/*
 * Readers take the first mapping for the program's own, and a whole stack starts in that. It is the
 * one that "pprof BINARY" names from BINARY, so it has the program's nameless frames if there are
 * any.
 */
static void choose_main_file(struct exporter *exporter)
{
	const struct kstrobe_profile *profile = exporter->view->profile;
	const struct kstrobe_named_frame *chosen = find_program_frame(profile);
	uint32_t i;

	for (i = 0; chosen && i < profile->frames.copies.nr && !is_nameless(profile, chosen); i++) {
		const struct kstrobe_named_frame *frame = kstrobe_profile_get_frame(profile, i);

		if (frame->file == chosen->file && frame->build == chosen->build &&
		    is_nameless(profile, frame))
			chosen = frame;
	}
	if (chosen)
		need_mapping(exporter, chosen);
}

/* A mapping from zero to the top tells pprof that its addresses are the file's own. */
static void write_mapping(struct exporter *exporter, size_t index)
{
	const struct kstrobe_pair *key = &exporter->mappings.keys.at[index];
	const char *build = kstrobe_profile_text(exporter->view->profile, (uint32_t)key->b);
	KstrobePprof__Mapping mapping = KSTROBE_PPROF__MAPPING__INIT;

	mapping.id = index + 1;
	mapping.memory_limit = UINT64_MAX;
	mapping.filename = string_of(exporter, key->a);
	if (!kstrobe_starts_with(build, KSTROBE_BUILD_BY_CODE))
		mapping.build_id = string_of(exporter, (uint32_t)key->b);
	mapping.has_functions = !(key->b & NAMELESS);
	mapping.has_filenames = mapping.has_functions && exporter->mappings.counts.at[index] != 0;
	mapping.has_line_numbers = mapping.has_filenames;
	mapping.has_inline_frames = mapping.has_filenames;
	kstrobe_pprof_append(&exporter->out, mapping, &mapping);
}

static KstrobePprof__ValueType value_type(struct exporter *exporter, const char *name,
					  const char *unit)
{
	KstrobePprof__ValueType made = KSTROBE_PPROF__VALUE_TYPE__INIT;

	made.type = kstrobe_pprof_string(&exporter->out, name);
	made.unit = kstrobe_pprof_string(&exporter->out, unit);
	return made;
}

/* The only type of a profile is named for its unit, unless that does not say what it counts. */
static KstrobePprof__ValueType type_of_event(struct exporter *exporter, uint32_t event)
{
	const struct kstrobe_view *view = exporter->view;
	bool is_time = kstrobe_view_is_timed(view, event);
	const char *name = is_time ? "time" : kstrobe_view_unit(view, event);

	if ((exporter->types.nr > 1 && !exporter->types_are_units) || !strcmp(name, "events"))
		name = kstrobe_view_heading(view, event);
	return value_type(exporter, name, is_time ? "microseconds" : !strcmp(kstrobe_view_unit(view, event), KSTROBE_BYTES) ?
					  KSTROBE_BYTES : "count");
}

static void write_types(struct exporter *exporter)
{
	KstrobePprof__ValueType type;
	size_t i;

	for (i = 0; i < exporter->types.nr; i++) {
		type = type_of_event(exporter, exporter->types.at[i]);
		kstrobe_pprof_append(&exporter->out, sample_type, &type);
	}
	if (exporter->has_cpu_time) {
		type = value_type(exporter, "cpu", "nanoseconds");
		kstrobe_pprof_append(&exporter->out, sample_type, &type);
	}
}

static void write_facts(struct exporter *exporter)
{
	const struct kstrobe_profile *profile = exporter->view->profile;
	KstrobePprof__ValueType period = exporter->has_cpu_time ?
					 value_type(exporter, "cpu", "nanoseconds") :
					 type_of_event(exporter, exporter->types.at[0]);
	KstrobePprof__Profile facts = KSTROBE_PPROF__PROFILE__INIT;
	char text[KSTROBE_FACTS_SIZE];
	int64_t comments[] = {
		string_of(exporter, profile->title),
		kstrobe_pprof_string(&exporter->out, kstrobe_view_facts(exporter->view, text)),
	};

	facts.period_type = &period;
	facts.default_sample_type = period.type;
	facts.period = exporter->has_cpu_time ? (int64_t)exporter->mean_period : 1;
	if (profile->origin.wall) {
		facts.time_nanos = (int64_t)kstrobe_origin_wall(&profile->origin, profile->start);
		facts.duration_nanos = (int64_t)(profile->end - profile->start);
	}
	facts.comment = comments;
	facts.n_comment = ARRAY_SIZE(comments);
	kstrobe_pprof_put(&exporter->out, &facts);
}

/*
 * A profile of one clock gets its CPU time as a second type, unless folded stacks have joined it.
 */
static int find_cpu_time(struct exporter *exporter)
{
	const struct kstrobe_view *view = exporter->view;
	struct kstrobe_sum_reader sums;
	uint64_t time = 0;
	int result;

	if (!view->clock || view->several ||
	    !strcmp(kstrobe_view_common_unit(view), KSTROBE_TIME_UNIT))
		return 0;
	kstrobe_sum_reader_init(&sums, view->profile, NULL);
	while ((result = kstrobe_sum_reader_next(&sums)) > 0 && sums.current.amount.sum)
		time += sums.current.amount.sum;
	kstrobe_sum_reader_deinit(&sums);
	if (result < 0)
		return result;
	exporter->has_cpu_time = !result;
	exporter->mean_period = time / MAX(kstrobe_profile_samples(view->profile), 1);
	return 0;
}

static bool share_a_type(const struct exporter *exporter, uint32_t event, uint32_t other)
{
	if (exporter->types_are_units)
		return kstrobe_view_units_alike(exporter->view, event, other);
	return kstrobe_view_heading(exporter->view, event) ==
	       kstrobe_view_heading(exporter->view, other);
}

/* Returns 1 if there are too many for each event to have its own. */
static int assign_types(struct exporter *exporter)
{
	struct kstrobe_numbers *types = &exporter->types;
	uint32_t event, type;

	types->nr = 0;
	exporter->type_of.nr = 0;
	for (event = 0; event < MAX(exporter->view->profile->events.nr, 1); event++) {
		type = 0;
		while (type < types->nr && !share_a_type(exporter, types->at[type], event))
			type++;
		if (type == MAX_TYPES && !exporter->types_are_units)
			return 1;
		if ((type == types->nr && kstrobe_array_push(types, event)) ||
		    kstrobe_array_push(&exporter->type_of, type))
			return -ENOMEM;
	}
	return kstrobe_array_extend(&exporter->values, types->nr + exporter->has_cpu_time);
}

/* Whether an event's samples are written one by one, each with its fields as labels. */
static bool has_labels(const struct kstrobe_profile *profile, uint32_t event)
{
	return (profile->keeps_samples || profile->keeps_fields) && event < profile->events.nr &&
	       profile->events.at[event].has_named_fields;
}

static void write_samples(struct exporter *exporter)
{
	const struct kstrobe_profile *profile = exporter->view->profile;
	struct kstrobe_sample_reader samples;
	const struct kstrobe_logged_sample *logged = &samples.current;
	int result = 0;

	kstrobe_sample_reader_init(&samples, &profile->samples, NULL);
	while (!exporter->out.error && (result = kstrobe_sample_reader_next(&samples)) > 0) {
		struct kstrobe_sum sum = { .bucket = logged->sample.bucket, .stack_id = logged->stack_id };

		if (!has_labels(profile, sum.bucket.event))
			continue;
		sum.amount = kstrobe_sample_weight(&profile->events.at[sum.bucket.event], &logged->sample, logged->values);
		write_sample(exporter, &sum, logged);
	}
	if (result < 0)
		exporter->out.error = result;
	kstrobe_sample_reader_deinit(&samples);
}

static void write_sums(struct exporter *exporter)
{
	struct kstrobe_sum_reader sums;
	int result;

	kstrobe_sum_reader_init(&sums, exporter->view->profile, NULL);
	result = kstrobe_sum_reader_merge(&sums);
	while (result >= 0 && !exporter->out.error && (result = kstrobe_sum_reader_next(&sums)) > 0) {
		if (!has_labels(exporter->view->profile, sums.current.bucket.event))
			write_sample(exporter, &sums.current, NULL);
	}
	if (result < 0)
		exporter->out.error = result;
	kstrobe_sum_reader_deinit(&sums);
}

static void write_all(struct exporter *exporter)
{
	size_t i;

	write_types(exporter);
	write_facts(exporter);
	choose_main_file(exporter);
	write_sums(exporter);
	write_samples(exporter);
	for (i = 0; i < exporter->mappings.keys.nr; i++)
		write_mapping(exporter, i);
}

static int write_pprof(const struct kstrobe_view *view, FILE *to)
{
	struct exporter exporter = { .view = view };
	int result = find_cpu_time(&exporter);

	if (result)
		return result;
	kstrobe_stack_reader_init(&exporter.stacks, view->profile);
	result = assign_types(&exporter);
	exporter.types_are_units = result > 0;
	if (exporter.types_are_units)
		result = assign_types(&exporter);
	kstrobe_pprof_init(&exporter.out, to);
	if (result)
		exporter.out.error = result;
	else
		write_all(&exporter);

	kstrobe_tally_deinit(&exporter.mappings);
	kstrobe_pairs_deinit(&exporter.functions);
	kstrobe_pairs_deinit(&exporter.locations);
	free(exporter.types.at);
	free(exporter.type_of.at);
	free(exporter.values.at);
	free(exporter.written.at);
	kstrobe_stack_reader_deinit(&exporter.stacks);
	free(exporter.path.at);
	return kstrobe_pprof_finish(&exporter.out);
}

const struct kstrobe_format kstrobe_pprof_format = {
	.name = "pprof",
	.extensions = KSTROBE_PPROF_EXTENSIONS,
	.write = write_pprof,
	.traits = KSTROBE_FORMAT_FIELDS,
};
