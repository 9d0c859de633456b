// SPDX-License-Identifier: GPL-2.0-only
/* Source lines and inlined calls, through libdw. */
#include "symbol/lines.h"

#ifdef KSTROBE_NO_LIBDW
bool kstrobe_lines_present(struct kstrobe_image *image)
{
	return false;
}

struct kstrobe_lines *kstrobe_lines_create(struct kstrobe_image *image)
{
	return NULL;
}

void kstrobe_lines_destroy(struct kstrobe_lines *lines)
{
}

size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES])
{
	return 0;
}

int kstrobe_lines_list_functions(struct kstrobe_lines *lines, uint64_t address,
				 struct kstrobe_strings *names)
{
	return 0;
}

int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts)
{
	return 0;
}
#else
#include <dwarf.h>

#include "base/log.h"
#include "base/pairs.h"
#include "symbol/demangle.h"
#include "symbol/dwarf_split.h"
#include "symbol/rows.h"

#define MAX_NESTING 64
/* Every unit that uses an inline function may claim its one copy. */
#define MAX_SHARING_UNITS 8

/* A stretch of addresses, and the unit or function that has it. */
struct owner {
	uint64_t start, end;
	Dwarf_Off die;
	size_t unit;		/* only for a unit's own addresses */
};

struct owners {
	struct owner *at;
	size_t nr, room;
};

/* Only its DIE is known until an address in it is asked for. */
struct unit {
	Dwarf_Die die;
	bool is_skeleton, is_read;
	struct kstrobe_split_unit *split;	/* where a skeleton's DIEs are, or NULL */
	struct owners functions;
	struct kstrobe_line_table table;
	Dwarf_Files *files;			/* may be NULL */
};

/* Not every compiler writes .debug_aranges, so the units are indexed here. */
struct kstrobe_lines {
	struct kstrobe_dwarf file;
	struct kstrobe_bytes line_section;
	struct owners by_address;
	DECLARE_ARRAY(struct unit, units);
	struct kstrobe_address_ranges ranges;	/* of the DIE in hand */
	bool has_warned;
};

/* Leaves the live code of @die in @lines->ranges. @split is NULL unless it is in a .dwo file. */
static int read_ranges(struct kstrobe_lines *lines, const struct kstrobe_split_unit *split,
		       Dwarf_Die *die)
{
	struct kstrobe_address_ranges *ranges = &lines->ranges;
	Dwarf_Addr base, start, end;
	size_t i, kept = 0;
	ptrdiff_t next = 0;
	int error = 0;

	ranges->nr = 0;
	if (split)
		error = kstrobe_split_unit_ranges(split, die, ranges);
	while (!split && !error && (next = dwarf_ranges(die, next, &base, &start, &end)) > 0)
		error = kstrobe_array_push(ranges, (struct kstrobe_address_range) { start, end });
	for (i = 0; i < ranges->nr; i++) {
		if (!kstrobe_is_discarded(ranges->at[i].start) && ranges->at[i].start < ranges->at[i].end)
			ranges->at[kept++] = ranges->at[i];
	}
	ranges->nr = kept;
	return error;
}

static int add_owner(struct kstrobe_lines *lines, struct owners *owners,
		     const struct kstrobe_split_unit *split, Dwarf_Die *die)
{
	int error = read_ranges(lines, split, die);
	size_t i;

	for (i = 0; i < lines->ranges.nr && !error; i++)
		error = kstrobe_array_push(owners, (struct owner) {
			.start = lines->ranges.at[i].start,
			.end = lines->ranges.at[i].end,
			.die = dwarf_dieoffset(die),
			.unit = lines->units.nr,
		});
	return error;
}

static int compare_owners(const void *a, const void *b)
{
	const struct owner *left = a, *right = b;

	return COMPARE(left->start, right->start) ?: COMPARE(right->die, left->die);
}

static const struct owner *find_owner(const struct owners *owners, uint64_t address)
{
	size_t rank = kstrobe_array_rank(owners, start, address);

	return rank && address < owners->at[rank - 1].end ? &owners->at[rank - 1] : NULL;
}

static int index_units(struct kstrobe_lines *lines)
{
	Dwarf_CU *next = NULL;
	struct unit unit = { 0 };
	uint8_t type;

	/* Asking for no split unit keeps libdw from opening files that this one names. */
	while (!dwarf_get_units(lines->file.dwarf, next, &next, NULL, &type, &unit.die, NULL)) {
		unit.is_skeleton = type == DW_UT_skeleton;
		if ((type == DW_UT_compile || unit.is_skeleton) &&
		    (add_owner(lines, &lines->by_address, NULL, &unit.die) ||
		     kstrobe_array_push(&lines->units, unit)))
			return -ENOMEM;
	}
	kstrobe_array_sort(&lines->by_address, compare_owners);
	return 0;
}

/* Functions lie in namespaces, in types, and in other functions. */
static int index_functions(struct kstrobe_lines *lines, struct unit *unit, Dwarf_Die *parent,
			   int depth)
{
	int error = 0, last;
	Dwarf_Die die;

	for (last = dwarf_child(parent, &die); !last && !error;
	     last = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);

		if (tag == DW_TAG_subprogram)
			error = add_owner(lines, &unit->functions, unit->split, &die);
		if (!error && depth < MAX_NESTING && tag != DW_TAG_inlined_subroutine &&
		    tag != DW_TAG_enumeration_type)
			error = index_functions(lines, unit, &die, depth + 1);
	}
	return error;
}

static const char *path_of(const struct kstrobe_image *image)
{
	return image->path && *image->path ? image->path : "a mapped file";
}

/* A skeleton has the lines by itself, so only the inlined frames depend on its .dwo file. */
static void open_split(struct kstrobe_lines *lines, struct unit *unit)
{
	unit->split = kstrobe_split_unit_create(&lines->file, &unit->die);
	if (unit->split || lines->has_warned)
		return;
	kstrobe_warn("%s lacks some inlined frames, since its split DWARF cannot be read: %s",
		     path_of(lines->file.image), kstrobe_last_error());
	lines->has_warned = true;
}

static void read_unit(struct kstrobe_lines *lines, struct unit *unit)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (unit->is_read)
		return;
	unit->is_read = true;
	if (unit->is_skeleton)
		open_split(lines, unit);
	index_functions(lines, unit, unit->split ? &unit->split->die : &unit->die, 0);
	kstrobe_array_sort(&unit->functions, compare_owners);
	if (!dwarf_formudata(dwarf_attr(&unit->die, DW_AT_stmt_list, &attribute), &offset) &&
	    !dwarf_getsrcfiles(&unit->die, &unit->files, NULL))
		kstrobe_line_table_read(&unit->table, kstrobe_bytes_from(lines->line_section, offset));
}

bool kstrobe_lines_present(struct kstrobe_image *image)
{
	struct kstrobe_section section;

	return kstrobe_image_find_section(image, ".debug_info", &section);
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

void kstrobe_lines_destroy(struct kstrobe_lines *lines)
{
	size_t i;

	if (!lines)
		return;
	for (i = 0; i < lines->units.nr; i++) {
		kstrobe_split_unit_destroy(lines->units.at[i].split);
		kstrobe_line_table_deinit(&lines->units.at[i].table);
		free(lines->units.at[i].functions.at);
	}
	free(lines->units.at);
	free(lines->by_address.at);
	free(lines->ranges.at);
	kstrobe_dwarf_deinit(&lines->file);
	free(lines);
}

static const struct kstrobe_dwarf *file_of(const struct kstrobe_lines *lines, const struct unit *unit)
{
	return unit->split ? &unit->split->file : &lines->file;
}

static const char *function_name(const struct kstrobe_dwarf *file, const Dwarf_Die *die)
{
	static const unsigned int names[] = {
		DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name,
	};
	Dwarf_Attribute attribute;
	const char *name = NULL;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(names) && !name; i++)
		name = dwarf_formstring(kstrobe_dwarf_inherited(file, *die, names[i], &attribute));
	return name;
}

static const char *source_at(const struct unit *unit, uint64_t index)
{
	return dwarf_filesrc(unit->files, index, NULL, NULL);
}

static void set_call_site(struct kstrobe_scope *caller, const struct unit *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	if (!dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &value))
		caller->line = value;
	if (!dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &value))
		caller->source = source_at(unit, value);
}

static bool holds(struct kstrobe_lines *lines, const struct unit *unit, Dwarf_Die *die,
		  uint64_t address)
{
	size_t i;

	read_ranges(lines, unit->split, die);
	for (i = 0; i < lines->ranges.nr; i++) {
		if (address >= lines->ranges.at[i].start && address < lines->ranges.at[i].end)
			return true;
	}
	return false;
}

/* Moves @die to its child that holds @address. */
static bool descend(struct kstrobe_lines *lines, const struct unit *unit, Dwarf_Die *die,
		    uint64_t address)
{
	int last;

	for (last = dwarf_child(die, die); !last; last = dwarf_siblingof(die, die)) {
		int tag = dwarf_tag(die);

		if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
		     tag == DW_TAG_try_block || tag == DW_TAG_catch_block) &&
		    holds(lines, unit, die, address))
			return true;
	}
	return false;
}

static bool find_function(const struct kstrobe_lines *lines, const struct unit *unit,
			  uint64_t address, Dwarf_Die *die)
{
	const struct owner *owner = find_owner(&unit->functions, address);

	return owner && dwarf_offdie(file_of(lines, unit)->dwarf, owner->die, die);
}

size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES])
{
	const struct owner *owner = find_owner(&lines->by_address, address);
	const struct kstrobe_line_row *row;
	struct unit *unit;
	size_t count = 1;
	Dwarf_Die die;

	if (!owner)
		return 0;
	unit = &lines->units.at[owner->unit];
	read_unit(lines, unit);
	scopes[0] = (struct kstrobe_scope) { 0 };
	if (find_function(lines, unit, address, &die)) {
		scopes[0].function = function_name(file_of(lines, unit), &die);
		while (count < KSTROBE_MAX_SCOPES && descend(lines, unit, &die, address)) {
			if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
				continue;
			set_call_site(&scopes[count - 1], unit, &die);
			scopes[count++] = (struct kstrobe_scope) {
				.function = function_name(file_of(lines, unit), &die),
			};
		}
	}

	row = kstrobe_line_table_find(&unit->table, address);
	if (row) {
		scopes[count - 1].source = source_at(unit, row->file);
		scopes[count - 1].line = row->line;
	}
	return count;
}

static int add_functions_at(struct kstrobe_lines *lines, struct unit *unit, uint64_t address,
			    struct kstrobe_strings *names)
{
	char buffer[KSTROBE_NAME_SIZE];
	const char *name;
	Dwarf_Die die;
	size_t rank;

	/* An assembler describes each alias as a function of its own. */
	if (dwarf_srclang(&unit->die) == DW_LANG_Mips_Assembler)
		return 0;
	read_unit(lines, unit);
	rank = kstrobe_array_rank(&unit->functions, start, address);
	for (; rank && unit->functions.at[rank - 1].start == address; rank--) {
		if (!dwarf_offdie(file_of(lines, unit)->dwarf, unit->functions.at[rank - 1].die, &die))
			continue;
		name = function_name(file_of(lines, unit), &die);
		if (name && kstrobe_strings_add(names, kstrobe_demangle(name, buffer)) < 0)
			return -ENOMEM;
	}
	return 0;
}

/* Code that can be folded has a section of its own, and so starts a range of its unit. */
int kstrobe_lines_list_functions(struct kstrobe_lines *lines, uint64_t address,
				 struct kstrobe_strings *names)
{
	size_t rank = kstrobe_array_rank(&lines->by_address, start, address);
	size_t last = rank - MIN(rank, MAX_SHARING_UNITS);
	int error = 0;

	for (; rank > last && lines->by_address.at[rank - 1].start == address && !error; rank--)
		error = add_functions_at(lines, &lines->units.at[lines->by_address.at[rank - 1].unit],
					 address, names);
	return error;
}

static bool is_source(const char *path, const char *source)
{
	return path && kstrobe_ends_with(path, source) &&
	       (!strcmp(path, source) || path[strlen(path) - strlen(source) - 1] == '/');
}

/* Returns the line at which @die is declared, or zero unless that is in @source. */
static uint64_t declared_in(const struct kstrobe_lines *lines, const struct unit *unit,
			    const Dwarf_Die *die, const char *source)
{
	const struct kstrobe_dwarf *file = file_of(lines, unit);
	Dwarf_Files *files = unit->files;
	Dwarf_Attribute attribute;
	Dwarf_Word index, line;
	Dwarf_Die other;

	if (dwarf_formudata(kstrobe_dwarf_inherited(file, *die, DW_AT_decl_line, &attribute), &line) ||
	    dwarf_formudata(kstrobe_dwarf_inherited(file, *die, DW_AT_decl_file, &attribute), &index))
		return 0;
	/* The declaration may be in another unit, which has its own files. */
	if (!unit->split && (!dwarf_cu_die(attribute.cu, &other, NULL, NULL, NULL, NULL, NULL, NULL) ||
			     dwarf_getsrcfiles(&other, &files, NULL)))
		return 0;
	return is_source(dwarf_filesrc(files, index, NULL, NULL), source) ? line : 0;
}

/* Of @die and the functions that are inlined into it at @address, the one whose text has the line. */
static const void *copy_at(struct kstrobe_lines *lines, const struct unit *unit, Dwarf_Die die,
			   uint64_t address, const struct kstrobe_line_starts *starts)
{
	const void *copy = NULL;
	uint64_t nearest = 0;
	int depth = 0;

	do {
		uint64_t line = declared_in(lines, unit, &die, starts->source);

		if (line > nearest && line <= starts->line) {
			nearest = line;
			copy = die.addr;
		}
	} while (++depth < MAX_NESTING && descend(lines, unit, &die, address));
	return copy;
}

/*
 * @probed has the copies that have an address already, and the functions that they are in. A row
 * that belongs to no copy may be a stray from one, so it counts only on the second pass, in a
 * function that has nothing better.
 */
static int locate_in_row(struct kstrobe_lines *lines, const struct unit *unit,
			 const struct kstrobe_line_row *row, struct kstrobe_line_starts *starts,
			 struct kstrobe_pairs *probed, bool is_second_pass)
{
	unsigned int line = row->line;
	Dwarf_Die function;
	uintptr_t copy = 0;

	if (!row->is_statement || !is_source(source_at(unit, row->file), starts->source))
		return 0;
	starts->has_source = true;
	if (line > starts->line)
		starts->next_line = MIN(starts->next_line ?: UINT_MAX, line);
	if (line != starts->line || !find_function(lines, unit, row->address, &function))
		return 0;
	if (!is_second_pass)
		copy = (uintptr_t)copy_at(lines, unit, function, row->address, starts);
	if ((!copy && !is_second_pass) || kstrobe_pairs_find(probed, (uintptr_t)function.addr, copy) >= 0)
		return 0;
	if (kstrobe_pairs_intern(probed, (uintptr_t)function.addr, copy) < 0 ||
	    kstrobe_pairs_intern(probed, (uintptr_t)function.addr, 0) < 0)
		return -ENOMEM;
	return kstrobe_array_push(&starts->addresses, row->address);
}

static bool has_source(struct unit *unit, const char *source)
{
	size_t i, count;

	if (dwarf_getsrcfiles(&unit->die, &unit->files, &count))
		return false;
	for (i = 0; i < count; i++) {
		if (is_source(source_at(unit, i), source))
			return true;
	}
	return false;
}

/* A function's main part comes before its cold one in the program, wherever each lies in memory. */
int kstrobe_lines_locate(struct kstrobe_lines *lines, struct kstrobe_line_starts *starts)
{
	struct kstrobe_pairs probed = { 0 };
	int error = 0, pass;
	size_t i, row;

	for (i = 0; i < lines->units.nr && !error; i++) {
		struct unit *unit = &lines->units.at[i];

		if (!has_source(unit, starts->source))
			continue;
		read_unit(lines, unit);
		for (pass = 0; pass < 2; pass++) {
			for (row = 0; row < unit->table.rows.nr && !error; row++)
				error = locate_in_row(lines, unit, &unit->table.rows.at[row], starts,
						      &probed, pass);
		}
	}
	kstrobe_pairs_deinit(&probed);
	return error;
}
#endif
