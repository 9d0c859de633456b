// SPDX-License-Identifier: GPL-2.0-only
/* Writes a profile in pprof's format. */
#include "output/dictionary.h"
#include "output/format.h"
#include "output/gzip.h"
#include "output/part.h"
#include "output/pprof_types.h"
#include "output/protobuf.h"
#include "output/tags.h"
#include "pprof.pb-c.h"

struct exporter {
	struct kstrobe_dictionary dictionary;
	FILE *to;
	struct kstrobe_buffer packed;
	uint64_t size;			/* of all that has been written, before compression */
	struct kstrobe_pprof_types types;
	unsigned int tag_flags;
	DECLARE_ARRAY(int64_t, values);
	DECLARE_ARRAY(uint64_t, locations);
};

static struct exporter *exporter_of(struct kstrobe_dictionary *dictionary)
{
	return container_of(dictionary, struct exporter, dictionary);
}

static void put(struct exporter *exporter, const KstrobePprof__Profile *piece)
{
	exporter->packed.nr = 0;
	kstrobe_dictionary_note(&exporter->dictionary, kstrobe_protobuf_append(&exporter->packed, &piece->base));
	if (!exporter->dictionary.error)
		exporter->size += fwrite_unlocked(exporter->packed.at, 1, exporter->packed.nr, exporter->to);
}

/* Writes one more item of a repeated field. */
#define put_item(exporter, field, item) do {				\
	KstrobePprof__Profile piece = KSTROBE_PPROF__PROFILE__INIT;	\
	__auto_type only = (item);					\
									\
	piece.field = &only;						\
	piece.n_##field = 1;						\
	put(exporter, &piece);						\
} while (0)

static uint32_t string_of(struct exporter *exporter, const char *text)
{
	return kstrobe_dictionary_string(&exporter->dictionary, text);
}

static void put_string(struct kstrobe_dictionary *dictionary, char *text)
{
	put_item(exporter_of(dictionary), string_table, text);
}

static void put_function(struct kstrobe_dictionary *dictionary, uint32_t id, uint32_t name, uint32_t source)
{
	KstrobePprof__Function function = KSTROBE_PPROF__FUNCTION__INIT;

	function.id = id;
	function.name = name;
	function.filename = source;
	put_item(exporter_of(dictionary), function, &function);
}

static void put_location(struct kstrobe_dictionary *dictionary, const struct kstrobe_dictionary_location *from)
{
	KstrobePprof__Line lines[KSTROBE_MAX_LOCATION_LINES], *pointers[KSTROBE_MAX_LOCATION_LINES];
	KstrobePprof__Location location = KSTROBE_PPROF__LOCATION__INIT;
	size_t i;

	for (i = 0; i < from->nr_lines; i++) {
		kstrobe_pprof__line__init(&lines[i]);
		lines[i].function_id = from->lines[i].function;
		lines[i].line = from->lines[i].line;
		pointers[i] = &lines[i];
	}
	location.id = from->id;
	location.mapping_id = from->mapping;
	location.address = from->address;
	location.line = pointers;
	location.n_line = from->nr_lines;
	put_item(exporter_of(dictionary), location, &location);
}

static const struct kstrobe_dictionary_ops ops = {
	.put_string = put_string, .put_function = put_function, .put_location = put_location,
};

/* A mapping from zero to the top tells pprof that its addresses are the file's own. */
static void put_mappings(struct exporter *exporter)
{
	struct kstrobe_dictionary_mapping from;
	uint32_t id;

	for (id = 1; kstrobe_dictionary_get_mapping(&exporter->dictionary, id, &from); id++) {
		KstrobePprof__Mapping mapping = KSTROBE_PPROF__MAPPING__INIT;

		mapping.id = id;
		mapping.memory_limit = UINT64_MAX;
		mapping.filename = string_of(exporter, from.file);
		mapping.build_id = string_of(exporter, from.build_id);
		mapping.has_functions = from.has_functions;
		mapping.has_filenames = from.has_lines;
		mapping.has_line_numbers = from.has_lines;
		mapping.has_inline_frames = from.has_lines;
		put_item(exporter, mapping, &mapping);
	}
}

/* pprof takes a number of zero with no unit for no label, so a number has a unit too: its key. */
static KstrobePprof__Label make_label(struct exporter *exporter, const struct kstrobe_tag *tag)
{
	KstrobePprof__Label label = KSTROBE_PPROF__LABEL__INIT;

	label.key = string_of(exporter, tag->key);
	if (tag->text) {
		label.str = string_of(exporter, tag->text);
	} else {
		label.num = tag->number;
		label.num_unit = label.key;
	}
	return label;
}

static void put_sample(struct exporter *exporter, const struct kstrobe_task_sum *sum)
{
	KstrobePprof__Label labels[KSTROBE_MAX_TAGS], *pointers[KSTROBE_MAX_TAGS];
	struct kstrobe_dictionary *dictionary = &exporter->dictionary;
	KstrobePprof__Sample sample = KSTROBE_PPROF__SAMPLE__INIT;
	struct kstrobe_tags tags;
	size_t i;

	kstrobe_dictionary_make_path(dictionary, &sum->sum);
	kstrobe_dictionary_note(dictionary, kstrobe_array_reserve(&exporter->locations, dictionary->path.nr));
	if (dictionary->error)
		return;
	for (i = 0; i < dictionary->path.nr; i++)
		exporter->locations.at[i] = dictionary->path.at[i];
	kstrobe_pprof_types_weigh(&exporter->types, &sum->sum, exporter->values.at);
	kstrobe_tags_list(&tags, dictionary->view, sum, exporter->tag_flags);
	for (i = 0; i < tags.nr; i++) {
		labels[i] = make_label(exporter, &tags.at[i]);
		pointers[i] = &labels[i];
	}
	sample.location_id = exporter->locations.at;
	sample.n_location_id = dictionary->path.nr;
	sample.value = exporter->values.at;
	sample.n_value = exporter->types.nr;
	sample.label = pointers;
	sample.n_label = tags.nr;
	put_item(exporter, sample, &sample);
}

static KstrobePprof__ValueType make_type(struct exporter *exporter, const struct kstrobe_pprof_type *from)
{
	KstrobePprof__ValueType type = KSTROBE_PPROF__VALUE_TYPE__INIT;

	type.type = string_of(exporter, from->name);
	type.unit = string_of(exporter, from->unit);
	return type;
}

static void put_facts(struct exporter *exporter)
{
	const struct kstrobe_view *view = exporter->dictionary.view;
	const struct kstrobe_profile *profile = view->profile;
	KstrobePprof__Profile facts = KSTROBE_PPROF__PROFILE__INIT;
	KstrobePprof__ValueType type;
	char text[KSTROBE_FACTS_SIZE];
	int64_t comments[2];
	size_t i;

	for (i = 0; i < exporter->types.nr; i++) {
		type = make_type(exporter, &exporter->types.at[i]);
		put_item(exporter, sample_type, &type);
	}
	type = make_type(exporter, &exporter->types.period_type);
	facts.period_type = &type;
	facts.default_sample_type = type.type;
	facts.period = (int64_t)exporter->types.period;
	if (profile->origin.wall) {
		facts.time_nanos = (int64_t)kstrobe_origin_wall(&profile->origin, profile->start);
		facts.duration_nanos = (int64_t)(profile->end - profile->start);
	}
	comments[0] = string_of(exporter, kstrobe_profile_text(profile, profile->title));
	comments[1] = string_of(exporter, kstrobe_view_facts(view, text));
	facts.comment = comments;
	facts.n_comment = ARRAY_SIZE(comments);
	put(exporter, &facts);
}

static int put_part(struct exporter *exporter, struct kstrobe_part *part)
{
	struct kstrobe_dictionary *dictionary = &exporter->dictionary;
	int error;

	kstrobe_dictionary_init(dictionary, part->view, &ops);
	put_facts(exporter);
	kstrobe_dictionary_choose_main_file(dictionary);
	while (!dictionary->error && kstrobe_part_goes_on(part, exporter->size)) {
		put_sample(exporter, &part->sums->current);
		kstrobe_dictionary_note(dictionary, kstrobe_part_advance(part));
	}
	put_mappings(exporter);
	error = dictionary->error;
	kstrobe_dictionary_deinit(dictionary);
	return error;
}

/* Without @measure, this writes a file, which has every event and every tag. */
int kstrobe_pprof_write_part(struct kstrobe_part *part, const struct kstrobe_measure *measure, FILE *to)
{
	struct exporter exporter = {
		.tag_flags = KSTROBE_TAGS_OF_PROCESS | KSTROBE_TAGS_OF_SAMPLE | (measure ? 0 : KSTROBE_TAGS_OF_PROFILE),
	};
	int error = kstrobe_pprof_types_init(&exporter.types, part->view, measure);

	if (!error)
		error = kstrobe_array_extend(&exporter.values, exporter.types.nr);
	if (!error) {
		exporter.to = kstrobe_gzip_open(to);
		error = exporter.to ? put_part(&exporter, part) : -ENOMEM;
	}
	if (exporter.to)
		fclose(exporter.to);
	kstrobe_pprof_types_deinit(&exporter.types);
	free(exporter.values.at);
	free(exporter.locations.at);
	free(exporter.packed.at);
	return error;
}

int kstrobe_pprof_write(const struct kstrobe_view *view, FILE *to)
{
	struct kstrobe_task_sums sums;
	struct kstrobe_part whole = { .view = view, .sums = &sums, .max_sums = SIZE_MAX, .max_bytes = SIZE_MAX };
	int error = kstrobe_task_sums_init(&sums, view->profile, NULL);

	if (!error)
		error = kstrobe_pprof_write_part(&whole, NULL, to);
	kstrobe_task_sums_deinit(&sums);
	return error;
}
