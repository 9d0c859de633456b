// SPDX-License-Identifier: GPL-2.0-only
/* A function's code: where its instructions start, and which of them can take a probe. */
#include <stdio.h>

#include "event/code.h"
#include "isa/a64_decode.h"
#include "isa/x86_decode.h"

/* The kernel looks back this many instructions for a load-exclusive. */
#define ATOMIC_REACH	32

#define X86_INT3	0xcc
#define X86_LOCK	0xf0

static struct kstrobe_prediction predict(enum kstrobe_expectation expectation, const char *reason)
{
	struct kstrobe_prediction result = { .expectation = expectation };

	snprintf(result.reason, sizeof(result.reason), "%s", reason);
	return result;
}

static struct kstrobe_prediction by_table(const char *reason)
{
	struct kstrobe_prediction result = predict(KSTROBE_MAY_REFUSE, reason);

	result.by_table = true;
	return result;
}

uint32_t kstrobe_code_word(const struct kstrobe_code *code, size_t offset)
{
	struct kstrobe_bytes rest = kstrobe_bytes_from(code->bytes, offset);

	return kstrobe_read_u32(&rest);
}

static bool decode_x86(const struct kstrobe_code *code, size_t offset,
		       struct kstrobe_x86_insn *insn)
{
	return kstrobe_x86_decode(kstrobe_bytes_from(code->bytes, offset), insn);
}

size_t kstrobe_code_length(const struct kstrobe_code *code, size_t offset)
{
	size_t size = kstrobe_bytes_left(&code->bytes);
	struct kstrobe_x86_insn insn;

	if (offset >= size)
		return 0;
	switch ((enum kstrobe_isa_id)code->machine->isa) {
	case KSTROBE_ISA_X86_64:
		return decode_x86(code, offset, &insn) ? insn.length : 0;
	case KSTROBE_ISA_A64:
		return size - offset >= KSTROBE_A64_LENGTH ? KSTROBE_A64_LENGTH : 0;
	default:
		return 0;
	}
}

bool kstrobe_code_is_boundary(const struct kstrobe_code *code, size_t offset)
{
	size_t at = 0, length;

	while (at < offset && (length = kstrobe_code_length(code, at)))
		at += length;
	return at == offset;
}

static bool is_x86_nop(const struct kstrobe_x86_insn *insn)
{
	return insn->opcode == (X86_MAP_0F | 0x1f) ||
	       (insn->opcode == 0x90 && !insn->repeat && !(insn->rex & 1));
}

static bool is_padding(const struct kstrobe_code *code, size_t offset)
{
	struct kstrobe_x86_insn x86;
	struct kstrobe_a64_insn a64;

	switch ((enum kstrobe_isa_id)code->machine->isa) {
	case KSTROBE_ISA_X86_64:
		return decode_x86(code, offset, &x86) &&
		       (x86.opcode == X86_INT3 || is_x86_nop(&x86));
	case KSTROBE_ISA_A64:
		a64 = kstrobe_a64_decode(kstrobe_code_word(code, offset));
		return a64.op == KSTROBE_A64_OP_ZERO_WORD || a64.class == KSTROBE_A64_NOP;
	default:
		return false;
	}
}

size_t kstrobe_code_end(const struct kstrobe_code *code)
{
	size_t at, length, end = 0;

	for (at = 0; (length = kstrobe_code_length(code, at)); at += length) {
		if (!at || !is_padding(code, at))
			end = at + length;
	}
	return end;
}

static enum kstrobe_a64_class class_at(const struct kstrobe_code *code, size_t offset)
{
	return kstrobe_a64_decode(kstrobe_code_word(code, offset)).class;
}

static bool store_follows(const struct kstrobe_code *code, size_t offset)
{
	size_t i;

	for (i = 1; i <= ATOMIC_REACH; i++) {
		enum kstrobe_a64_class class = class_at(code, offset + i * KSTROBE_A64_LENGTH);

		if (class == KSTROBE_A64_LOAD_EXCLUSIVE || class == KSTROBE_A64_STORE_EXCLUSIVE)
			return class == KSTROBE_A64_STORE_EXCLUSIVE;
	}
	return false;
}

bool kstrobe_code_is_exclusive(const struct kstrobe_code *code, size_t offset)
{
	size_t i;

	if (code->machine->isa != KSTROBE_ISA_A64)
		return false;

	for (i = 1; i <= MIN(ATOMIC_REACH, offset / KSTROBE_A64_LENGTH); i++) {
		enum kstrobe_a64_class class = class_at(code, offset - i * KSTROBE_A64_LENGTH);

		if (class == KSTROBE_A64_STORE_EXCLUSIVE)
			break;
		if (class == KSTROBE_A64_LOAD_EXCLUSIVE)
			return store_follows(code, offset);
	}
	return false;
}

/* A trap between a load-exclusive and its store makes the store fail, so their loop never ends. */
static struct kstrobe_prediction predict_after_loads(const struct kstrobe_code *code, size_t offset)
{
	size_t i;

	for (i = 1; i <= MIN(ATOMIC_REACH, offset / KSTROBE_A64_LENGTH); i++) {
		enum kstrobe_a64_class class = class_at(code, offset - i * KSTROBE_A64_LENGTH);

		if (class == KSTROBE_A64_STORE_EXCLUSIVE)
			break;
		if (class == KSTROBE_A64_LOAD_EXCLUSIVE && store_follows(code, offset))
			return predict(KSTROBE_MUST_REFUSE,
				       "it lies between a load-exclusive and its store");
		if (class == KSTROBE_A64_LOAD_EXCLUSIVE)
			return predict(KSTROBE_MAY_REFUSE, "it follows a load-exclusive");
		if (class == KSTROBE_A64_ORDERED_LOAD || class == KSTROBE_A64_PAIR_SWAP)
			return predict(KSTROBE_MAY_REFUSE,
				       "it follows an acquire, which the kernel takes for an exclusive");
	}
	return predict(KSTROBE_MUST_ARM, "");
}

static struct kstrobe_prediction predict_a64(const struct kstrobe_code *code, size_t offset)
{
	struct kstrobe_a64_insn insn = kstrobe_a64_decode(kstrobe_code_word(code, offset));
	struct kstrobe_prediction result = predict_after_loads(code, offset);

	if (insn.treatment == KSTROBE_A64_REJECT) {
		/* Kernels differ over these, and stepping them does no harm by itself. */
		bool harmless = insn.class == KSTROBE_A64_OTHER_HINT ||
				insn.class == KSTROBE_A64_PAIR_SWAP;

		result.expectation = harmless ? KSTROBE_MAY_REFUSE : KSTROBE_MUST_REFUSE;
		snprintf(result.reason, sizeof(result.reason),
			 "%s can be neither stepped nor simulated",
			 kstrobe_a64_describe(insn.class));
	}
	if (result.expectation != KSTROBE_MUST_ARM)
		return result;

	switch (insn.class) {
	case KSTROBE_A64_NOP:
	case KSTROBE_A64_BRANCH:
		return by_table(offset && offset <= 2UL * KSTROBE_A64_LENGTH ?
				"ftrace patches this site, or a jump label does" :
				"a jump label patches this site");
	case KSTROBE_A64_MEMORY:
	case KSTROBE_A64_ORDERED_LOAD:
	case KSTROBE_A64_SYSTEM:
		return by_table("the exception table has an entry for it");
	case KSTROBE_A64_MARK:
		return predict(KSTROBE_MAY_REFUSE, "kernels before 5.8 step no hint but nop");
	default:
		return result;
	}
}

static struct kstrobe_prediction predict_x86(const struct kstrobe_code *code, size_t offset)
{
	struct kstrobe_x86_insn insn;
	uint8_t digit;

	if (!decode_x86(code, offset, &insn))
		return predict(KSTROBE_MAY_REFUSE, "the instruction cannot be decoded");
	digit = insn.reg & 7;
	if (insn.opcode == X86_INT3)
		return predict(KSTROBE_MAY_REFUSE, "it is a breakpoint already, or padding");
	if (insn.opcode == 0x8e && digit == 2)
		return predict(KSTROBE_MUST_REFUSE, "a move to ss holds back the step's trap");
	if (insn.opcode == (X86_MAP_0F | 0x0b) || insn.opcode == (X86_MAP_0F | 0xb9) ||
	    insn.opcode == 0xcd || insn.opcode == 0xf1)
		return predict(KSTROBE_MAY_REFUSE, "it raises an exception, as BUG and WARN do");
	if (is_x86_nop(&insn) || insn.opcode == 0xe8 || insn.opcode == 0xe9 ||
	    insn.opcode == 0xeb ||
	    (insn.length == 5 && (insn.opcode == 0x31 || insn.opcode == 0x33)))
		return by_table("a jump label or a static call patches this site");
	if (code->bytes.at[offset] == X86_LOCK || code->bytes.at[offset] == 0x3e)
		return by_table("the kernel patches its lock prefix");
	if (insn.opcode == 0xcf || insn.opcode == (X86_MAP_0F | 0x01) ||
	    (insn.opcode == 0xff && digit >= 2 && digit <= 5 && !insn.direct))
		return predict(KSTROBE_MAY_REFUSE,
			       "the kernel cannot emulate a far, system or in-memory transfer");
	return predict(KSTROBE_MUST_ARM, "");
}

struct kstrobe_prediction kstrobe_code_predict(const struct kstrobe_code *code, size_t offset)
{
	if (!kstrobe_code_is_boundary(code, offset))
		return predict(KSTROBE_MUST_REFUSE, "no instruction starts at that offset");
	switch ((enum kstrobe_isa_id)code->machine->isa) {
	case KSTROBE_ISA_X86_64:
		return predict_x86(code, offset);
	case KSTROBE_ISA_A64:
		return predict_a64(code, offset);
	default:
		return predict(KSTROBE_MAY_REFUSE, "the instruction cannot be decoded");
	}
}
