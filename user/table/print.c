// SPDX-License-Identifier: GPL-2.0-only
/* Prints a table's rows and its summary as text. */
#include <inttypes.h>

#include "isa/isa.h"
#include "kstrobe/kstrobe.h"
#include "table/rows.h"
#include "table/table.h"

static void print_reg(FILE *to, const struct kstrobe_machine *machine, unsigned int reg)
{
	fputs(kstrobe_isa_find(machine)->register_names[reg], to);
}

static void print_cfa(FILE *to, const struct kstrobe_machine *machine,
		      const struct kstrobe_rule *rule)
{
	const char *const *names = kstrobe_isa_find(machine)->register_names;
	unsigned int word = machine->word_size, index = rule->cfa_index;
	const char *reg = names[rule->cfa_reg];
	int offset = rule->cfa_offset;

	switch (rule->kind) {
	case KSTROBE_RULE_OFFSET:
		fprintf(to, "cfa=%s%+d", reg, offset);
		return;
	case KSTROBE_RULE_LOCKSTEP:
		fprintf(to, "cfa=%s+(%s%+d&%#x)", reg, names[index], offset, KSTROBE_LOCKSTEP_MASK);
		return;
	case KSTROBE_RULE_LOAD:
		fprintf(to, "cfa=[%s%+d]", reg, offset);
		break;
	case KSTROBE_RULE_LOAD_INDEXED:
		fprintf(to, "cfa=[%s%+d+%u*%s]", reg, offset, word, names[index]);
		break;
	case KSTROBE_RULE_LOAD_TWICE:
		fprintf(to, "cfa=[[%s%+d]+%u]", reg, offset, index);
		break;
	case KSTROBE_RULE_GO_DEPTH:
		fprintf(to, "cfa=[[%s%+d]+%u]-[%s+%u]", reg, offset, word * KSTROBE_GOROUTINE_STACK_TOP,
			reg, index);
		break;
	case KSTROBE_RULE_GO_TLS:
		fprintf(to, "cfa=[[[[tls%+d]+%u]+%u]+%u]", offset, word * KSTROBE_GOROUTINE_THREAD, index,
			word * KSTROBE_GOROUTINE_SAVED_SP);
		break;
	default:
		fprintf(to, "cfa=[[[%s%+d]+%u]+%u]", reg, offset, index, word * KSTROBE_GOROUTINE_SAVED_SP);
	}
	fprintf(to, "+%u", rule->cfa_addend);
}

static void print_location(FILE *to, const struct kstrobe_machine *machine, uint8_t where,
			   int32_t offset)
{
	if (where == KSTROBE_WHERE_SAME) {
		print_reg(to, machine, machine->link);
	} else if (where == KSTROBE_WHERE_REGISTER) {
		print_reg(to, machine, offset);
	} else if (where == KSTROBE_WHERE_LOST) {
		fputs("lost", to);
	} else if (where == KSTROBE_WHERE_CFA) {
		fprintf(to, "[cfa%+d]", offset);
	} else {
		fputc('[', to);
		if (where >= KSTROBE_WHERE_BASED)
			print_reg(to, machine, where - KSTROBE_WHERE_BASED);
		else
			print_reg(to, machine, where == KSTROBE_WHERE_SP ? machine->sp : machine->fp);
		fprintf(to, "%+d]", offset);
	}
}

static void print_rule(FILE *to, const struct kstrobe_machine *machine,
		       const struct kstrobe_rule *rule)
{
	static const char *const plain[] = {
		[KSTROBE_RULE_NONE] = "none",
		[KSTROBE_RULE_UNSUPPORTED] = "unsupported",
		[KSTROBE_RULE_ROOT] = "root",
		[KSTROBE_RULE_SIGNAL] = "signal",
	};
	int which;

	if (rule->kind < ARRAY_SIZE(plain)) {
		fputs(plain[rule->kind], to);
		if (rule->flags & KSTROBE_RULE_PLANTED)
			fputs(" planted", to);
		if (rule->cfa_offset)
			fprintf(to, " at sp%+d", rule->cfa_offset);
		return;
	}
	if (rule->kind == KSTROBE_RULE_CONTEXT) {
		fputs("context=", to);
		print_reg(to, machine, rule->cfa_reg);
		fprintf(to, "%+d", rule->cfa_offset);
		return;
	}
	print_cfa(to, machine, rule);
	fputs(" ra=", to);
	print_location(to, machine, rule->where[KSTROBE_SAVED_RA], rule->offset[KSTROBE_SAVED_RA]);
	for (which = KSTROBE_SAVED_FP; which < KSTROBE_NR_SAVED; which++) {
		if (rule->where[which] == KSTROBE_WHERE_SAME)
			continue;
		fputc(' ', to);
		print_reg(to, machine, which == KSTROBE_SAVED_FP ? machine->fp : machine->bx);
		fputc('=', to);
		print_location(to, machine, rule->where[which], rule->offset[which]);
	}
	if (rule->flags & KSTROBE_RULE_SAVES_OTHERS)
		fputs(" saves-others", to);
	if (rule->flags & KSTROBE_RULE_INTERRUPTS)
		fputs(" interrupts", to);
	if (rule->flags & KSTROBE_RULE_SAVES_LINK)
		fputs(" saves-link", to);
	if (rule->flags & KSTROBE_RULE_CLONED)
		fputs(" cloned", to);
}

void kstrobe_table_print_rows(const struct kstrobe_table *table, FILE *to)
{
	const struct kstrobe_machine *machine = kstrobe_machine_find(table->data->machine);
	struct kstrobe_cursor cursor = { 0 };

	while (machine && kstrobe_next_row(table->data, &cursor)) {
		fprintf(to, "%08" PRIx32 " ", cursor.offset);
		print_rule(to, machine, cursor.rule);
		fputc('\n', to);
	}
}

static uint64_t unsupported_bytes(const struct kstrobe_table_header *table)
{
	struct kstrobe_cursor cursor = { 0 }, before = { 0 };
	uint64_t bytes = 0;

	for (; kstrobe_next_row(table, &cursor); before = cursor) {
		if (before.rule && before.rule->kind == KSTROBE_RULE_UNSUPPORTED)
			bytes += cursor.offset - before.offset;
	}
	return bytes;
}

void kstrobe_table_print_summary(const struct kstrobe_table *table, FILE *to)
{
	static const char *const origins[] = {
		[KSTROBE_FROM_EH_FRAME] = "by .eh_frame",
		[KSTROBE_FROM_GO] = "by Go's table",
		[KSTROBE_FROM_DEBUG_FRAME] = "by .debug_frame",
		[KSTROBE_FROM_PREPARED] = "by a prepared table",
		[KSTROBE_FROM_CODE] = "by reading the code",
	};
	const struct kstrobe_table_header *header = table->data;
	const struct kstrobe_machine *machine = kstrobe_machine_find(header->machine);
	uint64_t size = kstrobe_table_size(header), code = table->bytes_unknown;
	uint64_t unsupported = unsupported_bytes(header);
	int origin;

	fprintf(to, "%s, %u rows, %u rules, %" PRIu64 " bytes",
		kstrobe_isa_find(machine)->name, header->nr_rows, header->nr_rules, size);
	if (header->nr_rows)
		fprintf(to, " (%.2f a row)", (double)size / header->nr_rows);

	fputs("\n  bytes of code:", to);
	for (origin = 0; origin < KSTROBE_NR_ORIGINS; origin++) {
		code += table->bytes_from[origin];
		if (table->bytes_from[origin])
			fprintf(to, " %" PRIu64 " %s,", table->bytes_from[origin], origins[origin]);
	}
	fprintf(to, " %" PRIu64 " with no rule\n", table->bytes_unknown);
	fprintf(to, "  CFI that no rule can express: %" PRIu64 " bytes (%.4f%%)\n", unsupported,
		code ? 100.0 * (double)unsupported / (double)code : 0.0);
}
