// SPDX-License-Identifier: GPL-2.0-only
/* Turns the strings, mappings, functions and locations of a pprof file into a profile's strings and frames. */
#include <inttypes.h>

#include "capture/pprof_tables.h"
#include "pprof.pb-c.h"

#define MAX_ENTRIES	(1UL << 24)
#define MAX_FRAMES	(1UL << 16)

int kstrobe_pprof_tables_string(const struct kstrobe_pprof_tables *tables, int64_t index)
{
	if ((uint64_t)index >= tables->strings.nr)
		return kstrobe_pprof_refuse("it refers to a string that it lacks");
	return (int)tables->strings.at[index];
}

static int check_room(size_t nr)
{
	return nr < MAX_ENTRIES ? 0 : kstrobe_fail(-EFBIG, "a table of a pprof profile may have at most 2^24 entries");
}

static int take_string(void *context, const struct kstrobe_pprof_field *field)
{
	struct kstrobe_pprof_tables *tables = context;
	int string;

	if (field->number != KSTROBE_PPROF_STRING)
		return 0;
	if (check_room(tables->strings.nr))
		return -EFBIG;
	string = kstrobe_strings_intern(&tables->profile->strings, field->bytes, strnlen((const char *)field->bytes, field->size));
	return string < 0 ? string : kstrobe_array_push(&tables->strings, string);
}

static int add_id(struct kstrobe_pairs *ids, uint64_t id)
{
	if (check_room(ids->nr))
		return -EFBIG;
	if (kstrobe_pairs_find(ids, id, 0) >= 0)
		return kstrobe_pprof_refuse("two of its entries have the same id");
	return kstrobe_pairs_add(ids, id, 0) < 0 ? -ENOMEM : 0;
}

static int add_mapping(struct kstrobe_pprof_tables *tables, const KstrobePprof__Mapping *from)
{
	int file = kstrobe_pprof_tables_string(tables, from->filename), build = kstrobe_pprof_tables_string(tables, from->build_id);
	const struct kstrobe_pprof_mapping mapping = { .file = file, .build = build, .start = from->memory_start, .offset = from->file_offset };
	int error = file < 0 || build < 0 ? -EBADMSG : add_id(&tables->mapping_ids, from->id);

	return error ? error : kstrobe_array_push(&tables->mappings, mapping);
}

static int add_function(struct kstrobe_pprof_tables *tables, const KstrobePprof__Function *from)
{
	int name = kstrobe_pprof_tables_string(tables, from->name ? from->name : from->system_name);
	int source = kstrobe_pprof_tables_string(tables, from->filename);
	const struct kstrobe_pprof_function function = { .name = name, .source = source };
	int error = name < 0 || source < 0 ? -EBADMSG : add_id(&tables->function_ids, from->id);

	return error ? error : kstrobe_array_push(&tables->functions, function);
}

static int take_mapping_or_function(void *tables, const struct kstrobe_pprof_field *field)
{
	bool is_mapping = field->number == KSTROBE_PPROF_MAPPING;
	ProtobufCMessage *message;
	int error;

	if (!is_mapping && field->number != KSTROBE_PPROF_FUNCTION)
		return 0;
	message = protobuf_c_message_unpack(is_mapping ? &kstrobe_pprof__mapping__descriptor : &kstrobe_pprof__function__descriptor,
					    NULL, field->size, field->bytes);
	if (!message)
		return kstrobe_pprof_refuse("a mapping or a function is damaged");
	error = is_mapping ? add_mapping(tables, (KstrobePprof__Mapping *)message) : add_function(tables, (KstrobePprof__Function *)message);
	protobuf_c_message_free_unpacked(message, NULL);
	return error;
}

/* A name in brackets is the kernel's or a module's, unless it is one of ours or of /proc/PID/maps. */
static enum kstrobe_language language_of_file(const char *file)
{
	static const char *const of_user[] = { "[vdso", "[vsyscall]", "[anon", "[heap]", "[stack", "[uprobes]", KSTROBE_UNKNOWN_NAME };
	size_t i;

	if (*file != '[')
		return KSTROBE_LANGUAGE_NATIVE;
	for (i = 0; i < KSTROBE_NR_LANGUAGES; i++) {
		if (kstrobe_languages[i].file && !strcmp(file, kstrobe_languages[i].file))
			return i;
	}
	for (i = 0; i < ARRAY_SIZE(of_user); i++) {
		if (kstrobe_starts_with(file, of_user[i]))
			return KSTROBE_LANGUAGE_NATIVE;
	}
	return KSTROBE_LANGUAGE_KERNEL;
}

static int add_frame(struct kstrobe_pprof_tables *tables, const struct kstrobe_named_frame *frame)
{
	int number = check_room(tables->frames.nr) ? -EFBIG : kstrobe_profile_intern_frame(tables->profile, frame);

	return number < 0 ? number : kstrobe_array_push(&tables->frames, number);
}

/* Returns the string that names a location with no function. */
static int make_name(struct kstrobe_profile *profile, const struct kstrobe_pprof_mapping *mapping, uint64_t address)
{
	const char *file = kstrobe_basename(kstrobe_profile_text(profile, mapping->file));
	char name[NAME_MAX + sizeof("+0x0123456789abcdef")];

	if (!*file)
		return kstrobe_profile_string(profile, KSTROBE_UNKNOWN_NAME);
	snprintf(name, sizeof(name), "%.*s+0x%" PRIx64, NAME_MAX, file, address - mapping->start + mapping->offset);
	return kstrobe_profile_string(profile, name);
}

/* Sets the frame's name, source and line. @line may be NULL. */
static int name_frame(struct kstrobe_pprof_tables *tables, struct kstrobe_named_frame *frame, const KstrobePprof__Line *line,
		      const struct kstrobe_pprof_mapping *mapping, uint64_t address)
{
	struct kstrobe_pprof_function function = { 0 };
	int name;

	if (line && line->function_id) {
		int index = kstrobe_pairs_find(&tables->function_ids, line->function_id, 0);

		if (index < 0)
			return kstrobe_pprof_refuse("it refers to a function that it lacks");
		function = tables->functions.at[index];
	}
	name = function.name ? (int)function.name : make_name(tables->profile, mapping, address);
	frame->name = name;
	frame->source = function.source;
	frame->line = line && line->line > 0 && line->line <= UINT32_MAX ? line->line : 0;
	return name < 0 ? name : 0;
}

/* As pprof does, this takes a mapping that is missing for none. Only a mapping at zero has the file's own addresses. */
static int add_location(struct kstrobe_pprof_tables *tables, const KstrobePprof__Location *from)
{
	int index = kstrobe_pairs_find(&tables->mapping_ids, from->mapping_id, 0), error = add_id(&tables->location_ids, from->id);
	const struct kstrobe_pprof_mapping mapping = index < 0 ? (struct kstrobe_pprof_mapping) { 0 } : tables->mappings.at[index];
	struct kstrobe_named_frame frame = {
		.file = mapping.file,
		.build = mapping.build,
		.language = language_of_file(kstrobe_profile_text(tables->profile, mapping.file)),
		.address = mapping.file && !mapping.start && !mapping.offset ? from->address : 0,
	};
	struct kstrobe_extent frames = { .start = tables->frames.nr };
	size_t i;

	for (i = 0; i < MAX(from->n_line, 1) && !error; i++) {
		frame.kind = i + 1 < from->n_line ? KSTROBE_CODE_INLINED : kstrobe_languages[frame.language].kind;
		error = name_frame(tables, &frame, from->n_line ? from->line[i] : NULL, &mapping, from->address);
		if (!error)
			error = add_frame(tables, &frame);
	}
	frames.end = tables->frames.nr;
	return error ? error : kstrobe_array_push(&tables->locations, frames);
}

static int take_location(void *tables, const struct kstrobe_pprof_field *field)
{
	KstrobePprof__Location *location;
	int error;

	if (field->number != KSTROBE_PPROF_LOCATION)
		return 0;
	location = kstrobe_pprof__location__unpack(NULL, field->size, field->bytes);
	if (!location)
		return kstrobe_pprof_refuse("a location is damaged");
	error = add_location(tables, location);
	kstrobe_pprof__location__free_unpacked(location, NULL);
	return error;
}

int kstrobe_pprof_tables_init(struct kstrobe_pprof_tables *tables, struct kstrobe_profile *profile, const struct kstrobe_spill *file)
{
	int error;

	*tables = (struct kstrobe_pprof_tables) { .profile = profile };
	error = kstrobe_pprof_fields_each(file, take_string, tables);
	if (error)
		return error;
	if (!tables->strings.nr || tables->strings.at[0] != KSTROBE_NO_STRING)
		return kstrobe_pprof_refuse("its strings do not begin with an empty one");
	error = kstrobe_pprof_fields_each(file, take_mapping_or_function, tables);
	return error ? error : kstrobe_pprof_fields_each(file, take_location, tables);
}

void kstrobe_pprof_tables_deinit(struct kstrobe_pprof_tables *tables)
{
	kstrobe_pairs_deinit(&tables->mapping_ids);
	kstrobe_pairs_deinit(&tables->function_ids);
	kstrobe_pairs_deinit(&tables->location_ids);
	free(tables->strings.at);
	free(tables->mappings.at);
	free(tables->functions.at);
	free(tables->locations.at);
	free(tables->frames.at);
}

int kstrobe_pprof_tables_unroll(const struct kstrobe_pprof_tables *tables, uint64_t location, struct kstrobe_numbers *frames)
{
	int index = kstrobe_pairs_find(&tables->location_ids, location, 0);
	const struct kstrobe_extent *range;

	if (index < 0)
		return kstrobe_pprof_refuse("it refers to a location that it lacks");
	range = &tables->locations.at[index];
	if (frames->nr + range->end - range->start > MAX_FRAMES)
		return kstrobe_fail(-EFBIG, "a stack of a pprof profile may have at most %lu frames", MAX_FRAMES);
	return kstrobe_array_append(frames, tables->frames.at + range->start, range->end - range->start);
}
