// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compares tables with libdw's reading of the same .eh_frame, at every byte of code.
 *
 * Both are run on one made-up machine state, in which each register and each word of
 * memory has a value of its own. So equal results mean equal rules, whatever their form.
 */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <inttypes.h>

#include "base/pairs.h"
#include "kstrobe/kstrobe.h"
#include "lib/corpus.h"
#include "lib/test.h"
#include "table/table.h"
#include "unwind/lookup.h"

#define MAX_REPORTS 20

/* A value that could not be worked out. Equal to no other. */
#define LOST 1

struct totals {
	uint64_t rows, bytes, unsupported, disagreements;
};

static struct totals totals[2];

struct site {
	const struct kstrobe_machine *machine;
	uint64_t address;
};

/* The caller's values. */
struct outcome {
	uint64_t sp, saved[KSTROBE_NR_SAVED];
	bool root;
};

static uint64_t reg_value(const struct site *site, uint64_t reg)
{
	return reg == site->machine->nr_regs ? site->address : kstrobe_hash(reg, 1) << 4;
}

static uint64_t memory_at(uint64_t address)
{
	return kstrobe_hash(address, 2) << 4;
}

static bool binary_op(uint8_t op, uint64_t *left, uint64_t right)
{
	switch (op) {
	case DW_OP_plus:
		*left += right;
		return true;
	case DW_OP_minus:
		*left -= right;
		return true;
	case DW_OP_mul:
		*left *= right;
		return true;
	case DW_OP_and:
		*left &= right;
		return true;
	case DW_OP_shl:
		*left <<= right & 63;
		return true;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		return true;
	default:
		return false;
	}
}

/* Evaluates a location, and reads it unless it is a value. */
static uint64_t evaluate(const struct site *site, const Dwarf_Op *op, size_t nr, uint64_t cfa,
			 bool is_value)
{
	uint64_t stack[64], *top = stack;

	for (*top = LOST; nr-- && top < stack + 63; op++) {
		if (op->atom == DW_OP_regx)
			return reg_value(site, op->number);
		if (op->atom == DW_OP_call_frame_cfa)
			*++top = cfa;
		else if (op->atom == DW_OP_bregx)
			*++top = reg_value(site, op->number) + op->number2;
		else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
			*++top = reg_value(site, op->atom - DW_OP_breg0) + op->number;
		else if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
			*++top = op->atom - DW_OP_lit0;
		else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
			*++top = op->number;
		else if (op->atom == DW_OP_plus_uconst)
			*top += op->number;
		else if (op->atom == DW_OP_deref)
			*top = memory_at(*top);
		else if (op->atom == DW_OP_stack_value)
			is_value = true;
		else if (top > stack &&
			 (op->atom == DW_OP_drop || binary_op(op->atom, top - 1, *top)))
			top--;
		else
			return LOST;
	}
	return is_value ? *top : memory_at(*top);
}

/*
 * libdw gives a register that the CFI never mentions its ABI's default, which in 0.188
 * is "undefined" for rbx. So that counts only for the return address.
 */
static uint64_t their_register(const struct site *site, Dwarf_Frame *frame, int reg, uint64_t cfa,
			       bool *undefined)
{
	Dwarf_Op room[3], *ops;
	size_t nr;

	*undefined = false;
	if (dwarf_frame_register(frame, reg, room, &ops, &nr))
		return LOST;
	*undefined = !nr && ops;
	return nr ? evaluate(site, ops, nr, cfa, false) : reg_value(site, reg);
}

static struct outcome theirs(const struct site *site, Dwarf_Frame *frame, int ra_column)
{
	const struct kstrobe_machine *machine = site->machine;
	struct outcome outcome = { 0 };
	uint64_t cfa = LOST;
	bool undefined;
	Dwarf_Op *ops;
	size_t nr;

	if (!dwarf_frame_cfa(frame, &ops, &nr))
		cfa = evaluate(site, ops, nr, 0, true);
	outcome.saved[KSTROBE_SAVED_RA] =
		their_register(site, frame, ra_column, cfa, &outcome.root);
	outcome.saved[KSTROBE_SAVED_FP] = their_register(site, frame, machine->fp, cfa, &undefined);
	if (machine->bx != KSTROBE_NO_REG)
		outcome.saved[KSTROBE_SAVED_BX] =
			their_register(site, frame, machine->bx, cfa, &undefined);
	outcome.sp = their_register(site, frame, machine->sp, cfa, &undefined);
	if (outcome.sp == reg_value(site, machine->sp))
		outcome.sp = cfa;
	return outcome;
}

static uint64_t our_value(const struct site *site, const struct kstrobe_rule *rule, int which,
			  uint64_t cfa)
{
	const struct kstrobe_machine *machine = site->machine;
	const uint8_t own[] = { machine->link, machine->fp, machine->bx };
	int64_t offset = rule->offset[which];

	switch (rule->where[which]) {
	case KSTROBE_WHERE_SAME:
		return own[which] == KSTROBE_NO_REG ? 0 : reg_value(site, own[which]);
	case KSTROBE_WHERE_CFA:
		return memory_at(cfa + offset);
	case KSTROBE_WHERE_SP:
		return memory_at(reg_value(site, machine->sp) + offset);
	case KSTROBE_WHERE_FP:
		return memory_at(reg_value(site, machine->fp) + offset);
	case KSTROBE_WHERE_REGISTER:
		return reg_value(site, offset);
	case KSTROBE_WHERE_LOST:
		return LOST;
	default:
		return memory_at(reg_value(site, rule->where[which] - KSTROBE_WHERE_BASED) + offset);
	}
}

static struct outcome ours(const struct site *site, const struct kstrobe_rule *rule)
{
	const struct kstrobe_machine *machine = site->machine;
	struct outcome outcome = { .sp = reg_value(site, rule->cfa_reg) + rule->cfa_offset };
	uint64_t frame = reg_value(site, machine->sp);
	int which;

	if (rule->kind == KSTROBE_RULE_SIGNAL)
		return (struct outcome) { memory_at(frame + machine->signal_reg[machine->sp]), {
			memory_at(frame + machine->signal_pc),
			memory_at(frame + machine->signal_reg[machine->fp]),
			machine->bx == KSTROBE_NO_REG ? 0 :
			memory_at(frame + machine->signal_reg[machine->bx]) } };

	if (rule->kind == KSTROBE_RULE_LOAD_INDEXED)
		outcome.sp += 8 * reg_value(site, rule->cfa_index);
	if (rule->kind == KSTROBE_RULE_LOAD_TWICE)
		outcome.sp = memory_at(outcome.sp) + rule->cfa_index;
	if (rule->kind >= KSTROBE_RULE_LOAD)
		outcome.sp = memory_at(outcome.sp) + rule->cfa_addend;
	for (which = 0; which < KSTROBE_NR_SAVED; which++)
		outcome.saved[which] = our_value(site, rule, which, outcome.sp);
	return outcome;
}

/* A table may give up on rbp or rbx, but on nothing else. */
static bool agree(const struct site *site, const struct kstrobe_rule *rule, Dwarf_Frame *frame,
		  int ra_column)
{
	struct outcome want = theirs(site, frame, ra_column), got = ours(site, rule);
	int which;

	if (want.root || rule->kind == KSTROBE_RULE_ROOT || rule->kind == KSTROBE_RULE_NONE)
		return want.root && rule->kind == KSTROBE_RULE_ROOT;
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (got.saved[which] != want.saved[which] &&
		    (which == KSTROBE_SAVED_RA || got.saved[which] != LOST))
			return false;
	}
	return got.sp == want.sp;
}

static void disagree(struct totals *total, const char *path, uint64_t address, const char *how)
{
	if (total->disagreements++ < MAX_REPORTS)
		fprintf(stderr, "# %s: %#" PRIx64 ": %s\n", path, address, how);
}

struct file {
	const char *path;
	const struct kstrobe_table *table;
	struct totals *total;
	Dwarf_CFI *cfi;
};

/* Checks libdw's row at @site, and returns the address past it. */
static uint64_t check_row(const struct file *file, struct site site, uint32_t offset,
			  uint64_t limit)
{
	const struct kstrobe_rule *rule, *checked = NULL;
	Dwarf_Frame *frame;
	Dwarf_Addr end;
	int ra_column;

	if (dwarf_cfi_addrframe(file->cfi, site.address, &frame)) {
		/* A trampoline's rule covers the byte after it too. */
		if (kstrobe_table_lookup(file->table->data, offset)->kind % KSTROBE_RULE_SIGNAL)
			disagree(file->total, file->path, site.address,
				 "a rule where libdw has none");
		return site.address + 1;
	}
	ra_column = dwarf_frame_info(frame, NULL, &end, NULL);
	end = MIN(end, limit);
	file->total->rows++;
	file->total->bytes += end - site.address;

	for (; site.address < end; site.address++, offset++) {
		rule = kstrobe_table_lookup(file->table->data, offset);
		if (rule->kind == KSTROBE_RULE_UNSUPPORTED)
			file->total->unsupported++;
		/* A PLT's row changes with the address, so a short row is tried at every byte. */
		else if ((rule != checked || !(offset % 4) || site.address + 1 == end) &&
			 !agree(&site, rule, frame, ra_column))
			disagree(file->total, file->path, site.address, "the rules differ");
		checked = rule;
	}
	free(frame);
	return end;
}

static void check_file(const char *path, struct kstrobe_image *image)
{
	struct kstrobe_table_input input = { .image = image, .origins = 1U << KSTROBE_FROM_EH_FRAME };
	struct site site = { .machine = kstrobe_image_machine(image) };
	struct file file = { .path = path, .total = &totals[site.machine->elf_machine == EM_AARCH64] };
	struct kstrobe_extents code = { 0 };
	struct kstrobe_table *table;
	uint64_t start;
	size_t i;

	if (kstrobe_table_compile(&input, &table) || kstrobe_image_code(image, &code)) {
		disagree(file.total, path, 0, kstrobe_last_error());
		return;
	}
	file.table = table;
	file.cfi = dwarf_getcfi_elf(image->elf);
	for (i = 0; i < code.nr; i++) {
		kstrobe_segments_to_address(&image->segments, code.at[i].start, PF_X, &start);
		for (site.address = start; site.address - start < code.at[i].end -
		     code.at[i].start;)
			site.address =
				check_row(&file, site, code.at[i].start + (site.address - start),
					  start + code.at[i].end - code.at[i].start);
	}
	dwarf_cfi_end(file.cfi);
	kstrobe_table_destroy(table);
	free(code.at);
}

TEST(every_row_agrees)
{
	size_t files = corpus_visit(check_file);
	int arm64;

	ASSERT_GT(totals[0].rows + totals[1].rows, 10000);
	TH_LOG("%zu files", files);
	for (arm64 = 0; arm64 < 2; arm64++) {
		const struct totals *total = &totals[arm64];

		TH_LOG("%s: %" PRIu64 " rows, %" PRIu64 " bytes, %" PRIu64 " not expressed (%.5f%%)",
		       arm64 ? "arm64" : "x86_64", total->rows, total->bytes, total->unsupported,
		       100.0 * total->unsupported / MAX(total->bytes, 1));
		EXPECT_EQ(0, total->disagreements);
		EXPECT_LE(total->unsupported, total->bytes / 10000);
	}
}

TEST_MAIN
