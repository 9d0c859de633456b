// SPDX-License-Identifier: GPL-2.0-only
/* Turns an offset in a file into a profile's frames. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "profile/symbolize.h"
#include "symbol/demangle.h"
#include "symbol/folding.h"

/* The name of folded code lists this many of its functions. */
#define MAX_FOLDED_NAMES 3

/* The kinds of entry in a naming's cache. Each is kept for an object and a file offset. */
enum cached {
	CACHED_SYMBOL,			/* the demangled name of the symbol at that offset */
	CACHED_NAMELESS,		/* the name made up for a function that has no symbol */
	CACHED_FOLDED,			/* the joined names of folded code, or KSTROBE_NO_STRING */
	CACHED_WITHOUT_DWARF,		/* the joined names or the symbol's, as far as symbols tell */
	CACHED_IS_FIRST,		/* the value of the naming's @is_first */
};

void kstrobe_naming_init(struct kstrobe_naming *naming, struct kstrobe_object *object,
			 const char *path, struct kstrobe_profile *profile,
			 struct kstrobe_tally *strings)
{
	*naming = (struct kstrobe_naming) {
		.object = object,
		.path = path,
		.profile = profile,
		.strings = strings,
		.language = object && object->is_interpreter ? KSTROBE_LANGUAGE_INTERPRETER : KSTROBE_LANGUAGE_NATIVE,
	};
}

/* Returns the cached value, or -1. */
static inline int cache_get(const struct kstrobe_naming *naming, enum cached kind, uint32_t offset)
{
	return kstrobe_tally_recall(naming->strings, (uintptr_t)naming->object,
				    (uint64_t)kind << 32 | offset);
}

/* Returns @value, or an error. */
static int cache_put(const struct kstrobe_naming *naming, enum cached kind, uint32_t offset,
		     int value)
{
	return kstrobe_tally_remember(naming->strings, (uintptr_t)naming->object,
				      (uint64_t)kind << 32 | offset, value);
}

static noinline int prepare(struct kstrobe_naming *naming)
{
	struct kstrobe_profile *profile = naming->profile;
	int is_first = cache_get(naming, CACHED_IS_FIRST, 0);

	if (is_first < 0)
		is_first = cache_put(naming, CACHED_IS_FIRST, 0,
				     kstrobe_strings_find(&profile->strings, naming->path) < 0);
	naming->build = kstrobe_profile_string(profile,
					       naming->object ? naming->object->build : NULL);
	naming->file = kstrobe_profile_string(profile, naming->path);
	if (is_first < 0 || naming->build < 0 || naming->file < 0)
		return -ENOMEM;
	naming->is_first = is_first;
	naming->is_prepared = true;
	return 0;
}

/* The caller asks for each offset once, so only a file that comes again can repeat a frame. */
static __always_inline int add_frame(const struct kstrobe_naming *naming, const struct kstrobe_named_frame *frame)
{
	if (naming->is_first)
		return kstrobe_strings_append(&naming->profile->frames, frame, sizeof(*frame));
	return kstrobe_profile_intern_frame(naming->profile, frame);
}

static noinline int demangled_string(const struct kstrobe_naming *naming, const char *mangled)
{
	char buffer[KSTROBE_NAME_SIZE];

	return kstrobe_profile_string(naming->profile, kstrobe_demangle(mangled, buffer));
}

static int name_symbol(const struct kstrobe_naming *naming, const struct kstrobe_symbol *symbol)
{
	int string = cache_get(naming, CACHED_SYMBOL, symbol->start);

	if (string >= 0)
		return string;
	string = demangled_string(naming, kstrobe_symbol_name(&naming->object->symbols, symbol));
	return cache_put(naming, CACHED_SYMBOL, symbol->start, string);
}

/* A function with no name goes by the offset at which it starts, so that it makes one frame. */
static noinline int make_up_name(const struct kstrobe_naming *naming, uint32_t start)
{
	char name[KSTROBE_NAME_SIZE];

	snprintf(name, sizeof(name), "%s+%#" PRIx32, kstrobe_basename(naming->path), start);
	return cache_put(naming, CACHED_NAMELESS, start,
			 kstrobe_profile_string(naming->profile, name));
}

static inline int name_nameless(const struct kstrobe_naming *naming, uint32_t start)
{
	int string = cache_get(naming, CACHED_NAMELESS, start);

	return string >= 0 ? string : make_up_name(naming, start);
}

static int join_names(const struct kstrobe_naming *naming, const struct kstrobe_strings *names)
{
	size_t i, size, nr = names->copies.nr;
	char *text = NULL;
	int string;
	FILE *to;

	if (nr < 2)
		return KSTROBE_NO_STRING;
	to = open_memstream(&text, &size);
	if (!to)
		return kstrobe_no_memory();
	for (i = 0; i < MIN(nr, MAX_FOLDED_NAMES); i++)
		fprintf(to, "%s%s", i ? "|" : "", kstrobe_strings_get(names, i));
	if (nr > MAX_FOLDED_NAMES)
		fprintf(to, "|%zu more", nr - MAX_FOLDED_NAMES);
	string = fclose(to) ? kstrobe_no_memory() : kstrobe_profile_string(naming->profile, text);
	free(text);
	return string;
}

/*
 * A linker or a compiler may fold functions that have the same code into one, and no sample can
 * tell which was called. Returns a name for all of them, or KSTROBE_NO_STRING if the code is not
 * folded.
 */
static int name_folded(const struct kstrobe_naming *naming, struct kstrobe_lines *lines,
		       const struct kstrobe_symbol *symbol)
{
	struct kstrobe_strings names = { 0 };
	int string;

	if (kstrobe_folding_list(naming->object, lines, symbol, &names))
		string = -ENOMEM;
	else
		string = join_names(naming, &names);
	kstrobe_strings_deinit(&names);
	return string;
}

static int name_without_dwarf(const struct kstrobe_naming *naming, const struct kstrobe_symbol *symbol)
{
	int string = cache_get(naming, CACHED_WITHOUT_DWARF, symbol->start);

	if (string >= 0)
		return string;
	string = kstrobe_folding_is_suspected(&naming->object->symbols, symbol) ?
		 name_folded(naming, NULL, symbol) : KSTROBE_NO_STRING;
	if (string == KSTROBE_NO_STRING)
		string = demangled_string(naming, kstrobe_symbol_name(&naming->object->symbols, symbol));
	return cache_put(naming, CACHED_WITHOUT_DWARF, symbol->start, string);
}

/* The lines and the inlined calls of folded code are those of only one of its functions, so this drops them. */
static int name_with_dwarf(const struct kstrobe_naming *naming, const struct kstrobe_symbol *symbol,
			   struct kstrobe_lines **lines)
{
	int string = cache_get(naming, CACHED_FOLDED, symbol->start);

	if (string < 0)
		string = cache_put(naming, CACHED_FOLDED, symbol->start, name_folded(naming, *lines, symbol));
	if (string == KSTROBE_NO_STRING)
		return name_symbol(naming, symbol);
	*lines = NULL;
	return string;
}

/* What the object says of one offset. */
struct location {
	uint32_t start;		/* of the function, or the offset itself if no function is known */
	uint64_t address;	/* 0 if the offset is not in the code */
	int name;		/* the function's, from its symbol, or KSTROBE_NO_STRING */
	size_t nr_scopes;
	struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES];
};

/* Returns 0 if @offset is not in the code. */
static inline uint64_t address_of(struct kstrobe_naming *naming, uint32_t offset)
{
	const GElf_Phdr *segment = naming->segment;
	uint64_t address = 0;

	if (segment && offset >= segment->p_offset && offset - segment->p_offset < segment->p_filesz)
		return offset - segment->p_offset + segment->p_vaddr;
	naming->segment = kstrobe_segments_to_address(&naming->object->segments, offset, PF_X, &address);
	return address;
}

/* For code that has no symbol. Returns @offset itself if no function is known there. */
static uint32_t find_function_start(const struct kstrobe_object *object, uint32_t offset)
{
	const struct kstrobe_extent *function =
		object && object->table ? kstrobe_extent_find(&object->table->functions, offset) : NULL;

	return function ? function->start : offset;
}

/* Returns the only frame at @offset, or -ENOMEM. */
static int name_without_lines(struct kstrobe_naming *naming, uint32_t offset)
{
	const struct kstrobe_object *object = naming->object;
	const struct kstrobe_symbol *symbol = object ? kstrobe_symbols_at(&object->symbols, offset) : NULL;
	int name = symbol ? name_without_dwarf(naming, symbol) : KSTROBE_NO_STRING;
	uint32_t start = symbol ? symbol->start : find_function_start(object, offset);

	if (name == KSTROBE_NO_STRING)
		name = name_nameless(naming, start);
	if (name < 0)
		return name;
	return add_frame(naming, &(struct kstrobe_named_frame) {
		.name = name,
		.file = naming->file,
		.kind = KSTROBE_CODE_NATIVE,
		.language = naming->language,
		.build = naming->build,
		.address = object ? address_of(naming, offset) : 0,
		.offset = offset - start,
	});
}

static int locate(struct kstrobe_naming *naming, struct kstrobe_lines *lines, uint32_t offset, struct location *location)
{
	const struct kstrobe_symbol *symbol = kstrobe_symbols_at(&naming->object->symbols, offset);

	location->address = address_of(naming, offset);
	location->start = symbol ? symbol->start : find_function_start(naming->object, offset);
	location->name = symbol ? name_with_dwarf(naming, symbol, &lines) : KSTROBE_NO_STRING;
	if (location->name < 0)
		return -ENOMEM;
	location->nr_scopes = lines && location->address ? kstrobe_lines_find(lines, location->address, location->scopes) : 0;
	return 0;
}

static int name_scope(const struct kstrobe_naming *naming, const struct location *location,
		      size_t index)
{
	if (!index && location->name != KSTROBE_NO_STRING)
		return location->name;
	if (location->scopes[index].function)
		return demangled_string(naming, location->scopes[index].function);
	return name_nameless(naming, location->start);
}

static noinline int name_with_lines(struct kstrobe_naming *naming, struct kstrobe_lines *lines, uint32_t offset,
				    uint32_t frames[KSTROBE_MAX_SCOPES])
{
	struct location location;
	size_t i;

	if (locate(naming, lines, offset, &location))
		return -ENOMEM;
	if (!location.nr_scopes)
		location.scopes[location.nr_scopes++] = (struct kstrobe_scope) { 0 };

	for (i = 0; i < location.nr_scopes; i++) {
		int source = kstrobe_profile_string(naming->profile, location.scopes[i].source);
		int frame, name = name_scope(naming, &location, i);

		if (source < 0 || name < 0)
			return -ENOMEM;
		frame = add_frame(naming, &(struct kstrobe_named_frame) {
			.name = name,
			.file = naming->file,
			.source = source,
			.line = location.scopes[i].line,
			.kind = i ? KSTROBE_CODE_INLINED : KSTROBE_CODE_NATIVE,
			.language = naming->language,
			.build = naming->build,
			.address = location.address,
			.offset = offset - location.start,
		});
		if (frame < 0)
			return frame;
		frames[i] = frame;
	}
	return (int)location.nr_scopes;
}

int kstrobe_object_name(struct kstrobe_naming *naming, uint32_t offset,
			uint32_t frames[KSTROBE_MAX_SCOPES])
{
	struct kstrobe_lines *lines = naming->symbols_only || !naming->object ? NULL : kstrobe_object_lines(naming->object);
	int frame;

	if (!naming->is_prepared && prepare(naming))
		return -ENOMEM;
	if (lines)
		return name_with_lines(naming, lines, offset, frames);
	frame = name_without_lines(naming, offset);
	if (frame < 0)
		return frame;
	frames[0] = frame;
	return 1;
}
