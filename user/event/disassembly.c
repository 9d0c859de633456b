// SPDX-License-Identifier: GPL-2.0-only
/* Lists the instructions of a function, and says which of them are proven. */
#include "base/log.h"
#include "event/code.h"
#include "event/disassembly.h"
#include "event/pattern.h"

#define MAX_PART_SIZE	(4U << 20)
/* This many bytes are read of a function whose end is unknown. */
#define SIZELESS_REACH	256
/* A jump through a table follows the instruction that takes its base within so many more. */
#define DISPATCH_LENGTH	6

#define MARK_PROVEN	(1U << 0)
#define MARK_INSIDE	(1U << 1)	/* a later byte of a proven instruction */
#define MARK_TARGET	(1U << 2)	/* a proven jump leads here */

/* Decoding */

static struct kstrobe_instruction decode(const struct kstrobe_disassembly *disassembly,
					 const struct kstrobe_part *part, uint32_t start)
{
	const struct kstrobe_isa *isa = disassembly->isa;
	struct kstrobe_bytes code = kstrobe_bytes(part->code + (start - part->extent.start),
						  part->extent.end - start);
	struct kstrobe_insn insn = kstrobe_isa_peek(isa, code.at, kstrobe_bytes_left(&code));
	struct kstrobe_operands operands = isa->operands(kstrobe_bytes_take(&code, insn.length));

	return (struct kstrobe_instruction) {
		.start = start,
		.length = MIN(insn.length, part->extent.end - start),
		.reg = operands.return_reg,
		.flow = insn.flow,
		.step = isa->uprobe_step(part->code + (start - part->extent.start)),
		.target = insn.has_target ? start + insn.target : -1,
		.operand = operands.has_reference ? start + operands.reference : -1,
		.moves_sp = kstrobe_insn_writes(&insn, isa->machine->sp),
		.loads_sp = operands.loads_sp,
	};
}

static bool goes_on(const struct kstrobe_instruction *instruction)
{
	return instruction->flow == KSTROBE_FLOW_NEXT ||
	       instruction->flow == KSTROBE_FLOW_PADDING ||
	       instruction->flow == KSTROBE_FLOW_BRANCH || instruction->flow == KSTROBE_FLOW_CALL;
}

static bool is_direct_jump(const struct kstrobe_instruction *instruction)
{
	return instruction->flow == KSTROBE_FLOW_BRANCH || instruction->flow == KSTROBE_FLOW_JUMP;
}

/* Parts */

static const struct kstrobe_part *part_at(const struct kstrobe_disassembly *disassembly,
					  int64_t offset)
{
	const struct kstrobe_part *part;

	for (part = disassembly->parts; part < disassembly->parts + disassembly->nr_parts; part++) {
		if (offset >= part->extent.start && offset < part->extent.end)
			return part;
	}
	return NULL;
}

static uint8_t *mark_at(const struct kstrobe_part *part, uint32_t offset)
{
	return &part->marks[offset - part->extent.start];
}

static bool overlaps_a_part(const struct kstrobe_disassembly *disassembly,
			    struct kstrobe_extent extent)
{
	const struct kstrobe_part *part;

	for (part = disassembly->parts; part < disassembly->parts + disassembly->nr_parts; part++) {
		if (extent.start < part->extent.end && extent.end > part->extent.start)
			return true;
	}
	return false;
}

/* Adds a part whose first instruction is proven. Fails with -ENOENT if it cannot be listed. */
static int add_extent(struct kstrobe_disassembly *disassembly, struct kstrobe_extent extent)
{
	size_t size = extent.end - extent.start;
	struct kstrobe_part *part;

	if (disassembly->nr_parts == KSTROBE_MAX_PARTS || overlaps_a_part(disassembly, extent) ||
	    size > MAX_PART_SIZE)
		return -ENOENT;

	part = &disassembly->parts[disassembly->nr_parts];
	part->code = calloc(1, 2 * size + KSTROBE_STEP_BYTES);
	if (!part->code)
		return kstrobe_no_memory();
	if (kstrobe_image_read(disassembly->object->image, extent.start, part->code, size)) {
		free(part->code);
		return -ENOENT;
	}
	part->marks = part->code + size + KSTROBE_STEP_BYTES;
	part->extent = extent;
	disassembly->nr_parts++;
	return kstrobe_array_push(&disassembly->pending, extent.start);
}

/* Adds the function or the fragment that holds @offset. */
static int add_part(struct kstrobe_disassembly *disassembly, uint32_t offset)
{
	struct kstrobe_extent extent;

	if (!kstrobe_function_extent(disassembly->object, offset, &extent))
		return -ENOENT;
	return add_extent(disassembly, extent);
}

/* Assembly may give a function neither a size nor unwind information. Only its start is certain. */
static int add_sizeless(struct kstrobe_disassembly *disassembly, uint32_t start)
{
	const struct kstrobe_object *object = disassembly->object;
	const struct kstrobe_symbol *symbol = kstrobe_function_at(object, start);
	size_t next = kstrobe_array_rank(&object->symbols, start, start);
	uint64_t end = MIN((uint64_t)start + SIZELESS_REACH, MIN(object->image->size, UINT32_MAX));

	if (!symbol || symbol->start != start || end <= start)
		return -ENOENT;
	if (next < object->symbols.nr)
		end = MIN(end, object->symbols.at[next].start);
	disassembly->is_inconsistent = true;
	return add_extent(disassembly, (struct kstrobe_extent) { .start = start, .end = end });
}

/* A tail call leads to code that has no frame yet, and a jump to a cold part does not. */
static bool is_cold_part(const struct kstrobe_object *object, int64_t target)
{
	const struct kstrobe_symbol *symbol;

	if (target < 0 || target > UINT32_MAX || kstrobe_is_in_plt(object, target))
		return false;
	symbol = kstrobe_function_at(object, target);
	if (symbol && kstrobe_is_fragment(kstrobe_symbol_name(&object->symbols, symbol)))
		return true;
	return kstrobe_frame_is_built(kstrobe_frame_at(object, target));
}

static int add_cold_part(struct kstrobe_disassembly *disassembly, int64_t target)
{
	if (part_at(disassembly, target) || !is_cold_part(disassembly->object, target))
		return 0;
	return add_part(disassembly, target) == -ENOMEM ? -ENOMEM : 0;
}

/* Proofs */

static int follow_jump(struct kstrobe_disassembly *disassembly, int64_t target)
{
	const struct kstrobe_part *part;

	if (add_cold_part(disassembly, target))
		return -ENOMEM;
	part = part_at(disassembly, target);
	if (!part)
		return 0;
	*mark_at(part, target) |= MARK_TARGET;
	return kstrobe_array_push(&disassembly->pending, (uint32_t)target);
}

/* Proves a straight run. A call before the end of a part is one that does not return. */
static int prove_run(struct kstrobe_disassembly *disassembly, uint32_t at)
{
	const struct kstrobe_part *part = part_at(disassembly, at);
	struct kstrobe_instruction instruction;
	bool after_call = false;
	unsigned int i;

	do {
		if (at == part->extent.end) {
			disassembly->runs_on |= !after_call;
			break;
		}
		if (*mark_at(part, at) & MARK_PROVEN)
			break;
		instruction = decode(disassembly, part, at);
		*mark_at(part, at) |= MARK_PROVEN;
		for (i = 1; i < instruction.length; i++)
			*mark_at(part, at + i) |= MARK_INSIDE;
		if (is_direct_jump(&instruction) && follow_jump(disassembly, instruction.target))
			return -ENOMEM;
		if (instruction.flow != KSTROBE_FLOW_PADDING)
			after_call = instruction.flow == KSTROBE_FLOW_CALL;
		at += instruction.length;
	} while (goes_on(&instruction));
	return 0;
}

static int prove_pending(struct kstrobe_disassembly *disassembly)
{
	while (disassembly->pending.nr) {
		if (prove_run(disassembly, disassembly->pending.at[--disassembly->pending.nr]))
			return -ENOMEM;
	}
	return 0;
}

/*
 * Reads the code that is not proven yet. The assembler starts a new row of unwind information after
 * an instruction that changes the frame, so another instruction starts there.
 */
static int prove_by_rows(struct kstrobe_disassembly *disassembly, const struct kstrobe_part *part)
{
	uint32_t at = part->extent.start;
	int error = 0;

	while (at < part->extent.end && !error) {
		struct kstrobe_instruction instruction = decode(disassembly, part, at);
		bool is_proven = *mark_at(part, at) & MARK_PROVEN;

		at += instruction.length;
		if (is_proven)
			continue;
		if (is_direct_jump(&instruction))
			error = add_cold_part(disassembly, instruction.target);
		else if (instruction.moves_sp && goes_on(&instruction) && at < part->extent.end &&
			 kstrobe_row_starts_at(disassembly->object, at))
			error = kstrobe_array_push(&disassembly->pending, at);
		if (!error)
			error = prove_pending(disassembly);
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

static int list_part(struct kstrobe_disassembly *disassembly, const struct kstrobe_part *part)
{
	uint32_t at = part->extent.start;

	while (at < part->extent.end) {
		struct kstrobe_instruction instruction = decode(disassembly, part, at);
		bool is_sound = fits_gap(part, &instruction) &&
				instruction.flow != KSTROBE_FLOW_INVALID;

		instruction.proven = *mark_at(part, at) & MARK_PROVEN;
		instruction.leaves = is_direct_jump(&instruction) &&
				     !part_at(disassembly, instruction.target);
		if (!is_sound && instruction.proven)
			disassembly->is_inconsistent = true;
		else if (!is_sound)
			disassembly->has_data = true;
		if (kstrobe_array_push(&disassembly->instructions, instruction))
			return -ENOMEM;
		at += instruction.length;
	}
	return 0;
}

/* Returns true if the instruction takes the address of a jump table that is used just after it. */
static bool starts_a_dispatch(const struct kstrobe_disassembly *disassembly, size_t index)
{
	size_t end = MIN(index + 1 + DISPATCH_LENGTH, disassembly->instructions.nr);

	if (disassembly->instructions.at[index].step == KSTROBE_STEP_LITERAL)
		return false;
	while (++index < end && disassembly->instructions.at[index].flow == KSTROBE_FLOW_NEXT)
		;
	return index < end && disassembly->instructions.at[index].flow == KSTROBE_FLOW_SWITCH;
}

/*
 * Returns true if control gets there only when a call returns. A call just before data never does.
 */
static bool only_follows_a_call(const struct kstrobe_disassembly *disassembly,
				const struct kstrobe_instruction *instruction)
{
	/* Go takes the address after some of its calls, and keeps no data there. */
	if (disassembly->object->is_go)
		return false;
	for (; instruction > disassembly->instructions.at; instruction--) {
		if (*mark_at(part_at(disassembly, instruction->start), instruction->start) &
		    MARK_TARGET)
			return false;
		if (instruction[-1].flow != KSTROBE_FLOW_PADDING)
			return instruction[-1].flow == KSTROBE_FLOW_CALL;
	}
	return false;
}

/* Hand-written code keeps constants among its instructions, and calls into itself. */
static void look_for_data(struct kstrobe_disassembly *disassembly, size_t index)
{
	const struct kstrobe_instruction *instruction = &disassembly->instructions.at[index];
	const struct kstrobe_instruction *operand;
	const struct kstrobe_part *part = part_at(disassembly, instruction->target);

	if (instruction->flow == KSTROBE_FLOW_CALL && instruction->proven && part &&
	    instruction->target != part->extent.start)
		disassembly->is_inconsistent = true;

	part = part_at(disassembly, instruction->operand);
	if (!part || instruction->operand == part->extent.start ||
	    starts_a_dispatch(disassembly, index))
		return;
	operand = kstrobe_disassembly_find(disassembly, instruction->operand);
	if (*mark_at(part, instruction->operand) & MARK_INSIDE) {
		disassembly->is_inconsistent = true;
		return;
	}
	if (!operand || !operand->proven)
		disassembly->has_data = true;
	else if (instruction->step == KSTROBE_STEP_LITERAL ||
		 only_follows_a_call(disassembly, operand))
		disassembly->is_inconsistent = true;
}

int kstrobe_disassembly_init(struct kstrobe_disassembly *disassembly,
			     const struct kstrobe_object *object, uint32_t start)
{
	size_t i;
	int error;

	*disassembly = (struct kstrobe_disassembly) { .object = object };
	if (!object->machine || !kstrobe_isa_find(object->machine)->decode)
		return -ENOENT;
	disassembly->isa = kstrobe_isa_find(object->machine);
	error = add_part(disassembly, start);
	if (error == -ENOENT)
		error = add_sizeless(disassembly, start);
	if (error)
		return error;
	if (kstrobe_array_push(&disassembly->pending, start) || prove_pending(disassembly))
		return -ENOMEM;

	for (i = 0; i < disassembly->nr_parts; i++) {
		if (prove_by_rows(disassembly, &disassembly->parts[i]))
			return -ENOMEM;
	}
	for (i = 0; i < disassembly->nr_parts; i++) {
		if (list_part(disassembly, &disassembly->parts[i]))
			return -ENOMEM;
	}
	if (kstrobe_array_sort_by_start(&disassembly->instructions))
		return -ENOMEM;
	for (i = 0; i < disassembly->instructions.nr; i++)
		look_for_data(disassembly, i);
	return 0;
}

void kstrobe_disassembly_deinit(struct kstrobe_disassembly *disassembly)
{
	size_t i;

	for (i = 0; i < disassembly->nr_parts; i++)
		free(disassembly->parts[i].code);
	free(disassembly->pending.at);
	free(disassembly->instructions.at);
}

const struct kstrobe_instruction *
kstrobe_disassembly_find(const struct kstrobe_disassembly *disassembly, uint32_t start)
{
	size_t rank = kstrobe_array_rank(&disassembly->instructions, start, start);

	if (!rank || disassembly->instructions.at[rank - 1].start != start)
		return NULL;
	return &disassembly->instructions.at[rank - 1];
}

bool kstrobe_disassembly_overlaps(const struct kstrobe_disassembly *disassembly, uint32_t start)
{
	const struct kstrobe_part *part = part_at(disassembly, start);

	return part && *mark_at(part, start) & MARK_INSIDE;
}

bool kstrobe_disassembly_is_exclusive(const struct kstrobe_disassembly *disassembly, uint32_t start)
{
	const struct kstrobe_part *part = part_at(disassembly, start);
	struct kstrobe_code code = { .machine = disassembly->object->machine };

	if (!part)
		return false;
	code.bytes = kstrobe_bytes(part->code, part->extent.end - part->extent.start);
	return kstrobe_code_is_exclusive(&code, start - part->extent.start);
}
