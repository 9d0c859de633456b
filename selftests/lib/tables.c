// SPDX-License-Identifier: GPL-2.0-only
/* A small valid table, and ways to break exactly one thing in it. */
#include "lib/tables.h"

#define BREAK(field, value, fault, index) {					\
	#field " = " #value, offsetof(struct small_table, field),		\
	sizeof(((struct small_table *)0)->field), value, KSTROBE_TABLE_BAD_##fault, index }

const struct breakage breakages[] = {
	BREAK(header.magic, 0, MAGIC, 0),
	BREAK(header.version, 2, VERSION, 0),
	BREAK(header.machine, EM_RISCV, MACHINE, 0),
	BREAK(header.flags, 1, HEADER, 0),
	BREAK(header.build_id_size, 33, HEADER, 0),
	BREAK(header.first_page, KSTROBE_TABLE_MAX_PAGES - 1, HEADER, 0),
	BREAK(header.nr_pages, UINT32_MAX, HEADER, 0),
	BREAK(header.nr_rules, KSTROBE_TABLE_MAX_RULES + 1, HEADER, 0),
	BREAK(header.nr_rows, 4, SIZE, 0),
	BREAK(header.nr_rows, 0x40000003, SIZE, 0),
	BREAK(rules[0].cfa_offset, 8, RULE, 0),
	BREAK(rules[0].where[KSTROBE_SAVED_RA], KSTROBE_WHERE_CFA, RULE, 0),
	BREAK(rules[1].kind, KSTROBE_RULE_LOCKSTEP + 1, RULE, 1),
	BREAK(rules[1].kind, KSTROBE_RULE_CONTEXT, RULE, 1),
	BREAK(rules[0].flags, KSTROBE_RULE_PLANTED, RULE, 0),
	BREAK(rules[1].flags, KSTROBE_RULE_PLANTED, RULE, 1),
	BREAK(rules[1].flags, KSTROBE_RULE_SAVES_LINK << 1, RULE, 1),
	BREAK(rules[1].cfa_reg, 32, RULE, 1),
	BREAK(rules[1].cfa_index, 1, RULE, 1),
	BREAK(rules[1].cfa_addend, 8, RULE, 1),
	BREAK(rules[1].where[KSTROBE_SAVED_RA], KSTROBE_WHERE_REGISTER, RULE, 1),
	BREAK(rules[1].where[KSTROBE_SAVED_FP], KSTROBE_WHERE_LOST + 1, RULE, 1),
	BREAK(rules[1].where[KSTROBE_SAVED_FP], KSTROBE_WHERE_BASED + 32, RULE, 1),
	BREAK(rules[1].offset[KSTROBE_SAVED_BX], 8, RULE, 1),
	BREAK(index[0], 1, INDEX, 0),
	BREAK(index[1], 4, INDEX, 1),
	BREAK(index[2], 2, INDEX, 2),
	BREAK(rows[1], KSTROBE_ROW(16, 0), ROW, 1),
	BREAK(rows[2], KSTROBE_ROW(0, 2), ROW, 2),
};

const size_t nr_breakages = ARRAY_SIZE(breakages);

struct small_table small_table(const struct kstrobe_machine *machine,
			       const struct breakage *breakage)
{
	struct small_table table = {
		.header = {
			KSTROBE_TABLE_MAGIC, KSTROBE_TABLE_VERSION, machine->elf_machine,
			.first_page = 1, .nr_pages = 2, .nr_rules = 2, .nr_rows = 3,
		},
		.rules[1] = {
			KSTROBE_RULE_OFFSET, .cfa_reg = machine->sp, .cfa_offset = 16,
			.where = { KSTROBE_WHERE_CFA }, .offset = { -8 },
		},
		.index = { 0, 2, 3 },
		.rows = { KSTROBE_ROW(16, 1), KSTROBE_ROW(32, 0), KSTROBE_ROW(0, 1) },
	};

	if (breakage)
		memcpy((char *)&table + breakage->offset, &breakage->value, breakage->size);
	return table;
}
