// SPDX-License-Identifier: GPL-2.0-only
/* Finds the addresses at which a source line's code begins, for a probe on that line. */
#include <dwarf.h>

#include "base/pairs.h"
#include "symbol/dwarf_units.h"

struct search {
	struct kstrobe_lines *lines;
	struct kstrobe_line_starts *starts;
	const struct kstrobe_unit *unit;
	/*
	 * Each pair is a function and a copy in it that has an address. Copy 0 stands for any copy.
	 */
	struct kstrobe_pairs found;
};

/* Returns true if @source is the last components of @path. */
static bool is_source(const char *path, const char *source)
{
	return path && kstrobe_ends_with(path, source) &&
	       (!strcmp(path, source) || path[strlen(path) - strlen(source) - 1] == '/');
}

/* Returns the line at which @die is declared, or 0 unless that is in the wanted source file. */
static uint64_t declaration_line(const struct search *search, const Dwarf_Die *die)
{
	const struct kstrobe_dwarf *file = kstrobe_unit_file(search->lines, search->unit);
	Dwarf_Files *files = search->unit->files;
	Dwarf_Attribute attribute;
	Dwarf_Word index, line;
	Dwarf_Die other;

	if (dwarf_formudata(kstrobe_dwarf_inherited(file, *die, DW_AT_decl_line, &attribute),
			    &line) ||
	    dwarf_formudata(kstrobe_dwarf_inherited(file, *die, DW_AT_decl_file, &attribute),
			    &index))
		return 0;
	/* The declaration may be in another unit, which has its own list of files. */
	if (!search->unit->split &&
	    (!dwarf_cu_die(attribute.cu, &other, NULL, NULL, NULL, NULL, NULL, NULL) ||
	     dwarf_getsrcfiles(&other, &files, NULL)))
		return 0;
	if (!is_source(dwarf_filesrc(files, index, NULL, NULL), search->starts->source))
		return 0;
	return line;
}

/*
 * Of the function @die and those that are inlined into it at @address, finds the one whose text has
 * the wanted line. Returns a number that stands for that copy, or 0 if there is none.
 */
static uintptr_t find_copy(const struct search *search, Dwarf_Die die, uint64_t address)
{
	uint64_t nearest = 0;
	uintptr_t copy = 0;
	int depth = 0;

	do {
		uint64_t line = declaration_line(search, &die);

		if (line > nearest && line <= search->starts->line) {
			nearest = line;
			copy = (uintptr_t)die.addr;
		}
	} while (++depth < KSTROBE_MAX_DIE_DEPTH &&
		 kstrobe_unit_descend(search->lines, search->unit, &die, address));
	return copy;
}

/* Returns true if the row starts a statement of the wanted line. It notes any later line. */
static bool has_wanted_line(struct search *search, const struct kstrobe_line_row *row)
{
	struct kstrobe_line_starts *starts = search->starts;
	unsigned int line = row->line;

	if (!row->is_statement ||
	    !is_source(kstrobe_unit_source(search->unit, row->file), starts->source))
		return false;
	starts->has_source = true;
	if (line > starts->line && (!starts->next_line || line < starts->next_line))
		starts->next_line = line;
	return line == starts->line;
}

static int add_address(struct search *search, const Dwarf_Die *function, uintptr_t copy,
		       uint64_t address)
{
	uintptr_t key = (uintptr_t)function->addr;

	if (kstrobe_pairs_find(&search->found, key, copy) >= 0)
		return 0;
	if (kstrobe_pairs_intern(&search->found, key, copy) < 0 ||
	    kstrobe_pairs_intern(&search->found, key, 0) < 0)
		return -ENOMEM;
	return kstrobe_array_push(&search->starts->addresses, address);
}

/*
 * A row that belongs to no copy may have strayed from one. It therefore counts only on a second
 * pass, with @takes_strays, and only in a function that has nothing better.
 *
 * The rows are taken in the order of the line program. There a function's main part comes before
 * its cold part, wherever each lies in memory.
 */
static int search_rows(struct search *search, bool takes_strays)
{
	const struct kstrobe_line_table *table = &search->unit->table;
	size_t i;

	for (i = 0; i < table->rows.nr; i++) {
		const struct kstrobe_line_row *row = &table->rows.at[i];
		Dwarf_Die function;
		uintptr_t copy;

		if (!has_wanted_line(search, row) ||
		    !kstrobe_unit_find_function(search->lines, search->unit, row->address,
						&function))
			continue;
		copy = takes_strays ? 0 : find_copy(search, function, row->address);
		if ((copy || takes_strays) && add_address(search, &function, copy, row->address))
			return -ENOMEM;
	}
	return 0;
}

static bool uses_source(struct kstrobe_unit *unit, const char *source)
{
	size_t i, count;

	if (dwarf_getsrcfiles(&unit->die, &unit->files, &count))
		return false;
	for (i = 0; i < count; i++) {
		if (is_source(kstrobe_unit_source(unit, i), source))
			return true;
	}
	return false;
}

int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts)
{
	struct search search = { .lines = lines, .starts = starts };
	int error = 0;
	size_t i;

	for (i = 0; i < lines->units.nr && !error; i++) {
		struct kstrobe_unit *unit = &lines->units.at[i];

		if (!uses_source(unit, starts->source))
			continue;
		kstrobe_unit_read(lines, unit);
		search.unit = unit;
		error = search_rows(&search, false);
		if (!error)
			error = search_rows(&search, true);
	}
	kstrobe_pairs_deinit(&search.found);
	return error;
}
