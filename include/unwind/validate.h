/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks an untrusted table once, so that look-ups and steps need not. */
#ifndef KSTROBE_UNWIND_VALIDATE_H
#define KSTROBE_UNWIND_VALIDATE_H

#include "lookup.h"
#include "machine.h"

static inline bool kstrobe_saved_valid(const struct kstrobe_rule *rule, int which,
				       const struct kstrobe_machine *machine)
{
	__s32 offset = rule->offset[which];
	__u8 where = rule->where[which];

	if (!kstrobe_rule_has_cfa(rule) ||
	    (which == KSTROBE_SAVED_BX && machine->bx == KSTROBE_NO_REG))
		return !where && !offset;

	switch (where) {
	case KSTROBE_WHERE_SAME:
		return !offset && (which != KSTROBE_SAVED_RA || machine->link != KSTROBE_NO_REG);
	case KSTROBE_WHERE_CFA:
	case KSTROBE_WHERE_SP:
	case KSTROBE_WHERE_FP:
		return true;
	case KSTROBE_WHERE_REGISTER:
		return offset >= 0 && offset < machine->nr_regs;
	case KSTROBE_WHERE_LOST:
		return !offset && which != KSTROBE_SAVED_RA;
	default:
		return where >= KSTROBE_WHERE_BASED && where - KSTROBE_WHERE_BASED < machine->nr_regs;
	}
}

static inline __u32 kstrobe_rule_allowed_flags(const struct kstrobe_rule *rule)
{
	if (kstrobe_rule_has_cfa(rule))
		return KSTROBE_RULE_SAVES_OTHERS | KSTROBE_RULE_INTERRUPTS | KSTROBE_RULE_CLONED |
		       KSTROBE_RULE_SAVES_LINK;
	return rule->kind == KSTROBE_RULE_ROOT ? KSTROBE_RULE_PLANTED : 0;
}

static inline bool kstrobe_rule_index_valid(const struct kstrobe_rule *rule,
					    const struct kstrobe_machine *machine)
{
	if (rule->kind == KSTROBE_RULE_LOAD_INDEXED || rule->kind == KSTROBE_RULE_LOCKSTEP)
		return rule->cfa_index < machine->nr_regs;
	return !rule->cfa_index || (rule->kind >= KSTROBE_RULE_LOAD_TWICE && kstrobe_rule_has_cfa(rule));
}

static inline bool kstrobe_rule_valid(const struct kstrobe_rule *rule,
				      const struct kstrobe_machine *machine)
{
	int which;

	if (rule->kind > KSTROBE_RULE_LOCKSTEP || rule->flags & ~kstrobe_rule_allowed_flags(rule) ||
	    rule->cfa_reg >= machine->nr_regs || !kstrobe_rule_index_valid(rule, machine))
		return false;
	if (rule->kind < KSTROBE_RULE_OFFSET &&
	    (rule->cfa_reg || (rule->cfa_offset && (rule->kind != KSTROBE_RULE_SIGNAL || !kstrobe_is_32_bit(machine)))))
		return false;
	if (rule->cfa_addend && (rule->kind < KSTROBE_RULE_LOAD || rule->kind > KSTROBE_RULE_GO_TLS))
		return false;

	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (!kstrobe_saved_valid(rule, which, machine))
			return false;
	}
	return true;
}

/* Checks the header alone. @size is that of the whole table. */
static inline enum kstrobe_table_fault
kstrobe_table_validate_header(const struct kstrobe_table_header *t, __u64 size,
			      const struct kstrobe_machine *machine)
{
	if (size < sizeof(*t))
		return KSTROBE_TABLE_BAD_SIZE;
	if (t->magic != KSTROBE_TABLE_MAGIC)
		return KSTROBE_TABLE_BAD_MAGIC;
	if (t->version != KSTROBE_TABLE_VERSION)
		return KSTROBE_TABLE_BAD_VERSION;
	if (t->machine != machine->elf_machine)
		return KSTROBE_TABLE_BAD_MACHINE;
	if (t->flags || t->build_id_size > sizeof(t->build_id) ||
	    t->nr_rules > KSTROBE_TABLE_MAX_RULES || t->nr_rows >> 31 ||
	    (__u64)t->first_page + t->nr_pages > KSTROBE_TABLE_MAX_PAGES)
		return KSTROBE_TABLE_BAD_HEADER;
	return size == kstrobe_table_size(t) ? KSTROBE_TABLE_OK : KSTROBE_TABLE_BAD_SIZE;
}

static inline enum kstrobe_table_fault
kstrobe_table_validate_rows(const struct kstrobe_table_header *t, __u32 *at)
{
	const __u32 *index = kstrobe_table_index(t), *rows = kstrobe_table_rows(t);
	__u32 page, row;

	for (page = 0; page <= t->nr_pages; page++) {
		*at = page;
		if (page ? index[page] < index[page - 1] : index[page] != 0)
			return KSTROBE_TABLE_BAD_INDEX;
		if (page < t->nr_pages ? index[page] > t->nr_rows : index[page] != t->nr_rows)
			return KSTROBE_TABLE_BAD_INDEX;
	}

	for (page = 0, row = 0; page < t->nr_pages; page++) {
		__u32 end = index[page + 1], lowest = 0;

		for (; row < end; row++) {
			if (KSTROBE_ROW_OFFSET(rows[row]) < lowest ||
			    KSTROBE_ROW_RULE(rows[row]) >= t->nr_rules) {
				*at = row;
				return KSTROBE_TABLE_BAD_ROW;
			}
			lowest = KSTROBE_ROW_OFFSET(rows[row]) + 1;
		}
	}
	*at = 0;
	return KSTROBE_TABLE_OK;
}

/* Checks a whole table, and sets @at to the rule, page or row at fault, or to zero. */
static inline enum kstrobe_table_fault
kstrobe_table_validate(const struct kstrobe_table_header *t, __u64 size,
		       const struct kstrobe_machine *machine, __u32 *at)
{
	enum kstrobe_table_fault fault = kstrobe_table_validate_header(t, size, machine);

	*at = 0;
	if (fault)
		return fault;

	for (; *at < t->nr_rules; ++*at) {
		if (!kstrobe_rule_valid(&kstrobe_table_rules(t)[*at], machine))
			return KSTROBE_TABLE_BAD_RULE;
	}
	return kstrobe_table_validate_rows(t, at);
}

#endif
