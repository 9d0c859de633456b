// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the names of the functions that a compiler or a linker has folded into one.
 *
 * In a symbol table, folded functions look just like the aliases of one function. The DWARF tells
 * them apart, since each folded function has a definition in the source, and an alias has none.
 * Without DWARF, a name counts as a function if folding is the likely cause of it: the linker can
 * fold code, or the name is from C++ or Rust, whose compilers fold code and whose users seldom
 * write aliases.
 */
#include "elf/section.h"
#include "symbol/demangle.h"
#include "symbol/folding.h"

struct search {
	const struct kstrobe_object *object;
	struct kstrobe_lines *lines;	/* NULL unless the DWARF can recognize an alias */
	uint64_t address;
	struct kstrobe_strings *names;
};

/* GNU ld folds nothing. gold adds a note to its output, and lld and mold sign .comment. */
bool kstrobe_linker_can_fold(struct kstrobe_image *image)
{
	struct kstrobe_section section;
	struct kstrobe_bytes comments;

	if (kstrobe_image_has_section(image, ".note.gnu.gold-version"))
		return true;
	if (!kstrobe_image_find_section(image, ".comment", &section))
		return false;
	comments = kstrobe_section_bytes(&section);
	while (kstrobe_bytes_left(&comments)) {
		const char *comment = kstrobe_read_string(&comments);

		if (kstrobe_starts_with(comment, "Linker: ") ||
		    kstrobe_starts_with(comment, "mold "))
			return true;
	}
	return false;
}

/*
 * Returns the index in @symbols->maybe_folded of the first entry that starts at or after @symbol.
 */
static size_t first_suspect(const struct kstrobe_symbols *symbols,
			    const struct kstrobe_symbol *symbol)
{
	if (!symbol->start)
		return 0;
	return kstrobe_array_rank(&symbols->maybe_folded, start, symbol->start - 1);
}

static bool is_suspect(const struct kstrobe_symbols *symbols, size_t index,
		       const struct kstrobe_symbol *symbol)
{
	return index < symbols->maybe_folded.nr &&
	       symbols->maybe_folded.at[index].start == symbol->start;
}

bool kstrobe_folding_is_suspected(const struct kstrobe_symbols *symbols,
				  const struct kstrobe_symbol *symbol)
{
	return is_suspect(symbols, first_suspect(symbols, symbol), symbol);
}

/* Returns 1 if @name is that of a function, 0 if it is an alias, or -ENOMEM. */
static int is_function(const struct search *search, const char *name)
{
	bool linker_can_fold = search->object->linker_can_fold;
	int result;

	if (!search->lines)
		return linker_can_fold || kstrobe_is_mangled(name);

	/*
	 * A compiler folds only the functions of one unit, but a linker folds those of any units.
	 */
	result = kstrobe_lines_unit_defines(search->lines, search->address, name);
	if (result || !linker_can_fold)
		return result;
	/*
	 * The mangled names of all units would take too much memory, and few of them are aliases.
	 */
	if (kstrobe_is_mangled(name))
		return 1;
	return kstrobe_lines_file_defines(search->lines, name);
}

static int add_if_function(const struct search *search, const struct kstrobe_symbol *symbol)
{
	const char *name = kstrobe_symbol_name(&search->object->symbols, symbol);
	int result = is_function(search, name);
	char buffer[KSTROBE_NAME_SIZE];

	if (result <= 0)
		return result;
	if (kstrobe_strings_add(search->names, kstrobe_demangle(name, buffer)) < 0)
		return -ENOMEM;
	return 0;
}

int kstrobe_folding_list(const struct kstrobe_object *object, struct kstrobe_lines *lines,
			 const struct kstrobe_symbol *symbol, struct kstrobe_strings *names)
{
	const struct kstrobe_symbols *symbols = &object->symbols;
	struct search search = { .object = object, .names = names };
	size_t i = first_suspect(symbols, symbol);

	kstrobe_segments_to_address(&object->segments, symbol->start, PF_X, &search.address);

	/*
	 * Of the static functions that gold folds, it keeps the symbol of one and the DWARF of all.
	 */
	if (!is_suspect(symbols, i, symbol))
		return lines ? kstrobe_lines_list_functions(lines, search.address, names) : 0;

	if (lines && kstrobe_lines_know_definitions(lines, search.address))
		search.lines = lines;
	if (add_if_function(&search, symbol))
		return -ENOMEM;
	for (; is_suspect(symbols, i, symbol); i++) {
		if (add_if_function(&search, &symbols->maybe_folded.at[i]))
			return -ENOMEM;
	}
	return 0;
}
