// SPDX-License-Identifier: GPL-2.0-only
/* Finds which functions the source defines. That tells folded functions from the aliases of one. */
#include <dwarf.h>

#include "base/log.h"
#include "symbol/demangle.h"
#include "symbol/dwarf_units.h"

/* Every unit that uses an inline function may claim its one copy, so only this many are asked. */
#define MAX_SHARING_UNITS 8

/* An assembler describes each alias as a function of its own. */
static bool is_assembly(struct kstrobe_unit *unit)
{
	return dwarf_srclang(&unit->die) == DW_LANG_Mips_Assembler;
}

static int add_functions_at(struct kstrobe_lines *lines, struct kstrobe_unit *unit,
			    uint64_t address, struct kstrobe_strings *names)
{
	const struct kstrobe_dwarf *file;
	char buffer[KSTROBE_NAME_SIZE];
	size_t rank;

	if (is_assembly(unit))
		return 0;
	kstrobe_unit_read(lines, unit);
	file = kstrobe_unit_file(lines, unit);
	rank = kstrobe_array_rank(&unit->functions, start, address);
	for (; rank && unit->functions.at[rank - 1].start == address; rank--) {
		const char *name;
		Dwarf_Die die;

		if (!dwarf_offdie(file->dwarf, unit->functions.at[rank - 1].die, &die))
			continue;
		name = kstrobe_dwarf_function_name(file, &die);
		if (name && kstrobe_strings_add(names, kstrobe_demangle(name, buffer)) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* Code that can be folded has a section of its own, and so starts a range of its unit. */
int kstrobe_lines_list_functions(struct kstrobe_lines *lines, uint64_t address,
				 struct kstrobe_strings *names)
{
	size_t rank = kstrobe_array_rank(&lines->unit_ranges, start, address);
	size_t last = rank - MIN(rank, MAX_SHARING_UNITS);

	for (; rank > last && lines->unit_ranges.at[rank - 1].start == address; rank--) {
		struct kstrobe_unit *unit = &lines->units.at[lines->unit_ranges.at[rank - 1].unit];

		if (add_functions_at(lines, unit, address, names))
			return -ENOMEM;
	}
	return 0;
}

/* rustc merges identical functions, and leaves no DIE for those that it drops. */
bool kstrobe_lines_know_definitions(struct kstrobe_lines *lines, uint64_t address)
{
	struct kstrobe_unit *unit = kstrobe_unit_find(lines, address);
	Dwarf_Die function;

	return unit && !is_assembly(unit) &&
	       dwarf_srclang(unit->split ? &unit->split->die : &unit->die) != DW_LANG_Rust &&
	       kstrobe_unit_find_function(lines, unit, address, &function);
}

struct collector {
	const struct kstrobe_dwarf *file;
	struct kstrobe_strings *names;
	bool skips_mangled;
};

/* A function that has been folded away keeps its DIE, although that has no live addresses. */
static int collect(const struct collector *collector, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;
	int at_end;

	for (at_end = dwarf_child(parent, &die); !at_end; at_end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		const char *name;

		if (tag == DW_TAG_namespace && depth < KSTROBE_MAX_DIE_DEPTH &&
		    collect(collector, &die, depth + 1))
			return -ENOMEM;
		if (tag != DW_TAG_subprogram || dwarf_hasattr(&die, DW_AT_declaration))
			continue;
		name = kstrobe_dwarf_function_name(collector->file, &die);
		if (!name || (collector->skips_mangled && kstrobe_is_mangled(name)))
			continue;
		if (kstrobe_strings_add(collector->names, name) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* A .dwo file that is opened only for this is closed again, since a program may have thousands. */
static int collect_unit(struct kstrobe_lines *lines, struct kstrobe_unit *unit,
			struct kstrobe_strings *names, bool skips_mangled)
{
	struct collector collector = { .names = names, .skips_mangled = skips_mangled };
	struct kstrobe_split_unit *split = unit->split;
	int error;

	if (unit->is_skeleton && !unit->is_read)
		split = kstrobe_split_unit_create(&lines->file, &unit->die);
	collector.file = split ? &split->file : &lines->file;
	error = collect(&collector, split ? &split->die : &unit->die, 0);
	if (split != unit->split)
		kstrobe_split_unit_destroy(split);
	return error;
}

int kstrobe_lines_unit_defines(struct kstrobe_lines *lines, uint64_t address, const char *name)
{
	struct kstrobe_unit *unit = kstrobe_unit_find(lines, address);

	if (!unit)
		return 0;
	if (!unit->definitions) {
		unit->definitions = calloc(1, sizeof(*unit->definitions));
		if (!unit->definitions || collect_unit(lines, unit, unit->definitions, false))
			return kstrobe_no_memory();
	}
	return kstrobe_strings_find(unit->definitions, name) >= 0;
}

static int collect_file(struct kstrobe_lines *lines)
{
	size_t i;

	lines->definitions = calloc(1, sizeof(*lines->definitions));
	if (!lines->definitions)
		return kstrobe_no_memory();
	for (i = 0; i < lines->units.nr; i++) {
		struct kstrobe_unit *unit = &lines->units.at[i];

		if (!is_assembly(unit) && collect_unit(lines, unit, lines->definitions, true))
			return -ENOMEM;
	}
	return 0;
}

int kstrobe_lines_file_defines(struct kstrobe_lines *lines, const char *name)
{
	if (!lines->definitions && collect_file(lines))
		return -ENOMEM;
	return kstrobe_strings_find(lines->definitions, name) >= 0;
}
