// SPDX-License-Identifier: GPL-2.0-only
/* The dictionary of an OTLP message. */
#include "base/text.h"
#include "output/otlp_tables.h"
#include "output/protobuf.h"

#define MAX_STACK_BYTES	(8UL << 20)
#define IS_TEXT		(1ULL << 32)
#define TRACE_ID_SIZE	16
#define SPAN_ID_SIZE	8
/* Field 2 of a request, with a length */
#define DICTIONARY_TAG	0x12
#define COPY_SIZE	16384

static struct kstrobe_otlp_tables *tables_of(struct kstrobe_dictionary *dictionary)
{
	return container_of(dictionary, struct kstrobe_otlp_tables, dictionary);
}

static void put(struct kstrobe_otlp_tables *tables, const KstrobeOtlp__Dictionary *piece)
{
	if (!tables->dictionary.error)
		tables->dictionary.error = kstrobe_protobuf_append(&tables->packed.tail, &piece->base);
	if (!tables->dictionary.error)
		tables->dictionary.error = kstrobe_spill_flush_if_full(&tables->packed);
}

/* Adds one more entry to a table. */
#define put_entry(tables, table, entry) do {					\
	KstrobeOtlp__Dictionary piece = KSTROBE_OTLP__DICTIONARY__INIT;		\
	__auto_type only = (entry);						\
										\
	piece.table = &only;							\
	piece.n_##table = 1;							\
	put(tables, &piece);							\
} while (0)

static int32_t string_of(struct kstrobe_otlp_tables *tables, const char *text)
{
	return (int32_t)kstrobe_dictionary_string(&tables->dictionary, text);
}

static void put_string(struct kstrobe_dictionary *dictionary, char *text)
{
	put_entry(tables_of(dictionary), strings, text);
}

static void put_function(struct kstrobe_dictionary *dictionary, uint32_t id, uint32_t name, uint32_t source)
{
	KstrobeOtlp__Function function = KSTROBE_OTLP__FUNCTION__INIT;

	function.name = (int32_t)name;
	function.source = (int32_t)source;
	put_entry(tables_of(dictionary), functions, &function);
}

static void put_location(struct kstrobe_dictionary *dictionary, const struct kstrobe_dictionary_location *from)
{
	const struct kstrobe_tag type = { .key = "profile.frame.type", .text = kstrobe_languages[from->language].otlp_type };
	KstrobeOtlp__Line lines[KSTROBE_MAX_LOCATION_LINES], *pointers[KSTROBE_MAX_LOCATION_LINES];
	int32_t attribute = kstrobe_otlp_attribute(tables_of(dictionary), &type);
	KstrobeOtlp__Location location = KSTROBE_OTLP__LOCATION__INIT;
	size_t i;

	for (i = 0; i < from->nr_lines; i++) {
		kstrobe_otlp__line__init(&lines[i]);
		lines[i].function = (int32_t)from->lines[i].function;
		lines[i].line = from->lines[i].line;
		pointers[i] = &lines[i];
	}
	location.mapping = (int32_t)from->mapping;
	location.address = from->address;
	location.lines = pointers;
	location.n_lines = from->nr_lines;
	location.attributes = &attribute;
	location.n_attributes = 1;
	put_entry(tables_of(dictionary), locations, &location);
}

static const struct kstrobe_dictionary_ops ops = {
	.put_string = put_string, .put_function = put_function, .put_location = put_location,
};

void kstrobe_otlp_tables_init(struct kstrobe_otlp_tables *tables, const struct kstrobe_view *view)
{
	KstrobeOtlp__Attribute attribute = KSTROBE_OTLP__ATTRIBUTE__INIT;
	KstrobeOtlp__Function function = KSTROBE_OTLP__FUNCTION__INIT;
	KstrobeOtlp__Location location = KSTROBE_OTLP__LOCATION__INIT;
	KstrobeOtlp__Mapping mapping = KSTROBE_OTLP__MAPPING__INIT;
	KstrobeOtlp__Stack stack = KSTROBE_OTLP__STACK__INIT;
	KstrobeOtlp__Link link = KSTROBE_OTLP__LINK__INIT;
	uint8_t zeros[TRACE_ID_SIZE] = { 0 };

	*tables = (struct kstrobe_otlp_tables) { 0 };
	kstrobe_spill_init(&tables->packed, kstrobe_view_spill_limit(view));
	kstrobe_dictionary_init(&tables->dictionary, view, &ops);
	link.trace_id = (ProtobufCBinaryData) { .data = zeros, .len = TRACE_ID_SIZE };
	link.span_id = (ProtobufCBinaryData) { .data = zeros, .len = SPAN_ID_SIZE };
	put_entry(tables, mappings, &mapping);
	put_entry(tables, locations, &location);
	put_entry(tables, functions, &function);
	put_entry(tables, links, &link);
	put_entry(tables, attributes, &attribute);
	put_entry(tables, stacks, &stack);
}

void kstrobe_otlp_tables_deinit(struct kstrobe_otlp_tables *tables)
{
	kstrobe_dictionary_deinit(&tables->dictionary);
	kstrobe_spill_deinit(&tables->packed);
	kstrobe_strings_deinit(&tables->texts);
	kstrobe_pairs_deinit(&tables->attributes);
	kstrobe_strings_deinit(&tables->stacks);
}

void kstrobe_otlp_value_init(struct kstrobe_otlp_tables *tables, KstrobeOtlp__Value *value, const struct kstrobe_tag *tag)
{
	kstrobe_otlp__value__init(value);
	if (!tag->text) {
		value->kind_case = KSTROBE_OTLP__VALUE__KIND_NUMBER;
		value->number = tag->number;
		return;
	}
	value->kind_case = KSTROBE_OTLP__VALUE__KIND_TEXT;
	value->text = kstrobe_text_copy(tag->text);
	if (!value->text)
		kstrobe_dictionary_note(&tables->dictionary, -ENOMEM);
}

void kstrobe_otlp_value_deinit(KstrobeOtlp__Value *value)
{
	if (value->kind_case == KSTROBE_OTLP__VALUE__KIND_TEXT)
		free(value->text);
}

int32_t kstrobe_otlp_attribute(struct kstrobe_otlp_tables *tables, const struct kstrobe_tag *tag)
{
	KstrobeOtlp__Attribute attribute = KSTROBE_OTLP__ATTRIBUTE__INIT;
	int index, text = tag->text ? kstrobe_strings_add(&tables->texts, tag->text) : 0;
	size_t known = tables->attributes.nr;
	KstrobeOtlp__Value value;

	kstrobe_dictionary_note(&tables->dictionary, text);
	attribute.key = string_of(tables, tag->key);
	if (tag->text)
		index = kstrobe_pairs_intern(&tables->attributes, IS_TEXT | attribute.key, text);
	else
		index = kstrobe_pairs_intern(&tables->attributes, attribute.key, tag->number);
	kstrobe_dictionary_note(&tables->dictionary, index);
	if (index == (int)known) {
		kstrobe_otlp_value_init(tables, &value, tag);
		attribute.value = &value;
		put_entry(tables, attributes, &attribute);
		kstrobe_otlp_value_deinit(&value);
	}
	return index + 1;
}

static void forget_stacks(struct kstrobe_otlp_tables *tables)
{
	tables->nr_older_stacks += (int32_t)tables->stacks.copies.nr;
	tables->stack_bytes = 0;
	kstrobe_strings_deinit(&tables->stacks);
	tables->stacks = (struct kstrobe_strings) { 0 };
}

int32_t kstrobe_otlp_stack(struct kstrobe_otlp_tables *tables, const struct kstrobe_sum *sum)
{
	const struct kstrobe_numbers *path = &tables->dictionary.path;
	KstrobeOtlp__Stack stack = KSTROBE_OTLP__STACK__INIT;
	size_t known, size;
	int index;

	kstrobe_dictionary_make_path(&tables->dictionary, sum);
	if (tables->dictionary.error)
		return 0;
	if (tables->stack_bytes > MAX_STACK_BYTES)
		forget_stacks(tables);
	known = tables->stacks.copies.nr;
	size = path->nr * sizeof(*path->at);
	index = kstrobe_strings_intern(&tables->stacks, path->at, size);
	kstrobe_dictionary_note(&tables->dictionary, index);
	if (index == (int)known) {
		tables->stack_bytes += size + sizeof(struct kstrobe_pair);
		stack.locations = (int32_t *)path->at;
		stack.n_locations = path->nr;
		put_entry(tables, stacks, &stack);
	}
	return tables->nr_older_stacks + index + 1;
}

/* As in pprof, a mapping from zero to the top has the file's own addresses. */
static void put_mappings(struct kstrobe_otlp_tables *tables)
{
	struct kstrobe_dictionary_mapping from;
	uint32_t id;

	for (id = 1; kstrobe_dictionary_get_mapping(&tables->dictionary, id, &from); id++) {
		const struct kstrobe_tag build_id = { .key = "process.executable.build_id.gnu", .text = from.build_id };
		int32_t attribute = *from.build_id ? kstrobe_otlp_attribute(tables, &build_id) : 0;
		KstrobeOtlp__Mapping mapping = KSTROBE_OTLP__MAPPING__INIT;

		mapping.limit = UINT64_MAX;
		mapping.file = string_of(tables, from.file);
		mapping.attributes = &attribute;
		mapping.n_attributes = attribute != 0;
		put_entry(tables, mappings, &mapping);
	}
}

void kstrobe_otlp_tables_write(struct kstrobe_otlp_tables *tables, FILE *to)
{
	uint8_t block[COPY_SIZE];
	uint64_t at, size;

	put_mappings(tables);
	size = kstrobe_spill_size(&tables->packed);
	block[0] = DICTIONARY_TAG;
	fwrite(block, 1, kstrobe_put_leb(block + 1, size) - block, to);
	for (at = 0; at < size && !tables->dictionary.error; at += sizeof(block)) {
		size_t length = MIN(size - at, sizeof(block));

		tables->dictionary.error = kstrobe_spill_read(&tables->packed, at, block, length);
		fwrite(block, 1, length, to);
	}
}
