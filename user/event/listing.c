// SPDX-License-Identifier: GPL-2.0-only
/* Lists the instructions of a function, and says which of them are proven. */
#include "base/log.h"
#include "event/code.h"
#include "event/listing.h"
#include "infer/region.h"
#include "isa/a64_decode.h"
#include "isa/x86_decode.h"

#define MAX_PART_SIZE	(4U << 20)
/* So much is read of a function whose end is unknown. */
#define SIZELESS_REACH	256
/* A jump through a table follows the instruction that takes its base within so many more. */
#define DISPATCH_LENGTH	6

#define MARK_PROVEN	(1U << 0)
#define MARK_INSIDE	(1U << 1)	/* a later byte of a proven instruction */
#define MARK_TARGET	(1U << 2)	/* a proven jump leads here */

#define X86_RSP		4
#define X86_RBP		5
#define A64_FP		29
#define A64_LINK	30
#define A64_SP		31

/* Decoding */

static void decode_x86(const uint8_t *code, struct kstrobe_instruction *instruction)
{
	struct kstrobe_x86_insn x86;

	instruction->step = kstrobe_x86_step(code);
	if (!kstrobe_x86_decode(kstrobe_bytes(code, instruction->length), &x86))
		return;
	if (x86.rm == X86_BASE_RIP)
		instruction->operand = (int64_t)instruction->start + x86.length + x86.displacement;
	if (x86.opcode == 0x8b && x86.reg == X86_RSP)
		instruction->loads_sp = !x86.direct || x86.rm != X86_RBP;
	else if (x86.opcode == 0x89 && x86.direct && x86.rm == X86_RSP)
		instruction->loads_sp = x86.reg != X86_RBP;
	else if (x86.opcode == 0x87)
		instruction->loads_sp = x86.reg == X86_RSP || (x86.direct && x86.rm == X86_RSP);
	else
		instruction->loads_sp = x86.opcode == 0x5c && !(x86.rex & 1);
}

static void decode_a64(const uint8_t *code, struct kstrobe_instruction *instruction)
{
	struct kstrobe_bytes bytes = kstrobe_bytes(code, sizeof(uint32_t));
	uint32_t word = kstrobe_read_u32(&bytes), base = word >> 5 & 31;
	struct kstrobe_a64_insn a64 = kstrobe_a64_decode(word);

	instruction->step = kstrobe_a64_step(code);
	if (instruction->flow == KSTROBE_FLOW_RETURN)
		instruction->reg = a64.class == KSTROBE_A64_BRANCH_TO_REGISTER ? a64.reg : A64_LINK;
	if (instruction->step == KSTROBE_STEP_LITERAL)
		instruction->operand = instruction->start + 4 * kstrobe_sign_extend(word >> 5, 19);
	else if (a64.class == KSTROBE_A64_ADDRESS && !a64.by_page)
		instruction->operand = instruction->start + a64.displacement;
	/* This is an addition of a constant to a register, into sp, as "mov sp" is. */
	instruction->loads_sp = (word & 0xff80001f) == 0x9100001f && base != A64_FP &&
				base != A64_SP;
}

static struct kstrobe_instruction decode(const struct kstrobe_listing *listing,
					 const struct kstrobe_part *part, uint32_t start)
{
	const uint8_t *code = part->code + (start - part->extent.start);
	struct kstrobe_frame frame = listing->isa->entry;
	struct kstrobe_memo memo = { 0 };
	struct kstrobe_insn insn;
	struct kstrobe_instruction instruction = { .start = start, .target = -1, .operand = -1 };

	insn = listing->isa->step(kstrobe_bytes(code, part->extent.end - start), &frame, &memo);
	instruction.flow = insn.flow;
	instruction.length = MIN(insn.length, part->extent.end - start);
	instruction.moves_sp = frame.sp != listing->isa->entry.sp;
	if (insn.has_target)
		instruction.target = start + insn.target;
	if (listing->isa == &kstrobe_isa_x86_64)
		decode_x86(code, &instruction);
	else
		decode_a64(code, &instruction);
	return instruction;
}

static bool goes_on(const struct kstrobe_instruction *instruction)
{
	return instruction->flow == KSTROBE_FLOW_NEXT || instruction->flow == KSTROBE_FLOW_PADDING ||
	       instruction->flow == KSTROBE_FLOW_BRANCH || instruction->flow == KSTROBE_FLOW_CALL;
}

static bool is_direct_jump(const struct kstrobe_instruction *instruction)
{
	return instruction->flow == KSTROBE_FLOW_BRANCH || instruction->flow == KSTROBE_FLOW_JUMP;
}

/* Parts */

static const struct kstrobe_part *part_at(const struct kstrobe_listing *listing, int64_t offset)
{
	const struct kstrobe_part *part;

	for (part = listing->parts; part < listing->parts + listing->nr_parts; part++) {
		if (offset >= part->extent.start && offset < part->extent.end)
			return part;
	}
	return NULL;
}

static uint8_t *mark_at(const struct kstrobe_part *part, uint32_t offset)
{
	return &part->marks[offset - part->extent.start];
}

static bool overlaps_a_part(const struct kstrobe_listing *listing, struct kstrobe_extent extent)
{
	const struct kstrobe_part *part;

	for (part = listing->parts; part < listing->parts + listing->nr_parts; part++) {
		if (extent.start < part->extent.end && extent.end > part->extent.start)
			return true;
	}
	return false;
}

/* The first instruction of @extent is proven. */
static int add_extent(struct kstrobe_listing *listing, struct kstrobe_extent extent)
{
	size_t size = extent.end - extent.start;
	struct kstrobe_part *part;

	if (listing->nr_parts == KSTROBE_MAX_PARTS || overlaps_a_part(listing, extent) ||
	    size > MAX_PART_SIZE)
		return -ENOENT;

	part = &listing->parts[listing->nr_parts];
	part->code = calloc(1, 2 * size + KSTROBE_STEP_BYTES);
	if (!part->code)
		return kstrobe_no_memory();
	if (kstrobe_image_read(listing->program->image, extent.start, part->code, size)) {
		free(part->code);
		return -ENOENT;
	}
	part->marks = part->code + size + KSTROBE_STEP_BYTES;
	part->extent = extent;
	listing->nr_parts++;
	return kstrobe_array_push(&listing->pending, extent.start);
}

/* Adds the function or the fragment that holds @offset. */
static int add_part(struct kstrobe_listing *listing, uint32_t offset)
{
	struct kstrobe_extent extent;

	if (!kstrobe_program_extent(listing->program, offset, &extent))
		return -ENOENT;
	return add_extent(listing, extent);
}

/* Assembly may give a function neither a size nor unwind information. Only its start is certain. */
static int add_sizeless(struct kstrobe_listing *listing, uint32_t start)
{
	const struct kstrobe_program *program = listing->program;
	const struct kstrobe_symbol *symbol = kstrobe_program_function(program, start);
	size_t next = kstrobe_array_rank(&program->symbols, start, start);
	uint64_t end = MIN((uint64_t)start + SIZELESS_REACH, MIN(program->image->size, UINT32_MAX));

	if (!symbol || symbol->start != start || end <= start)
		return -ENOENT;
	if (next < program->symbols.nr)
		end = MIN(end, program->symbols.at[next].start);
	listing->tangled = true;
	return add_extent(listing, (struct kstrobe_extent) { start, end });
}

/* A tail call leads to code that has no frame yet, and a jump to a cold part does not. */
static bool is_cold_part(const struct kstrobe_program *program, int64_t target)
{
	const struct kstrobe_symbol *symbol;

	if (target < 0 || target > UINT32_MAX || kstrobe_program_is_stub(program, target))
		return false;
	symbol = kstrobe_program_function(program, target);
	if (symbol && kstrobe_is_fragment(kstrobe_program_name(program, symbol)))
		return true;
	return kstrobe_frame_is_built(kstrobe_program_frame(program, target));
}

static int add_cold_part(struct kstrobe_listing *listing, int64_t target)
{
	if (part_at(listing, target) || !is_cold_part(listing->program, target))
		return 0;
	return add_part(listing, target) == -ENOMEM ? -ENOMEM : 0;
}

/* Proofs */

static int follow_jump(struct kstrobe_listing *listing, int64_t target)
{
	const struct kstrobe_part *part;

	if (add_cold_part(listing, target))
		return -ENOMEM;
	part = part_at(listing, target);
	if (!part)
		return 0;
	*mark_at(part, target) |= MARK_TARGET;
	return kstrobe_array_push(&listing->pending, (uint32_t)target);
}

/* Proves a straight run. A call before the end of a part is one that does not return. */
static int prove_run(struct kstrobe_listing *listing, uint32_t at)
{
	const struct kstrobe_part *part = part_at(listing, at);
	struct kstrobe_instruction instruction;
	bool after_call = false;
	unsigned int i;

	do {
		if (at == part->extent.end) {
			listing->runs_on |= !after_call;
			break;
		}
		if (*mark_at(part, at) & MARK_PROVEN)
			break;
		instruction = decode(listing, part, at);
		*mark_at(part, at) |= MARK_PROVEN;
		for (i = 1; i < instruction.length; i++)
			*mark_at(part, at + i) |= MARK_INSIDE;
		if (is_direct_jump(&instruction) && follow_jump(listing, instruction.target))
			return -ENOMEM;
		if (instruction.flow != KSTROBE_FLOW_PADDING)
			after_call = instruction.flow == KSTROBE_FLOW_CALL;
		at += instruction.length;
	} while (goes_on(&instruction));
	return 0;
}

static int prove_pending(struct kstrobe_listing *listing)
{
	while (listing->pending.nr) {
		if (prove_run(listing, listing->pending.at[--listing->pending.nr]))
			return -ENOMEM;
	}
	return 0;
}

/*
 * Reads the code that is not proven yet. The assembler starts a new row of unwind information after
 * an instruction that changes the frame, so another instruction starts there.
 */
static int prove_by_rows(struct kstrobe_listing *listing, const struct kstrobe_part *part)
{
	uint32_t at = part->extent.start;
	int error = 0;

	while (at < part->extent.end && !error) {
		struct kstrobe_instruction instruction = decode(listing, part, at);
		bool is_proven = *mark_at(part, at) & MARK_PROVEN;

		at += instruction.length;
		if (is_proven)
			continue;
		if (is_direct_jump(&instruction))
			error = add_cold_part(listing, instruction.target);
		else if (instruction.moves_sp && goes_on(&instruction) && at < part->extent.end &&
			 kstrobe_program_row_starts(listing->program, at))
			error = kstrobe_array_push(&listing->pending, at);
		if (!error)
			error = prove_pending(listing);
	}
	return error;
}

/* The list */

/* Cuts what merely decodes short of the next proven instruction. Returns false if it had to. */
static bool fits_gap(const struct kstrobe_part *part, struct kstrobe_instruction *instruction)
{
	unsigned int i;

	for (i = 1; i < instruction->length; i++) {
		if (*mark_at(part, instruction->start + i) & MARK_PROVEN) {
			instruction->length = i;
			return false;
		}
	}
	return true;
}

static int list_part(struct kstrobe_listing *listing, const struct kstrobe_part *part)
{
	uint32_t at = part->extent.start;

	while (at < part->extent.end) {
		struct kstrobe_instruction instruction = decode(listing, part, at);
		bool is_sound = fits_gap(part, &instruction) &&
				instruction.flow != KSTROBE_FLOW_INVALID;

		instruction.proven = *mark_at(part, at) & MARK_PROVEN;
		instruction.leaves = is_direct_jump(&instruction) &&
				     !part_at(listing, instruction.target);
		if (!is_sound && instruction.proven)
			listing->tangled = true;
		else if (!is_sound)
			listing->has_data = true;
		if (kstrobe_array_push(&listing->instructions, instruction))
			return -ENOMEM;
		at += instruction.length;
	}
	return 0;
}

static bool starts_a_dispatch(const struct kstrobe_listing *listing, size_t index)
{
	size_t end = MIN(index + 1 + DISPATCH_LENGTH, listing->instructions.nr);

	if (listing->instructions.at[index].step == KSTROBE_STEP_LITERAL)
		return false;
	while (++index < end && listing->instructions.at[index].flow == KSTROBE_FLOW_NEXT)
		;
	return index < end && listing->instructions.at[index].flow == KSTROBE_FLOW_SWITCH;
}

/* Whether control gets there only if a call returns, which one before data does not. */
static bool only_follows_a_call(const struct kstrobe_listing *listing,
				const struct kstrobe_instruction *instruction)
{
	/* Go takes the address after some of its calls, and keeps no data there. */
	if (listing->program->is_go)
		return false;
	for (; instruction > listing->instructions.at; instruction--) {
		if (*mark_at(part_at(listing, instruction->start), instruction->start) & MARK_TARGET)
			return false;
		if (instruction[-1].flow != KSTROBE_FLOW_PADDING)
			return instruction[-1].flow == KSTROBE_FLOW_CALL;
	}
	return false;
}

/* Hand-written code keeps constants among its instructions, and calls into itself. */
static void look_for_data(struct kstrobe_listing *listing, size_t index)
{
	const struct kstrobe_instruction *instruction = &listing->instructions.at[index], *operand;
	const struct kstrobe_part *part = part_at(listing, instruction->target);

	if (instruction->flow == KSTROBE_FLOW_CALL && instruction->proven && part &&
	    instruction->target != part->extent.start)
		listing->tangled = true;

	part = part_at(listing, instruction->operand);
	if (!part || instruction->operand == part->extent.start ||
	    starts_a_dispatch(listing, index))
		return;
	operand = kstrobe_listing_find(listing, instruction->operand);
	if (*mark_at(part, instruction->operand) & MARK_INSIDE) {
		listing->tangled = true;
		return;
	}
	if (!operand || !operand->proven)
		listing->has_data = true;
	else if (instruction->step == KSTROBE_STEP_LITERAL || only_follows_a_call(listing, operand))
		listing->tangled = true;
}

int kstrobe_listing_init(struct kstrobe_listing *listing, const struct kstrobe_program *program,
			 uint32_t start)
{
	size_t i;
	int error;

	*listing = (struct kstrobe_listing) { .program = program };
	if (!program->machine)
		return -ENOENT;
	listing->isa = kstrobe_isa_find(program->machine);
	error = add_part(listing, start);
	if (error == -ENOENT)
		error = add_sizeless(listing, start);
	if (error)
		return error;
	if (kstrobe_array_push(&listing->pending, start) || prove_pending(listing))
		return -ENOMEM;

	for (i = 0; i < listing->nr_parts; i++) {
		if (prove_by_rows(listing, &listing->parts[i]))
			return -ENOMEM;
	}
	for (i = 0; i < listing->nr_parts; i++) {
		if (list_part(listing, &listing->parts[i]))
			return -ENOMEM;
	}
	if (kstrobe_array_sort_by_start(&listing->instructions))
		return -ENOMEM;
	for (i = 0; i < listing->instructions.nr; i++)
		look_for_data(listing, i);
	return 0;
}

void kstrobe_listing_deinit(struct kstrobe_listing *listing)
{
	size_t i;

	for (i = 0; i < listing->nr_parts; i++)
		free(listing->parts[i].code);
	free(listing->pending.at);
	free(listing->instructions.at);
}

const struct kstrobe_instruction *kstrobe_listing_find(const struct kstrobe_listing *listing,
						       uint32_t start)
{
	size_t rank = kstrobe_array_rank(&listing->instructions, start, start);

	if (!rank || listing->instructions.at[rank - 1].start != start)
		return NULL;
	return &listing->instructions.at[rank - 1];
}

bool kstrobe_listing_overlaps(const struct kstrobe_listing *listing, uint32_t start)
{
	const struct kstrobe_part *part = part_at(listing, start);

	return part && *mark_at(part, start) & MARK_INSIDE;
}

bool kstrobe_listing_is_exclusive(const struct kstrobe_listing *listing, uint32_t start)
{
	const struct kstrobe_part *part = part_at(listing, start);
	struct kstrobe_code code = { .machine = EM_AARCH64 };

	if (!part || listing->isa != &kstrobe_isa_arm64)
		return false;
	code.bytes = kstrobe_bytes(part->code, part->extent.end - part->extent.start);
	return kstrobe_code_is_exclusive(&code, start - part->extent.start);
}
