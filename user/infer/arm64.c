// SPDX-License-Identifier: GPL-2.0-only
/* What A64 instructions do to the frame and to the flow of control. */
#include "infer/frame.h"

enum { IP0 = 16, IP1, FP = 29, LR, SP };

#define NOP		0xd503201f
#define PACIASP		0xd503233f
#define PACIBSP		0xd503237f
#define BTI_C		0xd503245f

static uint32_t field(uint32_t word, unsigned int low, unsigned int width)
{
	return word >> low & ((1U << width) - 1);
}

static int64_t signed_field(uint32_t word, unsigned int low, unsigned int width)
{
	return kstrobe_sign_extend(field(word, low, width), width);
}

static int32_t depth_of(const struct kstrobe_frame *frame, unsigned int reg)
{
	if (reg == SP)
		return frame->sp;
	return reg == FP ? frame->fp : KSTROBE_UNKNOWN;
}

/* For an operand in which register 31 is the zero register. */
static void overwrite(struct kstrobe_frame *frame, struct kstrobe_memo *memo, unsigned int reg)
{
	if (reg == FP || reg == LR)
		kstrobe_frame_clobber(frame, reg == FP ? KSTROBE_SAVED_FP : KSTROBE_SAVED_RA);
	if (memo->constant_reg == reg + 1)
		memo->constant_reg = 0;
}

/* For one in which it is sp. @depth is where the register now points, if that is known. */
static void assign(struct kstrobe_frame *frame, struct kstrobe_memo *memo, unsigned int reg,
		   int32_t depth)
{
	overwrite(frame, memo, reg);
	if (reg == SP)
		kstrobe_frame_set_sp(frame, depth);
	else if (reg == FP)
		frame->fp = depth;
}

/* A large frame's size is put in a register first. */
static void move_wide(struct kstrobe_frame *frame, struct kstrobe_memo *memo, uint32_t word)
{
	unsigned int reg = field(word, 0, 5), shift = 16 * field(word, 21, 2),
		op = field(word, 29, 2);
	uint64_t part = (uint64_t)field(word, 5, 16) << shift;
	bool extends = op == 3 && memo->constant_reg == reg + 1;

	overwrite(frame, memo, reg);
	if (extends)
		part |= (uint64_t)memo->constant & ~(0xffffULL << shift);
	if ((op == 2 || extends) && part <= INT32_MAX) {
		memo->constant = (int64_t)part;
		memo->constant_reg = reg + 1;
	}
}

static void compute(struct kstrobe_frame *frame, struct kstrobe_memo *memo, uint32_t word)
{
	unsigned int to = field(word, 0, 5), from = field(word, 5, 5);
	int64_t sign = word & 1U << 30 ? 1 : -1;
	int32_t depth = KSTROBE_UNKNOWN;

	if ((word & 0xbf800000) == 0x91000000) {		/* add, sub: immediate */
		depth = kstrobe_frame_deeper(depth_of(frame, from),
					     sign * (field(word, 10, 12) << 12 * field(word, 22,
										       1)));
		assign(frame, memo, to, depth);
	} else if ((word & 0xbfe00000) == 0x8b200000) {		/* add, sub: extended register */
		if (memo->constant_reg == field(word, 16, 5) + 1 && field(word, 10, 6) == 0x18)
			depth = kstrobe_frame_deeper(depth_of(frame, from), sign * memo->constant);
		assign(frame, memo, to, depth);
	} else if ((word & 0xff800000) == 0x92000000) {		/* and: immediate */
		assign(frame, memo, to, depth);
	} else if ((word & 0x1f800000) == 0x12800000) {
		move_wide(frame, memo, word);
	} else if ((word & 0x1fe00000) != 0x1a400000) {		/* all but ccmp and ccmn */
		overwrite(frame, memo, to);
	}
	if ((word & 0x9f00001f) == (0x90000000 | IP0))		/* adrp x16 */
		memo->got = true;
}

/* A load or store of one or two registers, with an immediate offset. */
struct transfer {
	unsigned int base, nr, reg[2];
	int64_t offset;
	bool load, whole, integer, before, after;
};

static bool decode_transfer(uint32_t word, struct transfer *t)
{
	bool vector = word & 1U << 26;
	unsigned int size = field(word, 30, 2), mode;

	*t = (struct transfer) {
		.base = field(word, 5, 5),
		.nr = 1,
		.reg = { field(word, 0, 5), field(word, 10, 5) },
		.load = field(word, 22, 2),
		.whole = size == 3,
		.integer = !vector,
	};
	if ((word & 0x3a000000) == 0x28000000) {		/* a pair */
		mode = field(word, 23, 2);
		t->nr = 2;
		t->load = field(word, 22, 1);
		t->whole = size == 2;
		t->offset = signed_field(word, 15, 7) * (4 << (vector ? size : size >> 1));
	} else if ((word & 0x3b200000) == 0x38000000) {		/* unscaled */
		mode = field(word, 10, 2);
		t->offset = signed_field(word, 12, 9);
	} else if ((word & 0x3b000000) == 0x39000000) {		/* scaled */
		mode = 0;
		t->offset = field(word, 10, 12) << size;
	} else {
		return false;
	}
	t->after = mode == 1;
	t->before = mode == 3;
	return true;
}

static void transfer(struct kstrobe_frame *frame, struct kstrobe_memo *memo, uint32_t word,
		     struct kstrobe_insn *insn)
{
	struct transfer t;
	int32_t base;
	unsigned int i;

	if (!decode_transfer(word, &t))
		return;
	base = depth_of(frame, t.base);
	for (i = 0; i < t.nr && t.integer; i++) {
		int32_t slot = kstrobe_frame_deeper(base, -(t.after ? 0 : t.offset) - 8 * (int)i);

		if (t.load)
			overwrite(frame, memo, t.reg[i]);
		else if (t.whole && (t.reg[i] == FP || t.reg[i] == LR))
			kstrobe_frame_store(frame, t.reg[i] == FP ? KSTROBE_SAVED_FP :
					    KSTROBE_SAVED_RA, slot);
	}
	if (t.before || t.after)
		assign(frame, memo, t.base, kstrobe_frame_deeper(base, -t.offset));
	insn->starts_function = t.integer && !t.load && t.base == SP && t.nr == 2 &&
		t.reg[0] == FP &&
				t.reg[1] == LR;
}

static enum kstrobe_flow branch_to_register(const struct kstrobe_memo *memo, uint32_t word)
{
	unsigned int reg = field(word, 5, 5);

	switch (field(word, 21, 3)) {
	case 0:
		return memo->got && (reg == IP0 || reg == IP1) ? KSTROBE_FLOW_STUB :
								 KSTROBE_FLOW_SWITCH;
	case 1:
		return KSTROBE_FLOW_CALL;
	case 2:
		return KSTROBE_FLOW_RETURN;
	default:
		return KSTROBE_FLOW_INVALID;
	}
}

static void control(struct kstrobe_frame *frame, struct kstrobe_memo *memo, uint32_t word,
		    struct kstrobe_insn *insn)
{
	if ((word & 0x7c000000) == 0x14000000) {		/* b, bl */
		insn->flow = word >> 31 ? KSTROBE_FLOW_CALL : KSTROBE_FLOW_JUMP;
		insn->target = 4 * signed_field(word, 0, 26);
		insn->has_target = true;
	} else if ((word & 0xff000000) == 0x54000000 || (word & 0x7c000000) == 0x34000000) {
		/* b.cond, cbz and cbnz; tbz and tbnz have a shorter reach */
		insn->flow = KSTROBE_FLOW_BRANCH;
		insn->target = 4 * signed_field(word, 5, word & 1U << 25 ? 14 : 19);
		insn->has_target = true;
	} else if ((word & 0xfe000000) == 0xd6000000) {
		insn->flow = branch_to_register(memo, word);
	} else if ((word & 0xffe0001f) == 0xd4000001) {		/* svc */
		frame->flags |= KSTROBE_FRAME_AFTER_SYSCALL;
	} else if ((word & 0xff000000) == 0xd4000000) {		/* brk, hlt */
		insn->flow = KSTROBE_FLOW_TRAP;
	} else if (word == NOP) {
		insn->flow = KSTROBE_FLOW_PADDING;
	} else if ((word & 0xffc00000) != 0xd5000000) {		/* all but hints and barriers */
		insn->flow = KSTROBE_FLOW_INVALID;
	}
	insn->starts_function = word == PACIASP || word == PACIBSP || word == BTI_C;
}

static struct kstrobe_insn step(struct kstrobe_bytes code, struct kstrobe_frame *frame,
				struct kstrobe_memo *memo)
{
	struct kstrobe_insn insn = { .flow = KSTROBE_FLOW_NEXT, .length = 4 };
	uint32_t word = kstrobe_read_u32(&code), group = field(word, 25, 4);

	if (!word && !code.bad)
		insn.flow = KSTROBE_FLOW_FILLER;
	else if (code.bad || group < 2 || group == 3)
		insn.flow = KSTROBE_FLOW_INVALID;
	else if ((word & 0xffa0f800) == 0x04205000)		/* SVE's addvl and addpl */
		assign(frame, memo, field(word, 0, 5), KSTROBE_UNKNOWN);
	else if ((group & 0xe) == 0x8 || (group & 0x7) == 0x5)
		compute(frame, memo, word);
	else if ((group & 0xe) == 0xa)
		control(frame, memo, word, &insn);
	else if ((group & 0x5) == 0x4)
		transfer(frame, memo, word, &insn);

	/* A new thread takes its function from the new stack, and calls it with no frame. */
	if (frame->flags & KSTROBE_FRAME_AFTER_SYSCALL && frame->sp != KSTROBE_UNKNOWN &&
	    (frame->sp < 0 || (!frame->sp && insn.flow == KSTROBE_FLOW_CALL && !insn.has_target)))
		frame->flags |= KSTROBE_FRAME_ROOT;
	if (insn.flow == KSTROBE_FLOW_CALL)
		overwrite(frame, memo, LR);
	return insn;
}

const struct kstrobe_isa kstrobe_isa_arm64 = {
	.machine = &kstrobe_arm64,
	.shift = 2,
	.entry = {
		.fp = KSTROBE_UNKNOWN,
		.saved = { KSTROBE_UNSAVED, KSTROBE_UNSAVED, KSTROBE_UNSAVED },
	},
	.step = step,
};
