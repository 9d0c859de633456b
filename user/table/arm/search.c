// SPDX-License-Identifier: GPL-2.0-only
/* Chooses where to explore a region of AArch32 code from: known functions first, then guesses. */
#include <ctype.h>
#include <errno.h>

#include "table/arm/ahead.h"
#include "table/arm/explore.h"
#include "table/arm/search.h"

#define MIN_SENTENCE	32
#define MAX_SENTENCE	256
#define THUMB_MOV_IP_SP	0x46ec

enum { NR_SIGRETURN = 119, NR_RT_SIGRETURN = 173, SYSCALL_REG = 7 };

/* What the sweep knows of the function that it is in. */
struct surroundings {
	bool is_thumb;
	bool has_frame, has_jump;	/* it has made a call, or a computed jump, with @frame */
	uint32_t searched_to;		/* it has no computed jump before this */
	struct kstrobe_arm_frame frame;
};

int kstrobe_arm_list_function(struct kstrobe_arm_code *code, uint32_t place)
{
	if (place >= code->size || kstrobe_arm_cell(code, place)->flags & KSTROBE_ARM_LISTED)
		return 0;
	kstrobe_arm_cell(code, place)->flags |= KSTROBE_ARM_LISTED;
	return kstrobe_array_push(&code->starts, place);
}

static bool is_free(const struct kstrobe_arm_code *code, uint32_t place)
{
	return !(kstrobe_arm_cell(code, place)->flags & KSTROBE_ARM_TAKEN);
}

/* A trampoline sets r7 to the number of a sigreturn, and calls the kernel. Returns an enum kstrobe_arm_verdict. */
static int try_trampoline(struct kstrobe_arm_code *code, uint32_t place)
{
	struct kstrobe_arm_insn set = kstrobe_arm_peek(code, place), call;
	struct kstrobe_rule rule = { .kind = KSTROBE_RULE_SIGNAL };
	uint32_t at, end;
	int number;

	if (set.op != KSTROBE_ARM_SET || set.rd != SYSCALL_REG || (set.immediate != NR_SIGRETURN && set.immediate != NR_RT_SIGRETURN))
		return KSTROBE_ARM_REFUTED;
	call = kstrobe_arm_peek(code, place + set.length);
	if (call.op != KSTROBE_ARM_SYSTEM_CALL)
		return KSTROBE_ARM_REFUTED;
	if (set.immediate == NR_SIGRETURN)
		rule.cfa_offset = kstrobe_aarch32.plain_signal.at_trampoline;
	number = kstrobe_struct_set_add(&code->rules, &rule);
	if (number < 0 || number > UINT16_MAX)
		return MIN(number, KSTROBE_ARM_REFUTED);
	end = place + set.length + call.length;
	for (at = place; at < end; at += 2)
		*kstrobe_arm_cell(code, at) = (struct kstrobe_arm_cell) { .flags = KSTROBE_ARM_INSIDE };
	*kstrobe_arm_cell(code, place) = (struct kstrobe_arm_cell) {
		.flags = KSTROBE_ARM_DONE | KSTROBE_ARM_START | kstrobe_arm_mode(place), .number = number,
	};
	return KSTROBE_ARM_PROVED;
}

static int try_function(struct kstrobe_arm_code *code, uint32_t place, const struct kstrobe_arm_frame *frame,
			enum kstrobe_arm_claim claim)
{
	int verdict = try_trampoline(code, place);

	if (verdict == KSTROBE_ARM_REFUTED)
		verdict = kstrobe_arm_explore(code, &(struct kstrobe_arm_path) { place, *frame }, claim);
	if (verdict == KSTROBE_ARM_PROVED)
		kstrobe_arm_cell(code, place)->flags |= KSTROBE_ARM_START;
	return verdict;
}

/* The PLT pushes lr before it jumps to the loader's resolver, which starts by pushing the arguments. */
static int try_resolver(struct kstrobe_arm_code *code, uint32_t place)
{
	struct kstrobe_arm_insn first = kstrobe_arm_peek(code, place);
	struct kstrobe_arm_frame frame = kstrobe_arm_entry_frame;

	if (first.op != KSTROBE_ARM_STORE || first.rn != KSTROBE_ARM_SP || first.writeback >= 0 || first.nr_regs < 4 ||
	    first.regs[3] != 3 || kstrobe_arm_look_ahead(code, place) != KSTROBE_ARM_CALLS)
		return KSTROBE_ARM_REFUTED;
	frame.sp = sizeof(uint32_t);
	frame.slot[KSTROBE_SAVED_RA] = sizeof(uint32_t);
	frame.holders[KSTROBE_SAVED_RA] = 0;
	return try_function(code, place, &frame, KSTROBE_ARM_GUESSED_PART);
}

/* Explores the functions that are known to exist. Exploring one lists those that it calls. */
static int follow_starts(struct kstrobe_arm_code *code)
{
	while (code->starts.nr) {
		uint32_t place = code->starts.at[--code->starts.nr];
		struct kstrobe_arm_cell *cell = kstrobe_arm_cell(code, place);
		int verdict;

		if (cell->flags & KSTROBE_ARM_DONE && !kstrobe_arm_rule(code, cell)->cfa_offset)
			cell->flags |= KSTROBE_ARM_START;
		if (!is_free(code, place))
			continue;
		verdict = try_resolver(code, place);
		if (verdict >= 0 && verdict != KSTROBE_ARM_PROVED)
			verdict = try_function(code, place, &kstrobe_arm_entry_frame, KSTROBE_ARM_KNOWN_START);
		if (verdict < 0)
			return verdict;
	}
	return 0;
}

/* The sweep */

static void pass_cell(const struct kstrobe_arm_code *code, const struct kstrobe_arm_cell *cell, struct surroundings *around)
{
	if (!(cell->flags & KSTROBE_ARM_DONE))
		return;
	if (cell->flags & KSTROBE_ARM_START)
		*around = (struct surroundings) { .searched_to = around->searched_to };
	around->is_thumb = cell->flags & KSTROBE_ARM_THUMB;
	if (cell->flags & KSTROBE_ARM_IS_JUMP || (cell->flags & KSTROBE_ARM_IS_CALL && !around->has_jump)) {
		around->has_frame = kstrobe_arm_frame_from_rule(kstrobe_arm_rule(code, cell), &around->frame);
		around->has_jump = cell->flags & KSTROBE_ARM_IS_JUMP;
	}
}

/* The code that a computed jump leads to may come before it. */
static void look_for_jump(const struct kstrobe_arm_code *code, uint32_t at, struct surroundings *around)
{
	if (around->has_jump || at < around->searched_to)
		return;
	for (; at < code->size && !(kstrobe_arm_cell(code, at)->flags & (KSTROBE_ARM_START | KSTROBE_ARM_LISTED)); at += 2) {
		if (kstrobe_arm_cell(code, at)->flags & KSTROBE_ARM_IS_JUMP)
			return pass_cell(code, kstrobe_arm_cell(code, at), around);
	}
	around->searched_to = at;
}

/* Assembly may sign itself with a sentence, and almost any text passes for Thumb code. */
static uint32_t sentence_at(const struct kstrobe_arm_code *code, uint32_t at)
{
	uint32_t length = 0, nr_spaces = 0;

	for (; at + length < code->size && length < MAX_SENTENCE && isprint(code->bytes[at + length]) && is_free(code, at + length); length++)
		nr_spaces += code->bytes[at + length] == ' ';
	return length >= MIN_SENTENCE && nr_spaces >= 2 && length < MAX_SENTENCE ? roundup(length, 2) : 0;
}

/* Returns the bytes of padding at @at. A linker fills with zeros, or with an undefined instruction. */
static uint32_t padding_at(const struct kstrobe_arm_code *code, uint32_t at, bool is_thumb)
{
	struct kstrobe_bytes bytes = kstrobe_arm_bytes(code, at);
	struct kstrobe_arm_insn insn = kstrobe_arm_peek(code, at + is_thumb);
	uint32_t word = kstrobe_read_u32(&bytes);

	if ((insn.op == KSTROBE_ARM_NOP || insn.op == KSTROBE_ARM_TRAP) && is_free(code, at + insn.length - 2))
		return insn.length;
	/* The lower half of an A32 instruction may be zero. */
	if (!(uint16_t)word && (at % 4 || word >> 28 != KSTROBE_ARM_ALWAYS))
		return 2;
	return (uint16_t)word == 0xd4d4 ? 2 : 0;
}

/* Most A32 instructions have the same top four bits. So do the first words of a Thumb veneer, and of much assembly. */
static bool is_likely_thumb(const struct kstrobe_arm_code *code, uint32_t at, bool follows_thumb)
{
	struct kstrobe_bytes bytes = kstrobe_arm_bytes(code, at);
	uint32_t word = kstrobe_read_u32(&bytes);
	bool first = word >> 28 == KSTROBE_ARM_ALWAYS;
	bool second = kstrobe_read_u32(&bytes) >> 28 == KSTROBE_ARM_ALWAYS;

	return at % 4 || (uint16_t)word == KSTROBE_THUMB_BX_PC || (uint16_t)word == THUMB_MOV_IP_SP ||
	       (follows_thumb ? !first || !second : !first && !second);
}

static int try_part(struct kstrobe_arm_code *code, uint32_t place, const struct kstrobe_arm_frame *frame)
{
	const struct kstrobe_rule listed = kstrobe_exidx_find(code->exidx, code->address + place).rule;
	const struct kstrobe_rule guessed = kstrobe_arm_frame_rule(frame, false);

	if (kstrobe_arm_rules_conflict(&listed, &guessed))
		return KSTROBE_ARM_REFUTED;
	return kstrobe_arm_explore(code, &(struct kstrobe_arm_path) { place, *frame }, KSTROBE_ARM_GUESSED_PART);
}

/* Code that nothing has reached is a function, or else a part of the one around it. */
static int guess(struct kstrobe_arm_code *code, uint32_t at, const struct surroundings *around)
{
	enum kstrobe_arm_claim claim = around->has_jump && around->has_frame ? KSTROBE_ARM_STRICT_START : KSTROBE_ARM_GUESSED_START;
	uint32_t place = at + is_likely_thumb(code, at, around->is_thumb);
	/* A Thumb trampoline would also pass for one A32 instruction. */
	int verdict = try_trampoline(code, at + 1);

	if (verdict == KSTROBE_ARM_REFUTED)
		verdict = try_function(code, place, &kstrobe_arm_entry_frame, claim);
	if (verdict == KSTROBE_ARM_REFUTED)
		verdict = try_resolver(code, place);
	if (verdict == KSTROBE_ARM_REFUTED && around->has_frame)
		verdict = try_part(code, at + around->is_thumb, &around->frame);
	if (verdict == KSTROBE_ARM_REFUTED && !(at % 4))
		verdict = try_function(code, place ^ 1, &kstrobe_arm_entry_frame, KSTROBE_ARM_STRICT_START);
	return verdict;
}

/*
 * Moves past a failed guess, to the next prologue or to the end of its straight run. What follows a
 * prologue that has failed is no part of the function before it.
 */
static uint32_t skip_run(struct kstrobe_arm_code *code, uint32_t start, struct surroundings *around)
{
	uint32_t place = start + (around->is_thumb || start % 4);
	struct kstrobe_arm_insn insn;
	uint8_t it_state = 0;

	do {
		insn = kstrobe_arm_decode(code, place, &it_state);
		if (kstrobe_arm_pushes_link(&insn) && place / 2 != start / 2)
			break;
		if (kstrobe_arm_pushes_link(&insn))
			around->has_frame = false;
		place += insn.op == KSTROBE_ARM_UNDEFINED && place & 1 ? 2 : insn.length;
	} while (place < code->size && is_free(code, place) && insn.op != KSTROBE_ARM_UNDEFINED &&
		 (insn.condition != KSTROBE_ARM_ALWAYS || (insn.op != KSTROBE_ARM_BRANCH && !kstrobe_arm_jumps_indirectly(&insn))));
	return place & ~1U;
}

static int sweep(struct kstrobe_arm_code *code)
{
	struct surroundings around = { 0 };
	uint32_t at = 0;

	while (at < code->size && code->steps_left) {
		uint32_t padding;
		int verdict;

		if (!is_free(code, at)) {
			pass_cell(code, kstrobe_arm_cell(code, at), &around);
			at += 2;
			continue;
		}
		padding = padding_at(code, at, around.is_thumb || at % 4) ?: sentence_at(code, at);
		if (padding) {
			for (; padding; padding -= 2, at += 2)
				kstrobe_arm_cell(code, at)->flags |= KSTROBE_ARM_DATA;
			continue;
		}
		look_for_jump(code, at, &around);
		verdict = guess(code, at, &around);
		if (verdict >= 0)
			verdict = follow_starts(code);
		if (verdict < 0)
			return verdict;
		if (is_free(code, at))
			at = skip_run(code, at, &around);
	}
	return 0;
}

int kstrobe_arm_search(struct kstrobe_arm_code *code, uint32_t entry_point)
{
	struct kstrobe_arm_frame root = kstrobe_arm_entry_frame;
	int error = 0;

	root.flags = KSTROBE_ARM_ROOT;
	if (entry_point < code->size && is_free(code, entry_point))
		error = try_function(code, entry_point, &root, KSTROBE_ARM_KNOWN_START);
	if (error >= 0)
		error = follow_starts(code);
	return error ? error : sweep(code);
}
