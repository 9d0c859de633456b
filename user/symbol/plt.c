// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a file's PLT stubs, and what each leads to. Linkers order and size the stubs in many ways,
 * so each one is decoded for its GOT slot, whose relocation has the name.
 */
#include <errno.h>

#include "elf/dynamic.h"
#include "elf/relocations.h"
#include "elf/section.h"
#include "elf/symtab.h"
#include "isa/a64_decode.h"
#include "isa/arm.h"
#include "isa/x86_decode.h"
#include "symbol/plt.h"

#define X86_LONG_STUB 16

struct finder {
	struct kstrobe_image *image;
	struct kstrobe_stubs *stubs;
	struct kstrobe_symtab symtab;
	struct kstrobe_relocations got;
	uint64_t got_address;
};

/* Adds the stub between two addresses, which jumps through the GOT slot at @slot. */
static int add_stub(struct finder *finder, uint64_t start, uint64_t end, uint64_t slot)
{
	const GElf_Rela *relocation = kstrobe_relocations_find(&finder->got, slot);
	struct kstrobe_stub stub = { 0 };
	struct kstrobe_extent resolver;
	uint64_t thumb_bit = finder->symtab.has_thumb_bit;

	if (!relocation ||
	    !kstrobe_image_code_extent(finder->image, start, end - start, &stub.extent))
		return 0;
	if (GELF_R_SYM(relocation->r_info))
		stub.name =
			kstrobe_symtab_get(&finder->symtab, GELF_R_SYM(relocation->r_info)).name;
	else if (kstrobe_image_code_extent(finder->image, relocation->r_addend & ~thumb_bit, 1, &resolver))
		stub.resolver = resolver.start;
	else
		return 0;
	return kstrobe_array_push(finder->stubs, stub);
}

/* Returns the slot that the instruction at @address jumps through, or zero. i386 may count from the GOT, in ebx. */
static uint64_t x86_slot(const struct finder *finder, const struct kstrobe_x86_insn *insn, uint64_t address)
{
	if (insn->opcode != 0xff || (insn->reg & 7) != 4 || insn->direct || insn->indexed)
		return 0;
	if (insn->word_size == 8)
		return insn->rm == X86_BASE_RIP ? address + insn->length + insn->displacement : 0;
	return (uint32_t)(insn->displacement + (insn->rm == X86_NO_BASE ? 0 : finder->got_address));
}

/* A stub is 8 or 16 bytes with one jump through a slot. It ends where the next one starts. */
static int find_x86(struct finder *finder, struct kstrobe_bytes code, uint64_t address)
{
	uint64_t start = 0, next, slot = 0;
	struct kstrobe_x86_insn insn;

	for (; kstrobe_bytes_left(&code); address += insn.length) {
		if (!(kstrobe_image_word_size(finder->image) == 4 ? kstrobe_i386_decode : kstrobe_x86_decode)(code, &insn))
			insn = (struct kstrobe_x86_insn) { .length = 1 };
		kstrobe_bytes_take(&code, insn.length);
		if (!x86_slot(finder, &insn, address))
			continue;

		/* The jump comes first in a short stub, and a long stub is aligned. */
		next = address % 8 ? address - address % X86_LONG_STUB : address;
		if (slot && add_stub(finder, start, MIN(next, start + X86_LONG_STUB), slot))
			return -ENOMEM;
		start = next;
		slot = x86_slot(finder, &insn, address);
	}
	if (!slot)
		return 0;
	return add_stub(finder, start, MIN(address, start + X86_LONG_STUB), slot);
}

/* A stub has an optional "bti c", then "adrp x16, page; ldr x17, [x16, offset]", up to "br x17". */
static int find_a64(struct finder *finder, struct kstrobe_bytes code, uint64_t address)
{
	bool follows_landing_pad = false;
	uint64_t start = 0, slot = 0;

	for (; kstrobe_bytes_left(&code) >= KSTROBE_A64_LENGTH; address += KSTROBE_A64_LENGTH) {
		struct kstrobe_a64_insn insn = kstrobe_a64_decode(kstrobe_read_u32(&code));

		if (insn.by_page && insn.reg == KSTROBE_A64_IP0) {
			start = follows_landing_pad ? address - KSTROBE_A64_LENGTH : address;
			slot = (address & ~0xfffULL) + insn.displacement;
		} else if (insn.op == KSTROBE_A64_OP_LOAD && insn.reg == KSTROBE_A64_IP1 &&
			   insn.base == KSTROBE_A64_IP0) {
			slot += insn.immediate;
		} else if (insn.op == KSTROBE_A64_OP_JUMP_REGISTER && insn.reg == KSTROBE_A64_IP1 &&
			   start) {
			if (add_stub(finder, start, address + KSTROBE_A64_LENGTH, slot))
				return -ENOMEM;
			start = 0;
		}
		follows_landing_pad = insn.op == KSTROBE_A64_OP_CALL_TARGET;
	}
	return 0;
}

/* A stub is "add ip, pc, #a; add ip, ip, #b; ldr pc, [ip, #c]!". One that Thumb code jumps to starts with "bx pc". */
static int find_a32(struct finder *finder, struct kstrobe_bytes code, uint64_t address)
{
	bool follows_thumb = false;
	uint32_t start = 0, slot = 0;

	for (; kstrobe_bytes_left(&code) >= sizeof(uint32_t); address += sizeof(uint32_t)) {
		uint32_t word = kstrobe_read_u32(&code);
		struct kstrobe_arm_insn insn = kstrobe_a32_decode(word);

		if (insn.op == KSTROBE_ARM_ADD_IMMEDIATE && insn.rn == KSTROBE_ARM_PC) {
			start = follows_thumb ? address - sizeof(word) : address;
			slot = address + 8 + insn.immediate;
		} else if (insn.op == KSTROBE_ARM_ADD_IMMEDIATE) {
			slot += insn.immediate;
		} else if (insn.op == KSTROBE_ARM_LOAD && insn.regs[0] == KSTROBE_ARM_PC && start) {
			if (add_stub(finder, start, address + sizeof(word), slot + insn.immediate))
				return -ENOMEM;
			start = 0;
		}
		follows_thumb = (uint16_t)word == KSTROBE_THUMB_BX_PC;
	}
	return 0;
}

static int find_in_section(struct finder *finder, enum kstrobe_isa_id isa,
			   const struct kstrobe_section *section)
{
	switch (isa) {
	case KSTROBE_ISA_X86_64:
	case KSTROBE_ISA_I386:
		return find_x86(finder, kstrobe_section_bytes(section), section->header.sh_addr);
	case KSTROBE_ISA_AARCH32:
		return find_a32(finder, kstrobe_section_bytes(section), section->header.sh_addr);
	case KSTROBE_ISA_A64:
		return find_a64(finder, kstrobe_section_bytes(section), section->header.sh_addr);
	}
	return 0;
}

int kstrobe_plt_find(struct kstrobe_image *image, struct kstrobe_stubs *stubs)
{
	const struct kstrobe_machine *machine = kstrobe_image_machine(image);
	struct finder finder = { .image = image, .stubs = stubs };
	struct kstrobe_section section = { 0 };
	struct kstrobe_dynamic dynamic;
	int error = 0;

	if (!machine)
		return 0;
	kstrobe_dynamic_init(&dynamic, image);
	finder.got_address = kstrobe_dynamic_value(&dynamic, DT_PLTGOT);
	kstrobe_symtab_init(&finder.symtab, image, SHT_DYNSYM);
	if (kstrobe_relocations_init_got(&finder.got, image))
		return -ENOMEM;
	while (!error && kstrobe_image_next_section(image, &section)) {
		if (kstrobe_starts_with(section.name, ".plt") || !strcmp(section.name, ".iplt"))
			error = find_in_section(&finder, machine->isa, &section);
	}
	kstrobe_relocations_deinit(&finder.got);
	return error;
}
