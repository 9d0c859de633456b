// SPDX-License-Identifier: GPL-2.0-only
/* Turns a place in a file into a profile's frames. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "profile/symbolize.h"
#include "symbol/demangle.h"

/* Zero if @offset is not in the code. */
static uint64_t address_of(const struct kstrobe_object *object, uint32_t offset)
{
	size_t i;

	for (i = 0; i < object->code.nr; i++) {
		const GElf_Phdr *segment = &object->code.at[i];

		if (offset - segment->p_offset < segment->p_filesz)
			return offset - segment->p_offset + segment->p_vaddr;
	}
	return 0;
}

static uint32_t nameless_start(const struct kstrobe_object *object, uint32_t offset)
{
	const struct kstrobe_extent *function =
		object && object->table ? kstrobe_extent_find(&object->table->functions, offset) :
		NULL;

	return function ? function->start : offset;
}

/* Keys for a naming's strings. A symbol's is its start. */
#define NAMELESS_KEY	(1ULL << 32)
#define FIRST_KEY	(2ULL << 32)
#define SHARED_KEY	(3ULL << 32)

/* Code that several functions share is named for this many of them. */
#define MAX_SHARERS	3

static int known_string(const struct kstrobe_naming *naming, uint64_t key)
{
	return kstrobe_tally_recall(naming->strings, (uintptr_t)naming->object, key);
}

static int add_string(const struct kstrobe_naming *naming, uint64_t key, const char *text)
{
	return kstrobe_tally_remember(naming->strings, (uintptr_t)naming->object, key,
				      kstrobe_profile_string(naming->profile, text));
}

static int prepare(struct kstrobe_naming *naming)
{
	int is_first = known_string(naming, FIRST_KEY);

	if (is_first < 0)
		is_first = kstrobe_tally_remember(naming->strings, (uintptr_t)naming->object, FIRST_KEY,
				kstrobe_strings_find(&naming->profile->strings, naming->path) < 0);
	naming->is_first = is_first > 0;
	naming->build = kstrobe_profile_string(naming->profile,
					       naming->object ? naming->object->build : NULL);
	naming->file = kstrobe_profile_string(naming->profile, naming->path);
	naming->is_prepared = is_first >= 0 && naming->build >= 0 && naming->file >= 0;
	return naming->is_prepared ? 0 : -ENOMEM;
}

/* The caller asks for each place once, so only a file that comes again can repeat a frame. */
static int add_frame(const struct kstrobe_naming *naming, const struct kstrobe_named_frame *frame)
{
	if (naming->is_first)
		return kstrobe_strings_append(&naming->profile->frames, frame, sizeof(*frame));
	return kstrobe_profile_intern_frame(naming->profile, frame);
}

static int name_symbol(const struct kstrobe_naming *naming, const struct kstrobe_symbol *symbol)
{
	const char *mangled = naming->object->symbols.text.at + symbol->name;
	int string = known_string(naming, symbol->start);
	char buffer[KSTROBE_NAME_SIZE];

	return string >= 0 ? string :
	       add_string(naming, symbol->start, kstrobe_demangle(mangled, buffer));
}

/* Stores the distinct names of the symbol and of its twins. Returns 0 or -ENOMEM. */
static int list_sharers(const struct kstrobe_symbols *symbols, const struct kstrobe_symbol *symbol,
			size_t end, struct kstrobe_strings *names)
{
	char buffer[KSTROBE_NAME_SIZE];
	size_t i = end;

	while (i && symbols->twins.at[i - 1].start == symbol->start)
		i--;
	if (kstrobe_strings_add(names, kstrobe_demangle(symbols->text.at + symbol->name, buffer)) < 0)
		return -ENOMEM;
	for (; i < end; i++) {
		const char *mangled = symbols->text.at + symbols->twins.at[i].name;

		if (kstrobe_strings_add(names, kstrobe_demangle(mangled, buffer)) < 0)
			return -ENOMEM;
	}
	return 0;
}

static int join_sharers(const struct kstrobe_naming *naming, const struct kstrobe_strings *names,
			uint64_t key)
{
	size_t i, size, nr = names->copies.nr;
	char *text = NULL;
	FILE *to = open_memstream(&text, &size);
	int string;

	if (!to)
		return kstrobe_no_memory();
	for (i = 0; nr > 1 && i < MIN(nr, MAX_SHARERS); i++)
		fprintf(to, "%s%s", i ? "|" : "", kstrobe_strings_get(names, i));
	if (nr > MAX_SHARERS)
		fprintf(to, "|%zu more", nr - MAX_SHARERS);
	string = fclose(to) ? kstrobe_no_memory() : add_string(naming, key, text);
	free(text);
	return string;
}

/*
 * A linker or a compiler may fold functions that have the same code into one, and no sample can tell
 * which was called. Returns a name for all of them, or KSTROBE_NO_STRING if the code is not shared.
 */
static int name_shared_code(const struct kstrobe_naming *naming, const struct kstrobe_symbol *symbol)
{
	struct kstrobe_object *object = naming->object;
	const struct kstrobe_symbols *symbols = &object->symbols;
	size_t end = kstrobe_array_rank(&symbols->twins, start, symbol->start);
	bool has_twins = end && symbols->twins.at[end - 1].start == symbol->start;
	struct kstrobe_strings names = { 0 };
	int string;

	if (!has_twins && !kstrobe_object_has_lines(object))
		return KSTROBE_NO_STRING;
	string = known_string(naming, SHARED_KEY | symbol->start);
	if (string >= 0)
		return string;
	/* gold keeps the symbol of only one static function, and the DWARF of all. */
	string = has_twins ? list_sharers(symbols, symbol, end, &names) :
		 kstrobe_lines_list_functions(object->lines, address_of(object, symbol->start), &names);
	if (!string)
		string = join_sharers(naming, &names, SHARED_KEY | symbol->start);
	kstrobe_strings_deinit(&names);
	return string;
}

/* With no name, a function goes by where it starts, to be one frame. */
static int name_scope(const struct kstrobe_naming *naming, const char *mangled, uint32_t start)
{
	int string = mangled ? -1 : known_string(naming, NAMELESS_KEY | start);
	char buffer[KSTROBE_NAME_SIZE];

	if (mangled)
		return kstrobe_profile_string(naming->profile, kstrobe_demangle(mangled, buffer));
	if (string >= 0)
		return string;
	snprintf(buffer, sizeof(buffer), "%s+%#" PRIx32, kstrobe_basename(naming->path), start);
	return add_string(naming, NAMELESS_KEY | start, buffer);
}

int kstrobe_object_name(struct kstrobe_naming *naming, uint32_t offset,
			uint32_t frames[KSTROBE_MAX_SCOPES])
{
	struct kstrobe_object *object = naming->object;
	const struct kstrobe_symbol *symbol =
		object ? kstrobe_symbols_at(&object->symbols, offset) : NULL;
	uint32_t start = symbol ? symbol->start : nameless_start(object, offset);
	uint64_t address = object ? address_of(object, offset) : 0;
	struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES];
	int shared = symbol ? name_shared_code(naming, symbol) : KSTROBE_NO_STRING;
	size_t i, count = 0;

	if (shared < 0 || (!naming->is_prepared && prepare(naming)))
		return -ENOMEM;
	/* The lines and the inlined frames of shared code are those of any one of its functions. */
	if (address && !shared && kstrobe_object_has_lines(object))
		count = kstrobe_lines_find(object->lines, address, scopes);
	if (!count)
		scopes[count++] = (struct kstrobe_scope) { 0 };

	for (i = 0; i < count; i++) {
		int frame, source = kstrobe_profile_string(naming->profile, scopes[i].source);
		int name = shared;

		if (!shared)
			name = symbol && !i ? name_symbol(naming, symbol) :
					      name_scope(naming, scopes[i].function, start);
		if (source < 0 || name < 0)
			return -ENOMEM;
		frame = add_frame(naming, &(struct kstrobe_named_frame) {
			name, naming->file, source, scopes[i].line,
			i ? KSTROBE_CODE_INLINED : KSTROBE_CODE_NATIVE, naming->build, address,
			offset - start });
		if (frame < 0)
			return frame;
		frames[i] = frame;
	}
	return (int)count;
}
