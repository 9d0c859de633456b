// SPDX-License-Identifier: GPL-2.0-only
/* A profile in pprof's format. A sample's first value is its count in folded stacks. */
#include <inttypes.h>

#include "base/identity.h"
#include "base/log.h"
#include "output/format.h"
#include "output/pprof_stream.h"

/* More inlined frames than this go on in a location of their own. */
#define MAX_LINES	256
#define MAX_MARK	64

/* The ids are the numbers of the keys, plus one. */
struct exporter {
	const struct kstrobe_view *view;
	struct kstrobe_pprof out;
	bool has_cpu_time;

	struct kstrobe_tally mappings;		/* a file and a build, with its count of lines */
	struct kstrobe_pairs functions;		/* a name and a source, as pprof's strings */
	struct kstrobe_pairs locations;		/* the outer frames' location, and a frame */
	struct kstrobe_buffer written;		/* beside those */
	struct kstrobe_numbers frames;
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
	function.name_at = name;
	function.source_at = source;
	if (function.id > known)
		kstrobe_pprof_append(&exporter->out, functions, &function);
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
		lines[i].function = need_function(exporter, string_of(exporter, frame->name),
						  string_of(exporter, frame->source));
		lines[i].number = frame->line;
		pointers[i] = &lines[i];
		location.address = frame->address;
		if (frame->file)
			location.mapping = id_of(exporter,
						 kstrobe_tally_add(&exporter->mappings, frame->file,
								   frame->build, !!frame->line));
	}
	location.id = id;
	location.lines = pointers;
	location.n_lines = nr;
	kstrobe_pprof_append(&exporter->out, locations, &location);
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
	const uint32_t *frames = exporter->frames.at;
	size_t at = 0, nr = exporter->frames.nr;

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

/* A frame that stands for no code. */
static void add_mark(struct exporter *exporter, const char *text)
{
	KstrobePprof__Location location = KSTROBE_PPROF__LOCATION__INIT;
	KstrobePprof__Line line = KSTROBE_PPROF__LINE__INIT, *pointer = &line;

	line.function = need_function(exporter, kstrobe_pprof_string(&exporter->out, text), 0);
	location.id = need_key(exporter, UINT64_MAX, line.function);
	location.lines = &pointer;
	location.n_lines = 1;
	if (is_first_use(exporter, location.id))
		kstrobe_pprof_append(&exporter->out, locations, &location);
	add_to_path(exporter, location.id);
}

static void make_path(struct exporter *exporter, const struct kstrobe_bucket *bucket)
{
	const struct kstrobe_profile *profile = exporter->view->profile;
	const char *state = kstrobe_view_state(exporter->view, bucket->event);
	char mark[MAX_MARK];

	exporter->path.nr = 0;
	if (kstrobe_profile_unroll(profile, bucket->stack, &exporter->frames))
		exporter->out.error = -ENOMEM;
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

static void write_sample(struct exporter *exporter, size_t index)
{
	const struct kstrobe_view *view = exporter->view;
	KstrobePprof__Label thread = KSTROBE_PPROF__LABEL__INIT, event = thread;
	KstrobePprof__Sample sample = KSTROBE_PPROF__SAMPLE__INIT;
	KstrobePprof__Label *labels[] = { &thread, &event };
	struct kstrobe_bucket bucket;
	struct kstrobe_amount amount = kstrobe_buckets_get(&view->profile->buckets, index, &bucket);
	int64_t values[] = {
		(int64_t)kstrobe_view_weight(view, bucket.event, amount), (int64_t)amount.time,
	};

	make_path(exporter, &bucket);
	thread.key_at = kstrobe_pprof_string(&exporter->out, kstrobe_group_name(view->profile));
	thread.text_at = string_of(exporter, bucket.comm);
	event.key_at = kstrobe_pprof_string(&exporter->out, "event");
	event.text_at = kstrobe_pprof_string(&exporter->out,
					     kstrobe_view_heading(view, bucket.event));
	sample.locations = exporter->path.at;
	sample.n_locations = exporter->path.nr;
	sample.values = values;
	sample.n_values = 1 + exporter->has_cpu_time;
	sample.labels = labels;
	sample.n_labels = 1 + view->several;
	kstrobe_pprof_append(&exporter->out, samples, &sample);
}

/* Readers take the first mapping for the program's own, and a whole stack starts in that. */
static void choose_main_file(struct exporter *exporter)
{
	const struct kstrobe_profile *profile = exporter->view->profile;
	uint32_t stack;

	for (stack = KSTROBE_EMPTY_STACK + 1; stack < profile->stacks.nr; stack++) {
		const struct kstrobe_named_frame *frame =
			kstrobe_profile_leaf_frame(profile, stack);
		const char *file = kstrobe_profile_text(profile, frame->file);

		if (*file == '/' && !strstr(kstrobe_basename(file), ".so")) {
			id_of(exporter,
			      kstrobe_tally_add(&exporter->mappings, frame->file, frame->build, 0));
			return;
		}
	}
}

/* A mapping from zero to the top tells pprof that its addresses are the file's own. */
static void write_mapping(struct exporter *exporter, size_t index)
{
	const struct kstrobe_pair *key = &exporter->mappings.keys.at[index];
	const char *build = kstrobe_profile_text(exporter->view->profile, key->b);
	KstrobePprof__Mapping mapping = KSTROBE_PPROF__MAPPING__INIT;

	mapping.id = index + 1;
	mapping.limit = UINT64_MAX;
	mapping.path_at = string_of(exporter, key->a);
	if (!kstrobe_starts_with(build, KSTROBE_BUILD_BY_CODE))
		mapping.build_id_at = string_of(exporter, key->b);
	mapping.has_functions = true;
	mapping.has_sources = exporter->mappings.counts.at[index] != 0;
	mapping.has_lines = mapping.has_sources;
	mapping.has_inlined = mapping.has_sources;
	kstrobe_pprof_append(&exporter->out, mappings, &mapping);
}

static KstrobePprof__Quantity quantity(struct exporter *exporter, const char *name,
				       const char *unit)
{
	KstrobePprof__Quantity made = KSTROBE_PPROF__QUANTITY__INIT;

	made.name_at = kstrobe_pprof_string(&exporter->out, name);
	made.unit_at = kstrobe_pprof_string(&exporter->out, unit);
	return made;
}

static int64_t mean_period(const struct kstrobe_profile *profile)
{
	uint64_t time = 0;
	size_t i;

	for (i = 0; i < profile->buckets.amounts.nr; i++)
		time += profile->buckets.amounts.at[i].time;
	return (int64_t)(time / MAX(kstrobe_profile_samples(profile), 1));
}

static void write_facts(struct exporter *exporter)
{
	const struct kstrobe_profile *profile = exporter->view->profile;
	const char *unit = kstrobe_view_common_unit(exporter->view);
	bool is_time = !strcmp(unit, KSTROBE_TIME_UNIT);
	KstrobePprof__Quantity first = is_time ? quantity(exporter, "time", "microseconds") :
				       quantity(exporter, *unit ? unit : "weight", "count");
	KstrobePprof__Quantity cpu = quantity(exporter, "cpu", "nanoseconds");
	KstrobePprof__Quantity *quantities[] = { &first, &cpu };
	KstrobePprof__Profile facts = KSTROBE_PPROF__PROFILE__INIT;
	char text[KSTROBE_FACTS_SIZE];
	int64_t comments[] = {
		string_of(exporter, profile->title),
		kstrobe_pprof_string(&exporter->out, kstrobe_view_facts(exporter->view, text)),
	};

	facts.quantities = quantities;
	facts.n_quantities = 1 + exporter->has_cpu_time;
	facts.period_quantity = quantities[exporter->has_cpu_time];
	facts.period = exporter->has_cpu_time ? mean_period(profile) : 1;
	if (profile->origin.wall) {
		facts.start_ns = (int64_t)kstrobe_origin_wall(&profile->origin, profile->start);
		facts.length_ns = (int64_t)(profile->end - profile->start);
	}
	facts.comments_at = comments;
	facts.n_comments_at = ARRAY_SIZE(comments);
	kstrobe_pprof_put(&exporter->out, &facts);
}

/* Folded stacks that were added to a capture have no time. */
static bool is_cpu_profile(const struct kstrobe_view *view)
{
	const struct kstrobe_buckets *buckets = &view->profile->buckets;
	size_t i = 0;

	while (i < buckets->amounts.nr && buckets->amounts.at[i].time)
		i++;
	return i == buckets->amounts.nr && view->clock && !view->several &&
	       strcmp(kstrobe_view_common_unit(view), KSTROBE_TIME_UNIT) != 0;
}

static int write_pprof(const struct kstrobe_view *view, FILE *to)
{
	struct exporter exporter = { view, .has_cpu_time = is_cpu_profile(view) };
	size_t i;

	kstrobe_pprof_init(&exporter.out, to);
	write_facts(&exporter);
	choose_main_file(&exporter);
	for (i = 0; i < view->profile->buckets.keys.nr && !exporter.out.error; i++)
		write_sample(&exporter, i);
	for (i = 0; i < exporter.mappings.keys.nr; i++)
		write_mapping(&exporter, i);

	kstrobe_tally_deinit(&exporter.mappings);
	kstrobe_pairs_deinit(&exporter.functions);
	kstrobe_pairs_deinit(&exporter.locations);
	free(exporter.written.at);
	free(exporter.frames.at);
	free(exporter.path.at);
	return kstrobe_pprof_finish(&exporter.out);
}

const struct kstrobe_format kstrobe_pprof_format = {
	"pprof", KSTROBE_PPROF_EXTENSIONS, write_pprof,
};
