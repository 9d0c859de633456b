// SPDX-License-Identifier: GPL-2.0-only
/* Writes OTLP profiles: one for each event of each process, and then the dictionary that they share. */
#include "output/format.h"
#include "output/otlp_tables.h"
#include "output/part.h"
#include "output/protobuf.h"

/* A profile has to be in memory as a whole, so one that has more samples goes on in another. */
#define MAX_SAMPLES 8192

struct held_sample {
	KstrobeOtlp__Sample message;
	int64_t value;
};

struct exporter {
	struct kstrobe_otlp_tables tables;
	struct kstrobe_part *part;
	FILE *to;
	struct kstrobe_buffer packed;
	uint64_t size;			/* of the profiles that have been written */
	uint32_t nr_profiles;

	/* The open profile */
	struct kstrobe_task_sum first;
	DECLARE_ARRAY(struct held_sample, samples);
	DECLARE_ARRAY(int32_t, attributes);	/* those of each sample in turn */
	DECLARE_ARRAY(KstrobeOtlp__Sample *, pointers);
};

static KstrobeOtlp__ValueType make_type(struct exporter *exporter, const char *name, const char *unit)
{
	KstrobeOtlp__ValueType type = KSTROBE_OTLP__VALUE_TYPE__INIT;

	type.type = (int32_t)kstrobe_dictionary_string(&exporter->tables.dictionary, name);
	type.unit = (int32_t)kstrobe_dictionary_string(&exporter->tables.dictionary, unit);
	return type;
}

/*
 * The protocol wants a resource's key either as text or as an index, and a request has the text. But the Collector 0.152
 * reads only the index from a file, and only the text from a request. A file may be used as either, and so has both.
 */
static void write_resource(struct exporter *exporter, KstrobeOtlp__ScopeProfiles *scope)
{
	KstrobeOtlp__ResourceProfiles whole = KSTROBE_OTLP__RESOURCE_PROFILES__INIT, *only = &whole;
	KstrobeOtlp__KeyValue pairs[KSTROBE_MAX_TAGS], *pointers[KSTROBE_MAX_TAGS];
	struct kstrobe_dictionary *dictionary = &exporter->tables.dictionary;
	KstrobeOtlp__Resource resource = KSTROBE_OTLP__RESOURCE__INIT;
	KstrobeOtlp__Request piece = KSTROBE_OTLP__REQUEST__INIT;
	KstrobeOtlp__Value values[KSTROBE_MAX_TAGS];
	struct kstrobe_tags tags;
	size_t i;

	kstrobe_tags_list(&tags, dictionary->view, &exporter->first,
			  KSTROBE_TAGS_OF_PROFILE | KSTROBE_TAGS_OF_PROCESS | KSTROBE_TAGS_FOR_OTLP);
	for (i = 0; i < tags.nr; i++) {
		kstrobe_otlp_value_init(&exporter->tables, &values[i], &tags.at[i]);
		kstrobe_otlp__key_value__init(&pairs[i]);
		pairs[i].key = (char *)tags.at[i].key;
		if (!exporter->part->id)
			pairs[i].key_index = (int32_t)kstrobe_dictionary_string(dictionary, tags.at[i].key);
		pairs[i].value = &values[i];
		pointers[i] = &pairs[i];
	}
	resource.attributes = pointers;
	resource.n_attributes = tags.nr;
	whole.resource = &resource;
	whole.scopes = &scope;
	whole.n_scopes = 1;
	piece.resources = &only;
	piece.n_resources = 1;

	exporter->packed.nr = 0;
	if (!dictionary->error)
		dictionary->error = kstrobe_protobuf_append(&exporter->packed, &piece.base);
	if (!dictionary->error)
		exporter->size += fwrite(exporter->packed.at, 1, exporter->packed.nr, exporter->to);
	for (i = 0; i < tags.nr; i++)
		kstrobe_otlp_value_deinit(&values[i]);
}

static void write_scope(struct exporter *exporter, KstrobeOtlp__Profile *profile)
{
	KstrobeOtlp__ScopeProfiles whole = KSTROBE_OTLP__SCOPE_PROFILES__INIT;
	KstrobeOtlp__Scope scope = KSTROBE_OTLP__SCOPE__INIT;

	scope.name = "kstrobe";
	scope.version = KSTROBE_VERSION;
	whole.scope = &scope;
	whole.profiles = &profile;
	whole.n_profiles = 1;
	write_resource(exporter, &whole);
}

/* The arrays move as they grow, so the messages get their pointers only now. */
static void link_samples(struct exporter *exporter)
{
	size_t i, first_attribute = 0;

	for (i = 0; i < exporter->samples.nr; i++) {
		struct held_sample *sample = &exporter->samples.at[i];

		sample->message.values = &sample->value;
		if (sample->message.n_attributes)
			sample->message.attributes = &exporter->attributes.at[first_attribute];
		first_attribute += sample->message.n_attributes;
		exporter->pointers.at[i] = &sample->message;
	}
}

/* Each profile of a part has the part's id, with its own number mixed in. */
static ProtobufCBinaryData make_id(struct exporter *exporter, uint8_t id[KSTROBE_PART_ID_SIZE])
{
	uint32_t number = exporter->nr_profiles++;
	size_t i;

	memcpy(id, exporter->part->id, KSTROBE_PART_ID_SIZE);
	for (i = 0; i < sizeof(number); i++)
		id[i] ^= number >> 8 * i;
	return (ProtobufCBinaryData) { .data = id, .len = KSTROBE_PART_ID_SIZE };
}

/* Pyroscope knows off-CPU time by its having no period, and names a series of any unknown type by its period's type. */
static void close_profile(struct exporter *exporter)
{
	const struct kstrobe_view *view = exporter->part->view;
	KstrobeOtlp__Profile profile = KSTROBE_OTLP__PROFILE__INIT;
	KstrobeOtlp__ValueType type, period_type;
	uint8_t id[KSTROBE_PART_ID_SIZE];
	struct kstrobe_measure measure;

	if (!exporter->samples.nr)
		return;
	kstrobe_measure_init(&measure, view, exporter->first.sum.bucket.event);
	type = make_type(exporter, measure.type, measure.unit);
	period_type = measure.is_cpu ? make_type(exporter, "cpu", "nanoseconds") : type;
	profile.sample_type = &type;
	if (!measure.is_off_cpu) {
		profile.period_type = &period_type;
		profile.period = measure.is_cpu ? (int64_t)measure.period : 1;
	}
	if (view->profile->origin.wall) {
		profile.start = kstrobe_origin_wall(&view->profile->origin, view->profile->start);
		profile.duration = view->profile->end - view->profile->start;
	}
	if (exporter->part->id)
		profile.id = make_id(exporter, id);
	link_samples(exporter);
	profile.samples = exporter->pointers.at;
	profile.n_samples = exporter->samples.nr;
	write_scope(exporter, &profile);
	exporter->samples.nr = 0;
	exporter->attributes.nr = 0;
}

static bool is_same_process(const struct kstrobe_task *task, const struct kstrobe_task *other)
{
	if (!task || !other)
		return task == other;
	return task->pid == other->pid && task->process == other->process && task->cgroup == other->cgroup;
}

static bool fits_open_profile(const struct exporter *exporter, const struct kstrobe_task_sum *sum)
{
	const struct kstrobe_view *view = exporter->part->view;
	uint32_t event = sum->sum.bucket.event, first_event = exporter->first.sum.bucket.event;

	return exporter->samples.nr < MAX_SAMPLES && is_same_process(sum->task, exporter->first.task) &&
	       kstrobe_view_heading(view, event) == kstrobe_view_heading(view, first_event) &&
	       !strcmp(kstrobe_view_unit(view, event), kstrobe_view_unit(view, first_event));
}

static int add_sample(struct exporter *exporter, const struct kstrobe_task_sum *sum)
{
	const struct kstrobe_view *view = exporter->part->view;
	struct held_sample sample = {
		.message = KSTROBE_OTLP__SAMPLE__INIT,
		.value = (int64_t)kstrobe_view_exact_weight(view, sum->sum.bucket.event, sum->sum.amount),
	};
	struct kstrobe_tags tags;
	size_t i;

	if (!fits_open_profile(exporter, sum))
		close_profile(exporter);
	if (!exporter->samples.nr)
		exporter->first = *sum;
	kstrobe_tags_list(&tags, view, sum, KSTROBE_TAGS_OF_SAMPLE | KSTROBE_TAGS_FOR_OTLP);
	for (i = 0; i < tags.nr; i++) {
		if (kstrobe_array_push(&exporter->attributes, kstrobe_otlp_attribute(&exporter->tables, &tags.at[i])))
			return -ENOMEM;
	}
	sample.message.stack = kstrobe_otlp_stack(&exporter->tables, &sum->sum);
	sample.message.n_attributes = tags.nr;
	sample.message.n_values = 1;
	if (kstrobe_array_reserve(&exporter->pointers, exporter->samples.nr + 1))
		return -ENOMEM;
	return kstrobe_array_push(&exporter->samples, sample);
}

static uint64_t estimate_size(const struct exporter *exporter)
{
	return exporter->size + kstrobe_spill_size(&exporter->tables.packed) +
	       exporter->samples.nr * 2 * KSTROBE_MAX_LEB_SIZE + exporter->attributes.nr * sizeof(*exporter->attributes.at);
}

int kstrobe_otlp_write_part(struct kstrobe_part *part, FILE *to)
{
	struct exporter exporter = { .part = part, .to = to };
	struct kstrobe_dictionary *dictionary = &exporter.tables.dictionary;
	int error;

	kstrobe_otlp_tables_init(&exporter.tables, part->view);
	while (!dictionary->error && kstrobe_part_goes_on(part, estimate_size(&exporter))) {
		kstrobe_dictionary_note(dictionary, add_sample(&exporter, &part->sums->current));
		kstrobe_dictionary_note(dictionary, kstrobe_part_advance(part));
	}
	if (!dictionary->error)
		close_profile(&exporter);
	kstrobe_otlp_tables_write(&exporter.tables, to);
	error = dictionary->error;

	kstrobe_otlp_tables_deinit(&exporter.tables);
	free(exporter.packed.at);
	free(exporter.samples.at);
	free(exporter.attributes.at);
	free(exporter.pointers.at);
	return error;
}

int kstrobe_otlp_write(const struct kstrobe_view *view, FILE *to)
{
	struct kstrobe_task_sums sums;
	struct kstrobe_view apart;
	struct kstrobe_part whole = { .view = &apart, .sums = &sums, .max_sums = SIZE_MAX, .max_bytes = SIZE_MAX };
	int error = kstrobe_task_sums_init(&sums, view->profile, NULL);

	kstrobe_measure_view(&apart, view);
	if (!error)
		error = kstrobe_otlp_write_part(&whole, to);
	kstrobe_task_sums_deinit(&sums);
	return error;
}
