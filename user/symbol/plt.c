// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds a file's PLT stubs, and what each leads to. Linkers order and size the stubs in many ways,
 * so each one is decoded for its GOT slot, whose relocation has the name.
 */
#include <errno.h>

#include "elf/relocations.h"
#include "elf/section.h"
#include "elf/symtab.h"
#include "isa/a64_decode.h"
#include "isa/x86_decode.h"
#include "symbol/plt.h"

#define X86_LONG_STUB 16

struct finder {
	struct kstrobe_image *image;
	struct kstrobe_stubs *stubs;
	struct kstrobe_symtab symtab;
	struct kstrobe_relocations got;
};

/* Adds the stub between two addresses, which jumps through the GOT slot at @slot. */
static int add_stub(struct finder *finder, uint64_t start, uint64_t end, uint64_t slot)
{
	const GElf_Rela *relocation = kstrobe_relocations_find(&finder->got, slot);
	struct kstrobe_stub stub = { 0 };
	struct kstrobe_extent resolver;

	if (!relocation ||
	    !kstrobe_image_code_extent(finder->image, start, end - start, &stub.extent))
		return 0;
	if (GELF_R_SYM(relocation->r_info))
		stub.name =
			kstrobe_symtab_get(&finder->symtab, GELF_R_SYM(relocation->r_info)).name;
	else if (kstrobe_image_code_extent(finder->image, relocation->r_addend, 1, &resolver))
		stub.resolver = resolver.start;
	else
		return 0;
	return kstrobe_array_push(finder->stubs, stub);
}

/* A stub is 8 or 16 bytes with one "jmp *slot(%rip)". It ends where the next one starts. */
static int find_x86_64(struct finder *finder, struct kstrobe_bytes code, uint64_t address)
{
	uint64_t start = 0, next, slot = 0;
	struct kstrobe_x86_insn insn;

	for (; kstrobe_bytes_left(&code); address += insn.length) {
		if (!kstrobe_x86_decode(code, &insn))
			insn = (struct kstrobe_x86_insn) { .length = 1 };
		kstrobe_bytes_take(&code, insn.length);
		if (insn.opcode != 0xff || (insn.reg & 7) != 4 || insn.rm != X86_BASE_RIP)
			continue;

		/* The jump comes first in a short stub, and a long stub is aligned. */
		next = address % 8 ? address - address % X86_LONG_STUB : address;
		if (slot && add_stub(finder, start, MIN(next, start + X86_LONG_STUB), slot))
			return -ENOMEM;
		start = next;
		slot = address + insn.length + insn.displacement;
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

static int find_in_section(struct finder *finder, enum kstrobe_isa_id isa,
			   const struct kstrobe_section *section)
{
	switch (isa) {
	case KSTROBE_ISA_X86_64:
		return find_x86_64(finder, kstrobe_section_bytes(section), section->header.sh_addr);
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
	int error = 0;

	if (!machine)
		return 0;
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
