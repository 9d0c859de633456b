// SPDX-License-Identifier: GPL-2.0-only
/* An index of a file's compile units and of their functions, by address. */
#include <dwarf.h>

#include "base/log.h"
#include "elf/section.h"
#include "symbol/dwarf_units.h"

static int add_plain_ranges(Dwarf_Die *die, struct kstrobe_address_ranges *ranges)
{
	struct kstrobe_address_range range;
	ptrdiff_t next = 0;
	Dwarf_Addr base;

	while ((next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0) {
		if (kstrobe_array_push(ranges, range))
			return -ENOMEM;
	}
	return 0;
}

/* Leaves the live code of @die in @lines->scratch. @split is NULL unless @die is in a .dwo file. */
static int read_ranges(struct kstrobe_lines *lines, const struct kstrobe_split_unit *split,
		       Dwarf_Die *die)
{
	struct kstrobe_address_ranges *ranges = &lines->scratch;
	size_t i, kept = 0;
	int error;

	ranges->nr = 0;
	if (split)
		error = kstrobe_split_unit_ranges(split, die, ranges);
	else
		error = add_plain_ranges(die, ranges);
	for (i = 0; i < ranges->nr; i++) {
		if (!kstrobe_is_discarded(ranges->at[i].start) &&
		    ranges->at[i].start < ranges->at[i].end)
			ranges->at[kept++] = ranges->at[i];
	}
	ranges->nr = kept;
	return error;
}

static int index_die(struct kstrobe_lines *lines, struct kstrobe_die_ranges *index,
		     const struct kstrobe_split_unit *split, Dwarf_Die *die)
{
	size_t i;

	if (read_ranges(lines, split, die))
		return -ENOMEM;
	for (i = 0; i < lines->scratch.nr; i++) {
		const struct kstrobe_die_range range = {
			.start = lines->scratch.at[i].start,
			.end = lines->scratch.at[i].end,
			.die = dwarf_dieoffset(die),
			.unit = lines->units.nr,
		};

		if (kstrobe_array_push(index, range))
			return -ENOMEM;
	}
	return 0;
}

/* Of the ranges that share a start, that of the first DIE comes last, so a search finds it. */
static int compare_ranges(const void *a, const void *b)
{
	const struct kstrobe_die_range *left = a, *right = b;

	if (left->start != right->start)
		return COMPARE(left->start, right->start);
	return COMPARE(right->die, left->die);
}

static const struct kstrobe_die_range *find_range(const struct kstrobe_die_ranges *index,
						  uint64_t address)
{
	size_t rank = kstrobe_array_rank(index, start, address);

	return rank && address < index->at[rank - 1].end ? &index->at[rank - 1] : NULL;
}

static int index_units(struct kstrobe_lines *lines)
{
	struct kstrobe_unit unit = { 0 };
	Dwarf_CU *next = NULL;
	uint8_t type;

	/* Asking for no split unit keeps libdw from opening the files that this one names. */
	while (!dwarf_get_units(lines->file.dwarf, next, &next, NULL, &type, &unit.die, NULL)) {
		if (type != DW_UT_compile && type != DW_UT_skeleton)
			continue;
		unit.is_skeleton = type == DW_UT_skeleton;
		if (index_die(lines, &lines->unit_ranges, NULL, &unit.die) ||
		    kstrobe_array_push(&lines->units, unit))
			return -ENOMEM;
	}
	kstrobe_array_sort(&lines->unit_ranges, compare_ranges);
	return 0;
}

/* Functions lie in namespaces, in types, and in other functions. */
static int index_functions(struct kstrobe_lines *lines, struct kstrobe_unit *unit,
			   Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;
	int at_end;

	for (at_end = dwarf_child(parent, &die); !at_end; at_end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram &&
		    index_die(lines, &unit->functions, unit->split, &die))
			return -ENOMEM;
		if (depth >= KSTROBE_MAX_DIE_DEPTH || tag == DW_TAG_inlined_subroutine ||
		    tag == DW_TAG_enumeration_type)
			continue;
		if (index_functions(lines, unit, &die, depth + 1))
			return -ENOMEM;
	}
	return 0;
}

static const char *path_of(const struct kstrobe_image *image)
{
	return image->path && *image->path ? image->path : "a mapped file";
}

/* A skeleton has the lines by itself, so only the inlined frames depend on its .dwo file. */
static void open_split(struct kstrobe_lines *lines, struct kstrobe_unit *unit)
{
	unit->split = kstrobe_split_unit_create(&lines->file, &unit->die);
	if (unit->split || lines->has_warned)
		return;
	kstrobe_warn("%s lacks some inlined frames, since its split DWARF cannot be read: %s",
		     path_of(lines->file.image), kstrobe_last_error());
	lines->has_warned = true;
}

void kstrobe_unit_read(struct kstrobe_lines *lines, struct kstrobe_unit *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (unit->is_read)
		return;
	unit->is_read = true;
	if (unit->is_skeleton)
		open_split(lines, unit);
	index_functions(lines, unit, unit->split ? &unit->split->die : &unit->die, 0);
	kstrobe_array_sort(&unit->functions, compare_ranges);
	if (!dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset) &&
	    !dwarf_getsrcfiles(&unit->die, &unit->files, NULL))
		kstrobe_line_table_read(&unit->table,
					kstrobe_bytes_from(lines->line_section, offset));
}

struct kstrobe_unit *kstrobe_unit_find(struct kstrobe_lines *lines, uint64_t address)
{
	const struct kstrobe_die_range *range = find_range(&lines->unit_ranges, address);

	if (!range)
		return NULL;
	kstrobe_unit_read(lines, &lines->units.at[range->unit]);
	return &lines->units.at[range->unit];
}

bool kstrobe_unit_find_function(const struct kstrobe_lines *lines, const struct kstrobe_unit *unit,
				uint64_t address, Dwarf_Die *die)
{
	const struct kstrobe_die_range *range = find_range(&unit->functions, address);

	return range && dwarf_offdie(kstrobe_unit_file(lines, unit)->dwarf, range->die, die);
}

static bool die_holds(struct kstrobe_lines *lines, const struct kstrobe_unit *unit, Dwarf_Die *die,
		      uint64_t address)
{
	size_t i;

	read_ranges(lines, unit->split, die);
	for (i = 0; i < lines->scratch.nr; i++) {
		if (address >= lines->scratch.at[i].start && address < lines->scratch.at[i].end)
			return true;
	}
	return false;
}

bool kstrobe_unit_descend(struct kstrobe_lines *lines, const struct kstrobe_unit *unit,
			  Dwarf_Die *die, uint64_t address)
{
	int at_end;

	for (at_end = dwarf_child(die, die); !at_end; at_end = dwarf_siblingof(die, die)) {
		int tag = dwarf_tag(die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
		     tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
		    die_holds(lines, unit, die, address))
			return true;
	}
	return false;
}

bool kstrobe_lines_present(struct kstrobe_image *image)
{
	return kstrobe_image_has_section(image, ".debug_info");
}

struct kstrobe_lines *kstrobe_lines_create(struct kstrobe_image *image)
{
	struct kstrobe_lines *lines = calloc(1, sizeof(*lines));

	if (lines && !kstrobe_dwarf_init(&lines->file, image) && !index_units(lines)) {
		lines->line_section = kstrobe_dwarf_section(&lines->file, ".debug_line");
		return lines;
	}
	kstrobe_warn("%s has no lines or inlined frames: %s", path_of(image),
		     lines ? kstrobe_last_error() : "out of memory");
	kstrobe_lines_destroy(lines);
	return NULL;
}

static void destroy_definitions(struct kstrobe_strings *definitions)
{
	if (definitions)
		kstrobe_strings_deinit(definitions);
	free(definitions);
}

void kstrobe_lines_destroy(struct kstrobe_lines *lines)
{
	size_t i;

	if (!lines)
		return;
	for (i = 0; i < lines->units.nr; i++) {
		struct kstrobe_unit *unit = &lines->units.at[i];

		kstrobe_split_unit_destroy(unit->split);
		kstrobe_line_table_deinit(&unit->table);
		destroy_definitions(unit->definitions);
		free(unit->functions.at);
	}
	destroy_definitions(lines->definitions);
	free(lines->units.at);
	free(lines->unit_ranges.at);
	free(lines->scratch.at);
	kstrobe_dwarf_deinit(&lines->file);
	free(lines);
}
