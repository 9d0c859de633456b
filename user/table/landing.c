// SPDX-License-Identifier: GPL-2.0-only
/*
 * Corrects the rules of the functions by which libgcc lands an exception.
 *
 * _Unwind_RaiseException() and its three relatives save every register on entry. To land, they have
 * a helper overwrite those slots with the handler's values, and then run their epilogue. Their CFI
 * goes on calling the slots the caller's, so a walk would skip to the handler's caller. But each of
 * them has also described its own caller in a struct _Unwind_Context, which stays as it is.
 *
 * The functions are often linked statically and stripped, so they are recognized by their code.
 */
#include "base/log.h"
#include "isa/isa.h"
#include "table/landing.h"

#define MAX_FUNCTION_SIZE	2048
#define MAX_HOOK_SIZE		16
/* The real functions jump back once at most on their way out. */
#define MAX_PASSES		4

static const struct convention {
	uint8_t first_argument, second_argument;
	uint16_t context_ra;	/* the offset of the return address in struct _Unwind_Context */
} conventions[] = {
	[KSTROBE_ISA_X86_64] = { .first_argument = 5, .second_argument = 4, .context_ra = 152 },
	[KSTROBE_ISA_A64] = { .first_argument = 0, .second_argument = 1, .context_ra = 792 },
	/* libgcc passes the arguments of its own functions in registers. */
	[KSTROBE_ISA_I386] = { .first_argument = 0, .second_argument = 2, .context_ra = 76 },
};

struct lander {
	const struct kstrobe_isa *isa;
	const struct kstrobe_image *image;
	struct kstrobe_span span;
	uint32_t size;
	uint8_t code[MAX_FUNCTION_SIZE];
	struct kstrobe_extent calls;		/* from the one that overwrites to the end of the next */
	bool is_leaving[MAX_FUNCTION_SIZE];	/* is set for each instruction that can follow those */
};

static struct kstrobe_insn insn_at(const struct lander *lander, uint32_t at)
{
	return kstrobe_isa_peek(lander->isa, lander->code + at, lander->size - at);
}

static bool does_nothing(const struct lander *lander, int64_t function)
{
	uint8_t code[MAX_HOOK_SIZE];
	struct kstrobe_insn insn;
	uint32_t at;

	if (function < 0 || (uint64_t)function + sizeof(code) > lander->image->size ||
	    kstrobe_image_read(lander->image, function, code, sizeof(code)))
		return false;
	for (at = 0; at < sizeof(code); at += insn.length) {
		insn = kstrobe_isa_peek(lander->isa, code + at, sizeof(code) - at);
		if (insn.nr_moves || insn.flow > KSTROBE_FLOW_PADDING)
			break;
	}
	return insn.flow == KSTROBE_FLOW_RETURN;
}

/*
 * Finds the call that overwrites the slots. The next call after it is to an empty function, on which
 * debuggers set a breakpoint.
 */
static bool find_calls(struct lander *lander)
{
	uint32_t at, last_call = 0;
	struct kstrobe_insn insn;

	for (at = 0; at < lander->size; at += insn.length) {
		insn = insn_at(lander, at);
		if (insn.flow == KSTROBE_FLOW_CALL && insn.has_target && last_call &&
		    does_nothing(lander, lander->span.start + at + insn.target)) {
			lander->calls = (struct kstrobe_extent) { .start = last_call, .end = at + insn.length };
			return true;
		}
		if (insn.flow > KSTROBE_FLOW_PADDING)
			last_call = insn.flow == KSTROBE_FLOW_CALL ? at : 0;
	}
	return false;
}

/*
 * Returns the depth of the context, or KSTROBE_UNKNOWN. The call that fills it in takes its address,
 * and then the CFA.
 */
static int32_t find_context(const struct lander *lander, const struct convention *convention)
{
	struct kstrobe_frame frame = lander->isa->entry_frame;
	struct kstrobe_insn insn;
	struct kstrobe_run run;
	uint32_t at;

	kstrobe_isa_start_run(lander->isa, &frame, &run);
	for (at = 0; at < lander->size; at += insn.length) {
		insn = kstrobe_isa_step(lander->isa, kstrobe_bytes(lander->code + at, lander->size - at),
					&frame, &run);
		if (insn.flow == KSTROBE_FLOW_CALL &&
		    !kstrobe_frame_depth(&run.values, convention->second_argument))
			return kstrobe_frame_depth(&run.values, convention->first_argument);
	}
	return KSTROBE_UNKNOWN;
}

static void mark(struct lander *lander, int64_t at)
{
	if (at >= 0 && at < lander->size)
		lander->is_leaving[at] = true;
}

static void mark_reachable(struct lander *lander, uint32_t from)
{
	struct kstrobe_insn insn;
	uint32_t at;
	int pass;

	mark(lander, from);
	for (pass = 0; pass < MAX_PASSES; pass++) {
		for (at = 0; at < lander->size; at += insn.length) {
			insn = insn_at(lander, at);
			if (!lander->is_leaving[at])
				continue;
			if (insn.flow <= KSTROBE_FLOW_BRANCH || insn.flow == KSTROBE_FLOW_CALL)
				mark(lander, at + insn.length);
			if (insn.flow == KSTROBE_FLOW_BRANCH || insn.flow == KSTROBE_FLOW_JUMP)
				mark(lander, at + insn.target);
		}
	}
}

/* Returns what @rule becomes once the slots may be overwritten. */
static struct kstrobe_rule by_context(const struct convention *convention, int32_t context,
				      struct kstrobe_rule rule)
{
	int which;

	if (rule.kind != KSTROBE_RULE_OFFSET || context <= convention->context_ra)
		return (struct kstrobe_rule) { .kind = KSTROBE_RULE_UNSUPPORTED };
	for (which = 0; which < KSTROBE_NR_SAVED; which++) {
		if (rule.where[which] != KSTROBE_WHERE_SAME)
			rule.where[which] = KSTROBE_WHERE_LOST;
		rule.offset[which] = 0;
	}
	rule.where[KSTROBE_SAVED_RA] = KSTROBE_WHERE_CFA;
	rule.offset[KSTROBE_SAVED_RA] = convention->context_ra - context;
	return rule;
}

/* The last instructions write to the handler's frame too, so nothing can be made of those. */
static int add_rows(struct kstrobe_builder *builder, const struct lander *lander)
{
	const struct convention *convention = &conventions[builder->machine->isa];
	int32_t context = find_context(lander, convention);
	int error = 0;
	uint32_t at;

	for (at = 0; at < lander->size && !error; at += insn_at(lander, at).length) {
		struct kstrobe_rule rule = *kstrobe_builder_rule_at(builder, &lander->span,
								    lander->span.start + at);

		if (lander->is_leaving[at])
			rule = (struct kstrobe_rule) { .kind = KSTROBE_RULE_UNSUPPORTED };
		else if (at >= lander->calls.start && at < lander->calls.end)
			rule = by_context(convention, context, rule);
		error = kstrobe_builder_row(builder, lander->span.start + at, &rule);
	}
	return error;
}

int kstrobe_landing_correct(struct kstrobe_builder *builder, size_t index)
{
	struct lander lander = {
		.isa = kstrobe_isa_find(builder->machine),
		.image = builder->image,
		.span = builder->spans.at[index],
	};
	int error;

	lander.size = lander.span.end - lander.span.start;
	if (lander.size > MAX_FUNCTION_SIZE)
		return 0;
	error = kstrobe_image_read(builder->image, lander.span.start, lander.code, lander.size);
	if (error || !find_calls(&lander))
		return error;

	mark_reachable(&lander, lander.calls.end);
	error = add_rows(builder, &lander);
	if (!error)
		kstrobe_builder_replace(builder, index);
	return error;
}
