/* SPDX-License-Identifier: GPL-2.0-only */
/* An index of a file's compile units and of their functions, by address. */
#ifndef KSTROBE_SYMBOL_DWARF_UNITS_H
#define KSTROBE_SYMBOL_DWARF_UNITS_H

#include "symbol/dwarf_split.h"
#include "symbol/line_table.h"
#include "symbol/lines.h"

/* DIEs that are nested more deeply than this are not looked at. */
#define KSTROBE_MAX_DIE_DEPTH 64

/* A range of addresses, and the compile unit or the function whose code that is. */
struct kstrobe_die_range {
	uint64_t start, end;
	Dwarf_Off die;
	size_t unit;		/* the unit's index; set only in the ranges of units */
};

/* These are sorted by their starts. */
struct kstrobe_die_ranges {
	struct kstrobe_die_range *at;
	size_t nr, room;
};

/* Only a unit's DIE is known until kstrobe_unit_read() has been called for it. */
struct kstrobe_unit {
	Dwarf_Die die;
	bool is_skeleton, is_read;
	struct kstrobe_split_unit *split;	/* where a skeleton's DIEs are, or NULL */
	struct kstrobe_die_ranges functions;
	struct kstrobe_line_table table;
	Dwarf_Files *files;			/* may be NULL */
	struct kstrobe_strings *definitions;	/* its functions' names; NULL until needed */
};

/* Not every compiler writes .debug_aranges, so the units are indexed here. */
struct kstrobe_lines {
	struct kstrobe_dwarf file;
	struct kstrobe_bytes line_section;
	DECLARE_ARRAY(struct kstrobe_unit, units);
	struct kstrobe_die_ranges unit_ranges;
	struct kstrobe_strings *definitions;	/* all unmangled names; NULL until needed */
	struct kstrobe_address_ranges scratch;	/* holds the ranges of one DIE at a time */
	bool has_warned;
};

/* Returns the unit that holds @address, which has then been read, or NULL. */
struct kstrobe_unit *kstrobe_unit_find(struct kstrobe_lines *lines, uint64_t address);
/* Reads the unit's functions and its line table, unless that has been done. */
void kstrobe_unit_read(struct kstrobe_lines *lines, struct kstrobe_unit *unit);

/* Returns the file that has the unit's DIEs, which is a .dwo file for a split unit. */
static inline const struct kstrobe_dwarf *kstrobe_unit_file(const struct kstrobe_lines *lines,
							    const struct kstrobe_unit *unit)
{
	return unit->split ? &unit->split->file : &lines->file;
}

/* Returns the path of one of the unit's source files, or NULL. */
static inline const char *kstrobe_unit_source(const struct kstrobe_unit *unit, uint64_t index)
{
	return dwarf_filesrc(unit->files, index, NULL, NULL);
}

/* Finds the DIE of the function that holds @address. */
bool kstrobe_unit_find_function(const struct kstrobe_lines *lines, const struct kstrobe_unit *unit,
				uint64_t address, Dwarf_Die *die);
/* Moves @die to its block or inlined call that holds @address. Returns false if it has none. */
bool kstrobe_unit_descend(struct kstrobe_lines *lines, const struct kstrobe_unit *unit,
			  Dwarf_Die *die, uint64_t address);

#endif
