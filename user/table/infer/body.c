// SPDX-License-Identifier: GPL-2.0-only
/*
 * Completes CFI that describes only a function's body.
 *
 * That is enough for exceptions, which pass only through calls. For arm64, LLVM up to 14 writes one rule
 * after the prologue, and never takes it back. LuaJIT has one rule for its whole interpreter, with its
 * entries, exits and helpers. In either, a sample that is outside the frame would skip its caller.
 *
 * Such code may be most of a large file, so only the instructions round the frame's two ends are followed.
 */
#include "base/log.h"
#include "isa/isa.h"
#include "table/infer/body.h"
#include "table/window.h"

/* A smaller function that starts with a frame is taken for the cold part of another. */
#define MIN_INTERPRETER_SIZE	(8U << 10)
#define MAX_FUNCTION_SIZE	(1U << 20)
/* No prologue or epilogue has more instructions. */
#define MAX_END_LENGTH		64

enum state { AS_GIVEN, PARTLY_FRAMED, BARE };

struct place {
	uint32_t at;
	struct kstrobe_frame frame;
};

struct completion {
	struct kstrobe_builder *builder;
	const struct kstrobe_isa *isa;
	struct kstrobe_code_window window;

	/* These are about the function at hand. Offsets count from its start. */
	const uint8_t *code;
	uint32_t size;
	uint32_t body_start;		/* where the CFI gives the frame */
	bool is_interpreter;
	struct kstrobe_frame body;
	bool has_bare_switch;		/* it jumps through a register while it has no frame */
	struct kstrobe_buffer states;	/* has an enum state for each offset at which an instruction could start */
	DECLARE_ARRAY(struct place, pending);
	struct kstrobe_patches patches;		/* each is of one instruction */
};

static struct kstrobe_insn peek(const struct completion *completion, uint32_t at)
{
	return kstrobe_isa_peek(completion->isa, completion->code + at, completion->size - at);
}

static enum state state_at(const struct completion *completion, uint32_t at)
{
	return completion->states.at[at >> completion->isa->alignment_shift];
}

static bool is_patched(const struct completion *completion, uint32_t at)
{
	return state_at(completion, at) != AS_GIVEN;
}

static bool is_inside(const struct completion *completion, int64_t at)
{
	return at >= 0 && at < completion->size;
}

static int patch(struct completion *completion, uint32_t at, uint32_t length, const struct kstrobe_frame *frame)
{
	struct kstrobe_patch added = {
		.start = at, .end = at + length, .rule = kstrobe_frame_rule(completion->isa->machine, frame),
	};

	/* The function does have unwind info, so advice to build it with some would mislead. */
	if (added.rule.kind == KSTROBE_RULE_NONE)
		added.rule.kind = KSTROBE_RULE_UNSUPPORTED;
	completion->states.at[at >> completion->isa->alignment_shift] =
		frame->sp == completion->isa->entry_frame.sp ? BARE : PARTLY_FRAMED;
	return kstrobe_array_push(&completion->patches, added);
}

/* Following */

/* The instructions are scheduled after the CFI has been placed, so only they can tell where the frame is complete. */
static bool is_in_body(const struct completion *completion, const struct place *place)
{
	const struct kstrobe_frame *body = &completion->body, *frame = &place->frame;

	return place->at >= completion->body_start &&
	       (body->fp == KSTROBE_UNKNOWN ? frame->sp == body->sp : frame->fp == body->fp) &&
	       !memcmp(frame->saved, body->saved, sizeof(frame->saved));
}

/* Patches a straight run of instructions. It is in the body only after its first, which may start an epilogue. */
static int run(struct completion *completion, struct place place)
{
	const struct kstrobe_isa *isa = completion->isa;
	bool has_left_body = !is_in_body(completion, &place);
	struct kstrobe_insn insn;
	struct kstrobe_run state;

	kstrobe_isa_start_run(isa, &place.frame, &state);
	do {
		const struct place before = place;

		if (!is_inside(completion, place.at) || is_patched(completion, place.at) ||
		    (has_left_body && is_in_body(completion, &place)))
			return 0;
		has_left_body |= !is_in_body(completion, &place);
		insn = kstrobe_isa_step(isa, kstrobe_bytes(completion->code + place.at, completion->size - place.at),
					&place.frame, &state);
		if (insn.flow == KSTROBE_FLOW_CALL || insn.flow == KSTROBE_FLOW_INVALID)
			return 0;
		if (patch(completion, before.at, insn.length, &before.frame))
			return -ENOMEM;
		if (insn.has_target && is_inside(completion, before.at + insn.target) &&
		    kstrobe_array_push(&completion->pending, (struct place) { before.at + insn.target, place.frame }))
			return -ENOMEM;
		place.at += insn.length;
	} while (insn.flow <= KSTROBE_FLOW_BRANCH);
	completion->has_bare_switch |= insn.flow == KSTROBE_FLOW_SWITCH;
	return 0;
}

/* Patches all that is reached from @at, up to a call, a return or the body. */
static int follow(struct completion *completion, uint32_t at, const struct kstrobe_frame *frame)
{
	int error = run(completion, (struct place) { at, *frame });

	while (!error && completion->pending.nr) {
		const struct place place = completion->pending.at[--completion->pending.nr];

		if (!is_in_body(completion, &place))
			error = run(completion, place);
	}
	return error;
}

/* The two ends */

/* What a straight run of instructions does to the frame. */
struct effect {
	int64_t freed;		/* is negative if it lowers sp */
	int64_t fp_slot;	/* how far above the first sp it loads fp from, or -1 */
};

static struct effect find_effect(const struct completion *completion, uint32_t at)
{
	const struct kstrobe_machine *machine = completion->isa->machine;
	struct kstrobe_constants constants = { 0 };
	struct kstrobe_reg_values values;
	struct kstrobe_value sp, fp;
	unsigned int nr, i;

	kstrobe_values_init(&values);
	for (nr = 0; nr < MAX_END_LENGTH && at < completion->size; nr++) {
		struct kstrobe_insn insn =
			completion->isa->decode(kstrobe_bytes(completion->code + at, completion->size - at), &constants);

		if (insn.flow > KSTROBE_FLOW_PADDING)
			break;
		for (i = 0; i < insn.nr_moves; i++)
			kstrobe_values_apply(&values, &insn.moves[i]);
		at += insn.length;
	}
	sp = kstrobe_values_get(&values, machine->sp);
	fp = kstrobe_values_get(&values, machine->fp);
	return (struct effect) {
		.freed = sp.symbol == machine->sp && !sp.is_loaded ? sp.addend : 0,
		.fp_slot = fp.symbol == machine->sp && fp.is_loaded ? fp.offset : -1,
	};
}

/* The record may be loaded some instructions before sp is raised. Only instructions of one length can be read backwards. */
static uint32_t find_start_of_epilogue(const struct completion *completion, uint32_t raise)
{
	uint32_t back, step = kstrobe_isa_alignment(completion->isa);
	struct kstrobe_insn own = peek(completion, raise);

	if (kstrobe_insn_writes(&own, completion->isa->machine->fp))
		return raise;
	for (back = step; step > 1 && back <= MIN(raise, MAX_END_LENGTH * step); back += step) {
		struct kstrobe_insn insn = peek(completion, raise - back);

		if (insn.flow > KSTROBE_FLOW_PADDING || is_patched(completion, raise - back))
			break;
		if (kstrobe_insn_writes(&insn, completion->isa->machine->fp))
			return raise - back;
	}
	return raise;
}

/* The instruction at @at raises sp. It is part of an epilogue if its run frees the body's whole frame. */
static int try_epilogue(struct completion *completion, uint32_t at)
{
	struct kstrobe_frame frame = completion->body;
	struct effect effect;
	int64_t depth;

	if (frame.fp != KSTROBE_UNKNOWN)
		at = find_start_of_epilogue(completion, at);
	effect = find_effect(completion, at);
	depth = effect.freed + completion->isa->entry_frame.sp;
	if (frame.fp == KSTROBE_UNKNOWN ? depth != frame.sp :
	    effect.fp_slot < 0 || depth - effect.fp_slot != frame.saved[KSTROBE_SAVED_FP])
		return 0;
	frame.sp = (int32_t)depth;
	return follow(completion, at, &frame);
}

/* A run that builds the body's frame is an entry. */
static int try_prologue(struct completion *completion, uint32_t at)
{
	const struct kstrobe_frame *entry = &completion->isa->entry_frame, *body = &completion->body;
	int64_t depth = entry->sp - find_effect(completion, at).freed;

	return (body->fp == KSTROBE_UNKNOWN ? depth == body->sp : depth >= body->fp) ? follow(completion, at, entry) : 0;
}

/* An interpreter has several entries, and a call within it leads to a helper. */
static int try_entries(struct completion *completion, uint32_t at, uint32_t run_start, const struct kstrobe_insn *insn)
{
	if (insn->flow == KSTROBE_FLOW_CALL && insn->has_target && is_inside(completion, at + insn->target))
		return follow(completion, at + insn->target, &completion->isa->entry_frame);
	return kstrobe_insn_moves_by(insn, completion->isa->machine->sp) < 0 ? try_prologue(completion, run_start) : 0;
}

static int find_ends(struct completion *completion)
{
	const struct kstrobe_isa *isa = completion->isa;
	uint32_t at, length, run_start = 0;
	int error = 0;

	for (at = 0; at < completion->size && !error; at += length) {
		struct kstrobe_insn insn;

		if (!completion->is_interpreter)
			at += isa->skip_to_sp(kstrobe_bytes(completion->code + at, completion->size - at));
		insn = peek(completion, at);
		length = insn.length;
		if (insn.flow > KSTROBE_FLOW_PADDING)
			run_start = at + length;
		if (at == completion->size || is_patched(completion, at))
			continue;
		if (kstrobe_insn_moves_by(&insn, isa->machine->sp) > 0)
			error = try_epilogue(completion, at);
		else if (completion->is_interpreter)
			error = try_entries(completion, at, run_start, &insn);
	}
	return error;
}

/* Returns true if the instruction leads to code that has no frame, or out of the function, without making one. */
static bool leads_out(const struct completion *completion, uint32_t at, const struct kstrobe_insn *insn)
{
	int64_t target = at + insn->target;

	if (insn->flow == KSTROBE_FLOW_CALL || kstrobe_insn_writes(insn, completion->isa->machine->sp))
		return false;
	return insn->flow == KSTROBE_FLOW_RETURN ||
	       (insn->has_target && (!is_inside(completion, target) || state_at(completion, target) == BARE)) ||
	       (insn->flow <= KSTROBE_FLOW_BRANCH && state_at(completion, at + insn->length) == BARE);
}

/* Nothing says where a jump through a table leads, so the cases that have no frame are found from their ends. */
static int find_bare_cases(struct completion *completion)
{
	uint32_t at, step = kstrobe_isa_alignment(completion->isa);
	int pass;

	for (pass = 0; pass < 2; pass++) {
		for (at = completion->size; at > completion->body_start;) {
			struct kstrobe_insn insn = peek(completion, at -= step);

			if (!is_patched(completion, at) && leads_out(completion, at, &insn) &&
			    follow(completion, at, &completion->isa->entry_frame))
				return -ENOMEM;
		}
	}
	return 0;
}

/* The functions */

/* Returns true if the function's CFI is of either kind, and then takes the body's frame from that. */
static bool describes_only_body(struct completion *completion, const struct kstrobe_span *span)
{
	const struct kstrobe_builder *builder = completion->builder;
	size_t last = span->first_row + span->nr_rows - 1;

	completion->size = (span->end - span->start) & -kstrobe_isa_alignment(completion->isa);
	completion->is_interpreter = span->nr_rows == 1 && completion->size >= MIN_INTERPRETER_SIZE;
	if (!completion->is_interpreter && (span->nr_rows > 2 || !completion->isa->skip_to_sp))
		return false;
	completion->body_start = builder->rows.at[last].offset - span->start;
	return (span->origin == KSTROBE_FROM_EH_FRAME || span->origin == KSTROBE_FROM_DEBUG_FRAME) &&
	       completion->size <= MAX_FUNCTION_SIZE && completion->body_start < completion->size &&
	       !kstrobe_builder_rule(builder, span->first_row)->cfa_offset == (span->nr_rows == 2) &&
	       kstrobe_frame_from_rule(builder->machine, kstrobe_builder_rule(builder, last), &completion->body) &&
	       completion->body.sp != completion->isa->entry_frame.sp;
}

static int complete_function(struct completion *completion, size_t index)
{
	const struct kstrobe_span *span = &completion->builder->spans.at[index];
	int error = kstrobe_code_window_read(&completion->window, (struct kstrobe_extent) { span->start, span->end },
					     &completion->code);
	bool has_cases;

	completion->states.nr = 0;
	completion->has_bare_switch = false;
	if (!error)
		error = kstrobe_array_extend(&completion->states, (completion->size >> completion->isa->alignment_shift) + 1);
	if (!error)
		error = completion->body_start ? follow(completion, 0, &completion->isa->entry_frame) : try_prologue(completion, 0);
	has_cases = completion->has_bare_switch && !completion->is_interpreter;
	if (!error)
		error = find_ends(completion);
	if (!error && has_cases)
		error = find_bare_cases(completion);
	return error ? error : kstrobe_builder_patch(completion->builder, index, &completion->patches);
}

int kstrobe_complete_cfi(struct kstrobe_builder *builder)
{
	struct completion completion = {
		.builder = builder, .isa = kstrobe_isa_find(builder->machine), .window.image = builder->image,
	};
	int error = 0;
	size_t i;

	for (i = 0; i < builder->nr_sorted && !error; i++) {
		if (describes_only_body(&completion, &builder->spans.at[i]))
			error = complete_function(&completion, i);
	}
	free(completion.window.bytes.at);
	free(completion.states.at);
	free(completion.pending.at);
	free(completion.patches.at);
	return error;
}
