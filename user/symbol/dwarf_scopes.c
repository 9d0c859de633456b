// SPDX-License-Identifier: GPL-2.0-only
/* Finds the function, the inlined calls and the source lines at an address. */
#include <dwarf.h>

#include "symbol/dwarf_units.h"

/* The line of a caller is that of its call, which the DIE of the inlined callee has. */
static void set_call_site(struct kstrobe_scope *caller, const struct kstrobe_unit *unit,
			  Dwarf_Die *callee)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	if (!dwarf_formudata(dwarf_attr(callee, DW_AT_call_line, &attribute), &value))
		caller->line = value;
	if (!dwarf_formudata(dwarf_attr(callee, DW_AT_call_file, &attribute), &value))
		caller->source = kstrobe_unit_source(unit, value);
}

/* Stores at least one scope, even if no function is known. Returns how many. */
static size_t find_functions(struct kstrobe_lines *lines, const struct kstrobe_unit *unit,
			     uint64_t address, struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES])
{
	const struct kstrobe_dwarf *file = kstrobe_unit_file(lines, unit);
	size_t count = 1;
	Dwarf_Die die;

	scopes[0] = (struct kstrobe_scope) { 0 };
	if (!kstrobe_unit_find_function(lines, unit, address, &die))
		return count;
	scopes[0].function = kstrobe_dwarf_function_name(file, &die);
	while (count < KSTROBE_MAX_SCOPES && kstrobe_unit_descend(lines, unit, &die, address)) {
		if (dwarf_tag(&die) != DW_TAG_inlined_subroutine)
			continue;
		set_call_site(&scopes[count - 1], unit, &die);
		scopes[count++] = (struct kstrobe_scope) {
			.function = kstrobe_dwarf_function_name(file, &die),
		};
	}
	return count;
}

size_t kstrobe_lines_find(struct kstrobe_lines *lines, uint64_t address,
			  struct kstrobe_scope scopes[KSTROBE_MAX_SCOPES])
{
	const struct kstrobe_unit *unit = kstrobe_unit_find(lines, address);
	const struct kstrobe_line_row *row;
	size_t count;

	if (!unit)
		return 0;
	count = find_functions(lines, unit, address, scopes);
	row = kstrobe_line_table_find(&unit->table, address);
	if (row) {
		scopes[count - 1].source = kstrobe_unit_source(unit, row->file);
		scopes[count - 1].line = row->line;
	}
	return count;
}

const char *kstrobe_lines_directory(struct kstrobe_lines *lines, uint64_t address)
{
	const struct kstrobe_unit *unit = kstrobe_unit_find(lines, address);
	const char *const *directories;
	size_t nr;

	if (!unit || dwarf_getsrcdirs(unit->files, &directories, &nr) || !nr)
		return NULL;
	return directories[0];
}
