// SPDX-License-Identifier: GPL-2.0-only
/* Finds a machine's instruction set, and has the helpers that work for any instruction set. */
#include "isa/isa.h"

const struct kstrobe_isa *kstrobe_isa_find(const struct kstrobe_machine *machine)
{
	static const struct kstrobe_isa *const isas[] = {
		[KSTROBE_ISA_X86_64] = &kstrobe_isa_x86_64,
		[KSTROBE_ISA_A64] = &kstrobe_isa_a64,
	};

	return isas[machine->isa];
}

struct kstrobe_insn kstrobe_isa_peek(const struct kstrobe_isa *isa, const uint8_t *code,
				     size_t size)
{
	struct kstrobe_frame frame = isa->entry_frame;
	struct kstrobe_known_values known = { 0 };

	return isa->step(kstrobe_bytes(code, size), &frame, &known);
}

size_t kstrobe_isa_padding(const struct kstrobe_isa *isa, const uint8_t *code, size_t size)
{
	size_t length = 0;

	while (length < size) {
		struct kstrobe_insn insn = kstrobe_isa_peek(isa, code + length, size - length);

		if (insn.flow != KSTROBE_FLOW_PADDING && insn.flow != KSTROBE_FLOW_FILLER)
			break;
		length += insn.length;
	}
	return length;
}
