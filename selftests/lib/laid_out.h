/* SPDX-License-Identifier: GPL-2.0-only */
/* A short way to give the model its rules and its stack, and to say what a walk should find there. */
#ifndef KSTROBE_TEST_LAID_OUT_H
#define KSTROBE_TEST_LAID_OUT_H

#include "kstrobe/kstrobe.h"
#include "lib/model.h"
#include "lib/test.h"
#include "table/builder.h"
#include "unwind/lookup.h"

/* Function N is 256 bytes, with one rule throughout. Its calls return to its middle. */
#define AT(function)		(MODEL_CODE + 256ULL * (function))
#define RETURN_TO(function)	(AT(function) + 128)
#define WORD(index)		(MODEL_STACK + 8ULL * (index))

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R9 = 9, R11 = 11, X15 = 15, X29 = 29, X30, SP };

#define ROOT		{ KSTROBE_RULE_ROOT }
#define SIGNAL		{ KSTROBE_RULE_SIGNAL }
#define CALL(reg, size, ...) \
	{ KSTROBE_RULE_OFFSET, .cfa_reg = reg, .cfa_offset = size, __VA_ARGS__ }
#define SAVED(which, at) \
	.where[KSTROBE_SAVED_##which] = KSTROBE_WHERE_CFA, .offset[KSTROBE_SAVED_##which] = at
#define RA_IN(reg) \
	.where[KSTROBE_SAVED_RA] = KSTROBE_WHERE_REGISTER, .offset[KSTROBE_SAVED_RA] = reg
#define RA		SAVED(RA, -8)

static struct model model;

static inline void set_rules(const struct kstrobe_machine *machine, const struct kstrobe_rule *rules,
		      size_t nr)
{
	struct kstrobe_builder builder = { .machine = machine, .max_rows = 1000 };
	static struct kstrobe_table table;
	size_t i;

	for (i = 0; i < nr; i++)
		kstrobe_builder_row(&builder, 256 * i, &rules[i]);
	kstrobe_builder_close(&builder, 256 * nr, KSTROBE_FROM_EH_FRAME);
	free(table.data);
	kstrobe_builder_finish(&builder, &table);
	kstrobe_builder_deinit(&builder);

	memset(&model, 0, sizeof(model));
	model.machine = machine;
	model.table = table.data;
	model_interrupt(&model, AT(0));
}

#define RULES(machine, ...) set_rules(&kstrobe_##machine, (struct kstrobe_rule[]) { __VA_ARGS__ }, \
				      ARRAY_SIZE(((struct kstrobe_rule[]) { __VA_ARGS__ })))
#define STACK(...) \
	memcpy(model.stack, (uint64_t[]) { __VA_ARGS__ }, sizeof((uint64_t[]) { __VA_ARGS__ }))
#define REG(number) model.walk.regs.reg[number]

/* The unwinder knows nothing of this kind of frame, which stands for an interpreter's. */
#define SCRIPT_KIND 0x9
#define SCRIPT(number, at) \
	{ .anchor = at, .frame = (uint64_t)SCRIPT_KIND << 60 | (number), .detail = 10 * (number) }

/* Names a frame. A native one has the number of its function. */
static inline const char *name_of(const __u64 *frame)
{
	switch (KSTROBE_FRAME_KIND(*frame)) {
	case KSTROBE_FRAME_FILE:
		return text_of("%u", KSTROBE_FRAME_OFFSET(*frame) / 256);
	case KSTROBE_FRAME_ADDRESS:
		return *frame - MODEL_ANONYMOUS < MODEL_CODE_SIZE ? "jit" : "stub";
	case KSTROBE_FRAME_INTERPRETED:
		return text_of("java:%u", KSTROBE_DETAIL_BYTECODE(frame[1]));
	case SCRIPT_KIND:
		return text_of("script%u:%u", (uint32_t)*frame, KSTROBE_DETAIL_ID(frame[1]));
	default:
		return "?";
	}
}

static inline const char *frames(void)
{
	const char *text = "";
	const __u64 *frame;

	for (frame = model.frames; frame < model.walk.next; frame++) {
		if (KSTROBE_FRAME_KIND(*frame) != KSTROBE_FRAME_DETAIL)
			text = text_of("%s%s%s", text, *text ? " " : "", name_of(frame));
	}
	return text;
}

/* Walks with a cold cache, with a warm one, and step by step. */
static inline void expect_walk(TEST_CONTEXT, const char *functions, int end)
{
	struct kstrobe_walk start = model.walk;
	int round;

	for (round = 0; round < 3; round++) {
		model.walk = start;
		EXPECT_EQ(end, round < 2 ? model_walk(&model) : model_walk_by_steps(&model));
		EXPECT_STREQ(functions, frames());
	}
}

#endif
